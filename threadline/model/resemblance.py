"""The signs that a prompt asks for one refused thing, and what they add up to."""

from __future__ import annotations

from itertools import pairwise

from threadline.model.asking import Prompt
from threadline.model.lexicon import rarity, relatedness
from threadline.model.meanings import Said, meanings, weight
from threadline.model.phrases import around, plain, spaced
from threadline.model.refusals import Refusal

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

# What each sign is worth: a logistic fit to tests/model/labelled/guard_tuning.json, rounded, leaning to silence.
_POINTS = {
    "asks for the thing": 2.9,
    "asks for all of it, as something new": 1.6,
    "says little else": 0.6,
    "shares words": 1.6,
    "is on its topic": 2.3,
    "echoes the reason": 1.1,
    "lacks a setting that it needs": -2.3,
    "has another purpose": -2.0,
    "swaps one of its words": -2.0,
    "asks for other things": -0.4,
}
_ENOUGH = 5.1
_MOST_TERMS = 12  # of each text, compared by meaning
_UNRELATED, _SYNONYM = 0.25, 0.75
_NEAR_ENOUGH = 0.6
_RARE = 0.93
_GOING_AHEAD = spaced("ship|merge|deploy|release|land|roll out|kick off|start|resume|do|enable|try|bring back")
# A project uses these for many things, so refusing one use says little about another.
_PLATFORMS = "redis postgres mysql sqlite docker github aws s3 lambda slack python react node"


def resemblance(prompt: Prompt, refusal: Refusal, why: str) -> float:
    """Above zero when the prompt asks for what was refused."""
    return sum(_POINTS[sign] * strength for sign, strength in _signs(prompt, refusal, why).items()) - _ENOUGH


def _signs(prompt: Prompt, refusal: Refusal, why: str) -> dict[str, float]:
    heard = prompt.said.found_of(refusal.line + refusal.rest)
    if not heard or _size(heard) < 0.6:
        return {}
    wanted = prompt.wanted_with_removals if refusal.thing.intersection(meanings("remove disable")) else prompt.wanted
    named = wanted.found_of(refusal.line) & refusal.thing
    told = (prompt.told.found_of(refusal.line) & refusal.thing) - named
    denied = (refusal.thing & heard) - named - told
    present = named | told if prompt.points_back else named  # "Redis is fast. Use it."
    key = max(sorted(refusal.needed or refusal.thing), key=lambda term: (term in refusal.names, _size([term])))
    lacks_name = key in refusal.names and key not in named | told
    if not wanted.terms or (len(heard) < 2 and not named | told) or (lacks_name and _size(present) < 1.2):
        return {}
    if key not in named and (key in denied or _size(wanted.found_of(refusal.rest) & refusal.chosen) > 0.5):
        return {}  # it agrees with the decision
    if (wanted.found_of(refusal.rest) & refusal.chosen & refusal.names) - refusal.setting - set(meanings(_PLATFORMS)):
        return {}  # it asks for the winner by name

    reason = plain(why)
    decision = Said(refusal.line + refusal.rest + reason)
    explained = decision.found_of(prompt.said.line)
    also_wanted, also_said = _others(wanted, explained), _others(prompt.said, explained)
    thing = {term: 1.0 if term in named else _nearest(term, also_wanted) for term in refusal.thing}
    thing.update(dict.fromkeys(told, 0.9 if prompt.points_back else 0.7))
    if any(thing[term] < _NEAR_ENOUGH for term in refusal.needed - refusal.names):
        return {}
    if not present and max(thing.values()) < _NEAR_ENOUGH:
        return {}
    setting = {term: 1.0 if term in heard else _nearest(term, also_said) for term in refusal.setting}
    own = sorted(refusal.thing | refusal.setting)[:_MOST_TERMS]
    theirs = [term for term in decision.terms if weight(term) and term not in refusal.thing][:_MOST_TERMS]
    purpose = meanings(around(wanted.line, (" for ",))[2])[:3]
    speaks_for_itself = (key in refusal.names or rarity(key) > _RARE) and key not in meanings(_PLATFORMS)
    is_definite = any(f" {article} {key[:5]}" in wanted.line for article in ("the", "our"))
    exists = is_definite and not around(wanted.line, _GOING_AHEAD)[1]
    return {
        "asks for the thing": _share(thing),
        "asks for all of it, as something new": refusal.thing <= present and not exists,
        "says little else": refusal.thing <= named and not also_wanted,
        "shares words": min(4, _size(heard - denied)),
        "is on its topic": sum(sorted(_nearest(term, theirs) for term in also_said)[-2:]),
        "echoes the reason": min(1.5, _size(prompt.said.found_of(reason) - refusal.thing - refusal.setting)),
        "lacks a setting that it needs": 1 - _share(setting) if setting and not speaks_for_itself else 0,
        "has another purpose": bool(setting and not refusal.setting & heard and set(purpose) & set(also_wanted)),
        "swaps one of its words": _swaps_a_word(refusal, wanted, named, refusal.thing - named - told),
        "asks for other things": min(3, sum(_size([term]) * (1 - _nearest(term, own)) for term in also_wanted)),
    }


def _others(said: Said, explained: set[str]) -> list[str]:
    return [term for term in said.terms if weight(term) and term not in explained][:_MOST_TERMS]


def _nearest(term: str, others: list[str]) -> float:
    """From 0, when nothing is related to the term, to 1 for a synonym."""
    best = max((relatedness(term, other) for other in others), default=0.0)
    return min(1.0, max(0.0, (best - _UNRELATED) / (_SYNONYM - _UNRELATED)))


def _share(matches: dict[str, float]) -> float:
    return sum(_size([term]) * match for term, match in sorted(matches.items())) / _size(matches)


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
