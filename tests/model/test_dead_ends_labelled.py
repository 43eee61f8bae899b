"""The guard, scored on model-labelled sets.

Nothing is tuned on the held-out set, so a failure shows only totals. To mend one, write fresh tuning cases.
"""

import json
from collections import Counter
from pathlib import Path

import pytest

from threadline.model.dead_ends import resembling
from threadline.model.words import terms


def narrowed(text, indexed):
    """As store/search_decisions.py does: the 24 whose `what` shares the rarest terms with the prompt."""
    said = set(terms(text))
    sharing = [(decision, held & said) for decision, held in reversed(indexed) if held & said]
    holders = Counter(term for _, shared in sharing for term in shared)
    sharing.sort(key=lambda each: -sum(holders[term] ** -0.5 for term in sorted(each[1])))
    return [decision for decision, _ in sharing[:24]]


def counts(name):
    """Citations that were right, made and wanted; and how many prompts there were."""
    data = json.loads((Path(__file__).parent / "labelled" / f"{name}.json").read_text(encoding="utf-8"))
    pools = {}
    for decision in data["decisions"]:
        pools.setdefault(decision.get("pool"), []).append((decision, set(terms(decision["what"]))))
    right = made = wanted = 0
    for prompt in data["prompts"]:
        candidates = narrowed(prompt["text"], pools[prompt.get("pool")])
        cited = resembling(prompt["text"], [(decision["what"], decision["why"]) for decision in candidates])
        right += sum(candidates[index]["id"] in prompt["cites"] for index in cited)
        made += len(cited)
        wanted += len(prompt["cites"])
    return right, made, wanted, len(data["prompts"])


@pytest.mark.parametrize("name", ["guard_tuning", "guard_tuning_2", "guard_tuning_3", "guard_heldout"])
def test_the_guard_is_precise_and_finds_most(name):
    right, made, wanted, prompts = counts(name)
    print(f"{name}: precision {right}/{made}, recall {right}/{wanted}, {prompts} prompts")
    assert prompts >= 200
    assert right / made >= 0.95
    assert right / wanted >= 0.7
