"""Redraws a view whenever a log changes."""

import sys
from collections.abc import Callable

from threadline.store.changes import changes
from threadline.store.roots import Root


def redraw_on_change(roots: list[Root], draw: Callable[[], None]) -> None:
    try:
        for _ in changes(roots):
            if sys.stdout.isatty():
                print("\x1b[H\x1b[2J", end="")
            draw()
    except KeyboardInterrupt:
        return
