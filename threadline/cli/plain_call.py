"""Reads a plain call of a verb in the table, as click would, without click.

Anything else is left to click: other commands, `--help`, and every wrong call, for which click has the message.
"""

from collections.abc import Iterator, Sequence
from typing import Any

from threadline.cli.typed import ALIASES
from threadline.verbs.table import VERB_NAMES, verb_named
from threadline.verbs.verb import THREAD_ID, Option, Verb

_ROOT = Option("root", "--root", "")
_JSON = Option("as_json", "--json", "", kind="flag")
_THREAD = Option("thread", "--thread", "")
_BY = Option("by", "--by", "", choices=("human", "agent", "tool"))


class _NotPlain(Exception):
    """The call is one for click."""


def plain_call(words: Sequence[str]) -> tuple[str, dict[str, Any]] | None:
    """The verb's name, and what was typed for each of its parameters. None for a call that is not plain."""
    name, *rest = words or ["board"]
    name = ALIASES.get(name, name)
    if name not in VERB_NAMES:
        return None
    verb = verb_named(name)
    try:
        options, positional = _options_in(iter(rest), verb)
        return name, options | _arguments_in(positional, verb)
    except _NotPlain:
        return None


def _options_in(words: Iterator[str], verb: Verb) -> tuple[dict[str, Any], list[str]]:
    """The options' values, and the words that are left."""
    known = _options_by_spelling(verb)
    typed: dict[str, Any] = {}
    positional: list[str] = []
    for word in words:
        spelling, equals_sign, value = word.partition("=")
        option = known.get(spelling)
        if word == "--":
            positional += words
        elif option is None:
            positional.append(_as_positional(word, verb))
        elif option.kind == "flag":
            if equals_sign:
                raise _NotPlain
            typed[option.name] = spelling == option.spelling.partition("/")[0]
        else:
            given = value if equals_sign else next(words, None)
            typed[option.name] = _value_of(option, given, typed.get(option.name, ()))
    return typed, positional


def _options_by_spelling(verb: Verb) -> dict[str, Option]:
    options = [_ROOT, _JSON, *(option for option in verb.options if not option.needs_libraries)]
    if verb.is_of_a_thread:
        options.append(_THREAD)
    if verb.writes:
        options.append(_BY)
    return {spelling: option for option in options for spelling in option.spelling.split("/")}


def _as_positional(word: str, verb: Verb) -> str:
    """Free text may start with a dash, as "- an item" and "-5" do. A lone `--word` is meant as an option."""
    if word == "-" or not word.startswith("-"):
        return word
    if not verb.takes_text or (word.startswith("--") and " " not in word.partition("=")[0]):
        raise _NotPlain
    return word


def _value_of(option: Option, word: str | None, earlier: tuple[str, ...]) -> object:
    if word is None or (option.choices and word not in option.choices):
        raise _NotPlain
    if option.kind == "list":
        return (*earlier, word)
    if option.kind in ("number", "count"):
        if not word.isdecimal() or len(word) > 18 or int(word) < 1:
            raise _NotPlain
        return int(word)
    return word


def _arguments_in(words: list[str], verb: Verb) -> dict[str, Any]:
    """The words, dealt out to the verb's arguments."""
    typed: dict[str, Any] = {}
    for argument in verb.arguments:
        if not words:
            if argument.is_required:
                raise _NotPlain
        elif argument is THREAD_ID:
            typed[argument.name], words = " ".join(words), []
        elif argument.takes_the_rest:
            typed[argument.name], words = tuple(words), []
        else:
            typed[argument.name], *words = words
    if words:
        raise _NotPlain
    return typed
