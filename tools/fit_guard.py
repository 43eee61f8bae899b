"""Fits the points in threadline/features/recall/resemblance.py to the tuning sets, and writes them there.

uv run --with scikit-learn python tools/fit_guard.py
"""

import json
import re
from pathlib import Path

from sklearn.linear_model import LogisticRegression

from threadline.features.recall import resemblance
from threadline.features.recall.dead_ends import likeliest, read_prompt

# The cue lists were written beside the two sets that come in pools, which therefore flatter the signs.
WEIGHT_OF_A_WHOLE_SET = 2
# An unrelated prompt is almost surely unrelated to the other sets' decisions too.
WEIGHT_OF_A_STRANGER = 0.1

paths = sorted(Path(__file__).parent.parent.glob("tests/features/recall/labelled/guard_tuning*.json"))
sets = {path.stem: json.loads(path.read_text(encoding="utf-8")) for path in paths}
decisions = [((name, each.get("pool")), each) for name, data in sets.items() for each in data["decisions"]]
rows, labels, weights = [], [], []
for name, data in sets.items():
    for prompt in data["prompts"]:
        read, pool = read_prompt(prompt["text"]), prompt.get("pool")
        for home, decision in decisions if read else ():
            own = home == (name, pool)
            if (own or prompt.get("kind") == "unrelated") and (
                signs := likeliest(read, decision["what"], decision["why"])
            ):
                rows.append(signs.all())
                labels.append(own and decision["id"] in prompt["cites"])
                weights.append((1 if own else WEIGHT_OF_A_STRANGER) * (1 if pool else WEIGHT_OF_A_WHOLE_SET))

fitted = LogisticRegression(max_iter=1000).fit([list(row.values()) for row in rows], labels, weights)
points = {"at first": fitted.intercept_[0], **dict(zip(rows[0], fitted.coef_[0], strict=True))}
table = "".join(f'    "{sign}": {value:.2f},\n' for sign, value in points.items())
source = Path(resemblance.__file__)
source.write_text(
    re.sub(r"(?s)(_POINTS = \{\n).*?\}", lambda found: f"{found[1]}{table}}}", source.read_text(), count=1)
)
