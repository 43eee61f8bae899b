"""Which steps reach a root that is not syncable."""

import pytest

from tests.support.checks import worktree
from threadline.clients import steps as step
from threadline.sessions.private_roots import PrivateRoots
from threadline.store.roots import Roots


@pytest.fixture
def reached(machine):
    """The name of the root that a step reaches from ~/blog."""
    app = machine.repo("work/app", branch="lock")
    machine.git(app, "worktree", "move", worktree(machine, app, "tax"), machine.home / "elsewhere")
    blog = machine.repo("blog")
    (blog / "linked").symlink_to(app)
    machine.repo("work/own")
    machine.repo("workshop")
    machine.repo("My Clients/acme")
    machine.configure(
        '[roots.work]\nfolders = ["~/work"]\n[roots.acme]\nfolders = ["~/My Clients"]\n'
        '[roots.personal]\nfolders = ["~/work/own"]\n'
    )

    def name_of_root(taken):
        roots = Roots()
        private = PrivateRoots(roots, lambda place: roots.containing(*place.anchors))
        root = private.reached_by([taken.at("", str(blog))])
        return root and root.name

    return name_of_root


def test_a_request_reaches_the_root_of_a_path_that_it_gives(machine, reached):
    expected = {
        "fix the lock in ~/work/app": "work",
        "fix the lock in ~/work/app.": "work",
        f"see `{machine.home}/work/app/new.py:12`": "work",
        f"see [this](file://{machine.home}/work/app/lock.py)": "work",
        "look at @../work/app/README.md": "work",
        "what is in linked/README.md?": "work",
        "copy it from ~/elsewhere/README.md": "work",
        "like in ~/My Clients/acme please": "acme",
        "that should work/fail and/or hang": None,
        "see https://example.com/work/app": None,
        "open ~/workshop and ~/work/own/README.md": None,
        "it is in ~/ somewhere, or in /usr/bin": None,
    }
    assert {text: reached(step.UserMessage(text)) for text in expected} == expected


def test_a_command_reaches_what_it_names_or_prints_matches_from(machine, reached):
    expected = {
        ("cat $HOME/work/app/README.md", ""): "work",
        ('cat "$HOME"/work/app/*.md', ""): "work",
        ("cd .. && cd work && ls", ""): "work",
        ("git -C .. diff work", ""): "work",
        ("ls ~/My\\ Clients", ""): "acme",
        ("cat ~/.threadline/work/threads/*/*.jsonl", ""): "work",
        ("grep -r lock ..", "../blog/a.md:lock\n../work/app/lock.py:3:lock"): "work",
        ("threadline search --root work lock", ""): "work",
        ("threadline board --root=acme", ""): "acme",
        ("threadline board --all-roots", ""): "work",
        ("threadline board --root personal", ""): None,
        ("ls ~", "blog\nwork\n"): None,
        ("pytest --root work", "it does not work: sorry"): None,
    }
    assert {(line, output): reached(step.Command(line, 0, output)) for line, output in expected} == expected


def test_a_tool_reaches_where_it_is_pointed(machine, reached):
    assert reached(step.PathSeen(f"{machine.home}/elsewhere/not-yet.py")) == "work"
    assert reached(step.FileEdit(f"{machine.home}/blog/linked/new.py")) == "work"
    assert reached(step.RootSeen("acme")) == "acme"
    assert reached(step.PathSeen(f"{machine.home}/blog/README.md")) is None


def test_a_private_default_root_is_not_reached_by_any_path_that_no_root_names(machine):
    oss = machine.repo("oss/tool")
    machine.configure('[roots.personal]\nsync = false\n[roots.oss]\nfolders = ["~/oss"]\nsync = true\n')
    roots = Roots()
    private = PrivateRoots(roots, lambda place: roots.containing(*place.anchors))
    assert private.reached_by([step.Command("/usr/bin/env python", 0).at("", str(oss))]) is None
