from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from threadline.actions import lookup
from threadline.actions.dive import dive
from threadline.actions.suggest import Suggester
from threadline.cli import options, output
from threadline.model.errors import Failure, WrongCall
from threadline.views import tangents as view

if TYPE_CHECKING:
    from threadline.actions.call import Call


@click.command("dive", context_settings=options.FREE_TEXT)
@click.argument("text", nargs=-1, metavar="TEXT")
@click.option(
    "--parent",
    "--thread",
    metavar="ID",
    shell_complete=options.complete_thread,
    help="Its parent, if not the current thread.",
)
@click.option("--open", "opens", is_flag=True, help="Also open a fresh session on it, in tmux or the launcher.")
@click.option(
    "--resume", metavar="ID", shell_complete=options.complete_thread, help="Record nothing; open one on this thread."
)
@options.root_option
@options.by_option
@options.json_option
def command(
    text: tuple[str, ...], parent: str | None, opens: bool, resume: str | None, as_json: bool, **shared: Any
) -> None:
    """Catch a half-thought or a URL, and stay where you are.

    It becomes a child of the current thread. TEXT can be -, for standard input.

    \b
    Example:
      threadline dive 'could the importer stream its rows?'
    """
    call = options.call_from(shared)
    if resume is not None:
        if text or parent:
            raise WrongCall("--resume takes no text and no parent; nothing was written", "threadline dive --help")
        thread_id = lookup.named(call, resume)
        _finish(call, {"thread": thread_id}, opens=True, as_json=as_json)
        return
    words = options.text_from(*text)
    with call:
        written = dive(call, words, parent)
    parents = written.event.get("parents", [])
    if not as_json:
        output.say_written(written, view.dived(parents), as_json=False)
    close = Suggester(call).suggest(words, leave_out=written.thread)
    if not as_json:
        output.say(view.suggestions_text(close, output.style()))
    _finish(call, written.as_json() | {"parents": parents, "suggestions": view.suggestions_json(close)}, opens, as_json)


def _finish(call: Call, data: dict[str, Any], opens: bool, as_json: bool) -> None:
    """The JSON is printed even when opening fails, since the thread is recorded by then."""
    failure = None
    if opens:
        from threadline.actions.open_beside import open_beside

        try:
            opened = open_beside(call, data["thread"])
        except Failure as error:
            failure = error
        else:
            data |= {"opened": opened.through, "command": opened.command}
            output.say("" if as_json else view.opened_text(data["thread"], *opened))
    if as_json:
        output.say_json(data)
    if failure:
        raise failure
