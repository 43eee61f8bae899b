"""A command that names another root, or runs in one, takes nothing of the session's own root along."""

import pytest

from tests.support.checks import begin, thread_of


@pytest.fixture
def secretive(machine):
    """A session in the root `acme`, with a request that no heartbeat has appended yet."""
    repo = machine.repo("acme/zebra", branch="zebra-branch", remote="git@example.com:acme/zebra.git")
    machine.repo("other/shop", branch="work")
    for name in ("acme", "other"):
        machine.tl("root", "add", name, "--for", machine.home / name)
    session, thread = begin(machine, repo, "count the zebras")
    session.prompt("The zebra plan is confidential")
    return session, thread


def stored(machine, root):
    return "".join(log.read_text() for log in (machine.store / root).rglob("*.jsonl"))


@pytest.mark.parametrize("root", ["personal", "other"])
def test_an_entry_for_another_root_leaves_the_session_and_its_place_behind(machine, secretive, root):
    session, thread = secretive
    aside = [session.json("note", text, "--root", root)["thread"] for text in ("buy milk", "and eggs")]
    session.stop()
    assert aside[0] == aside[1]
    assert thread_of(session) == thread
    session.tl("new", "Groceries", "--root", root)
    session.end()
    machine.tl("note", "from a terminal", "--root", root, cwd=session.cwd)
    assert "and eggs" in stored(machine, root)
    assert "zebra" not in stored(machine, root)


def test_a_missing_root_does_not_hide_the_other_boards(machine, secretive):
    (machine.store / "other").rename(machine.home / "unmounted")
    shown = machine.tl("board", "--all-roots")
    assert "count the zebras" in shown.stdout
    assert "root other" in shown.stderr


def test_a_command_in_another_roots_folder_does_not_bring_the_request(machine, secretive):
    session, _ = secretive
    session.tl("note", "a shop note", cwd=machine.home / "other/shop")
    session.end()
    assert "a shop note" in stored(machine, "other")
    assert "zebra" not in stored(machine, "other")
