"""The options and arguments that many commands share."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click

from threadline.cli.progress import show_progress
from threadline.cli.typed import caller_from
from threadline.clients import registry
from threadline.sessions.caller import Caller
from threadline.sessions.context import Context, Locked, enter
from threadline.text.errors import ThreadlineError

if TYPE_CHECKING:
    from click.shell_completion import CompletionItem

Command = Callable[..., Any]

CLIENT = click.Choice(registry.INSTALLABLE, case_sensitive=False)

# For commands that take free text, which may start with a dash.
FREE_TEXT = {"ignore_unknown_options": True}


def complete_thread(ctx: click.Context, _: click.Parameter, typed: str) -> list[CompletionItem]:
    from click.shell_completion import CompletionItem

    try:
        found = reading_context({"root": ctx.params.get("root")}).index.all_threads()
    except (ThreadlineError, OSError):
        return []
    ids = sorted(
        (each for each in found if each.startswith(typed) and each.isprintable()), key=lambda each: found[each].rank
    )
    return [CompletionItem(each, help=found[each].word) for each in reversed(ids)]


json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
root_option = click.option("--root", metavar="NAME", help="Use this root, not this folder's.")
thread_option = click.option(
    "--thread", metavar="ID", shell_complete=complete_thread, help="The thread: its id, or a word of its title."
)
thread_argument = click.argument(
    "thread_id",
    metavar="[ID]",
    nargs=-1,
    callback=lambda _, __, words: " ".join(words) if words else None,
    shell_complete=complete_thread,
)
by_option = click.option(
    "--by", type=click.Choice(["human", "agent", "tool"], case_sensitive=False), help="Who is writing."
)


def reading_root(command: Command) -> Command:
    """--root and --json."""
    return root_option(json_option(command))


def writing_root(command: Command) -> Command:
    """--root, --by and --json."""
    return root_option(by_option(json_option(command)))


def reading(command: Command) -> Command:
    """--thread, --root and --json."""
    return thread_option(reading_root(command))


def writing(command: Command) -> Command:
    """--thread, --root, --by and --json."""
    return thread_option(writing_root(command))


def reading_context(options: dict[str, Any]) -> Context:
    return enter(_caller(options))


def writing_context(options: dict[str, Any]) -> Locked:
    return Locked(_caller(options))


def _caller(options: dict[str, Any]) -> Caller:
    show_progress()
    return caller_from(options)
