"""What the signs add up to: the chance that a prompt asks for one refused thing."""

from __future__ import annotations

from math import exp

# A logistic sum. tools/fit_guard.py fits the points to the tuning sets.
_POINTS = {
    "at first": -3.59,
    "opens a request": -0.65,
    "something is asked": 2.29,
    "something is taken up": 0.23,
    "says much else": 1.43,
    "is to be removed": -0.84,
    "is only discussed": -0.95,
    "is new": 0.36,
    "already exists": -1.05,
    "the winner is asked for": -0.85,
    "says much of the thing": 0.93,
    "lacks its name": -0.70,
    "restates it": 0.46,
    "has its name": -0.66,
    "has a telling key": 1.72,
    "has telling words": 0.38,
    "lacks a telling word": 0.21,
    "has nothing like that word": -1.78,
    "lacks a word of the phrase": -1.26,
    "is asked for by name": 2.04,
    "is only implied": -0.56,
    "lacks its first word": -0.42,
    "has two of its words side by side": -0.31,
    "shares one word": -1.61,
    "is something done": -0.61,
    "is another version": -0.47,
    "is on its topic": 1.12,
    "stands where a tool does": 0.54,
    "may be an everyday word": -1.93,
    "has a setting": 1.21,
    "lacks the setting": -2.04,
    "lacks part of the setting": -0.64,
    "echoes the reason": 1.37,
}
ENOUGH = 0.68


def resemblance(signs: dict[str, float]) -> float:
    return 1 / (1 + exp(-_POINTS["at first"] - sum(_POINTS[sign] * strength for sign, strength in signs.items())))
