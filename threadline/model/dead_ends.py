"""The dead-end guard: does a prompt ask for something that a decision ruled out?

A decision refuses a *thing* in a *setting*: "no retries | on the payment call". A prompt matches when it asks for that
thing, in that setting and not another. Each pair is judged alone, and most are dismissed by their words.
"""

from __future__ import annotations

from threadline.model.asking import HINTED, REMOVED, UNWANTED
from threadline.model.meanings import meanings, size
from threadline.model.mentions import Prompt
from threadline.model.phrases import plain, prose

TYPE_CHECKING = False
if TYPE_CHECKING:
    from threadline.model.refusals import Refusal

_LONGEST_DECISION = 400
_LEAST_SHARED = 0.8  # one telling word, or two common ones


def resembling(prompt: str, decisions: list[tuple[str, str]], limit: int = 3) -> list[int]:
    """Indexes of the (what, why) pairs that rule out what the prompt asks for, best first."""
    read = Prompt(prose(prompt))
    if not any(stance >= HINTED or stance == REMOVED for stance, _ in read.pieces):
        return []
    chances = []
    for index, (what, why) in enumerate(decisions):
        for refusal in touched(read, what[:_LONGEST_DECISION]):
            from threadline.model.resemblance import resemblance
            from threadline.model.signs import Signs

            if chance := resemblance(Signs(read, refusal, why[:_LONGEST_DECISION])):
                chances.append((-chance, index))
    return list(dict.fromkeys(index for _, index in sorted(chances)))[:limit]


def touched(prompt: Prompt, what: str) -> list[Refusal]:
    """The decision's refusals, unless the prompt shares too little with it for them to be worth reading."""
    heard = prompt.mentions(plain(what))
    if size(term for term, mention in heard.items() if mention.stance != UNWANTED) < _LEAST_SHARED:
        return []
    from threadline.model.refusals import refusals
    from threadline.model.ruled_out import ruled_out

    clauses = [(line, rest) for line, rest in ruled_out(what) if size(heard.keys() & meanings(line))]
    return [refusal for line, rest in clauses for refusal in refusals(line, rest, what)]
