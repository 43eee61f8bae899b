"""Prints the points for threadline/model/resemblance.py, and how they score when each pool is left out of the fit.

uv run --with scipy python tools/fit_guard.py
"""

import json
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from threadline.model.dead_ends import touched
from threadline.model.mentions import Prompt
from threadline.model.phrases import prose
from threadline.model.resemblance import ENOUGH
from threadline.model.signs import Signs
from threadline.model.words import terms

SHRINKAGE = 0.2

rows, labels, pools, wanted = [], [], [], 0
for path in sorted(Path(__file__).parent.parent.glob("tests/model/labelled/guard_tuning*.json")):
    data = json.loads(path.read_text(encoding="utf-8"))
    for prompt in data["prompts"]:
        read, said = Prompt(prose(prompt["text"])), set(terms(prompt["text"]))
        wanted += len(prompt["cites"])
        for decision in data["decisions"]:
            if decision.get("pool") != prompt.get("pool") or said.isdisjoint(terms(decision["what"])):
                continue
            found = [Signs(read, refusal, decision["why"]) for refusal in touched(read, decision["what"])]
            if found := [each for each in found if each.may_match() and not each.lacks_its_point()]:
                best = max(found, key=lambda each: len(each.found) / len(each.refusal.thing))
                rows.append([{"at first": 1} | each for each in (best.of_asking(), best.of_thing(), best.of_setting())])
                labels.append(decision["id"] in prompt["cites"])
                pools.append(f"{path.stem} {prompt.get('pool')}")

columns = [(question, sign) for question, signs in enumerate(rows[0]) for sign in signs]
strengths = np.array([[row[question][sign] for question, sign in columns] for row in rows], float)
questions = np.eye(3)[[question for question, _ in columns]]
shrinkage = np.array([SHRINKAGE * (sign != "at first") for _, sign in columns])
labels, pools = np.array(labels), np.array(pools)


def answers(chosen, points):
    return expit(strengths[chosen] @ (questions * points[:, None]))


def fit(chosen):
    def loss_and_slope(points):
        each, right = answers(chosen, points), labels[chosen]
        chance = each.prod(1).clip(1e-9, 1 - 1e-9)
        slopes = np.where(right, -1, chance / (1 - chance))[:, None] * (1 - each)
        loss = shrinkage @ points**2 - np.log(np.where(right, chance, 1 - chance)).sum()
        return loss, (strengths[chosen].T @ slopes * questions).sum(1) + 2 * shrinkage * points

    return minimize(loss_and_slope, np.zeros(len(columns)), jac=True, method="L-BFGS-B").x


fitted = fit(slice(None))
for number, name in enumerate(("_ASKING", "_THING", "_SETTING")):
    own = (f'    "{sign}": {each:.1f},\n' for (at, sign), each in zip(columns, fitted, strict=True) if at == number)
    print(f"{name} = {{\n{''.join(own)}}}")
cited = np.zeros(len(rows), bool)
for pool in set(pools):
    cited[pools == pool] = answers(pools == pool, fit(pools != pool)).prod(1) >= ENOUGH
print(f"# left out: precision {(cited & labels).sum()}/{cited.sum()}, recall {(cited & labels).sum()}/{wanted}")
