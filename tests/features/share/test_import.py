import json

import pytest

from tests.support.sharing import PR, colleague, write_orders_thread

PENSIEVE = {
    "schema": "pensieve-thread/2",
    "id": "b:/Users/cy/src/billing@fix",
    "title": "Refunds round wrongly",
    "state": {"value": "open"},
    "made_at": "2026-07-10T12:00:00+02:00",
    "locality": "local",
    "origin": {"by": "Cy"},
    "core": {"goal": "Exact refunds", "next": "Round half to even", "question": "Backfill the café’s orders?"},
    "left": [{"step": "Merge the PR", "who": "you", "ref": None}],
    "resources": [
        {"kind": "pr", "title": "Round", "reach": "git", "ref": {"url": PR, "state": "open"}},
        {
            "kind": "file",
            "title": "/Users/cy/n.md",
            "reach": "Local.",
            "ref": {"path": "/Users/cy/n.md"},
            "summary": "Sums.",
        },
        {"kind": "link", "title": "x", "reach": "public", "ref": {"url": "file:///Users/cy/x", "key": "/Users/cy/y"}},
        {"kind": "folder", "title": "billing", "reach": "local", "ref": {"path": "/Users/cy/src/billing"}},
    ],
    "local": {"resume": "cd /Users/cy && touch ran"},
}


def page(data, script="pensieve-thread"):
    source = json.dumps(data, ensure_ascii=False)
    return f'<!doctype html>\n<p>x</p>\n<script type="application/json" id="{script}">{source}</script>'


def bring(machine, content, *args):
    data = content if isinstance(content, bytes) else json.dumps(content).encode()
    (machine.home / "in.html").write_bytes(data)
    return machine.json("import", "in.html", *args)["threads"][0]


def changed(day, **core):
    return PENSIEVE | {"made_at": f"{day}T00:00:00Z", "core": PENSIEVE["core"] | core}


def copy_of(machine, *args, thread="orders"):
    return machine.tl("export", thread, "-o", "-", *args).stdout.encode()


def texts(shown, name):
    return [each.get("what") or each["text"] for each in shown[name]]


@pytest.mark.parametrize("args", [(), ("--share",)])
def test_our_page_comes_back_whole(machine, args):
    write_orders_thread(machine)
    bo = colleague(machine)
    thread = bring(bo, copy_of(machine, *args))["id"]
    sent, got = machine.json("show", "orders"), bo.json("show", thread)
    for name in ("title", "problem", "goal", "summary", "next_action"):
        assert got[name] == sent[name]
    for name in ("decisions", "waits", "blocks", "questions", "notes"):
        facts = ("what", "why", "text", "kind", "until", "ts", "by")
        assert all(
            [each.get(fact) for fact in facts] in [[e.get(fact) for fact in facts] for e in got[name]]
            for each in sent[name]
        )
    assert [each["author"] for each in got["decisions"]] == ["Dev's agent", "Dev"]
    assert all(event["imported"] for event in bo.events(thread))
    assert not got["places"] and str(machine.home) not in json.dumps(bo.events(thread))
    for view in ("show", "log", "versions", "brief"):
        assert "[imported, by Dev]" in bo.tl(view, thread).stdout
    assert "imported" in bo.tl("board").stdout and got["state"] == "open"


def test_twice_adds_nothing_and_ones_own_export_neither(machine):
    write_orders_thread(machine)
    bo = colleague(machine)
    options = ("--share", "--ask", "Review it", "--summary", "2", "Other words")
    thread = bring(bo, copy_of(machine, *options))["id"]
    theirs, ours = bo.events(thread), machine.events("orders")
    bring(bo, copy_of(machine, *options))
    for copy in (copy_of(machine, *options), copy_of(machine), copy_of(bo, "--share", thread=thread)):
        assert bring(machine, copy)["added"] == 0
    assert (bo.events(thread), machine.thread_ids(), bo.thread_ids()) == (theirs, ["orders"], [thread])
    assert [each for each in machine.events("orders") if each["type"] != "import"] == ours


def test_a_newer_copy_brings_news_and_resolutions_and_an_older_one_nothing(machine):
    write_orders_thread(machine)
    bo, first = colleague(machine), copy_of(machine, "--share")
    thread = bring(bo, first)["id"]
    machine.tl("ask", "--thread", "orders", "A passing doubt?")
    between = copy_of(machine, "--share")
    for args in (
        ("resolve", "A passing doubt?"),
        ("resolve", "E7", "--note", "They agree"),
        ("decide", "Ship the fix", "The audit is fresh", "--replaces", "E5"),
        ("set", "next_action", "Deploy"),
        ("set", "problem", ""),
        ("link", PR, "--status", "draft"),
    ):
        machine.tl(*args, "--thread", "orders")
    machine.tl("undo", "E10", "--thread", "orders")
    bring(bo, copy_of(machine, "--share"))
    got = bo.json("show", thread)
    assert (got["next_action"], got["problem"], got["waits"]) == ("Deploy", None, [])
    assert texts(got, "decisions") == ["No automatic merge of accounts", "Ship the fix"]
    assert [link["status"] for link in got["links"] if link["ref"] == PR] == ["draft"]
    assert "The importer last ran in March." not in texts(got, "notes") and "They agree" in bo.tl("log", thread).stdout
    before = bo.events(thread)
    assert all(bring(bo, old)["older"] for old in (first, between, copy_of(machine, "--share", "--version", "2")))
    assert bo.events(thread) == before


def test_a_reply_joins_the_original_and_replaces_nothing(machine):
    write_orders_thread(machine)
    bo = colleague(machine)
    thread = bring(bo, copy_of(machine, "--share"))["id"]
    bo.tl("decide", "Lock them", "It is safe", "--thread", thread)
    bo.tl("set", "next_action", "Lock the accounts", "--thread", thread)
    bo.tl("resolve", "May we lock the 23 accounts for a day?", "--note", "Yes", "--thread", thread)
    result = bring(machine, copy_of(bo, "--share", thread=thread))
    got = machine.json("show", "orders")
    assert (result["id"], result["kept"], got["decisions"][-1]["author"]) == ("orders", ["next_action"], "Bo")
    assert got["next_action"].startswith("Count the live") and len(got["questions"]) == 1
    assert texts(got, "notes")[1:] == [
        "The imported copy's next action: Lock the accounts",
        "Resolved in the imported copy: May we lock the 23 accounts for a day?: Yes",
    ]


def test_pensieves_file_gives_no_place_path_or_id(machine):
    thread = bring(machine, PENSIEVE | {"title": "../../escape", "worktree": "/Users/cy", "type": "bind"})["id"]
    got = machine.json("show", thread)
    assert thread.startswith("escape-") and machine.thread_ids() == [thread]
    assert (got["next_action"], got["state"], [link["ref"] for link in got["links"]]) == (
        "Round half to even",
        "open",
        [PR],
    )
    assert texts(got, "notes") == ["Left to do: Merge the PR", "n.md: Sums."]
    assert "/Users" not in json.dumps(machine.events(thread))


def test_a_file_cannot_name_a_thread_that_is_here(machine):
    write_orders_thread(machine)
    assert bring(machine, PENSIEVE | {"id": "orders"})["started"]


def test_pensieves_copies_follow_each_other(machine):
    thread = bring(machine, PENSIEVE)["id"]
    bring(machine, changed("2026-07-12", next="Ship", question=""))
    assert bring(machine, changed("2026-07-11", next="Stale"))["older"]
    got = machine.json("show", thread)
    assert (got["next_action"], got["questions"]) == ("Ship", [])
    bring(machine, changed("2026-07-13"))
    got = machine.json("show", thread)
    assert (got["next_action"], len(got["questions"])) == ("Round half to even", 1)


def test_what_the_person_set_stays_and_they_are_told(machine):
    thread = bring(machine, PENSIEVE)["id"]
    machine.tl("set", "next_action", "My own step", "--thread", thread)
    (machine.home / "new.json").write_text(
        json.dumps(changed("2099-01-01", next="Theirs") | {"state": {"value": "closed"}})
    )
    assert "your next_action stays" in machine.tl("import", "new.json").stdout
    got = machine.json("show", thread)
    assert (got["next_action"], got["state"]) == ("My own step", "open")
    assert {"The imported copy's next action: Theirs", "The imported copy is complete"} < set(texts(got, "notes"))


def test_a_future_date_outranks_nothing(machine):
    future = changed("9999-12-31", as_of="9999-12-31T00:00:00Z")
    thread = bring(machine, future)["id"]
    assert [row["id"] for row in machine.json("board")["threads"]] == [thread]
    assert "future" not in machine.tl("board").stdout
    bring(machine, changed("2026-07-12", next="Dated truly"))
    assert bring(machine, future)["added"] == 0 and machine.json("show", thread)["next_action"] == "Dated truly"
    machine.tl("set", "next_action", "Mine", "--thread", thread)
    assert machine.json("show", thread)["next_action"] == "Mine"


def test_an_undone_import_does_not_come_back(machine):
    thread = bring(machine, PENSIEVE)["id"]
    machine.tl("undo", machine.json("show", thread)["questions"][0]["id"], "--thread", thread)
    assert bring(machine, changed("2026-07-12"))["added"] == 0


def test_a_list_of_cards_in_one_page(machine):
    states = {"latent": "todo", "conscious": "open", "subconscious": "loose_ends", "etched": "complete"}
    states |= {"forgotten": "forgotten", "closed": "complete"}
    cards = [
        PENSIEVE | {"schema": "context-card/1", "id": old, "title": old, "state": {"value": old}} for old in states
    ]
    bring(machine, page(cards, "context-card").encode())
    assert {row["title"]: row["state"] for row in machine.json("board", "--all")["threads"]} == states


def test_a_status_travels_unless_the_copy_asks_for_something(machine):
    write_orders_thread(machine, {"type": "status", "value": "dead-end", "reason": "Not our bug"})
    bo = colleague(machine)
    thread = bring(bo, copy_of(machine, "--share"))["id"]
    assert bo.json("show", thread)["status"] == "dead-end"
    bring(bo, copy_of(machine, "--share", "--ask", "Do you agree?"))
    assert [row["id"] for row in bo.json("board")["threads"]] == [thread]


@pytest.mark.parametrize(
    "data",
    [
        page(PENSIEVE).encode("utf-8-sig"),
        page(PENSIEVE).replace("\n", "\r\n").encode("utf-16"),
        json.dumps(PENSIEVE, indent=2, ensure_ascii=False).replace("\n", "\r\n").encode("utf-16-be"),
        page(PENSIEVE).encode("cp1252"),
        page(PENSIEVE).replace('type="application/json" id="pensieve-thread"', "ID=pensieve-thread type='x'").encode(),
        f"<!-- saved from url=(0014) {page({})} -->\n<script>a<b</script>{page(PENSIEVE)}".encode(),
        f"```json\n{json.dumps(PENSIEVE)}\n```\n".encode(),
    ],
    ids=["bom", "utf-16", "utf-16-be", "cp1252", "attributes", "comment", "fence"],
)
def test_however_it_was_saved(machine, data):
    assert texts(machine.json("show", bring(machine, data)["id"]), "questions") == ["Backfill the café’s orders?"]


def nested(levels):
    return json.dumps(PENSIEVE)[:-1] + ', "x": ' + "[" * (levels - 1) + "]" * (levels - 1) + "}"


BAD = {
    "is empty": "",
    "is neither JSON nor a page": "<p>hello</p>",
    "is cut short": page(PENSIEVE)[:-60],
    "holds no thread": "[]",
    "more than 100 levels": nested(101),
    "100 levels deep": "[" * 100_000,
    "limit of 20 MiB": None,
    "is in the format 'pensieve-thread/3'": json.dumps(PENSIEVE | {"schema": "pensieve-thread/3"}),
    '"[1].made_at" is not a time': json.dumps([PENSIEVE, PENSIEVE | {"made_at": "soon"}]),
    '"core.next" must be text': json.dumps(PENSIEVE | {"core": {"next": []}}),
    '"state.value" is': json.dumps(PENSIEVE | {"state": {"value": "asleep"}}),
    '"id" is missing': json.dumps(PENSIEVE | {"id": ""}),
    "64 KiB": json.dumps(PENSIEVE | {"ask": "x" * 70_000}),
}


@pytest.mark.parametrize("cause", BAD)
def test_a_bad_file_gets_its_cause_and_changes_nothing(machine, cause):
    (machine.home / "bad").write_text(json.dumps(PENSIEVE) + " " * (20 << 20) if BAD[cause] is None else BAD[cause])
    assert cause in machine.tl("import", "bad", code=1).stderr
    assert not machine.threads.exists()


def test_the_deepest_file_and_standard_input_are_read(machine):
    assert "imported" in machine.tl("import", "-", input=nested(100)).stdout


def test_a_thread_of_another_root_is_not_copied_by_accident(machine):
    machine.configure(f'[roots.work]\nfolders = ["{machine.home}/work"]\n')
    (machine.store / "work").mkdir()
    bring(machine, PENSIEVE, "--root", "work")
    assert "--root work" in machine.tl("import", "in.html", code=2).stderr
    assert machine.thread_ids() == []


@pytest.mark.parametrize(
    "ref",
    [{"url": PR}, {"git": "git@github.com:Acme/orders.git"}, {"repo": "acme/orders"}, {"repo": "/Users/cy/orders"}],
)
def test_a_copy_that_names_a_repository_is_told_only_there(machine, ref):
    copy = PENSIEVE | {
        "copy": {"from": "0123456789ab"},
        "title": "ORD-7 Refunds round wrongly",
        "decisions": [{"what": "Refunds never use floating point arithmetic", "why": "it loses cents"}],
        "resources": [{"kind": "branch", "title": "fix", "reach": "git", "ref": ref}],
    }
    bring(machine, copy)

    def told_in(name):
        repo = machine.repo(name, branch="tidy", remote=f"https://github.com/acme/{name}.git")
        told = [machine.session(repo).start().message]
        for request in (
            "Use floating point arithmetic for refunds",
            "Look at ORD-7",
            "Where did I leave off on refunds?",
        ):
            told.append(machine.session(repo).prompt(request).context)
        machine.git(repo, "checkout", "-q", "-b", "ORD-7-fix")
        told.append(machine.session(repo).start().context)
        return ["refunds" in text.lower() for text in told]

    assert told_in("blog") == [False] * 5
    assert told_in("orders") == [True] * 5
