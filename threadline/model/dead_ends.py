"""The dead-end guard: does a prompt ask for something that a decision ruled out?

A decision refuses a *thing* in a *setting*: "no retries | on the payment call". A prompt matches when one of its
requests names the thing, and the prompt is about that setting and not another. Each pair is judged alone.
"""

from __future__ import annotations

from itertools import pairwise

from threadline.model.asking import is_removal, is_statement, prose, requests
from threadline.model.lexicon import rarity, relatedness
from threadline.model.meanings import Said, meaning, meanings, weight
from threadline.model.phrases import plain
from threadline.model.refusals import Refusal, refusals

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

_LONGEST_DECISION = 400
_MOST_TERMS = 6  # compared by meaning, on each side
_SAME_TOPIC = 0.4
# What each sign is worth. Set against tests/model/labelled/guard_tuning.json, leaning to silence.
_POINTS = {
    "names the thing": 2.5,
    "by a proper name": 1.4,
    "lacks part of it": -2.5,
    "swaps part of it": -3.0,
    "names the setting": 2.8,
    "is near the setting": 2.0,
    "lacks the setting": -3.5,
    "echoes the reason": 1.0,
    "is about other things": -1.2,
}
_ENOUGH = 1.3


def resembling(prompt: str, decisions: list[tuple[str, str]], limit: int = 3) -> list[int]:
    """Indexes of the (what, why) pairs that rule out what the prompt asks for, best first."""
    text = prose(prompt)
    asked = [(Said(line), sure) for line, sure in requests(text)]
    if not asked:
        return []
    said = Said(plain(text))
    scores = []
    for index, (what, why) in enumerate(decisions):
        points = [
            _points(refusal, why[:_LONGEST_DECISION], request, said)
            for refusal in refusals(what[:_LONGEST_DECISION])
            for request, sure in asked
            if _asks_for(request, refusal, sure=sure)
        ]
        if max(points, default=0) > 0:
            scores.append((-max(points), index))
    return [index for _, index in sorted(scores)[:limit]]


def _asks_for(request: Said, refusal: Refusal, *, sure: bool) -> bool:
    """Whether this is a request, and names what is essential to the thing."""
    found = request.found_of(refusal.line)
    if not refusal.needed <= found or not found & (refusal.needed or refusal.thing):
        return False
    if not refusal.needed and _size(refusal.thing - found) >= (0.8 if refusal.setting else 0.2) * _size(
        refusal.thing & found
    ):
        return False  # "no force-push" is not about every push, nor "held the login fix" about every login
    if is_removal(request.line) and meaning("remove") not in refusal.thing:
        return False
    verb = meaning(request.line.split()[0])
    return sure or (verb in refusal.thing and verb not in refusal.names and not is_statement(request.line))


def _points(refusal: Refusal, why: str, request: Said, said: Said) -> float:
    signs = _signs(refusal, why, request, said)
    return sum(_POINTS[sign] * strength for sign, strength in signs.items()) - _ENOUGH


def _signs(refusal: Refusal, why: str, request: Said, said: Said) -> dict[str, float]:
    decision = Said(f"{refusal.line}{refusal.rest}{plain(why)}")
    heard, explained = said.found_of(decision.line), decision.found_of(request.line)
    named, missing = request.found_of(refusal.line) & refusal.thing, refusal.thing - heard
    context = refusal.setting | refusal.chosen
    unheard = sorted((context | missing) - heard)[:_MOST_TERMS]
    strangers = [term for term in request.terms if weight(term) and term not in explained][:_MOST_TERMS]
    nearness = {term: max((relatedness(term, other) for other in unheard), default=0.0) for term in strangers}
    return {
        "names the thing": min(2, _size(named)),
        "by a proper name": bool(refusal.needed & refusal.names),
        "lacks part of it": min(2, _size(missing)),
        "swaps part of it": _swaps_a_word(refusal, request, named, missing),
        "names the setting": min(1.2, _size(context & heard)),
        "is near the setting": min(0.5, max([0.2, *nearness.values()]) - 0.2),
        "lacks the setting": _size(refusal.setting - heard) / _size(refusal.setting) if refusal.setting else 0,
        "echoes the reason": min(1, _size(heard - context - refusal.thing)),
        "is about other things": min(2, _size(term for term in strangers if nearness[term] < _SAME_TOPIC)),
    }


def _swaps_a_word(refusal: Refusal, request: Said, named: set[str], missing: set[str]) -> bool:
    """`footer image` for `hero image`, `mock Stripe` for `mock the database`."""
    own = refusal.thing | refusal.setting
    before = {second for first, second in request.pairs if weight(first) == 1 and first not in own}
    after = {first for first, second in request.pairs if weight(second) == 1 and second not in own}
    kept = named - refusal.names
    return any(
        (first in missing and second in kept & before) or (second in missing and first in kept & after & refusal.needed)
        for first, second in pairwise(meanings(refusal.line))
    )


def _size(terms: Iterable[str]) -> float:
    return sum(sorted(weight(term) * (0.4 + 0.6 * rarity(term)) for term in terms))
