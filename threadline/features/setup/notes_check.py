"""What `doctor` says of handoff notes."""

import shlex

from threadline.clients.setup.report import Check
from threadline.store import note_calls
from threadline.store.note_calls import OVER_BUDGET, SEEN, UNFINISHED, WRITTEN
from threadline.store.roots import Roots
from threadline.system import clock, config
from threadline.text import times
from threadline.text.errors import ThreadlineError
from threadline.text.strings import count


def notes_checks() -> list[Check]:
    """None for someone who does not use them. Only a failure of the latest call is a fault."""
    try:
        roots = Roots()
    except ThreadlineError:
        return []  # the store's check has said why
    recent, is_on = note_calls.recent(), any(root.notes for root in roots.all())
    if not (recent or is_on):
        return []
    calls = [each for each in recent if each.characters]
    ended = [each for each in calls if not _may_be_running(each, roots.config.notes_timeout)]
    failed = [each for each in ended if each.outcome != WRITTEN]
    week = (
        f"{count(len(calls), 'call')} and {count(sum(each.characters for each in calls), 'character')} in the last week"
    )
    week += f"; {len(failed)} failed, last at {failed[-1].ts}: {failed[-1].outcome}" if failed else ""
    skipped = sum(each.outcome == OVER_BUDGET for each in recent)
    week += f"; {count(skipped, 'session')} over the budget" if skipped else ""
    edit = f"$EDITOR {shlex.quote(config.path())}"
    if is_on and not roots.config.model_command.strip():
        return [Check("notes", week, [("notes = true, but there is no model_command", edit)])]
    is_failing = failed and failed[-1] is ended[-1] and recent[-1].outcome != SEEN
    return [Check("notes", week, [(week, f"{edit}   # then: threadline backfill --notes")] if is_failing else [])]


def acknowledge() -> None:
    if note_calls.recent():
        note_calls.add(0, SEEN)


def _may_be_running(call: note_calls.Call, timeout: int) -> bool:
    return call.outcome == UNFINISHED and (times.age(call.ts, clock.now()) or 0) <= timeout
