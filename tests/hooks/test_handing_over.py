import json
import sys

import pytest

from tests.support.checks import only_thread, working
from tests.support.other_transcripts import Rollout

REQUEST = "Add coupon validation to the checkout page"


@pytest.mark.parametrize(
    ("request_", "threads"),
    [
        ("Codex hit its usage limit. Continue where it left off.", 1),
        ("Codex ran out of quota, please continue", 1),
        ("Continue the work Gemini CLI was doing", 1),
        ("take over from codex", 1),
        ("continue the rate limit work", 2),
        ("Codex hit its limit, so finish the invoice export", 2),
    ],
)
def test_on_main_a_handover_that_names_no_other_work_joins_the_thread(machine, request_, threads):
    main = machine.repo("src/shop")
    working(machine, main, REQUEST, "coupon.py").kill()
    working(machine, main, request_, "more.py")
    assert len(machine.thread_ids()) == threads


@pytest.mark.parametrize("ending", ["Stop", "Interrupt", None])
def test_only_a_session_at_work_in_codexs_daemon_holds_its_thread(machine, ending):
    main = machine.repo("src/shop")
    rollout = Rollout(machine, main)

    def hook(name, event):
        payload = {
            "session_id": rollout.id,
            "transcript_path": str(rollout.path),
            "cwd": str(main),
            "hook_event_name": event,
        }
        machine.run("/bin/sh", machine.hook, name, sys.executable, "codex", cwd=main, input=json.dumps(payload))

    hook("start", "SessionStart")
    rollout.request(REQUEST).edit(main / "coupon.py")
    hook("tool", "PostToolUse")
    if ending:
        rollout.answer("Added.") if ending == "Stop" else rollout.event("turn_aborted")
        hook("stop", ending)
    working(machine, main, "go on", "more.py")
    assert len(machine.thread_ids()) == 2 if ending is None else len(only_thread(machine)["sessions"]) == 2
