"""Makes a click command of a verb in the table."""

from collections.abc import Callable
from typing import Any

import click

from threadline.cli import options
from threadline.cli.progress import show_progress
from threadline.cli.typed import run_verb
from threadline.verbs.table import verb_named
from threadline.verbs.verb import THREAD_ID, Argument, Option

Decorator = Callable[[options.Command], options.Command]
_TYPES = {"number": click.INT, "count": click.IntRange(min=1)}


def verb_command(name: str, *more: Decorator, run: Callable[[str, dict[str, Any]], object] = run_verb) -> click.Command:
    """`more` are options that only the whole program has, for its own `run`."""
    verb = verb_named(name)
    decorators = [*map(_click_argument, verb.arguments), *map(click_option, verb.options), *more]
    if verb.is_of_a_thread:
        decorators.append(options.thread_option)
    decorators.append(options.writing_root if verb.writes else options.reading_root)

    def command(**typed: Any) -> None:
        show_progress()
        run(name, typed)

    for decorate in reversed(decorators):
        decorate(command)
    settings = options.FREE_TEXT if verb.takes_text else {}
    return click.command(name, help=verb.help, context_settings=settings)(command)


def _click_argument(argument: Argument) -> Decorator:
    if argument is THREAD_ID:
        return options.thread_argument
    return click.argument(
        argument.name,
        metavar=argument.metavar,
        nargs=-1 if argument.takes_the_rest else 1,
        required=argument.is_required,
        shell_complete=lambda _, __, typed: [word for word in argument.suggestions if word.startswith(typed)],
    )


def click_option(option: Option) -> Decorator:
    settings: dict[str, Any] = {"type": _TYPES.get(option.kind), "multiple": option.kind == "list"}
    if option.choices:
        settings["type"] = click.Choice(option.choices, case_sensitive=False)
    if option.kind == "flag":
        settings = {"is_flag": True, "default": None}
    return click.option(option.spelling, option.name, metavar=option.metavar, help=option.help, **settings)
