"""The guard, through the store's own search, scored on model-labelled sets.

Nothing is tuned on the held-out set, so a failure shows only totals. To mend one, write fresh tuning cases.
"""

import json
from pathlib import Path

from threadline.features.recall import search_decisions
from threadline.features.recall.dead_ends import read_prompt, resembling
from threadline.store.index import Index
from threadline.store.roots import Roots

LABELLED = Path(__file__).parent / "labelled"


def counts(machine, path):
    """Citations that were right, made and wanted; and how many prompts there were."""
    data = json.loads(path.read_text(encoding="utf-8"))
    right = made = wanted = 0
    for pool in {decision.get("pool") for decision in data["decisions"]}:
        own = [each for each in data["decisions"] if each.get("pool") == pool]
        machine.write_log("decided", *({"ts": "2026-01-01", "type": "decide", **each} for each in own))
        index = Index(Roots().default)
        index.check_all()
        for prompt in (each for each in data["prompts"] if each.get("pool") == pool):
            read = read_prompt(prompt["text"])
            found = search_decisions.candidates(index, read.clues()) if read else []
            cited = [found[at][1] for at in resembling(read, [each[2:] for each in found])]
            right += sum(event in map(str, prompt["cites"]) for event in cited)
            made += len(cited)
            wanted += len(prompt["cites"])
    print(f"{path.stem}: precision {right}/{made}, recall {right}/{wanted}, {len(data['prompts'])} prompts")
    return right, made, wanted, len(data["prompts"])


def totals(machine, pattern):
    return map(sum, zip(*(counts(machine, path) for path in sorted(LABELLED.glob(pattern))), strict=True))


def test_the_tuning_sets_do_not_regress(machine):
    """The two sets that come in pools are rich in hard near misses, so this floor is lower than on a whole set."""
    right, made, wanted, _ = totals(machine, "guard_tuning*.json")
    assert right / made >= 0.9
    assert right / wanted >= 0.78


def test_on_held_out_prompts_it_is_precise_and_finds_most(machine):
    right, made, wanted, prompts = totals(machine, "guard_heldout*.json")
    assert prompts >= 200
    assert right / made >= 0.95
    assert right / wanted >= 0.7
