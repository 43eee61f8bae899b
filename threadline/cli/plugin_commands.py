"""The verbs of the table, parsed with the standard library alone.

The plugin runs these, so that recording never waits for a download or fails without one. For anything else, and for any
wrong call, it exits with WHOLE_PROGRAM, and `bin/threadline` turns to the whole program.
"""

import argparse
import sys
from typing import Any, NoReturn

from threadline.cli import ending
from threadline.cli.typed import ALIASES, run_verb
from threadline.verbs.table import VERBS
from threadline.verbs.verb import THREAD_ID, Option, Verb

WHOLE_PROGRAM = 99


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        sys.exit(WHOLE_PROGRAM)


def main() -> NoReturn:
    name, *words = sys.argv[1:] or ["board"]
    name = ALIASES.get(name, name)
    if name not in VERBS:
        sys.exit(WHOLE_PROGRAM)
    typed = vars(_parser_for(VERBS[name]).parse_intermixed_args(words))
    typed |= _arguments_in(typed.pop("positional"), VERBS[name])
    try:
        run_verb(name, typed)
    except Exception as error:
        ending.fail_with(error)
    ending.succeed()


def _parser_for(verb: Verb) -> _Parser:
    parser = _Parser(add_help=False, allow_abbrev=False)
    parser.add_argument("positional", nargs="*")
    parser.add_argument("--root")
    parser.add_argument("--json", dest="as_json", action="store_true")
    if verb.is_of_a_thread:
        parser.add_argument("--thread")
    if verb.writes:
        parser.add_argument("--by", choices=("human", "agent", "tool"))
    for option in verb.options:
        if not option.needs_libraries:
            _add_option(parser, option)
    return parser


def _add_option(parser: _Parser, option: Option) -> None:
    match option.kind:
        case "flag":
            for spelling, value in zip(option.spelling.split("/"), (True, False), strict=False):
                parser.add_argument(spelling, dest=option.name, action="store_const", const=value)
        case "list":
            parser.add_argument(option.spelling, dest=option.name, action="append")
        case "number" | "count":
            parser.add_argument(option.spelling, dest=option.name, type=_at_least_one)
        case _:
            parser.add_argument(option.spelling, dest=option.name, choices=option.choices or None)


def _at_least_one(word: str) -> int:
    if int(word) < 1:
        raise ValueError(word)
    return int(word)


def _arguments_in(words: list[str], verb: Verb) -> dict[str, Any]:
    """The words, dealt out as click would."""
    typed: dict[str, Any] = {}
    for argument in verb.arguments:
        if not words:
            if argument.is_required:
                sys.exit(WHOLE_PROGRAM)
        elif argument is THREAD_ID:
            typed[argument.name], words = " ".join(words), []
        elif argument.takes_the_rest:
            typed[argument.name], words = tuple(words), []
        else:
            typed[argument.name], *words = words
    if words:
        sys.exit(WHOLE_PROGRAM)
    return typed
