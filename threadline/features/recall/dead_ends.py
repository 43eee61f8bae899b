"""The dead-end guard: does a prompt ask for something that a decision ruled out?

A decision refuses a *thing* in a *setting*: "no retries | on the payment call". A prompt matches when it asks for that
thing, in that setting and not another. Most pairs are dismissed by their words, and the likeliest few are weighed.
"""

from __future__ import annotations

from itertools import pairwise

from threadline.features.recall.asking import HINTED, REMOVED, UNWANTED
from threadline.features.recall.clauses import plain, prose
from threadline.features.recall.meanings import meanings, size
from threadline.features.recall.mentions import Prompt
from threadline.text.words import stem

TYPE_CHECKING = False
if TYPE_CHECKING:
    from threadline.features.recall.signs import Signs

_LONGEST_DECISION = 400
_LEAST_SHARED = 0.8  # one telling word, or two common ones
_MOST_WEIGHED = 3


def read_prompt(prompt: str) -> Prompt | None:
    """None when it asks for nothing."""
    read = Prompt(prose(prompt))
    return read if any(stance >= HINTED or stance == REMOVED for stance, _ in read.pieces) else None


def decision_terms(what: str) -> list[str]:
    """The terms under which a decision is found by a prompt's `clues`. One that refuses nothing has none."""
    from threadline.features.recall.refusals import ruled_out

    refused = "".join(line for line, _ in ruled_out(what[:_LONGEST_DECISION])).split()
    joined = [stem(a + b) for a, b in pairwise(refused)]
    return [
        *meanings(" ".join(refused)),
        *joined,
        *(stem(word[:-2]) for word in refused if word.endswith(("js", "db"))),
    ]


def resembling(prompt: Prompt | None, decisions: list[tuple[str, str]]) -> list[int]:
    """Indexes of the (what, why) pairs that rule out what the prompt asks for: at most three, best first."""
    found = {at: signs for at, decision in enumerate(decisions) if prompt and (signs := likeliest(prompt, *decision))}
    if not found:
        return []
    from threadline.features.recall.resemblance import ENOUGH, resemblance

    weighed = sorted(found, key=lambda at: -found[at].promise())[:_MOST_WEIGHED]
    chances = {at: max(resemblance(found[at].all()), ENOUGH * found[at].is_word_for_word()) for at in weighed}
    return sorted((at for at in weighed if chances[at] >= ENOUGH), key=lambda at: -chances[at])


def likeliest(prompt: Prompt, what: str, why: str) -> Signs | None:
    """Of the decision's refusals, the one that the prompt comes nearest to, if it shares enough with any."""
    what = what[:_LONGEST_DECISION]
    heard = prompt.mentions(plain(what))
    if size(term for term, mention in heard.items() if mention.stance != UNWANTED) < _LEAST_SHARED:
        return None
    from threadline.features.recall.refusals import refusals, ruled_out
    from threadline.features.recall.signs import Signs

    clauses = [(line, rest) for line, rest in ruled_out(what) if size(heard.keys() & meanings(line))]
    each = [Signs(prompt, one, why[:_LONGEST_DECISION]) for line, rest in clauses for one in refusals(line, rest, what)]
    return max(filter(Signs.may_match, each), key=Signs.promise, default=None)
