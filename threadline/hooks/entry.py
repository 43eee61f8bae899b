"""Runs one hook. Whatever goes wrong, it exits 0 in time and leaves the cause for `doctor`."""

from __future__ import annotations

import _signal  # type: ignore[import-not-found]  # `signal` only adds enums, at a fifth of the floor
import gc
import os

from threadline.model import quick_json
from threadline.system import clock, files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import NoReturn

_SECONDS_TO_WORK = 1.4
_SECONDS_TO_LIVE = 1.6


def main(hook: str) -> NoReturn:
    gc.disable()
    clock.allow(_SECONDS_TO_WORK)
    _signal.signal(_signal.SIGALRM, lambda *_: _give_up(hook, TimeoutError("the hook ran out of time")))
    _signal.setitimer(_signal.ITIMER_REAL, _SECONDS_TO_LIVE)
    try:
        if output := _answer(hook):
            files.write_all(1, quick_json.dumps(output, ascii_only=True).encode())
    except BaseException as error:
        _give_up(hook, error)
    os._exit(0)


def _give_up(hook: str, error: BaseException) -> NoReturn:
    # Noting the cause may hang on the same disk.
    _signal.signal(_signal.SIGALRM, lambda *_: os._exit(0))
    _signal.setitimer(_signal.ITIMER_REAL, 0.2)
    try:
        from threadline.store import hook_errors

        hook_errors.record(hook, error)
    finally:
        os._exit(0)


def _answer(hook: str) -> dict[str, object]:
    from threadline.clients.claude.payload import read
    from threadline.hooks import replies

    payload = read()
    if not payload.session_id:
        raise ValueError("the hook's input names no session")
    return replies.HOOKS[hook](payload)
