"""Suggestions on the model-labelled sets that the tables were tuned on. They only catch a regression."""

import json
import random
from pathlib import Path

import pytest

from threadline.text.nearness.pool import Pool


def labelled(name):
    """The set's pool, and its thoughts."""
    data = json.loads((Path(__file__).parent / "labelled" / f"{name}.json").read_text(encoding="utf-8"))
    return Pool({thread.pop("id"): thread for thread in data["threads"]}), data["thoughts"]


def counts(name):
    """Thoughts whose thread is in the top three, thoughts, and threads."""
    pool, thoughts = labelled(name)
    found = sum(one["thread"] in [thread for thread, _, _ in pool.closest(one["text"])] for one in thoughts)
    print(f"{name}: {found}/{len(thoughts)} in the top three of {len(pool.state)} threads")
    return found, len(thoughts), len(pool.state)


@pytest.mark.parametrize(("name", "floor"), [("suggest_tuning", 0.8), ("suggest_tuning_2", 0.8)])
def test_the_sets_that_were_tuned_on_do_not_regress(name, floor):
    found, thoughts, _ = counts(name)
    assert found / thoughts >= floor


def test_among_five_other_threads_a_thought_mostly_gets_no_suggestion():
    pool, thoughts = labelled("suggest_tuning_2")
    chance, silent = random.Random(0), 0
    for one in thoughts:
        others = chance.sample([thread for thread in pool.state if thread != one["thread"]], 5)
        silent += not Pool.from_state({thread: pool.state[thread] for thread in others}).closest(one["text"])
    assert silent / len(thoughts) >= 0.75
