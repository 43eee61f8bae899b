"""The whole program's board, which also offers a backfill, starts a refresh on a terminal, and stays with --watch."""

import gc
import sys
from typing import Any

from threadline.cli import output
from threadline.cli.typed import caller_from, run_verb
from threadline.sessions.context import Context, enter
from threadline.store.roots import Root
from threadline.verbs.reading import roots_on_the_board


def run_board(name: str, typed: dict[str, Any]) -> None:
    if typed.pop("watch", False):
        _redraw_on_change(name, typed)
    else:
        gc.disable()  # the collector would walk every head, just before the process ends
        _draw(name, typed)


def _draw(name: str, typed: dict[str, Any]) -> None:
    if run_verb(name, typed).is_blank:
        _offer_backfill()
    if sys.stdout.isatty():
        from threadline.features.links.background import start_in_background_if_due

        ctx = enter(caller_from(typed))
        for root in _roots_shown(ctx, typed):
            start_in_background_if_due(ctx, root)


def _roots_shown(ctx: Context, typed: dict[str, Any]) -> list[Root]:
    return roots_on_the_board(ctx, bool(typed.get("all_roots")))[0]


def _offer_backfill() -> None:
    from threadline.features.backfill.backfill import backfill_offer

    for line in backfill_offer().splitlines():
        output.say(output.style().paint(f"  {line}", "dim"))


def _redraw_on_change(name: str, typed: dict[str, Any]) -> None:
    from threadline.store.changes import changes

    try:
        for _ in changes(_roots_shown(enter(caller_from(typed)), typed)):
            if sys.stdout.isatty():
                print("\x1b[H\x1b[2J", end="")
            _draw(name, typed)
    except KeyboardInterrupt:
        return
