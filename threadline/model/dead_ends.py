"""The dead-end guard: does a prompt ask for something that a decision ruled out?

A decision refuses a *thing* in a *setting*: "no retries | on the payment call". A prompt matches when one of its
requests names the thing, and the prompt is about that setting and not another. Each pair is judged alone.
"""

from __future__ import annotations

from threadline.model.asking import Prompt
from threadline.model.refusals import refusals
from threadline.model.resemblance import resemblance

_LONGEST_DECISION = 400


def resembling(prompt: str, decisions: list[tuple[str, str]], limit: int = 3) -> list[int]:
    """Indexes of the (what, why) pairs that rule out what the prompt asks for, best first."""
    read = Prompt(prompt)
    if not read.wanted_with_removals.terms:
        return []
    scores = []
    for index, (what, why) in enumerate(decisions):
        points = [resemblance(read, refusal, why[:_LONGEST_DECISION]) for refusal in refusals(what[:_LONGEST_DECISION])]
        if max(points, default=0) > 0:
            scores.append((-max(points), index))
    return [index for _, index in sorted(scores)[:limit]]
