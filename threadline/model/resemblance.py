"""What the signs add up to: the chance that a prompt asks for one refused thing."""

from __future__ import annotations

from math import exp

# A logistic sum. tools/fit_guard.py fits the points to the tuning sets.
_POINTS = {
    "at first": -3.44,
    "opens a request": -0.44,
    "something is asked": 1.96,
    "something is taken up": 0.47,
    "says much else": 1.18,
    "is to be removed": -1.52,
    "is only discussed": -1.69,
    "is new": 0.50,
    "already exists": -1.10,
    "the winner is asked for": -1.25,
    "says much of the thing": 0.81,
    "lacks its name": -1.27,
    "restates it": 0.80,
    "has its name": -0.34,
    "has a telling key": 1.61,
    "has telling words": 0.42,
    "lacks a telling word": 0.35,
    "has nothing like that word": -1.78,
    "lacks a word of the phrase": -1.38,
    "is asked for by name": 1.69,
    "is only implied": -0.73,
    "shares one word": -1.40,
    "is something done": -0.56,
    "is another version": -1.05,
    "is on its topic": 1.16,
    "stands where a tool does": 0.61,
    "may be an everyday word": -1.76,
    "has a setting": 1.25,
    "lacks the setting": -1.82,
    "lacks part of the setting": -0.94,
    "echoes the reason": 1.13,
}
ENOUGH = 0.6


def resemblance(signs: dict[str, float]) -> float:
    return 1 / (1 + exp(-_POINTS["at first"] - sum(_POINTS[sign] * strength for sign, strength in signs.items())))
