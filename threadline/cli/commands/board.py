import sys
from typing import Any

import click

from threadline.actions.board import board
from threadline.cli import options, output
from threadline.model import events
from threadline.model.board import Board
from threadline.model.errors import Failure
from threadline.store.roots import Root
from threadline.views.board import board_json, board_plain, board_text


@click.command("board")
@click.option("--all", "everything", is_flag=True, help="Show finished, parked and closed threads too.")
@click.option(
    "--status",
    type=click.Choice([*events.STATUSES, *events.STATES], case_sensitive=False),
    metavar="WORD",
    help="Only threads with this status or state: draft, parked, dead-end, landed, complete, …",
)
@click.option("--all-roots", is_flag=True, help="Show every root's board.")
@click.option("--plain", is_flag=True, help="One tab-separated line a thread, for fzf and scripts.")
@click.option("--watch", is_flag=True, help="Redraw whenever a log changes, until Ctrl-C.")
@options.root_option
@options.json_option
def command(
    everything: bool, status: str | None, all_roots: bool, plain: bool, watch: bool, as_json: bool, **shared: Any
) -> None:
    """List the open threads. `threadline` alone does the same.

    \b
    Example:
      threadline board --all
      threadline board --plain | fzf | cut -f1
    """

    def draw() -> None:
        call = options.call_from(shared)
        roots = _present(call.roots.all()) if all_roots else [call.root]
        _print([board(call, root, everything=everything, status=status) for root in roots], plain, as_json)
        if sys.stdout.isatty():
            from threadline.actions.refresh import start_in_background_if_due

            for root in roots:
                start_in_background_if_due(call, root)

    if watch:
        from threadline.cli.watch import redraw_on_change

        call = options.call_from(shared)
        redraw_on_change(_present(call.roots.all()) if all_roots else [call.root], draw)
    else:
        draw()


def _present(roots: list[Root]) -> list[Root]:
    """A disk that is not mounted is named, and does not hide the other boards."""
    found = []
    for root in roots:
        try:
            root.require()
            found.append(root)
        except Failure as error:
            output.warn(error.cause)
    return found


def _print(boards: list[Board], plain: bool, as_json: bool) -> None:
    if as_json:
        output.say_json(board_json(boards))
    elif plain:
        output.say("\n".join(filter(None, map(board_plain, boards))))
    else:
        output.say("\n\n".join(board_text(each, output.style(), titled=len(boards) > 1) for each in boards))
