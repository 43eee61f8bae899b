"""Marks a thread as a dead end, which is of use only with its reason."""

from threadline.actions import lifecycle, lookup
from threadline.actions.call import Call
from threadline.actions.record import Written
from threadline.model.errors import WrongCall
from threadline.model.text import shell_word


def dead_end(call: Call, typed: str, reason: str) -> Written:
    """Call it inside `with call`."""
    if not reason.strip():
        hint = f"threadline dead-end {shell_word(typed) if typed.strip() and ' ' not in typed else 'ID'} 'why it fails'"
        raise WrongCall("a dead end needs its thread and its reason; nothing was written", hint)
    if not typed.strip():
        raise WrongCall("the thread's id is empty", "threadline board --all")
    return lifecycle.set_status(call, lookup.to_change(call, typed), "dead-end", reason)
