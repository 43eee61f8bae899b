"""States that set themselves from real git."""

import json
import os
import shutil
import time

import pytest

from tests.support.repos import pushed_repo, snapshot, squash


def worked(machine, folder, commits=2, **options):
    """A session that edits and commits, records nothing, and ends. Returns its thread."""
    before = set(machine.thread_ids())
    session = machine.session(folder, **options)
    session.start()
    session.prompt("Fix the login")
    for number in range(commits or 1):
        session.edit(f"login/{number}.py")
        if commits:
            session.bash("git add -A && git commit -m 'Fix the login'")
    session.stop()
    session.end()
    [thread] = set(machine.thread_ids()) - before
    return thread


def state(machine, thread):
    """`show` asks git by itself; `refresh` records the same, and only once."""
    shown = machine.json("show", thread)
    assert machine.json("refresh", thread)["threads"][0]["state"] == shown["state"]
    assert machine.json("refresh", thread)["threads"][0]["events"] == []
    return f"{shown['state']}: {shown['state_reason']}"


def merge(machine, repo, branch="fix/login"):
    machine.git(repo, "checkout", "-q", "main")
    machine.git(repo, "merge", "-q", "--no-ff", "--no-edit", branch)


def rebase(machine, repo, branch):
    machine.git(repo, "cherry-pick", f"main..{branch}")


@pytest.mark.parametrize("deleted", [False, True])
@pytest.mark.parametrize(("land", "how"), [(merge, "merged"), (rebase, "rebased"), (squash, "squash-merged")])
def test_a_branch_that_reached_main_is_complete(machine, repo, land, how, deleted):
    thread = worked(machine, repo)
    machine.git(repo, "checkout", "-q", "main")
    machine.commit(repo, "other.txt")
    assert machine.json("show", thread)["state"] == "open"
    land(machine, repo, "fix/login")
    if deleted:
        machine.git(repo, "branch", "-q", "-D", "fix/login")
    untouched = snapshot(repo / ".git")
    assert machine.json("board")["threads"][0]["state"] == "open"  # the board reads only the log
    assert state(machine, thread) == f"complete: its branch was {how} into the default branch"
    assert machine.json("board") == {"threads": [], "hidden": {"complete": 1}, "waiting_sessions": []}
    assert snapshot(repo / ".git") == untouched


def test_a_merge_that_was_only_fetched_is_seen_at_the_next_start(machine):
    repo = pushed_repo(machine, "orders")
    machine.git(repo, "checkout", "-q", "-b", "fix/login")
    thread = worked(machine, repo)
    assert machine.json("show", thread)["places"][0]["unpushed"] == 2
    machine.git(repo, "push", "-q", "origin", "fix/login")
    assert machine.json("show", thread)["places"][0]["unpushed"] == 0
    machine.git(repo, "push", "-q", "origin", "fix/login:main")
    assert "fix/login is in the default branch" in machine.session(repo).start().context.splitlines()[2]


def test_a_fresh_branch_is_not_merged_work_even_on_unpushed_commits(machine):
    repo = pushed_repo(machine, "orders")
    machine.commit(repo)
    machine.git(repo, "checkout", "-q", "-b", "fix/login")
    thread = machine.json("new", "Fix login", cwd=repo)["thread"]
    assert state(machine, thread).startswith("open")
    machine.git(repo, "checkout", "-q", "main")
    machine.commit(repo)
    machine.git(repo, "rebase", "-q", "main", "fix/login")
    assert state(machine, thread).startswith("open")


def test_a_fresh_branch_does_not_complete_with_the_one_it_is_stacked_on(machine, repo):
    machine.commit(repo)
    machine.git(repo, "checkout", "-q", "-b", "on-top")
    thread = machine.json("new", "On top", cwd=repo)["thread"]
    machine.tl("refresh", thread)
    squash(machine, repo, "fix/login")
    assert state(machine, thread).startswith("open")


@pytest.mark.parametrize(("squashed", "expected"), [(False, "open"), (True, "complete")])
def test_a_branch_that_was_reset_to_main_is_judged_by_the_commits_it_had(machine, repo, squashed, expected):
    thread = worked(machine, repo)
    if squashed:
        squash(machine, repo, "fix/login")
        machine.git(repo, "checkout", "-q", "fix/login")
    machine.git(repo, "reset", "-q", "--hard", "main")
    assert state(machine, thread).startswith(expected)


def test_edits_that_a_person_commits_merges_and_deletes_are_complete(machine, repo):
    thread = worked(machine, repo, commits=0)
    machine.commit(repo, "login/0.py")
    squash(machine, repo, "fix/login")
    machine.git(repo, "branch", "-q", "-D", "fix/login")
    assert state(machine, thread).startswith("complete")


@pytest.mark.parametrize("noticed", [False, True])
def test_commits_on_a_branch_after_its_merge_do_not_reopen_the_thread(machine, repo, noticed):
    thread = worked(machine, repo)
    squash(machine, repo, "fix/login")
    if noticed:
        machine.tl("refresh", thread)
    machine.git(repo, "checkout", "-q", "fix/login")
    machine.commit(repo, "next.txt")
    assert state(machine, thread).startswith("complete")


def test_its_own_edits_that_are_committed_after_the_merge_are_still_to_be_merged(machine, repo):
    machine.commit(repo)
    squash(machine, repo, "fix/login")
    machine.git(repo, "checkout", "-q", "fix/login")
    thread = worked(machine, repo, commits=0)
    assert state(machine, thread).startswith("open")
    machine.commit(repo, "login/0.py")
    assert state(machine, thread).startswith("open")


def test_a_captured_thread_is_forgotten_once_its_worktree_and_branch_are_gone(machine, repo):
    tree = machine.home / "tree"
    machine.git(repo, "worktree", "add", "-q", "-b", "spike", tree)
    thread = worked(machine, tree)
    machine.git(repo, "worktree", "remove", tree)
    assert state(machine, thread).startswith("open")
    machine.git(repo, "branch", "-q", "-D", "spike")
    assert state(machine, thread) == "forgotten: its worktree and branch are gone"
    machine.tl("note", "worth another try", "--thread", thread)
    assert machine.json("show", thread)["state"] == "open"


@pytest.mark.parametrize("by_hand", [False, True])
def test_work_on_main_is_complete_once_committed_and_later_edits_are_not_its(machine, by_hand):
    repo = machine.repo("notes")
    thread = worked(machine, repo, commits=0 if by_hand else 1)
    if by_hand:
        machine.commit(repo, "unrelated.txt")
        assert state(machine, thread).startswith("open")
        machine.commit(repo, "login/0.py")
    assert state(machine, thread) == "complete: its commits are in the default branch, and nothing is noted as left"
    (repo / "login/0.py").write_text("other work")
    assert state(machine, thread).startswith("complete")


def test_uncommitted_files_on_main_keep_a_done_ticket_open(machine):
    repo = machine.repo("notes")
    thread = machine.json("link", "ORD-1", "--status", "Done", cwd=repo)["thread"]
    (repo / "README.md").write_text("unsaved")
    assert state(machine, thread).startswith("open")


def test_another_machines_checkout_is_not_judged_from_here(machine, repo):
    thread = worked(machine, repo, commits=0, env={"THREADLINE_HOST": "laptop"})
    machine.git(repo, "clean", "-qfd")  # the same path here is another checkout
    assert machine.json("refresh", thread)["threads"][0]["events"] == []
    shutil.rmtree(repo)
    assert state(machine, thread).startswith("open")
    assert "fix/login · dirty · on laptop" in machine.tl("show", thread).stdout


def test_another_repository_at_the_same_path_says_nothing_about_the_thread(machine):
    thread = worked(machine, repo := machine.repo("notes"), commits=0)
    shutil.rmtree(repo)
    machine.repo("other").rename(repo)
    machine.commit(repo, "login/0.py")
    assert state(machine, thread) == "forgotten: its worktree and branch are gone"


def test_odd_places_in_a_hand_written_log_break_nothing(machine, repo):
    here = {"ts": "2026-07-01", "type": "bind", "host": "here"}
    odd = [
        {"worktree": "/no\0where"},
        {"worktree": "/gone", "clone": "a\0"},
        {"worktree": str(repo), "branch": "--all"},
    ]
    machine.write_log("odd", *(here | each for each in odd))
    assert len(machine.json("show", "odd", "--related", env={"THREADLINE_HOST": "here"})["places"]) == 3
    assert machine.json("refresh", "odd", env={"THREADLINE_HOST": "here"})["problems"] == []


def test_an_unchanged_branch_costs_one_git_process(machine, repo):
    thread = worked(machine, repo)
    calls, programs = machine.home / "calls", machine.home / "programs"
    programs.mkdir()
    (programs / "git").write_text(f'#!/bin/sh\necho "$*" >> {calls}\nexec {shutil.which("git")} "$@"\n')
    (programs / "git").chmod(0o755)

    def git_calls():
        calls.write_text("")
        machine.tl("refresh", thread, env={"PATH": f"{programs}:{machine.env['PATH']}"})
        return len(calls.read_text().splitlines())

    machine.tl("refresh", thread)
    assert git_calls() == 1
    machine.git(repo, "checkout", "-q", "main")
    machine.commit(repo, "other.txt")
    machine.git(repo, "checkout", "-q", "fix/login")
    assert git_calls() > 1
    assert git_calls() == 1


def test_deleting_a_branch_long_after_its_merge_does_not_bring_the_thread_back(machine, repo):
    machine.commit(repo)
    thread = machine.json("set", "next", "tell ops", cwd=repo)["thread"]
    squash(machine, repo, "fix/login")
    assert state(machine, thread).startswith("complete")
    assert "still noted" in machine.tl("board").stdout
    machine.git(repo, "branch", "-q", "-D", "fix/login")
    much_later = {"THREADLINE_NOW": "2099-01-01T00:00:00Z"}
    assert "gone" in machine.tl("refresh", thread, env=much_later).stdout
    assert machine.json("board", env=much_later)["threads"] == []


def dated(day):
    return {"env": {"GIT_COMMITTER_DATE": f"{day}T12:00:00Z"}}


def merge_commit(machine, repo, **when):
    machine.git(repo, "merge", "-q", "--no-ff", "--no-edit", "fix/login", **when)


def fast_forward(machine, repo, **when):
    machine.git(repo, "merge", "-q", "--ff-only", "fix/login", **when)


def squash_commit(machine, repo, **when):
    machine.git(repo, "merge", "-q", "--squash", "fix/login")
    machine.git(repo, "commit", "-q", "-m", "Squashed", **when)


def cherry_pick(machine, repo, **when):
    machine.git(repo, "cherry-pick", "main..fix/login", **when)


def last_facts(machine, thread):
    [log] = (machine.threads / thread).glob("*.jsonl")
    return [event for event in map(json.loads, log.read_text().splitlines()) if "dirty" in event][-1]


@pytest.mark.parametrize("land", [merge_commit, fast_forward, squash_commit, cherry_pick])
def test_a_merge_is_dated_when_it_happened(machine, repo, land):
    thread = worked(machine, repo)
    machine.git(repo, "checkout", "-q", "main")
    land(machine, repo, **dated("2098-03-01"))
    machine.commit(repo, "login/0.py", **dated("2098-04-01"))
    much_later = {"THREADLINE_NOW": "2099-01-01T00:00:00Z"}
    machine.tl("refresh", thread, env=much_later)
    assert last_facts(machine, thread)["merged_at"] == "2098-03-01T12:00:00.000Z"
    assert "merged" not in machine.tl("recap", env=much_later).stdout


def test_a_later_session_on_the_branch_keeps_the_date_of_its_merge(machine, repo):
    thread = worked(machine, repo)
    machine.git(repo, "checkout", "-q", "main")
    squash_commit(machine, repo, **dated("2020-03-01"))
    machine.git(repo, "checkout", "-q", "fix/login")
    session = machine.session(repo, env={"THREADLINE_THREAD": thread})
    session.start()
    session.edit("login/0.py")
    session.stop()
    facts = last_facts(machine, thread)
    assert (facts["type"], facts["merged_at"]) == ("heartbeat", "2020-03-01T12:00:00.000Z")


def test_a_merge_that_is_noticed_late_is_news_to_the_thread_that_waited(machine, repo):
    thread = worked(machine, repo)
    waiting = machine.json("wait", "thread", thread, cwd=machine.repo("other"))["thread"]
    machine.git(repo, "checkout", "-q", "main")
    squash_commit(machine, repo, **dated("2020-03-01"))
    machine.json("note", "still waiting", "--thread", waiting)
    machine.tl("refresh", thread)
    assert [news["kind"] for news in machine.json("show", waiting)["news"]] == ["wait"]


def test_edits_on_main_that_a_person_commits_before_leaving_it_are_complete(machine):
    thread = worked(machine, repo := machine.repo("notes"), commits=0)
    machine.commit(repo, "login/0.py", **dated("2098-03-01"))
    machine.git(repo, "checkout", "-q", "-b", "next")
    machine.tl("refresh", thread, env={"THREADLINE_NOW": "2099-01-01T00:00:00Z"})
    assert last_facts(machine, thread)["merged_at"] == "2098-03-01T12:00:00.000Z"
    assert machine.json("show", thread)["state"] == "complete"


@pytest.mark.parametrize("back_on_main", [False, True])
def test_edits_on_main_that_a_person_takes_to_a_branch_are_complete_once_that_is_merged(machine, back_on_main):
    thread = worked(machine, repo := pushed_repo(machine, "orders"), commits=0)
    machine.git(repo, "checkout", "-q", "-b", "fix/login")
    assert state(machine, thread).startswith("open")
    machine.commit(repo, "login/0.py")
    machine.commit(repo, "login/0.py")
    if back_on_main:
        machine.git(repo, "checkout", "-q", "main")
    assert state(machine, thread).startswith("open")
    squashed = machine.git(repo, "commit-tree", "-p", "main", "-m", "Squashed", "fix/login^{tree}")
    machine.git(repo, "push", "-q", "origin", f"{squashed}:main")
    if back_on_main:
        machine.git(repo, "branch", "-q", "-D", "fix/login")
    assert state(machine, thread).startswith("complete")


def test_later_edits_to_a_file_that_a_person_committed_are_other_work(machine):
    thread = worked(machine, repo := machine.repo("notes"), commits=0)
    machine.commit(repo, "login/0.py")
    (repo / "login/0.py").write_text("other work")
    os.utime(repo / "login/0.py", (time.time() + 5,) * 2)
    assert state(machine, thread).startswith("complete")


def test_a_colleagues_commit_to_the_same_file_does_not_finish_stashed_edits(machine):
    thread = worked(machine, repo := pushed_repo(machine, "orders"), commits=0)
    machine.git(repo, "clone", "-q", machine.git(repo, "remote", "get-url", "origin"), theirs := machine.home / "their")
    machine.commit(theirs, "login/0.py")
    machine.git(theirs, "push", "-q")
    machine.git(repo, "stash", "-q", "--include-untracked")
    machine.git(repo, "pull", "-q")
    assert state(machine, thread).startswith("open")


def test_discarded_edits_are_not_finished_by_a_later_commit_to_their_file(machine):
    thread = worked(machine, repo := machine.repo("notes"), commits=0)
    machine.git(repo, "clean", "-qfd")
    assert state(machine, thread).startswith("open")
    machine.commit(repo, "login/0.py", **dated("2098-03-01"))
    for _ in range(2):
        refreshed = machine.json("refresh", thread, env={"THREADLINE_NOW": "2098-03-02T00:00:00Z"})
        assert refreshed["threads"][0]["state"] != "complete"


def test_edits_are_complete_once_committed_where_git_keeps_no_reflog(machine):
    repo = machine.repo("notes")
    machine.git(repo, "config", "core.logAllRefUpdates", "false")
    shutil.rmtree(repo / ".git/logs")
    thread = worked(machine, repo, commits=0)
    machine.commit(repo, "login/0.py")
    assert state(machine, thread).startswith("complete")
