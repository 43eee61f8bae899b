"""Takes what a decision rules out apart: the thing, the words that a request for it must hold, and the setting."""

from __future__ import annotations

from itertools import pairwise

from threadline.model.lexicon import rarity
from threadline.model.meanings import meaning, meanings, weight
from threadline.model.phrases import around, plain, spaced
from threadline.model.ruled_out import ruled_out

_SETTINGS = spaced(
    "for|in|on|to|at|as|from|of|when|with|into|via|inside|across|during|before|per|through|onto|between|by"
)
_MEANS = ("in", "to", "as", "with", "into", "via", "onto")  # "rewrite it *in Rust*"
_DOINGS = " increase decrease remove disable mock cache split retry "
_EVERYDAY_ACRONYMS = " api ui url ci db tls csv pdf html json sql http id cli css cdn gpu cpu pr cors dns eu orm "


class Refusal:
    """Of `ruled out Redis for sessions; use Postgres`: the thing is Redis, the setting sessions, Postgres chosen."""

    def __init__(self, thing: str, joint: str, tail: str, rest: str, names: set[str]) -> None:
        self.line, self.rest, self.names = thing + tail, rest, names
        self.chosen = _telling(rest)
        self.thing = _telling(thing) - self.chosen or _telling(thing)
        self.needed = self.thing & names
        if len(self.needed) > 1:  # "Firebase Auth", "AWS Lambda": people say the more telling one
            self.needed = {max(sorted(self.needed), key=rarity)}
        means = _telling(around(tail, _SETTINGS)[0])
        if joint in _MEANS and means and not self.needed and means <= names | set(filter(str.isdigit, means)):
            self.thing = self.needed = means  # "rewrite the importer in Rust" refuses Rust, for the importer
        self.needed = set(self.needed)
        self.needed |= self.thing.intersection(meanings(_DOINGS))
        verb = "".join(thing.split()[:1])
        if verb.endswith("ing") and meaning(verb) in self.thing and not self.needed:
            self.needed.add(meaning(verb))
        elif verb.endswith("ing") and joint in (*_MEANS, "on", "at") and not self.needed:
            self.thing |= means  # "storing videos on the local disk" refuses the disk as much as the videos
        versions = {b for a, b in pairwise(meanings(self.line)) if a in self.needed and b.isdigit()}
        self.thing = self.thing | self.needed | versions
        self.chosen -= self.thing
        self.setting = _telling(self.line) - self.thing
        if not self.setting and len(self.chosen) > 2:  # "keep the CSV parser simple; no threads"
            self.setting = self.chosen


def refusals(what: str) -> list[Refusal]:
    found = []
    for line, rest in ruled_out(what):
        things, joint, tail = around(line, _SETTINGS)
        while joint and not _telling(things):  # "moving to Kubernetes"
            things, joint, tail = around(tail, _SETTINGS)
        names = _names(what)
        if joint in ("of", "between") or (joint and len(things.split()) == 1 and things.endswith("ing ")):
            more, joint, tail = around(tail, _SETTINGS)  # "a rewrite of the scheduler" is all one thing
            things += more[1:]
        found += [
            Refusal(f" {thing.strip()} ", joint, tail, rest, names)
            for thing in things.replace(" nor ", " or ").split(" or ")
        ]
    return [refusal for refusal in found if refusal.thing]


def _telling(line: str) -> set[str]:
    return {term for term in meanings(line) if weight(term)}


def _names(what: str) -> set[str]:
    """The terms that the decision capitalises as names: Redis, gRPC, JWT."""
    names: set[str] = set()
    previous = ":"
    for word, following in pairwise([*what.split(), ""]):
        is_subject = following in ("is", "was", "didn't", "did", "doesn't", "over", "instead")
        if word[1:] != word[1:].lower() or (word[0].isupper() and (previous[-1] not in ":." or is_subject)):
            names.update(meanings(plain(f" {word}"))[:1])
        previous = word
    return {name for name in names if weight(name) == 1}.difference(meanings(_EVERYDAY_ACRONYMS))
