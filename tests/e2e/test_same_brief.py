"""One session gives one brief, whether hooks saw it or backfill found it."""

import os
import re
import shutil
import uuid

from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from tests.support.checks import hook_errors, next_brief
from tests.support.machine import Machine

REFUSAL = "The user doesn't want to proceed with this tool use. To tell you how to proceed, the user said:\n"
ANSWERS = ["Step {} is done.", "Done.\n\nRemaining:\n- Backfill part {}", "It works. Shall I raise limit {}?"]
REQUESTS = [
    "Now handle tenant {}",
    "No, don't use cache {}",
    "commit this",
    "yes",
    "thanks",
    "what does git rerere do?",
]


def tool(name, arguments, result="ok", failed=False):
    def act(session, n):
        session.use_tool(name, arguments(n), result.format(n), failed)
        session.tool()

    return act


def turn(answer, request):
    def act(session, n):
        session.stop(answer.format(n)) if answer else session.interrupt()
        session.prompt(request.format(n))

    return act


def interject(session, n):
    session.write({"type": "attachment", "attachment": {"type": "queued_command", "prompt": f"keep column {n}"}})


WORK = [
    lambda session, n: session.edit(f"file{n % 3}.py"),
    lambda session, n: session.bash(f"echo {n} > shell{n}.txt"),
    lambda session, n: session.bash(f"git commit --allow-empty -m 'Commit {n}'"),
    lambda session, n: session.bash(f"git commit --allow-empty -qm 'Quiet {n}'"),
    lambda session, n: session.record("assistant", [{"type": "text", "text": f"Looking at part {n}."}]),
    interject,
    tool("Bash", lambda n: {"command": "pytest -q"}, "Exit code 1\nFAILED tests/test_a.py::test_{}", failed=True),
    tool("Bash", lambda n: {"command": "pytest -q"}, "3 passed"),
    tool("Bash", lambda n: {"command": "git reset --hard"}, REFUSAL + "leave change {}", failed=True),
    tool("TodoWrite", lambda n: {"todos": [{"content": f"Todo {n}", "status": ("pending", "completed")[n % 2]}]}),
]
TURNS = st.builds(turn, st.sampled_from([*ANSWERS, ""]), st.sampled_from(REQUESTS))
ENDINGS = {
    "ended": lambda session: (session.stop(ANSWERS[1].format("last")), session.end()),
    "killed after its answer": lambda session: (session.stop(ANSWERS[2].format("last")), session.kill()),
    "interrupted": lambda session: (session.interrupt(), session.end()),
    "killed": lambda session: session.kill(),
    "killed in a command": lambda session: (session.call_tool("Bash", {"command": "./migrate"}), session.kill()),
}


def comparable(brief):
    """Only hooks saw the checkout as it was then."""
    return re.sub(r"(?m)^git: .*\n?| \(last seen [^)]*\)", "", brief).splitlines()


@settings(max_examples=25, phases=[Phase.generate])  # shrinking takes minutes
@given(st.lists(st.sampled_from(WORK) | TURNS, max_size=8), st.sampled_from(sorted(ENDINGS)))
def test_hooks_and_backfill_give_the_same_brief(tmp_path, acts, ending):
    machine = Machine(tmp_path / uuid.uuid4().hex)
    repo = machine.repo("src/orders", branch="fix/import")
    session = machine.session(repo)
    try:
        session.start()
        session.prompt("Make the importer resumable")
        session.edit("importer.py")
        for number, act in enumerate(acts):
            act(session, number)
        ENDINGS[ending](session)
        live = next_brief(machine, repo)
        assert hook_errors(machine) == [] and "importer.py" in live
        shutil.rmtree(machine.store)
        os.utime(session.transcript, (session.transcript.stat().st_mtime - 3600,) * 2)  # or it may be running
        assert machine.json("backfill")["sessions"] == 1
        assert comparable(next_brief(machine, repo)) == comparable(live)
    finally:
        machine.end_sessions()
