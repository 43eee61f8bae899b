"""`root join`, and the line that it prints, with real git."""

import pytest

from tests.support.machine import Machine


@pytest.fixture
def remote(machine, tmp_path):
    machine.run("git", "init", "-q", "--bare", tmp_path / "threads.git")
    return tmp_path / "threads.git"


@pytest.fixture
def laptop(tmp_path):
    return Machine(tmp_path / "laptop")


def join(machine, remote):
    """Returns a function that runs the line that it printed."""
    line = machine.tl("root", "join", remote).stdout.splitlines()[-1]
    return lambda: machine.run("sh", "-c", line)


def titles(machine):
    return sorted(row["title"] for row in machine.json("board")["threads"])


def test_two_machines_that_both_have_threads_end_with_all_of_them(machine, laptop, remote):
    machine.tl("new", "on the desktop")
    (laptop.home / ".claude").mkdir()
    laptop.tl("install")
    laptop.tl("new", "on the laptop")
    (laptop.threads.parent / "FORMAT.md").write_text("An earlier release's guide.\n")
    laptop.run("git", "config", "--global", "init.defaultBranch", "master")
    sync_desktop = join(machine, remote)
    sync_desktop()
    sync_laptop = join(laptop, remote)
    assert titles(laptop) == ["on the desktop", "on the laptop"]
    assert "laptop" not in machine.git(remote, "ls-tree", "-r", "main")  # it never pushes
    machine.tl("new", "later")
    for sync in (sync_laptop, sync_desktop, sync_laptop):
        sync()
    assert titles(machine) == titles(laptop) == ["later", "on the desktop", "on the laptop"]
    assert "thread.json" not in machine.git(remote, "ls-tree", "-r", "main")


def test_both_may_join_before_either_has_pushed(machine, laptop, remote):
    laptop.run("git", "config", "--global", "init.defaultBranch", "master")
    machine.tl("new", "on the desktop")
    laptop.tl("new", "on the laptop")
    sync_desktop, sync_laptop = join(machine, remote), join(laptop, remote)
    for sync in (sync_desktop, sync_laptop, sync_desktop):
        sync()
    assert titles(machine) == titles(laptop) == ["on the desktop", "on the laptop"]


def test_a_log_that_both_sides_have_keeps_the_lines_of_both(machine, laptop, remote):
    opening = {"type": "open", "title": "By hand", "id": "A", "ts": "2026-07-01T00:00:00Z"}
    for side, text in ((machine, "desktop"), (laptop, "laptop")):
        side.write_log("by-hand", opening, {"type": "note", "text": f"the {text} wrote", "ts": "2026-07-02T00:00:00Z"})
        join(side, remote)()
    shown = laptop.tl("show", "by-hand").stdout
    assert "the desktop wrote" in shown and "the laptop wrote" in shown


@pytest.mark.parametrize(("url", "cause"), [("nowhere.git", "cannot be read"), ("src/orders", "holds no threads")])
def test_a_wrong_address_changes_nothing(machine, repo, url, cause):
    machine.commit(repo, "orders.py")
    machine.git(repo, "branch", "-D", "main")
    machine.tl("new", "my work")
    before = sorted(machine.threads.parent.iterdir())
    assert cause in machine.tl("root", "join", url, code=1).stderr
    assert sorted(machine.threads.parent.iterdir()) == before


def test_neither_a_private_root_nor_a_repository_of_the_persons_is_joined(machine, repo, remote):
    machine.tl("root", "add", "work", "--for", repo)
    assert "not syncable" in machine.tl("root", "join", remote, "--root", "work", code=1).stderr
    machine.tl("new", "my work")
    machine.git(machine.threads.parent, "init", "-q")
    assert "--allow-unrelated-histories" in machine.tl("root", "join", remote, code=1).stderr
    assert (machine.threads.parent / ".git").exists()
