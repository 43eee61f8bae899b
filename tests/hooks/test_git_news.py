"""Hooks learn of merges by themselves, before they speak of another thread."""

import shutil

import pytest

from tests.e2e.test_git_states import worked
from tests.support.repos import pushed_repo, squash

WARNING = "is also being changed"


@pytest.fixture
def clone(machine):
    return pushed_repo(machine, "orders")


def worktree(machine, clone, branch, start="main"):
    folder = machine.home / branch
    machine.git(clone, "worktree", "add", "-q", "-b", branch, folder, start)
    return folder


def on_the_board(machine):
    return [row["id"] for row in machine.json("board")["threads"]]


def told_at_an_edit(machine, folder, **options):
    session = machine.session(folder, **options)
    session.hook("prompt", "UserPromptSubmit", prompt="Drop the cookie")
    return session.edit("login/0.py").context


def git_that(machine, script):
    """The environment in which this runs before each git command."""
    programs = machine.home / "programs"
    programs.mkdir()
    (programs / "git").write_text(f'#!/bin/sh\n{script}\nexec {shutil.which("git")} "$@"\n')
    (programs / "git").chmod(0o755)
    return {"PATH": f"{programs}:{machine.env['PATH']}"}


@pytest.mark.parametrize("commits", [0, 1])
def test_unmerged_work_is_warned_of(machine, clone, commits):
    worked(machine, worktree(machine, clone, "one"), commits)
    assert WARNING in told_at_an_edit(machine, worktree(machine, clone, "two"))


@pytest.mark.parametrize("commits", [0, 1])
def test_a_merged_branch_is_no_collision_and_leaves_the_board(machine, clone, commits):
    thread = worked(machine, one := worktree(machine, clone, "one"), commits)
    two = worktree(machine, clone, "two")
    machine.commit(one, "login/0.py")
    squash(machine, clone, "one")
    assert WARNING not in told_at_an_edit(machine, two)
    assert thread not in on_the_board(machine)


def test_a_stray_file_in_a_merged_worktree_is_no_collision(machine, clone):
    worked(machine, one := worktree(machine, clone, "one"))
    squash(machine, clone, "one")
    (one / "scratch.txt").write_text("notes")
    assert WARNING not in told_at_an_edit(machine, worktree(machine, clone, "two"))


def test_a_merged_thread_leaves_the_board_once_its_stray_file_is_gone(machine, clone):
    thread = worked(machine, one := worktree(machine, clone, "one"))
    squash(machine, clone, "one")
    (one / "scratch.txt").write_text("notes")
    machine.session(clone).start()
    (one / "scratch.txt").unlink()
    machine.session(clone).start()
    assert thread not in on_the_board(machine)


def test_discarded_edits_are_no_collision(machine, clone):
    worked(machine, one := worktree(machine, clone, "one"), commits=0)
    shutil.rmtree(one / "login")
    assert WARNING not in told_at_an_edit(machine, worktree(machine, clone, "two"))


def test_the_branch_that_this_one_is_stacked_on_is_no_collision(machine, clone):
    worked(machine, worktree(machine, clone, "one"))
    assert WARNING not in told_at_an_edit(machine, worktree(machine, clone, "two", start="one"))


def test_a_warning_that_git_does_not_confirm_in_time_is_not_given(machine, clone):
    thread = worked(machine, one := worktree(machine, clone, "one"))
    slow = git_that(machine, f'case "$*" in *"{one} "*) exec sleep 300;; esac')
    assert WARNING not in told_at_an_edit(machine, worktree(machine, clone, "two"), env=slow)
    assert thread in on_the_board(machine)


def test_starts_take_merged_threads_off_the_board(machine, clone):
    own = worked(machine, mine := worktree(machine, clone, "mine"))
    for branch in ("one", "two"):
        worked(machine, worktree(machine, clone, branch))
    for branch in ("one", "two"):
        machine.git(clone, "merge", "-q", "--no-edit", "-X", "theirs", branch)
    for _ in range(3):  # a busy machine may need more than one
        session = machine.session(mine)
        session.start()
        session.end()
    assert on_the_board(machine) == [own]


def test_git_is_not_asked_again_until_a_ref_moves(machine, clone):
    worked(machine, mine := worktree(machine, clone, "mine"))
    worked(machine, other := worktree(machine, clone, "other"))
    calls = machine.home / "calls"
    counting = git_that(machine, f'echo "$*" >> {calls}')

    def is_asked_about_the_other():
        calls.write_text("")
        session = machine.session(mine, env=counting)
        session.start()
        session.end()
        return f"{other} " in calls.read_text()

    assert is_asked_about_the_other()
    is_asked_about_the_other()  # a busy machine may need more than one
    assert not is_asked_about_the_other()
    machine.commit(clone)
    assert is_asked_about_the_other()


def test_commits_of_others_on_main_add_nothing_to_an_open_threads_log(machine, clone):
    thread = worked(machine, clone, commits=0)
    [log] = (machine.threads / thread).glob("*.jsonl")
    before = log.read_text()
    machine.git(clone, "commit", "-q", "--allow-empty", "-m", "Other work")
    machine.git(clone, "push", "-q")
    machine.session(worktree(machine, clone, "two")).start()
    assert log.read_text() == before
