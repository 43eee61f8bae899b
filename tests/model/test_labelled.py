"""The guard, scored on model-labelled sets.

Nothing is tuned on a held-out set, so a failure shows only totals. To mend one, write fresh tuning cases.
"""

import json
from pathlib import Path

import pytest

from threadline.model.dead_ends import resembling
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


@pytest.mark.parametrize("name", ["guard_tuning", "guard_heldout"])
def test_the_guard_is_precise_and_finds_most(name):
    right, made, wanted, prompts = guard_counts(name)
    print(f"{name}: precision {right}/{made}, recall {right}/{wanted}, {prompts} prompts")
    assert prompts >= 200
    assert right / made >= 0.95
    assert right / wanted >= 0.7
