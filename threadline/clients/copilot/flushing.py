"""The client writes its records about 100 ms late, so a session can end before its last answer is there."""

import os
import time

_PATIENCE = 0.6
_PAUSE = 0.02
_TAIL = 4096


def wait_for_the_end(path: str) -> None:
    """Return once the transcript holds the start of this SessionEnd hook, and so all that came before it."""
    give_up_at = time.monotonic() + _PATIENCE
    while _is_behind(path) and time.monotonic() < give_up_at:
        time.sleep(_PAUSE)


def _is_behind(path: str) -> bool:
    """A session whose folder has no lock is not being written any more."""
    folder = os.path.dirname(path)
    if not os.path.isdir(folder) or not any(name.startswith("inuse.") for name in os.listdir(folder)):
        return False
    try:
        with open(path, "rb") as transcript:
            transcript.seek(max(0, os.path.getsize(path) - _TAIL))
            return b'"sessionEnd"' not in transcript.read()
    except FileNotFoundError:
        return True
