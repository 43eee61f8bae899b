"""A `model_command` that keeps what it is sent, and the wait for the worker."""

import json
import time
from pathlib import Path

NOTE = {
    "done": ["The importer takes a Postgres lock"],
    "left": ["Rehearse the failover on staging"],
    "questions": ["Which tenant goes first?"],
    "decisions": [
        {"what": "No Redis for the lock", "why": "ops will not run it", "quote": "Don’t use  Redis for the lock"},
        {"what": "Adopt Kafka", "why": "it scales", "quote": "let us move everything to Kafka"},
    ],
}


def use_model(machine, reply=NOTE, *, command="", config="notes = true"):
    """Returns the folder that gets a file for each prompt."""
    sent = machine.home / "sent"
    sent.mkdir(exist_ok=True)
    (machine.home / "reply").write_text(reply if isinstance(reply, str) else json.dumps(reply))
    line = f"cat >{sent}/$$; {command or f'cat {machine.home}/reply'}"
    machine.configure(f"model_command = {json.dumps(line)}\n{config}\n")
    return sent


def prompts_in(sent):
    return [file.read_text() for file in sorted(sent.iterdir(), key=lambda file: file.stat().st_mtime_ns)]


def left_running(machine):
    """The processes with this home, but for the test's own stand-ins for clients."""
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        try:
            if f"HOME={machine.home}\0".encode() in (process / "environ").read_bytes():
                found.append((process / "cmdline").read_bytes())
        except OSError:
            continue
    return [each for each in found if each != b"sleep\x00600\x00"]


def settle(machine):
    end = time.monotonic() + 90
    while running := left_running(machine):
        assert time.monotonic() < end, running
        time.sleep(0.05)
