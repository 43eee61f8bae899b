import shutil

import pytest

from tests.support.checks import begin, thread_of, worktree


@pytest.fixture
def ended(machine, repo):
    folder = worktree(machine, repo, "it's-work")
    session, thread = begin(machine, folder, "verify the collisions")
    session.prompt("Fix the login")
    machine.commit(folder)
    session.stop()
    session.end()
    return session, thread


def test_it_resumes_the_last_session_while_its_transcript_exists(machine, ended):
    session, thread = ended
    launch = machine.json("resume", thread)
    assert (launch["folder"], launch["argv"]) == (str(session.cwd), ["claude", "--resume", session.id])
    assert machine.json("resume", thread, "--new")["argv"] == ["claude"]
    session.transcript.unlink()
    assert machine.json("resume", thread)["argv"] == ["claude"]


def test_a_running_session_is_not_opened_twice(machine, repo):
    session, thread = begin(machine, repo, "verify the collisions")
    session.prompt("Fix the login")
    assert machine.json("resume", thread)["argv"] == ["claude"]


def test_it_runs_the_client_there_and_the_printed_command_does_the_same(machine, ended, tmp_path):
    session, thread = ended
    (tmp_path / "claude").write_text('#!/bin/sh\necho "$PWD|$THREADLINE_THREAD|$CLAUDE_CODE_SESSION_ID|$*"\n')
    (tmp_path / "claude").chmod(0o755)
    env = {"PATH": f"{tmp_path}:{machine.env['PATH']}"}
    expected = f"{session.cwd}|{thread}||--resume {session.id}\n"
    assert machine.tl("resume", thread, env=env | {"CLAUDE_CODE_SESSION_ID": "outer"}).stdout == expected
    assert machine.run("/bin/sh", "-c", machine.tl("resume", thread, "--print").stdout, env=env).stdout == expected


def test_the_new_session_is_attached_and_free_to_move_on(machine):
    main = machine.repo("shop")
    older, _ = (machine.json("new", title, cwd=main)["thread"] for title in ("Older", "Newer"))
    session = machine.session(main, env=machine.json("resume", older)["env"])
    assert f"on the thread {older}" in session.start().context
    assert thread_of(session) == older
    other = session.json("new", "Something else")["thread"]
    session.start("compact")
    assert thread_of(session) == other


def test_a_fresh_session_can_start_from_an_earlier_version(machine, ended):
    session, thread = ended
    version = len(machine.json("versions", thread)["versions"])
    machine.tl("set", "next", "a newer step", "--thread", thread)
    launch = machine.json("resume", thread, "--new", "--version", str(version))
    told = machine.session(session.cwd, env=launch["env"]).start().context
    assert "next: verify the collisions" in told
    assert "a newer step" not in told
    machine.tl("resume", thread, "--new", "--version", "99", code=2)


@pytest.mark.parametrize("mishap", ["worktree gone", "branch gone too", "on another branch"])
def test_it_says_how_to_restore_the_worktree(machine, repo, ended, mishap):
    session, thread = ended
    if mishap == "on another branch":
        machine.git(session.cwd, "checkout", "-q", "-b", "other")
    else:
        shutil.rmtree(session.cwd)
    if mishap == "branch gone too":
        machine.git(repo, "worktree", "prune")
        machine.git(repo, "branch", "-D", "it's-work")
    mend = machine.tl("resume", thread, "--print", code=1).stderr.splitlines()[1]
    assert machine.json("resume", thread, "--here")["folder"] == str(machine.home)
    machine.run("/bin/sh", "-c", mend)
    assert machine.json("resume", thread)["folder"] == str(session.cwd)
    assert (session.cwd / "work.txt").exists()
