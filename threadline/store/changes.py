"""Tells a live view when to look again."""

import os
import threading
import time
from collections.abc import Iterator

from watchfiles import Change, watch

from threadline.store.roots import Root

_SECONDS_BETWEEN_LOOKS = 30  # ages and live sessions change with no file changing


def changes(roots: list[Root], stop: threading.Event | None = None) -> Iterator[None]:
    """Yields once the watch has begun, then after each change to a log, and now and then anyway."""
    for root in roots:
        root.require()
        if not os.path.isdir(root.threads):
            root.create()
    folders = [root.threads for root in roots]
    last = float("-inf")
    for changed in watch(
        *folders, watch_filter=_is_worth_a_look, stop_event=stop, debounce=300, rust_timeout=200, yield_on_timeout=True
    ):
        if changed or time.monotonic() - last > _SECONDS_BETWEEN_LOOKS:
            last = time.monotonic()
            yield


def _is_worth_a_look(_: Change, path: str) -> bool:
    """False for the files that looking itself writes, which would otherwise cause another look."""
    return not path.endswith(("/thread.json", ".tmp"))
