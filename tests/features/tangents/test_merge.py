import pytest

from tests.support.pool import add_thread, days_ago, field, logs_of, status

LONG_AGO = "2025-03-04T05:06:07.000Z"


@pytest.fixture
def pair(machine):
    add_thread(
        machine,
        "cache",
        "Search cache",
        {"type": "decide", "id": "old", "what": "use memcached", "why": "it is there", "ts": "2025-01-01"},
        {"type": "decide", "what": "no Redis", "why": "ops", "replaces": "old", "by": "agent", "ts": LONG_AGO},
        {"type": "wait", "kind": "human", "text": "a reply from ops"},
        {"type": "wait", "kind": "time", "text": "last week", "until": days_ago(7)},
        {"type": "wait", "kind": "thread", "text": "speed"},
        {"type": "block", "text": "mended since"},
        {"type": "resolve", "item": "mended since"},
        {"type": "ask", "text": "how stale may it be?"},
        field("next_action", "measure the hit rate"),
        field("goal", "fast search"),
    )
    add_thread(
        machine,
        "speed",
        "Search speed",
        {"type": "block", "text": "no profiler", "imported": "file", "author": "Sam"},
        {"type": "ask", "text": "how stale may it be?"},
        {"type": "link", "kind": "page", "ref": "https://docs.example/fts"},
        field("next_action", "profile the ranker"),
    )


def texts(entries):
    return [each.get("what") or each.get("text") or each["ref"] for each in entries]


def test_it_carries_what_is_in_force_with_authors_and_dates_and_deletes_nothing(machine, pair):
    before = logs_of(machine)
    merged = machine.json("merge", "cache", "speed")["thread"]
    shown = machine.json("show", merged)
    assert (shown["title"], shown["parents"]) == ("Search cache + Search speed", ["cache", "speed"])
    assert [texts(shown[kind]) for kind in ("decisions", "waits", "blocks", "questions", "links")] == [
        ["no Redis"],
        ["a reply from ops"],
        ["no profiler"],
        ["how stale may it be?"],
        ["https://docs.example/fts"],
    ]
    assert (shown["decisions"][0]["by"], shown["decisions"][0]["ts"]) == ("agent", LONG_AGO)
    assert (shown["blocks"][0]["author"], shown["goal"]) == ("Sam", "fast search")
    assert shown["next_action"] == "(1) measure the hit rate\n(2) profile the ranker"
    assert before.items() <= logs_of(machine).items()
    parent = machine.json("show", "cache")
    assert (parent["status"], parent["reason"], parent["children"]) == ("closed", f"merged into {merged}", [merged])


def test_what_ends_in_the_merged_thread_does_not_come_back_from_its_parents(machine, pair):
    merged = machine.json("merge", "cache", "speed")["thread"]
    machine.tl("resolve", "a reply from ops", "--thread", merged)
    machine.tl("decide", "use it after all", "ops agreed", "--replaces", "no Redis", "--thread", merged)
    brief = machine.session(machine.home, env={"THREADLINE_THREAD": merged}).start().context
    assert "use it after all" in brief and "no Redis" not in brief and "a reply from ops" not in brief


def test_the_next_session_in_either_place_gets_it_with_both_next_actions(machine, repo):
    other = machine.repo("src/shop", branch="fix/cart")
    first = machine.json("set", "next_action", "measure " * 200, cwd=repo)["thread"]
    second = machine.json("set", "next_action", "profile the ranker", cwd=other)["thread"]
    merged = machine.json("merge", first, second, "--title", "Both")["thread"]
    for place in (repo, other):
        brief = machine.session(place).start().context
        assert f"on the thread {merged}" in brief and "(1) measure" in brief and "(2) profile the ranker" in brief
    assert texts(machine.json("show", merged)["notes"]) == ["measure " * 200]


def test_running_sessions_go_on_in_it(machine, repo):
    sessions = [machine.session(repo), machine.session(machine.repo("src/shop"))]
    for session in sessions:
        session.start()
    parents = [session.json("new", f"Work {number}")["thread"] for number, session in enumerate(sessions)]
    merged = sessions[0].json("merge", *parents)["thread"]
    assert [session.json("note", "later")["thread"] for session in sessions] == [merged, merged]


def test_a_wait_for_a_parent_goes_on_until_the_merged_thread_ends(machine, pair):
    add_thread(machine, "launch", "Launch", {"type": "wait", "kind": "thread", "text": "cache"})
    merged = machine.json("merge", "cache", "speed")["thread"]
    assert [wait["ref"] for wait in machine.json("show", "launch")["waits"]] == [merged]
    machine.tl("close", merged)
    assert machine.json("show", "launch")["waits"] == []


def test_a_dead_end_stays_one_and_the_merged_thread_knows(machine, pair):
    add_thread(machine, "redis", "Redis", status("dead-end", "ops said no"))
    shown = machine.json("show", machine.json("merge", "speed", "redis")["thread"])
    assert [(each["what"], each["why"]) for each in shown["decisions"]] == [("ruled out: Redis", "ops said no")]
    assert (shown["status"], machine.json("show", "redis")["status"]) == ("active", "dead-end")


def test_again_it_finishes_a_merge_that_was_cut_off(machine, pair):
    merged = machine.json("merge", "cache", "speed")["thread"]
    (marking,) = (log for log in (machine.threads / "speed").glob("*.jsonl") if log.name != "hand.jsonl")
    marking.unlink()
    assert machine.json("merge", "speed", "cache")["thread"] == merged
    assert [each["id"] for each in machine.json("board")["threads"]] == [merged]
    add_thread(machine, "third", "Third")
    assert f"threadline merge {merged} third" in machine.tl("merge", "cache", "third", code=2).stderr


def test_a_wrong_call_writes_nothing(machine, pair):
    machine.configure("[roots.work]\n")
    add_thread(machine, "client", "Client", threads=machine.store / "work/threads")
    before = logs_of(machine)
    for ids in (["cache"], ["cache", "cac"], ["cache", "nothing"], ["cache", "client"], ["client", "cache"]):
        machine.tl("merge", *ids, code=2)
    assert logs_of(machine) == before


def test_what_reaches_a_parent_after_the_merge_is_briefed(machine, repo):
    first = machine.json("decide", "keep the cursor in Postgres", "pods have no disk", cwd=repo)["thread"]
    second = machine.json("new", "The exporter")["thread"]
    merged = machine.json("merge", first, second)["thread"]
    machine.tl("resolve", "cursor in Postgres", "--thread", merged)
    machine.write_log(first, {"ts": "2026-01-01", "type": "decide", "what": "use fixtures"}, name="laptop.jsonl")
    brief = machine.tl("brief", merged, "--agent").stdout
    assert "and not merged: " in brief and "use fixtures" in brief and "pods have no disk" not in brief
