"""What the signs add up to: the chance that a prompt asks for one refused thing."""

from __future__ import annotations

from math import exp

from threadline.model.signs import Signs

# Three questions, each a logistic sum of its signs. tools/fit_guard.py fits them together to the tuning sets.
_ASKING = {
    "at first": -2.3,
    "share in requests": 3.5,
    "opens a request": 1.5,
    "is pointed back to": 1.3,
    "something is asked": 2.8,
    "something is taken up": 1.6,
    "is new": 1.2,
    "already exists": -2.6,
    "the winner is asked for": -2.4,
}
_THING = {
    "at first": -3.7,
    "has all its words": 3.2,
    "shares rare words": 2.0,
    "has a rare key": 1.0,
    "is on its topic": 1.8,
    "stands where a tool does": 1.9,
    "may be an everyday word": -2.7,
    "may be a common word": -0.7,
    "is a verb": -1.4,
}
_SETTING = {
    "at first": 2.7,
    "lacks the setting": -2.7,
    "lacks the setting of a phrase": -1.6,
    "lacks part of the setting": -2.3,
    "has another purpose": -1.7,
    "needs no setting": 0.8,
    "says much of the thing": 1.7,
    "has its whole name": 1.0,
    "echoes the reason": 1.9,
}
ENOUGH = 0.75


def resemblance(signs: Signs) -> float:
    """All three answers must be yes, so that many shared words cannot make up for a missing request. 0 under ENOUGH."""
    if not signs.may_match():
        return 0
    chance = _chance(_ASKING, signs.of_asking())
    if chance < ENOUGH or signs.lacks_its_point():
        return 0
    chance *= _chance(_THING, signs.of_thing())
    if chance < ENOUGH:
        return 0
    chance *= _chance(_SETTING, signs.of_setting())
    return chance if chance >= ENOUGH else 0


def _chance(points: dict[str, float], signs: dict[str, float]) -> float:
    return 1 / (1 + exp(-points["at first"] - sum(points[sign] * strength for sign, strength in signs.items())))
