"""Nothing crosses roots, through the real hooks. Work is all about `acme`, and the rest about `tulip`.

What a session says after it has reached work is work too, whatever it is about: here, `weeds`.
"""

import pytest

from tests.support.checks import hook_errors, worktree
from tests.support.faults import holding, listed


@pytest.fixture
def job(machine):
    """Its root's folder lies under ~/code, beside the garden."""
    repo = machine.repo("code/job/acme", branch="acme-billing")
    machine.configure('[roots.work]\nfolders = ["~/code/job"]\n')
    (machine.store / "work").mkdir()
    return repo


@pytest.fixture
def garden(machine, job):
    return machine.repo("code/tulip", branch="tulip-beds")


@pytest.fixture(autouse=True)
def nothing_crossed(machine):
    yield
    for root, foreign in (("personal", "acme"), ("work", "tulip")):
        assert holding(machine.store / root, foreign) + holding(machine.store / "local/roots" / root, foreign) == []
    assert hook_errors(machine) == []


def started(machine, folder):
    session = machine.session(folder)
    session.start()
    return session


def turn(session, subject, file):
    session.prompt(f"Please rework the {subject} schedule")
    session.write({"type": "ai-title", "aiTitle": f"Rework {subject}", "sessionId": session.id})
    session.edit(file)
    session.stop(f"The {subject} schedule is done")


def work_threads(machine):
    return machine.thread_ids(machine.store / "work" / "threads")


def roots_holding(machine, text):
    return [root for root in ("personal", "work") if holding(machine.store / root, text)]


def test_no_view_of_one_root_changes_with_another_not_even_a_count(machine, job, garden):
    def views():
        commands = (["board"], ["board", "--all", "--json"], ["brief"], ["search", "billing"], ["suggest", "billing"])
        said = [machine.tl(*command, cwd=garden, code=None).stdout for command in commands]
        outside = machine.session(machine.home)
        return said, outside.start(), outside.prompt("Let us use redis for billing")

    machine.env["THREADLINE_NOW"] = "2026-07-31T12:00:00Z"
    machine.tl("set", "next", "water the tulips", cwd=garden)
    before = views()
    thread_id = machine.json("decide", "ruled out redis for acme billing", "too costly", cwd=job)["thread"]
    assert views() == before
    assert "tulip" not in str(machine.session(job).start())
    assert "--root work" in machine.tl("show", thread_id, cwd=garden, code=2).stderr
    assert listed(machine, "--root", "work", cwd=garden) == listed(machine, cwd=job) == [thread_id]
    assert len(listed(machine, "--all-roots")) == 2


def test_a_session_that_walks_from_work_writes_nothing_to_a_syncable_root_unless_told(machine, job, garden):
    tulips = machine.json("set", "next", "water the tulips", cwd=garden)["thread"]
    session = started(machine, job)
    turn(session, "acme", "acme.py")
    session.cd(garden)
    turn(session, "weeds", "tulip.py")
    assert "not syncable" in session.tl("note", "acme again", code=1).stderr
    session.end()
    resumed = machine.session(garden, id=session.id)
    resumed.start("resume")
    resumed.tl("note", "acme again", code=1)
    assert [event["type"] for event in machine.events(tulips)] == ["open", "bind", "set"]
    assert resumed.json("note", "tulips like sun", "--thread", tulips)["thread"] == tulips
    resumed.tl("note", "tulips like rain", "--root", "personal")
    resumed.stop("And that is acme done too")
    resumed.end()
    assert len(work_threads(machine)) == 1
    assert roots_holding(machine, "weeds schedule is done") == roots_holding(machine, "acme done too") == ["work"]


@pytest.mark.parametrize("how", ["cd", "edit", "subagent", "killed"])
def test_a_session_that_walks_into_work_leaves_none_of_it_behind(machine, job, garden, how):
    session = started(machine, garden)
    turn(session, "tulip", "tulip.py")
    session.prompt("Now fix the acme invoices")
    if how == "killed":
        session.use_tool("Write", {"file_path": str(job / "acme.py")})
        session.kill()
        started(machine, garden)
    else:
        if how == "cd":
            session.cd(job)
        session.edit(job / "acme.py", **({"agent_id": "a1"} if how == "subagent" else {}))
        session.stop("The acme invoices are fixed")
        session.end()
    assert (len(machine.thread_ids()), len(work_threads(machine))) == (1, 1)
    assert roots_holding(machine, "Now fix the acme invoices") == ["work"]


def test_a_request_that_gives_a_work_path_is_work_before_anything_is_done(machine, job, garden):
    session = started(machine, garden)
    turn(session, "tulip", "tulip.py")
    session.prompt("Fix the lock in ~/code/job/acme")
    session.stop("The acme lock is taken twice. Shall I?")
    assert roots_holding(machine, "Shall I?") == ["work"]
    session.prompt("yes")
    session.edit(job / "lock.py")
    session.stop("The acme lock is taken once")
    session.end()
    (thread_id,) = work_threads(machine)
    assert "Fix the lock" in machine.session(job).start().context
    assert machine.json("show", cwd=job)["id"] == thread_id


@pytest.mark.parametrize("how", ["read", "shell", "search"])
@pytest.mark.parametrize("has_a_thread", [True, False])
def test_a_turn_that_looks_into_work_after_an_edit_goes_there_whole(machine, job, garden, how, has_a_thread):
    session = started(machine, garden)
    if has_a_thread:
        turn(session, "tulip", "tulip.py")
    session.prompt("Style the header as the acme merger banner is")
    session.edit("header.css")
    if how == "read":
        session.use_tool("Read", {"file_path": str(job / "README.md")})
    else:
        session.bash("cat ../job/acme/README.md" if how == "shell" else "threadline search --root work banner; true")
    assert "not syncable" in session.tl("note", "acme has a banner", code=1).stderr
    session.stop("It is styled as acme's")
    session.prompt("Now the weeds")
    session.stop("The weeds are gone")
    session.end()
    assert len(work_threads(machine)) == 1
    for text in ("acme merger banner", "styled as acme", "weeds are gone"):
        assert roots_holding(machine, text) == ["work"]
    assert roots_holding(machine, "header.css") == (["personal"] if has_a_thread else [])


def test_earlier_turns_that_no_hook_read_stay_where_they_were_said(machine, job, garden):
    session = started(machine, garden)
    turn(session, "tulip", "tulip.py")
    session.record("user", "Also water the tulips")
    session.record("assistant", [{"type": "text", "text": "The tulips are watered"}])
    session.record("user", "How does acme do it?")
    session.use_tool("Grep", {"pattern": "water", "path": str(job)})
    session.kill()
    assert "tulips are watered" in machine.session(garden).start().context
    assert roots_holding(machine, "How does acme do it") == ["work"]


def test_a_glance_at_work_brings_none_of_its_other_threads(machine, job, garden):
    machine.tl("decide", "ruled out redis for acme billing", "too costly", cwd=job)
    session = started(machine, garden)
    session.prompt("Is there a README in ~/code/job/acme?")
    session.stop("There is")
    assert "too costly" not in session.prompt("Let us use redis for billing").context
    assert "too costly" not in session.start("compact").context


def test_a_command_run_in_work_makes_the_session_private(machine, job, garden):
    session = started(machine, garden)
    turn(session, "tulip", "tulip.py")
    session.tl("note", "acme pays late", cwd=job)
    session.stop("I noted that acme pays late")
    session.end()
    assert len(work_threads(machine)) == 1
    assert roots_holding(machine, "I noted that") == ["work"]


def test_a_session_above_a_work_folder_writes_nothing_until_its_root_is_clear(machine, job, garden):
    session = started(machine, machine.home / "code")
    for number in range(5):
        session.record("user", f"Question {number} about the acme contract")
    session.edit("acme-notes.md")
    session.stop("That is all on acme")
    assert "the root is unclear" in session.tl("note", "acme pays late", code=1).stderr
    assert machine.thread_ids() == work_threads(machine) == []
    session.edit(job / "acme.py")
    assert [session.json("note", "acme pays late")["thread"]] == work_threads(machine)


def test_a_session_that_steps_out_of_work_to_a_parent_folder_stays_with_its_thread(machine, job):
    session = started(machine, job)
    session.edit("acme.py")
    thread_id = session.json("note", "acme pays late")["thread"]
    session.cd(machine.home / "code")
    session.prompt("What else about acme")
    session.stop("Nothing more on acme")
    assert session.json("note", "acme pays in euros")["thread"] == thread_id


@pytest.mark.parametrize("source", ["clear", "fork"])
def test_clear_ends_a_stay_in_work_and_a_fork_does_not(machine, job, garden, source):
    session = started(machine, job)
    turn(session, "acme", "acme.py")
    if source == "clear":
        session.end("clear")
    successor = machine.session(garden, process=session.process)
    assert ("acme" in str(successor.start(source))) == (source == "fork")  # a fork knows it all anyway
    turn(successor, "tulip" if source == "clear" else "weeds", "tulip.py")
    assert len(machine.thread_ids()) == (source == "clear")


@pytest.mark.parametrize("way", ["a linked worktree", "a symlink to it", "a symlink in the config", "a submodule"])
def test_work_is_work_however_it_is_reached(machine, job, way):
    place = machine.home / "elsewhere"
    if way == "a linked worktree":
        machine.git(job, "worktree", "move", worktree(machine, job, "acme-tax"), place)
    elif way == "a symlink to it":
        place.symlink_to(job)
    elif way == "a symlink in the config":
        place.symlink_to(job.parent)
        machine.configure('[roots.work]\nfolders = ["~/elsewhere"]\n')
        place = job
    else:
        machine.git(job, "submodule", "add", "-q", machine.repo("library"), "lib")
        machine.git(job / "lib", "worktree", "add", "-q", "-b", "acme-patch", place)
    session = started(machine, place)
    turn(session, "acme", "acme.py")
    session.tl("note", "acme pays late")
    assert (machine.thread_ids(), len(work_threads(machine))) == ([], 1)


def test_an_edit_through_a_symlink_is_where_the_file_is(machine, job, garden):
    (garden / "link").symlink_to(job)
    turn(started(machine, garden), "acme", "link/acme.py")
    assert (machine.thread_ids(), len(work_threads(machine))) == ([], 1)


def test_the_longest_folder_wins_and_a_like_name_is_not_inside(machine, job):
    machine.tl("root", "add", "personal", "--for", "code/job/own")
    for name in ("code/job/own/tulip", "code/job-tulip"):
        machine.tl("note", "tulips", cwd=machine.repo(name))
    assert (len(machine.thread_ids()), work_threads(machine)) == (2, [])


def test_a_work_folder_inside_a_personal_repository_is_refused(machine):
    """As when the home folder is a repository of dotfiles."""
    outer = machine.repo("everything")
    (inner := outer / "job" / "acme").mkdir(parents=True)
    machine.tl("root", "add", "work", "--for", inner.parent)
    assert "its repository is personal's" in machine.tl("note", "acme pays late", cwd=inner, code=1).stderr
    turn(started(machine, inner), "acme", "acme.py")
    assert machine.thread_ids() == []
