"""Notes, with the real clients as `model_command`."""

import json

import pytest

from tests.support.checks import hook_errors, only_thread, working
from tests.support.client import AGENTS, program
from tests.support.machine import BIN
from tests.support.notes import NOTE, settle
from tests.support.other_clients import environment, set_up
from tests.support.stand_in import say, write
from threadline.clients import registry

CORRECTION = "Lock the importer, and don't use Redis for the lock"


def test_a_session_ends_and_the_next_is_briefed_with_its_note(machine, client, repo):
    machine.env["PATH"] += f":{program('claude').parent}"
    machine.tl("install")
    machine.configure(f"notes = true\nmodel_command = {json.dumps(registry.setup('claude').ONE_SHOT)}\n")
    script = [write(repo / "lock.py"), say("Locked it.")]
    run = client.start(script, cwd=repo, prompt=CORRECTION, args=["--permission-mode", "acceptEdits"])
    run.model.answer_without_tools = f"```json\n{json.dumps(NOTE)}\n```"
    run.process.wait(120)
    settle(machine)
    (request,) = run.model.requests_without_tools
    assert CORRECTION in json.dumps(request) and len(run.requests) == len(script)
    assert machine.json("backfill")["transcripts"] == len(only_thread(machine)["sessions"]) == 1

    told = client.run(cwd=repo).first_context
    assert "next (from a note by a model): Rehearse the failover" in told and "No Redis for the lock" in told
    assert "Kafka" not in told and hook_errors(machine) == []
    settle(machine)


@pytest.mark.parametrize("agent", AGENTS[1:])
def test_each_other_clients_proposed_command_makes_one_request_and_no_thread(machine, client, repo, agent):
    set_up(machine, agent)
    machine.env["PATH"] += f":{program(agent).parent}"
    command = registry.setup(agent).ONE_SHOT
    if agent == "codex":  # which ignores the config that names the stand-in
        provider = '{name="s",base_url="http://127.0.0.1:8800/v1",env_key="STAND_IN_KEY"}'
        command += f" -m gpt-5.5 -c model_provider=s -c 'model_providers.s={provider}'"
    if agent == "opencode":  # whose command replaces the variable that names the stand-in
        provider = environment("http://127.0.0.1:8800")["OPENCODE_CONFIG_CONTENT"]
        (machine.home / ".config/opencode/opencode.json").write_text(provider)
    machine.configure(f"model_command = {json.dumps(command)}\n")
    working(machine, repo, CORRECTION, "lock.py").end()
    run = client.launch_program([BIN / "threadline", "summarize"], [say(json.dumps(NOTE))], cwd=repo)
    run.model.answer_without_tools = json.dumps(NOTE)
    (request,) = run.wait().requests + run.model.requests_without_tools
    assert CORRECTION in json.dumps(request)
    assert [tool["name"] for tool in request.get("tools", ()) if "name" in tool] == ["apply_patch"] * (agent == "codex")
    machine.tl("backfill")
    thread = only_thread(machine)
    assert thread["handoff"]["left"] == NOTE["left"] and len(thread["sessions"]) == 1
