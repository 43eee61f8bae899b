"""The other clients' hooks against the limits that Claude Code's have, with 1,000 threads."""

import json
import os
import tempfile
import time
from functools import partial
from pathlib import Path

from tests.bench import jobs, speed, stores
from tests.bench.timing import Job, ratio, report
from tests.support.checks import hook_errors
from tests.support.machine import Machine
from tests.support.other_transcripts import Chat, Events, Rollout, Rows
from threadline.clients.setup.wiring import Hook, hook_entry
from threadline.text import times


def hook(kept, name, prepare=lambda: None, expect="", **fields):
    payload = {"session_id": kept.id, "transcript_path": str(kept.path), "cwd": str(kept.cwd), **fields}
    env = {"codex": {}, "copilot": {"COPILOT_CLI": "1"}, "gemini": {"GEMINI_SESSION_ID": kept.id}}.get(kept.client)
    env = {"THREADLINE_OPENCODE_SESSION": kept.id, "OPENCODE_PID": str(os.getpid())} if env is None else env
    command = hook_entry(Hook("", name), 5, kept.client)["command"]
    return Job(["/bin/sh", "-c", command], kept.cwd, kept.machine.env | env, json.dumps(payload), expect, prepare)


def measured(kept):
    """Each job with the limits of its like. In Gemini CLI a session starts with its first request."""
    kept.tick = partial(_tick_in_real_time, kept)
    end, defer = hook(kept, "end"), hook(kept, "defer")
    start = hook(kept, "start", end.run, stores.NEXT)
    if kept.client == "gemini":
        start = hook(kept, "prompt", lambda: (end.run(), defer.run()), stores.NEXT, prompt="Go on")
    yield jobs.session_start, start
    if kept.client == "gemini":
        kept.request("Go on")  # a transcript that lacks the request is taken for unreadable, and never throttled
    yield jobs.throttled_heartbeat, hook(kept, "tool")
    yield jobs.prompt_hook, hook(kept, "prompt", prompt=jobs.PROMPT)
    yield jobs.session_end, hook(kept, "end", partial(_one_turn, kept, start))


def _tick_in_real_time(kept):
    """A record that is dated before the last session's end would not be read."""
    kept.clock = max(time.time(), kept.clock + 0.002)
    return times.stamp(kept.clock)


def _one_turn(kept, start):
    start.run()
    kept.request("Go on").answer("Done.")
    hook(kept, "stop", last_assistant_message="Done.").run()


def main():
    over = False
    with tempfile.TemporaryDirectory() as scratch:
        machine = Machine(Path(scratch) / "home")
        repo = stores.build(machine, 1000)
        stores.warm(machine)
        for kind in (Rollout, Chat, Rows, Events):
            print(kind.client)
            for like, job in measured(kind(machine, repo)):
                over |= report(like.__name__.replace("_", " "), ratio(job), speed.LIMITS[like][1])
        assert hook_errors(machine) == [], hook_errors(machine)
    return int(over)
