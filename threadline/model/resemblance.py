"""What the signs add up to: the chance that a prompt asks for one refused thing."""

from __future__ import annotations

from math import exp

# A logistic sum. tools/fit_guard.py fits the points to the tuning sets.
_POINTS = {
    "at first": -3.49,
    "opens a request": -0.40,
    "something is asked": 1.86,
    "something is taken up": 0.44,
    "says much else": 1.32,
    "is to be removed": -1.62,
    "is only discussed": -1.25,
    "is new": 0.39,
    "already exists": -1.11,
    "the winner is asked for": -1.36,
    "says much of the thing": 0.88,
    "restates it": 0.78,
    "has its name": -0.35,
    "has a telling key": 1.57,
    "has telling words": 0.44,
    "lacks a telling word": 0.40,
    "has nothing like that word": -1.65,
    "lacks a word of the phrase": -1.39,
    "is asked for by name": 1.61,
    "is only implied": -0.67,
    "shares one word": -1.15,
    "is something done": -0.67,
    "is another version": -1.29,
    "is on its topic": 0.97,
    "stands where a tool does": 0.60,
    "may be an everyday word": -2.02,
    "has a setting": 1.31,
    "lacks the setting": -1.84,
    "lacks part of the setting": -0.95,
    "echoes the reason": 0.97,
}
ENOUGH = 0.58


def resemblance(signs: dict[str, float]) -> float:
    return 1 / (1 + exp(-_POINTS["at first"] - sum(_POINTS[sign] * strength for sign, strength in signs.items())))
