"""Dives and the model command beside sessions."""

import json
import shutil
from pathlib import Path

from tests.support.pool import model_that_says
from tests.support.stand_in import bash
from threadline.services.environment import belongs_to_session
from threadline.services.model_command import ask


def test_the_real_client_dives_and_stays_and_passes_on_nothing_of_its_session(machine, client, repo):
    machine.tl("install")
    parent = machine.json("set", "next_action", "verify the login", cwd=repo)["thread"]
    script = ["threadline dive 'stream the rows' --json", "threadline note 'still here' --json", "compgen -e"]
    run = client.run(map(bash, script), cwd=repo, args=["--allowedTools", "Bash(compgen *)", "Bash(threadline dive *)"])
    dived, noted, variables = run.tool_results
    assert (json.loads(dived)["parents"], json.loads(noted)["thread"]) == ([parent], parent)
    its_own = {name for name in variables.split() if name.startswith("CLAUDE") and name not in run.env}
    assert "CLAUDE_CODE_SESSION_ID" in its_own and all(map(belongs_to_session, its_own))


def test_a_session_of_the_model_command_is_neither_captured_nor_backfilled(machine, repo):
    def work(folder, env):
        session = machine.session(folder, env=env)
        session.start()
        for request in ("Rank these articles about databases", "Now summarise the best", "And save the summary"):
            session.prompt(request)
            session.edit(repo / "summary.md")
            session.stop()
        session.end()

    folder, off = ask("pwd; echo $THREADLINE_OFF", "").splitlines()
    # Under home, so that it is the folder's name that counts, wherever TMPDIR points.
    for name, threads in ((Path(folder).name, 0), ("anyone-elses", 1)):
        (machine.home / name).mkdir()
        work(machine.home / name, {"THREADLINE_OFF": off})
        shutil.rmtree(machine.store / "privacy")  # as for a command that runs no hooks
        machine.tl("backfill")
        assert len(machine.thread_ids()) == threads


def test_no_hook_runs_the_model_command(machine, repo):
    setting, prompts = model_that_says(machine, "unasked")
    machine.configure(setting)
    session = machine.session(repo)
    session.start()
    session.prompt("Read https://docs.example/login and fix the login")
    session.edit("login.py")
    session.stop()
    session.end()
    assert len(machine.thread_ids()) == 1 and not prompts.exists()
