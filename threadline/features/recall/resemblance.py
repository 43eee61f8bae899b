"""What the signs add up to: the chance that a prompt asks for one refused thing."""

from math import exp

# A logistic sum. tools/fit_guard.py fits the points to the tuning sets.
_POINTS = {
    "at first": -3.54,
    "opens a request": -0.52,
    "something is asked": 2.23,
    "something is taken up": 0.25,
    "says much else": 1.50,
    "is to be removed": -0.56,
    "is only discussed": -1.47,
    "is new": 0.28,
    "already exists": -0.97,
    "the winner is asked for": -0.10,
    "says much of the thing": 0.91,
    "lacks its name": -0.72,
    "restates it": 0.30,
    "has its name": -0.70,
    "has a telling key": 1.81,
    "has telling words": 0.23,
    "lacks a telling word": 0.48,
    "has nothing like that word": -1.86,
    "lacks a word of the phrase": -1.20,
    "is asked for by name": 2.02,
    "is only implied": -0.44,
    "lacks its first word": -0.54,
    "has two of its words side by side": -0.29,
    "shares one word": -1.74,
    "is something done": -0.61,
    "is another version": -0.46,
    "is on its topic": 1.08,
    "stands where a tool does": 0.66,
    "may be an everyday word": -1.43,
    "has a setting": 1.19,
    "lacks the setting": -1.83,
    "lacks part of the setting": -0.65,
    "echoes the reason": 1.54,
}
ENOUGH = 0.66


def resemblance(signs: dict[str, float]) -> float:
    return 1 / (1 + exp(-_POINTS["at first"] - sum(_POINTS[sign] * strength for sign, strength in signs.items())))
