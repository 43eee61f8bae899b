"""A call that is read without click is read as click reads it."""

import random

import click
import pytest

from threadline.cli.main import cli
from threadline.cli.plain_call import plain_call
from threadline.verbs.table import VERB_NAMES

ODD_WORDS = ["-", "--", "-5", "-h", "- an item", "--two words", "--unknown", "--help", "--root=a b", "--json=1", ""]
VALUES = ["login", "two words", "a=b", "3", "0", "²", "agent", "AGENT", "public", "open"]


def as_given(typed):
    return {name: value for name, value in typed.items() if value not in (None, ()) and name != "watch"}


@pytest.mark.parametrize("name", VERB_NAMES)
def test_it_agrees_with_click_on_whatever_it_reads(name):
    chance, command, read = random.Random(name), cli.get_command(None, name), 0
    options = [each for each in command.params if isinstance(each, click.Option)]
    spellings = [spelling for option in options for spelling in (*option.opts, *option.secondary_opts)]
    for _ in range(1500):
        words = [chance.choice(chance.choice((VALUES, spellings, ODD_WORDS))) for _ in range(chance.randrange(6))]
        if call := plain_call([name, *words]):
            by_click = command.make_context(name, list(words)).params
            assert as_given(call[1] | {"as_json": call[1].get("as_json", False)}) == as_given(by_click), words
            read += 1
    assert read > 50


@pytest.mark.parametrize(
    "words",
    [["doctor"], ["--version"], ["note", "--help"], ["decide", "no reason"], ["show", "--web"], ["board", "-x"]],
)
def test_anything_else_is_left_to_click(words):
    assert plain_call(words) is None
