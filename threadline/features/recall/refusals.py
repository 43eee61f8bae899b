"""Takes what a decision rules out apart: the thing, its name if it has one, the setting, and what was chosen."""

from __future__ import annotations

from itertools import pairwise

from threadline.features.recall.clauses import around, plain, spaced
from threadline.features.recall.meanings import is_platform, meaning, meanings, places, telling, weight
from threadline.features.recall.request_cues import ARTICLES

_SETTINGS = spaced(
    "for|in|on|to|at|as|from|of|when|with|into|via|inside|across|during|before|per|through|onto|between|by|while|over|without|after"
)
_MEANS = ("in", "to", "as", "with", "into", "via", "onto", "on", "from", "by", "over")  # "rewrite it *in Rust*"
_EVERYDAY_ACRONYMS = (
    " ai sku api ui url ci db tls csv pdf html json sql http id cli css cdn gpu cpu pr cor dns eu orm sdk "
)
_TAKING_UP = "migration rewrite adoption integration support"  # to ask for Zephyr is to ask for "the Zephyr migration"
_REMOVALS = " remove delete disable drop skip purge exclude"
_BEFORE_A_VERB = ("dont", "never", "wont", "do not", "not to", "will not")
_AFTER_A_SUBJECT = ("is", "was", "didn't", "did", "doesn't", "over", "instead", "rather", "for", "removed", "dropped")
_TRADING = spaced("dropped|ditched|abandoned|scrapped")  # "dropped Heroku for Fly"
_BEING = spaced("is|are|as|use|uses|go|goes")  # "config files *are* TOML, not YAML"


class Refusal:
    """Of `ruled out Redis for sessions; use Postgres`: the thing is Redis, the setting sessions, Postgres chosen."""

    def __init__(self, head: str, joint: str, tail: str, rest: str, what: str, by_name: bool = True) -> None:
        names, whole = _names(what), plain(what)
        self.has_a_name = not names.isdisjoint(telling(f"{head}{tail}"))
        names = names if by_name else names.difference(telling(f"{head}{tail}"))
        if joint == "for" and whole.startswith(_TRADING) and "for the" not in whole and names & {*telling(tail)}:
            joint, tail, rest = "", " ", tail + rest
        self.head, self.line, self.rest = head, f"{head}{joint}{tail}", rest
        others = telling(rest)
        thing = [term for term in telling(head) if term not in others] or telling(head)
        means = telling(around(tail, _SETTINGS)[0])
        if joint in _MEANS and names.isdisjoint(thing) and not names.isdisjoint(means):
            thing = means  # "rewrite the importer in Rust" refuses Rust, for the importer
        self.doing = verb if (verb := _verb(head, whole)) in thing else ""
        self.is_removal = bool(thing) and bool(places(thing[0], _REMOVALS))
        self.names = [term for term in thing if term in names]
        after_names = (b for a, b in pairwise(meanings(self.line)) if a in self.names)
        self.versions = [term for term in after_names if term.isdigit() and f"-{term}" not in what]
        implied = meanings(_TAKING_UP) if self.names else []
        if not self.doing and not all(map(is_platform, self.names)):
            thing = self.names + self.versions  # "Snap packaging"
        self.thing = [term for term in thing if term not in implied]
        self.setting = [term for term in telling(self.line) if term not in thing + implied] or _setting_in(
            rest, is_contrast=f" not{head}" in whole
        )
        if not (self.setting or self.names) and len(thing) == 1 and len(others) > 2:
            self.setting = others  # "keep the CSV parser simple; no threads"
        self.chosen = [term for term in others if term not in self.thing + self.setting]
        self.winners = [term for term in self.chosen if term in names and not is_platform(term)]


def refusals(line: str, rest: str, what: str) -> list[Refusal]:
    """Of one of the decision's refusing clauses, as `ruled_out` gives it: `no Redis or Memcached` has two."""
    heads, joint, tail = around(line, _SETTINGS)
    while joint and not telling(heads):  # "moving to Kubernetes"
        heads, joint, tail = around(tail, _SETTINGS)
    if joint == "of" or (joint and len(heads.split()) == 1 and (joint == "between" or heads.endswith("ing "))):
        more, joint, tail = around(tail, _SETTINGS)  # "a rewrite of the scheduler" is all one thing
        heads += more[1:]
    each = heads.replace(" nor ", " or ").split(" or ")
    found = [Refusal(f" {head.strip()} ", joint, tail, rest, what) for head in each]
    # "Dropped the Lua plugins" refuses Lua, and less surely plugins.
    found += [Refusal(one.head, joint, tail, rest, what, by_name=False) for one in found if one.names]
    if joint in ("with", "into", "via") and not any(one.names for one in found):  # "splitting it into microservices"
        found.append(Refusal(around(tail, _SETTINGS)[0], "for", heads, rest, what))
    return [one for one in found if one.thing]


def _verb(head: str, whole: str) -> str:
    verb, following, *_ = *head.split(), "", ""
    is_verb = verb.endswith("ing") or following in ARTICLES or any(f" {cue} {verb} " in whole for cue in _BEFORE_A_VERB)
    return meaning(verb) if is_verb and following != "and" else ""


def _setting_in(rest: str, is_contrast: bool) -> list[str]:
    """What the winner was chosen for."""
    subject, being, _ = around(rest, _BEING)
    return telling(around(rest, (" for ",))[2]) or (telling(subject) if being and is_contrast else [])


def _names(what: str) -> set[str]:
    """The terms that the decision spells as names: Redis, gRPC, JWT, moment.js."""
    names: set[str] = set()
    previous = ":"
    for word, following in pairwise([*what.split(), ""]):
        opens = previous[-1] in ":." and following not in _AFTER_A_SUBJECT and not word.endswith(",")
        if word[1:] != word[1:].lower() or "." in word[1:-2] or (word[0].isupper() and not opens):
            names.update(meanings(plain(f" {word}"))[:1])
        previous = word
    return {name for name in names if weight(name) == 1 and f" {name} " not in _EVERYDAY_ACRONYMS}
