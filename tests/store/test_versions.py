import pytest

from tests.support.context import context
from threadline.store.versions import thread_at, versions
from threadline.text.errors import UsageError


def logged(machine, *events):
    machine.write_log("work", *({"ts": f"2026-07-01T10:{n:02}:00Z", "id": f"E{n}"} | e for n, e in enumerate(events)))
    return [list(version.changes) for version in versions(context().index.root, "work")]


def next_is(value):
    return {"type": "set", "field": "next_action", "value": value}


def test_only_what_matters_makes_a_version(machine):
    beat = {"type": "heartbeat", "session": "s", "branch": "fix"}
    pr = {"type": "link", "kind": "pr", "ref": "acme/orders#7", "status": "open"}
    assert logged(
        machine,
        {"type": "open", "title": "Work"},
        next_is("one"),
        next_is("one"),
        {"type": "note", "text": "aside"},
        beat | {"commit": "a" * 40, "files": ["a.py"]},
        beat | {"commit": "b" * 40, "commits": ["bbbbbbb Fix it"]},
        {"type": "evidence", "worktree": "/w", "branch": "fix", "commit": "c" * 40},
        {"type": "decide", "what": "no retries", "why": "they double-charge"},
        pr,
        pr | {"checks": "passing"},
        pr | {"status": "merged"},
        {"type": "resolve", "item": "E7"},
        next_is("from a later release") | {"v": 2},
    ) == [
        ["started: Work"],
        ["next: one"],
        ["commit bbbbbbb Fix it"],
        ["commit ccccccc"],
        ["decided: no retries"],
        ["PR acme/orders#7 open"],
        ["PR acme/orders#7 merged"],
        ["withdrew: no retries"],
    ]


def test_an_undo_is_a_version_and_renumbers_nothing(machine):
    found = logged(machine, next_is("one"), next_is("two"), {"type": "retract", "item": "E1"}, next_is("two"))
    assert found == [["next: one"], ["next: two"], ["undid next: two"], ["next: two"]]
    assert [thread_at(context().index.root, "work", n).text("next_action") for n in (1, 2, 3, 4)] == [
        "one",
        "two",
        "one",
        "two",
    ]


@pytest.mark.parametrize("number", [0, -1, 3])
def test_a_bad_number_names_the_range(machine, number):
    logged(machine, next_is("one"), next_is("two"))
    with pytest.raises(UsageError, match="versions 1 to 2"):
        thread_at(context().index.root, "work", number)


def test_a_thread_of_notes_has_one_version(machine):
    assert logged(machine, {"type": "note", "text": "aside"}) == [["started"]]


def test_the_command_lists_them(machine, repo):
    machine.tl("set", "next_action", "check \x1b[2J logins", cwd=repo)
    machine.tl("decide", "hold the fix", "stale audit", cwd=repo)
    listed = machine.json("versions", cwd=repo)["versions"]
    assert [(each["version"], each["by"], len(each["changes"])) for each in listed] == [
        (1, "human", 2),
        (2, "human", 1),
    ]
    text = machine.tl("versions", cwd=repo).stdout
    assert text.splitlines()[1].endswith("decided: hold the fix") and "\x1b" not in text
