import pytest

from tests.support.checks import begin, working, worktree
from threadline.features.recall import ranking, table
from threadline.git.place import locate
from threadline.store.index import Index
from threadline.store.roots import Roots
from threadline.system import clock

REDIS = ("ruled out Redis for the session store", "ops will not run a second datastore")
ASK = "Let's move the session store to Redis"


def prompt(machine, text, session=None):
    return (session or machine.session(machine.home)).prompt(text).context


@pytest.mark.parametrize(
    "question",
    ["where did I leave off on ABC-12?", "Where were we on abc-12", "where did I leave off with the login collisions?"],
)
def test_a_question_about_some_work_is_answered_with_its_thread(machine, question):
    session, thread = begin(machine, machine.repo("orders", branch="abc-12-fix"), "verify the login collisions")
    session.tl("close")
    machine.tl("new", "ABC-123 other work")
    told = prompt(machine, question)
    assert thread in told
    assert "next: verify the login collisions" in told


def test_a_ticket_that_only_an_entry_names_is_found(machine, repo):
    session, thread = begin(machine, repo, "verify the collisions")
    session.tl("note", "this is for ABC-12")
    assert thread in prompt(machine, "where did I leave off on ABC-12")


def test_naming_a_ticket_brings_its_brief_once(machine):
    thread = machine.json("new", "ABC-12 login collisions")["thread"]
    session = machine.session(machine.home)
    assert thread in prompt(machine, "Start on ABC-12", session)
    assert prompt(machine, "Add a test for ABC-12", session) == ""


@pytest.mark.parametrize(
    "text", ["where did I leave off on XYZ-9", "where was I", "Add a footer", "/compact", "/init", 'NEAR("']
)
def test_most_prompts_get_nothing(machine, repo, text):
    begin(machine, repo, "verify the collisions")[0].tl("decide", *REDIS)
    assert prompt(machine, text) == ""


def test_a_request_gets_the_decision_its_reason_and_its_date_once_a_session(machine, repo):
    machine.tl("decide", *REDIS, cwd=repo, env={"THREADLINE_NOW": "2026-07-31T10:00:00Z"})
    machine.tl("close", cwd=repo)
    session = machine.session(machine.home)
    told = prompt(machine, ASK, session)
    assert all(part in told for part in (*REDIS, "2026-07-31"))
    assert prompt(machine, ASK, session) == ""
    assert prompt(machine, ASK) == told


def test_it_says_at_most_three_lines(machine, repo):
    for number in range(5):
        machine.tl("decide", f"{REDIS[0]}{'!' * number}", "line one\nline two", cwd=repo)
    assert len(prompt(machine, ASK).splitlines()) == 3


@pytest.mark.parametrize(
    "take_back", [("resolve", "Redis"), ("undo",), ("decide", "ops agreed", "fine", "--replaces", REDIS[0])]
)
def test_it_never_cites_a_replaced_or_withdrawn_decision(machine, repo, take_back):
    machine.tl("decide", *REDIS, cwd=repo)
    assert prompt(machine, ASK)
    machine.tl(*take_back, cwd=repo)
    assert prompt(machine, ASK) == ""


def test_nor_one_withdrawn_by_hand_in_a_finished_thread_with_many_decisions(machine):
    others = [{"ts": "2026-01-02", "type": "decide", "what": f"kept option {n}", "why": "fine"} for n in range(50)]
    ruling = {"ts": "2026-01-01", "type": "decide", "what": REDIS[0], "why": REDIS[1]}
    machine.write_log("old", ruling, *others, {"ts": "2026-01-03", "type": "status", "value": "closed"})
    assert REDIS[1] in prompt(machine, ASK)
    machine.write_log("old", {"ts": "2026-02-01", "type": "resolve", "item": REDIS[0]}, name="later.jsonl")
    assert prompt(machine, ASK) == ""


def test_a_thread_with_more_decisions_than_one_prompt_has_time_for_is_indexed_over_several(machine, monkeypatch):
    others = [{"ts": "2026-01-01", "type": "decide", "what": f"no option{n}", "why": "slow"} for n in range(50)]
    machine.write_log("big", *others, {"ts": "2026-01-02", "type": "decide", "what": REDIS[0], "why": REDIS[1]})
    found = []
    for _ in range(3):
        index = Index(Roots().default)
        index.all_threads()
        with monkeypatch.context() as patch:
            taken_in, shares = [], table._shares  # there is time for twenty decisions
            patch.setattr(table, "_shares", lambda ruling, done=taken_in, real=shares: done.append(1) or real(ruling))
            patch.setattr(clock, "time_left", lambda done=taken_in: 1 if len(done) < 20 else 0.3)
            found.append(len(list(ranking.related(index, ASK, locate(str(machine.home))))))
    assert found == [0, 0, 1]


def test_a_dead_end_thread_is_cited(machine):
    opening = {"ts": "2026-01-01", "type": "open", "title": "Redis for the session store"}
    machine.write_log(
        "redis", opening, {"ts": "2026-01-02", "type": "status", "value": "dead-end", "reason": "too costly"}
    )
    assert "a dead end: Redis for the session store: too costly" in prompt(machine, ASK)


@pytest.mark.parametrize(
    ("decision", "request_"),
    [
        (["Bazel: evaluated, not worth it", "slow"], "Let's go with Bazel"),
        (["Kein Kafka für die Ereignisse", "zu teuer"], "Bitte Kafka einbauen"),
        (
            ["no second datastore", "ops said so", "--rejects", "Redis", "--rejects", "Valkey"],
            "Put the counters in Valkey",
        ),
    ],
)
def test_a_rare_word_is_enough_in_any_wording(machine, repo, decision, request_):
    machine.tl("decide", *decision, cwd=repo)
    told = prompt(machine, request_, machine.session(machine.repo("src/other")))
    assert "possibly related" in told and decision[0] in told and decision[1] in told


def test_a_correction_comes_back_in_a_later_session_only(machine, repo):
    correction = "No, don't use Redis for the lock, ops will not run it"
    first = working(machine, repo, "Make the Redis lock importer resumable", "a.py")
    first.stop()
    first.prompt(correction)
    first.stop()
    assert prompt(machine, "Take a Redis lock", first) == ""
    (line,) = prompt(machine, "Take a Redis lock").splitlines()
    assert f"the user said earlier: {correction}" in line


def test_a_correction_far_back_in_a_long_thread_is_found(machine):
    said = ["No, don't use Redis for the lock", *(f"Add field {number}" for number in range(60))]
    machine.write_log(
        "long", {"ts": "2026-01-01", "type": "heartbeat", "session": "s", "turn": "answered", "said": said}
    )
    assert said[0] in prompt(machine, "Take a Redis lock")


def test_what_the_brief_gave_with_its_reason_is_not_said_again_but_a_standing_decision_is(machine, repo):
    machine.tl("decide", *REDIS, cwd=repo)
    here, beside = machine.session(repo), machine.session(worktree(machine, repo, "fix/other", "main"))
    assert REDIS[1] in here.start().context and prompt(machine, ASK, here) == ""
    told = beside.start().context
    assert REDIS[0] in told and REDIS[1] not in told
    for _ in range(2):
        assert REDIS[1] in prompt(machine, ASK, beside)
        beside.start("compact")


def test_recalling_a_thread_does_not_mute_it(machine, repo):
    machine.tl("decide", *REDIS, cwd=repo)
    thread = machine.json("new", "PAY-7 checkout")["thread"]
    told = prompt(machine, "PAY-7: use Redis for the session store")
    assert thread in told and REDIS[1] in told


def test_no_hook_reads_a_very_large_thread_whole_and_a_command_takes_in_its_older_decisions(machine):
    ruling = {"ts": "2026-01-01", "type": "decide", "what": REDIS[0], "why": REDIS[1]}
    later = [{"ts": "2026-01-02", "type": "decide", "what": f"no option{n}", "why": "slow " * 9000} for n in range(50)]
    machine.write_log("large", ruling, *later, ruling | {"ts": "2026-01-03", "what": "no Bazel", "why": "too slow"})
    machine.tl("board")
    assert "no Bazel" in prompt(machine, "Let's go with Bazel") and prompt(machine, ASK) == ""
    machine.tl("search", "--decisions", "Bazel")
    assert REDIS[1] in prompt(machine, ASK)


CORRECTION = "No, don't use Redis for the lock, ops will not run it"
LOCK = "Take a Redis lock"


def say_earlier(machine, *said, name="old", ts="2026-01-01", log="a.jsonl"):
    turn = {"ts": ts, "type": "heartbeat", "session": f"{name}-{ts}", "turn": "answered", "said": list(said)}
    machine.write_log(name, turn, name=log)


@pytest.mark.parametrize(
    ("said", "request_"),
    [
        ("Write the changelog entry, but don't push it yet", "push the changelog entry"),
        ("Why this? lock.py:41: MutexError: do not call acquire twice", "Why does acquire raise MutexError?"),
        ("Don't use a table for the summary", "Add a users table"),
    ],
)
def test_a_passing_order_a_paste_and_one_common_word_bring_nothing_back(machine, said, request_):
    say_earlier(machine, said, CORRECTION)
    assert prompt(machine, request_) == ""
    assert CORRECTION in prompt(machine, LOCK)


def test_a_line_that_keeps_coming_back_stops_for_a_month(machine):
    say_earlier(machine, CORRECTION)

    def is_told(day):
        return bool(machine.session(machine.home, env={"THREADLINE_NOW": f"{day}T10:00:00Z"}).prompt(LOCK).context)

    assert [is_told(f"2026-02-0{day}") for day in range(1, 6)] == [True, True, True, False, False]
    assert is_told("2026-03-10")


def test_a_name_that_a_decision_rejects_always_brings_it_back(machine, repo):
    machine.tl("decide", *REDIS, "--rejects", "Redis", cwd=repo)
    assert all(REDIS[1] in prompt(machine, ASK) for _ in range(5))


def test_a_resumed_session_is_not_told_a_line_again(machine):
    say_earlier(machine, CORRECTION)
    session = machine.session(machine.home)
    assert CORRECTION in prompt(machine, LOCK, session)
    session.end()
    session.start("resume")
    assert prompt(machine, LOCK, session) == ""


def test_resolve_withdraws_a_correction_in_every_thread_and_wakes_none(machine, repo):
    say_earlier(machine, CORRECTION, name="one")
    say_earlier(machine, CORRECTION, name="two")
    board = machine.json("board")["threads"]
    assert CORRECTION in machine.tl("resolve", "don’t use redis", cwd=repo).stdout
    assert prompt(machine, LOCK) == ""
    assert machine.json("board")["threads"] == board
    assert "Redis" not in str(machine.events("one", "resolve"))


def test_a_withdrawn_correction_leaves_the_brief_and_undo_brings_it_back(machine):
    say_earlier(machine, "Make the importer resumable", CORRECTION)
    machine.tl("resolve", "Redis for the lock")
    assert CORRECTION not in machine.tl("brief", "old", "--agent").stdout
    machine.tl("undo", "old")
    assert CORRECTION in machine.tl("brief", "old", "--agent").stdout
    assert CORRECTION in prompt(machine, LOCK)


def test_a_withdrawn_correction_stands_again_once_it_is_said_again(machine):
    say_earlier(machine, CORRECTION)
    machine.tl("resolve", "Redis for the lock", env={"THREADLINE_NOW": "2026-01-02T10:00:00Z"})
    say_earlier(machine, CORRECTION, ts="2026-01-03", log="b.jsonl")
    assert CORRECTION in prompt(machine, LOCK)


def test_resolve_takes_an_entry_before_a_correction_and_never_guesses_between_two(machine, repo):
    say_earlier(machine, CORRECTION, "Never use Redis as a queue")
    machine.tl("wait", "a Redis quota", cwd=repo)
    assert "resolved" in machine.tl("resolve", "Redis", cwd=repo).stdout
    assert "matches 2 corrections" in machine.tl("resolve", "Redis", cwd=repo, code=2).stderr
    assert machine.events("old", "resolve") == []


@pytest.mark.parametrize("typed", ["Kafka", "", "?!", "Red"])
def test_resolve_withdraws_nothing_for_words_that_no_correction_has(machine, repo, typed):
    say_earlier(machine, CORRECTION)
    machine.tl("resolve", typed, cwd=repo, code=2)
    assert machine.events("old", "resolve") == []
