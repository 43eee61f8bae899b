"""Sequences in which a careless rule would replace another task's next action, or split one task in two."""

import pytest

from tests.support.checks import begin, thread_of

LOGIN, CSV = "Fix the login collision bug", "Add CSV export to the reports page"


@pytest.fixture
def main(machine):
    return machine.repo("src/shop")


def finished(machine, folder, request):
    """A session that has worked on this request and ended, and its thread."""
    session = machine.session(folder)
    session.start()
    session.prompt(request)
    thread = session.json("set", "next", f"next: {request}")["thread"]
    session.edit(f"{request.split()[2]}.py")
    session.stop()
    session.end()
    return session, thread


def asked(machine, folder, *requests, source="startup", **options):
    session = machine.session(folder, **options)
    session.start(source)
    for request in requests:
        session.prompt(request)
    return session


def test_a_write_straight_after_switching_branch_is_new_work(machine, repo):
    session, login = begin(machine, repo, "verify login")
    machine.git(repo, "switch", "-qc", "csv", "main")
    assert session.json("set", "next", "write the exporter")["thread"] != login
    assert machine.json("show", login)["next_action"] == "verify login"


@pytest.mark.parametrize(
    "requests", [[f"/feature {CSV}"], ["/init"], ["where did I leave off?", f"ok, leave that. {CSV}"], ["hi"]]
)
def test_these_do_not_continue_the_offered_thread(machine, main, requests):
    _, login = finished(machine, main, LOGIN)
    assert thread_of(asked(machine, main, *requests)) != login


def test_a_commands_arguments_are_the_request(machine, main):
    session = machine.session(main)
    session.record(
        "user",
        f"<command-message>x</command-message>\n<command-name>/feature</command-name>\n<command-args>{CSV}</command-args>",
    )
    session.edit("a.py")
    assert machine.json("show", thread_of(session))["title"] == f"/feature {CSV}"


def test_go_ahead_after_resuming_a_plan_means_the_plan(machine, main):
    _, login = finished(machine, main, LOGIN)
    planner = asked(machine, main, CSV)
    planner.end()
    assert thread_of(asked(machine, main, "go ahead", source="resume", id=planner.id)) != login


def test_a_fork_in_a_new_client_goes_on_with_the_work_it_was_forked_from(machine, main):
    original, login = finished(machine, main, LOGIN)
    finished(machine, main, CSV)
    fork = machine.session(main)
    fork.start("fork")
    fork.transcript.write_text(original.transcript.read_text().replace(original.id, fork.id))
    fork.prompt("go on")
    assert thread_of(fork) == login


def test_resuming_on_another_threads_branch_briefs_the_thread_that_gets_the_writes(machine, repo):
    first, _ = finished(machine, repo, LOGIN)
    machine.git(repo, "switch", "-qc", "csv", "main")
    _, csv = finished(machine, repo, CSV)
    resumed = machine.session(repo, id=first.id)
    assert f"on the thread {csv}" in resumed.start("resume").context
    assert thread_of(resumed) == csv


def test_passing_through_a_repository_does_not_hold_the_session(machine, repo):
    web = machine.repo("src/web", branch="csv")
    _, login = finished(machine, repo, LOGIN)
    _, csv = finished(machine, web, CSV)
    session = asked(machine, repo.parent, "Go on with the CSV export")
    session.cd(repo)
    session.cd(web)
    session.edit("export.py")
    assert thread_of(session) == csv
    assert machine.json("show", login)["evidence"]["files"] == ["login.py"]


def test_clear_in_a_parent_folder_sets_aside_only_the_work_before_it(machine, repo):
    web = machine.repo("src/web", branch="csv")
    _, csv = finished(machine, web, CSV)
    session = asked(machine, repo.parent, LOGIN)
    session.edit(repo / "login.py")
    for _ in range(2):
        session.end("clear")
        session = machine.session(repo.parent, process=session.process)
        assert LOGIN in session.start("clear").message
    session.prompt("go on")
    assert f"on the thread {csv}" in session.cd(web).context
    assert thread_of(session) == csv


def test_a_look_at_the_default_branch_does_not_split_the_work(machine, repo):
    session = asked(machine, repo, LOGIN)
    session.edit("login.py")
    (login,) = machine.thread_ids()
    session.bash("git switch -q main")
    assert thread_of(session) == login
    session.bash("git switch -q fix/login")
    assert thread_of(session) == login


@pytest.mark.parametrize(("request_text", "joins"), [("go on", True), (CSV, False)])
def test_branching_by_hand_between_sessions(machine, main, request_text, joins):
    _, login = finished(machine, main, LOGIN)
    machine.git(main, "switch", "-qc", "next")
    assert (thread_of(asked(machine, main, request_text)) == login) == joins


def test_two_sessions_in_one_checkout_keep_their_threads_when_one_branches(machine, main):
    first, login = begin(machine, main, "verify login")
    second, csv = begin(machine, main, "write the exporter")
    first.bash("git switch -qc work")
    second.edit("export.py")
    assert (thread_of(first), thread_of(second)) == (login, csv)


def test_greetings_and_closed_work_name_nothing(machine, repo):
    session = asked(machine, repo, "hi", LOGIN)
    session.edit("login.py")
    session.prompt("thanks!")
    session.stop()
    shown = session.json("show")
    assert (shown["title"], shown["inferred_next_action"]) == (LOGIN, LOGIN)
    session.tl("close")
    session.stop()
    session.prompt(CSV)
    session.edit("export.py")
    assert session.json("show")["title"] == CSV


def test_a_hook_after_the_stamp_is_not_a_cut_off(machine, repo):
    session, _ = finished(machine, repo, LOGIN)
    session.hook("stop", "Stop")
    assert "cut off" not in machine.session(repo).start().context
