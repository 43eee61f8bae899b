"""The real Qwen Code, of which threadline knows only what its hooks are told."""

import json

import pytest

from tests.support.checks import hook_errors, next_brief, only_thread, working
from tests.support.other_clients import QWEN_SETTINGS, have, set_up
from tests.support.stand_in import FAILING_TESTS, bash, say, use, write

REQUEST = "Make the importer resumable after a crash"
ANSWER = "The importer now reads in batches.\n\nRemaining:\n- Backfill the cursor for tenant imports"


@pytest.fixture(autouse=True)
def no_hook_fails(machine):
    yield
    assert hook_errors(machine) == []


def test_a_turn_is_kept_without_what_was_attached_or_delegated(machine, client, repo):
    set_up(machine, "qwen")
    machine.commit(repo, "plan.txt", "the attached words\n")
    machine.commit(repo, "pytest", FAILING_TESTS)
    script = [
        write(repo / "importer.py"),
        bash("git add -A && git commit -m 'Read in batches'"),
        bash("echo 1 > cursor.py"),
        use("agent", description="Help", prompt="the delegated task", run_in_background=False),
        write(repo / "helper.py"),
        say("the helper's report"),
        bash("sh pytest -q; exit 1"),
        say(ANSWER),
    ]
    client.run(script, agent="qwen", cwd=repo, prompt=f"{REQUEST}, as in @plan.txt", args=["--yolo"])
    brief = next_brief(machine, repo)
    for kept in (REQUEST, "Backfill the cursor", "importer.py", "cursor.py", "helper.py", "Read in batches"):
        assert kept in brief
    assert "cut off" not in brief
    thread = only_thread(machine)
    logged = json.dumps(machine.events(thread["id"]))
    assert "test_tenant.py::test_default" in logged
    assert not any(words in logged for words in ("attached words", "delegated task", "helper's report"))
    assert thread["sessions"][0]["client"] == "qwen"


def test_a_decision_is_signed_as_the_session_which_can_be_resumed(machine, client, repo):
    set_up(machine, "qwen")
    script = [bash("threadline decide 'ruled out Redis' 'ops will not run it'")]
    client.run(script, agent="qwen", cwd=repo, args=["--yolo"])
    thread = only_thread(machine)
    (session,) = thread["sessions"]
    assert [(entry["by"], entry["session"]) for entry in thread["decisions"]] == [("agent", session["id"])]

    launch = machine.json("resume", thread["id"])
    assert launch["argv"] == ["qwen", "--resume", session["id"]]
    run = client.run(agent="qwen", cwd=repo, args=launch["argv"][1:], env=launch["env"])
    assert "ruled out Redis" in run.first_context.partition("This session is on")[2]
    assert machine.json("doctor", cwd=repo)["ok"]


def test_its_ui_is_briefed_and_asks_before_a_command_that_writes_a_file(machine, client, repo):
    set_up(machine, "qwen")
    working(machine, repo, REQUEST, "importer.py").end()
    script = [say("First answer."), say("Second answer.")]
    screen = client.screen([*script, bash("threadline note smuggled > stray.txt")], cwd=repo)
    screen.type("qwen --approval-mode default")
    screen.wait_for("Type your message")
    screen.type("Never lock the tenants table")
    screen.wait_for("First answer.")
    screen.type("Keep the batch size at 500")
    screen.wait_for("Second answer.")
    assert REQUEST in screen.run.first_context
    screen.run.wait_until(lambda: "Second answer." in json.dumps(only_thread(machine)))
    assert {"Never lock the tenants table", "Keep the batch size at 500"} <= set(
        only_thread(machine)["evidence"]["said"]
    )
    screen.type("Write that down")
    screen.wait_for("allow once")
    assert not (repo / "stray.txt").exists()


def test_install_and_uninstall_leave_its_settings_as_they_were(machine, repo):
    have(machine, "qwen")
    settings = machine.home / ".qwen/settings.json"
    assert machine.json("install")["clients"] == ["qwen"]
    assert "// Mine." in settings.read_text()
    assert machine.json("doctor", cwd=repo)["ok"]
    machine.tl("uninstall")
    assert settings.read_text() == QWEN_SETTINGS


def test_doctor_names_the_switch_that_turns_its_hooks_off(machine, repo):
    have(machine, "qwen")
    machine.tl("install")
    (repo / ".qwen").mkdir()
    (repo / ".qwen/settings.json").write_text('{"disableAllHooks": true}')
    assert "disableAllHooks" in machine.tl("doctor", cwd=repo, code=None).stdout
