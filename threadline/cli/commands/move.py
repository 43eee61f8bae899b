from typing import Any

import click

from threadline.actions import move
from threadline.actions.call import Call
from threadline.cli import options, output
from threadline.model.text import count


@click.command("move")
@click.argument("words", nargs=-1, metavar="[ENTRY] [TARGET]")
@click.option("--to", metavar="ID", shell_complete=options.complete_thread, help="The thread to move to; or TARGET.")
@click.option("--session", metavar="[ID]", is_flag=False, flag_value="", help="Move all that this session wrote.")
@click.option("--from", "source", metavar="NAME", help="With --root: the root that the thread is in now.")
@options.writing
def command(
    words: tuple[str, ...], to: str | None, session: str | None, source: str | None, as_json: bool, **shared: Any
) -> None:
    """Move an entry to another thread, or a thread to another root.

    ENTRY is an id or text from `threadline log`; --session moves all that one session wrote. --thread names the
    thread to move from. With --root and no thread to move to, the whole thread goes to that root.

    \b
    Example:
      threadline move 7KQ2M9X4TD --to orders-api
      threadline move --session 5b45d64d --to orders-api
      threadline move orders-api --root work
    """
    if shared["root"] and to is None and session is None and len(words) < 2:
        call = options.call_from(shared | {"thread_id": next(iter(words), None), "root": source})
        _move_thread(call, shared["root"], as_json)
        return
    if source:
        raise click.UsageError("--from goes with a thread and --root.")
    given = [*words, *([to] if to else [])]
    if len(given) != (2 if session is None else 1):
        raise click.UsageError("Name an entry or a --session, and the thread to move --to.")
    with options.call_from(shared) as call:
        if session is None:
            written, moved = move.move_entry(call, *given)
        else:
            written, moved = move.move_session(call, session, given[0])
    output.say_written(written, f"{count(moved, 'item')} moved here", as_json)


def _move_thread(call: Call, root: str, as_json: bool) -> None:
    from threadline.actions import move_root
    from threadline.views import removed

    target = call.roots.named(root)
    moved = move_root.move(call.roots, *move_root.find(call, target), target)
    if as_json:
        output.say_json(moved.as_json())
        output.warn(removed.COPIES_REMAIN)
    else:
        output.say(f"{removed.thread_moved(*moved)}\n{removed.COPIES_REMAIN}")
