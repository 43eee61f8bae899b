"""The guard and the suggestions, scored on model-labelled sets.

Nothing is tuned on a held-out set, so a failure shows only totals. To mend one, write fresh tuning cases.
"""

import json
from pathlib import Path

import pytest

from threadline.model.dead_ends import resembling
from threadline.model.suggesting import Pool
from threadline.model.words import terms


def labelled(name):
    return json.loads((Path(__file__).parent / "labelled" / f"{name}.json").read_text(encoding="utf-8"))


def guard_counts(name):
    """Citations that were right, made and wanted; and how many prompts there were."""
    data = labelled(name)
    indexed = [(decision, set(terms(f"{decision['what']} {decision['why']}"))) for decision in data["decisions"]]
    right = made = wanted = 0
    for prompt in data["prompts"]:
        said = set(terms(prompt["text"]))
        candidates = [decision for decision, held in indexed if held & said]  # as the prompt hook narrows them
        candidates = [decision for decision in candidates if decision.get("pool") == prompt.get("pool")]
        cited = resembling(prompt["text"], [(decision["what"], decision["why"]) for decision in candidates])
        right += sum(candidates[index]["id"] in prompt["cites"] for index in cited)
        made += len(cited)
        wanted += len(prompt["cites"])
    return right, made, wanted, len(data["prompts"])


def suggest_counts(name):
    """Thoughts whose thread is in the top three, thoughts, and threads."""
    data = labelled(name)
    pool = Pool({thread.pop("id"): thread for thread in data["threads"]})
    found = sum(one["thread"] in [thread for thread, _, _ in pool.closest(one["text"])] for one in data["thoughts"])
    return found, len(data["thoughts"]), len(pool.state)


@pytest.mark.parametrize("name", ["guard_tuning", "guard_heldout"])
def test_the_guard_is_precise_and_finds_most(name):
    right, made, wanted, prompts = guard_counts(name)
    print(f"{name}: precision {right}/{made}, recall {right}/{wanted}, {prompts} prompts")
    assert prompts >= 200
    assert right / made >= 0.95
    assert right / wanted >= 0.7


def test_the_right_thread_is_in_the_top_three_heldout():
    found, thoughts, threads = suggest_counts("suggest_heldout")
    print(f"suggest_heldout: {found}/{thoughts} in the top three of {threads} threads")
    assert thoughts >= 100
    assert threads >= 200
    assert found / thoughts >= 0.85


def test_most_thoughts_that_share_hardly_a_word_with_their_thread_are_placed():
    """The tuning thoughts avoid their threads' words on purpose, so this is a floor against regressions."""
    found, thoughts, _ = suggest_counts("suggest_tuning")
    print(f"suggest_tuning: {found}/{thoughts}")
    assert found / thoughts >= 0.72
