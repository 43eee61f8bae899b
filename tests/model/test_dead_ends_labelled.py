"""The guard, through the store's own search, scored on model-labelled sets.

Nothing is tuned on the held-out set, so a failure shows only totals. To mend one, write fresh tuning cases.
"""

import json
from pathlib import Path

from threadline.model.dead_ends import read_prompt, resembling
from threadline.store import search_decisions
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


def test_the_tuning_sets_do_not_regress(machine):
    """The two sets that come in pools are mostly hard near misses, so this floor is lower than on a whole set."""
    each = [counts(machine, path) for path in sorted(LABELLED.glob("guard_tuning*.json"))]
    right, made, wanted, _ = map(sum, zip(*each, strict=True))
    assert right / made >= 0.9
    assert right / wanted >= 0.78


def test_the_held_out_set_does_not_regress(machine):
    """A floor at what was measured. The aim is a precision of 0.95 at a recall of 0.7: see docs/measurements.md."""
    right, made, wanted, prompts = counts(machine, LABELLED / "guard_heldout.json")
    assert prompts >= 200
    assert right / made >= 0.93
    assert right / wanted >= 0.63
