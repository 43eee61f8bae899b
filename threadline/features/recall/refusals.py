"""Reads a decision for what it rules out: the thing, its name if it has one, the setting, and what was chosen."""

from itertools import pairwise

from threadline.features.recall.clauses import around, plain, sentences, spaced, without_opening
from threadline.features.recall.meanings import is_platform, meaning, meanings, places, telling, weight
from threadline.features.recall.request_cues import ARTICLES

# A, then the cue, then what lost to A.
_CONTRASTS = spaced("instead of|rather than|in place of|as opposed to|in preference to|replaces|beat|beats|won over")
_CHOOSING = spaced("""
chose|choose|chosen|picked|pick|prefer|preferred|went with|go with|going with|opted|selected|favour
""")
_KEEPING = spaced("use|using|keep|kept|keeping|stay|staying|stick|sticking|adopted|settled|decided|favor|standardized")
# The cue, what lost, one of _SUCCESSORS, then A.
_LEAVING = spaced("""
replaced|replace|replacing|swapped|switched from|switch from|moved from|moved away from|move away from|moved off
migrated from|migrated off|migrate off
""")
_SUCCESSORS = spaced("with|to|by|for")
_RETREATS = spaced(
    "and went|and reverted|and rolled|and dropped|and gave|and it|and kept|and stayed|and switched|and moved"
)
_IN_FAVOUR = spaced("in favour of|in favor of")
_REFUSALS = spaced("""
ruled out|rule out|ruling out|decided against|against|no|not|dont|never|wont|cant|cannot|shouldnt|mustnt|no longer
no more|without|rejected|avoid|avoiding|abandoned|gave up on|give up on|backed out|rolled back|reverted|dead end
held off on|hold off on|holding off on|stopped|stop|banned|vetoed|scrapped|ditched|shelved|postponed|deferred|declined
""")
# These refuse only as a clause's first word: "skip 3.12" does, "offsets skip rows" does not.
_OPENING_REFUSALS = spaced("""
held|hold|holding|held back|dropped|drop|dropping|skip|skipped|skipping|tried|reject|abandon|postpone|defer|paused
parked|removed|killed|cancelled|canceled|ban|forbid|passed on|pass on|discarded|dismissed|disabled|turned off|retired
undid|gave up|turned down|nixed|axed|cut|deprecated|leaving out|left out|uninstalled|ripped out
""")
_VERDICTS = spaced("""
ruled out|rejected|overkill|off the table|not an option|didnt work|doesnt work|did not work|does not work|wont work
will not work|didnt help|doesnt help|did not help|does not help|wont help|dead end|not worth|isnt worth|is out|are out
no go|not viable|abandoned|shelved|postponed|deferred|on hold|reverted|was dropped|too slow|too expensive|failed
not allowed|banned|forbidden|out of scope|not happening|worse|bad idea|not the answer|not the fix|made no difference
is gone|are gone|stays off|stays out|too heavy|too risky|too complex|too costly|lost to|was a mistake|can wait
discontinued|was removed|were removed|were dropped|is dropped|was retired|were retired|was scrapped|is dead|stay off
""")
_PREAMBLE = spaced("""
we|i|they|have|has|had|was|were|is|are|am|be|will|do|did|must|should|to|the|a|an|on|of|going to|decided|agreed|for now
idea of|plan to|attempt to|trying|but|and|so|also|finally|said|team|explicitly|decision
""")
_REASONS = spaced("""
because|since|until|unless|as it|due to|for now|but|which|so|after|before|this quarter|this sprint|this release
""")
_GIVING_UP = spaced("and abandoned|and dropped|and reverted|and gave up|and rejected|and it|and they|and backed")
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


def ruled_out(what: str) -> list[tuple[str, str]]:
    """Each thing that the decision refuses, with the rest of the decision: what was chosen, and for what."""
    what = what.replace("uled out:", "uled out").replace("ejected:", "ejected").replace("ead end:", "ead end")
    clauses = [plain(part) for sentence in sentences(what) for part in sentence.split(", ")]
    found = []
    for at, clause in enumerate(clauses):
        refused, rest = _read(without_opening(clause, _PREAMBLE))
        if refused is None or refused.startswith(" even "):
            continue
        others = clauses[:at] + clauses[at + 1 :]
        if not refused.strip() and at:  # "Redis for sessions: rejected"
            refused = others.pop(at - 1)
        elif refused.endswith((" it ", " them ")) and at:  # "keep the v1 routes, don't remove them"
            refused = refused.rsplit(" ", 2)[0] + others.pop(at - 1)
        refused = without_opening(around(refused, _REASONS + _GIVING_UP)[0], _PREAMBLE)
        found.append((refused, " ".join([rest, *others])))
    return found + (_examples(what) if found else [])


def _examples(what: str) -> list[tuple[str, str]]:
    """Of "no cloud OCR (Textract, Vision)" and "no dependencies, lodash included": the things named."""
    listed = what.partition("(")[2].partition(")")[0].split(", ")
    named = [each for each in listed if each[:1].isupper() and len(each.split()) <= 2]
    named += [part.removesuffix(" included") for part in what.split(", ")[1:] if part.endswith(" included")]
    return [(plain(each), " ") for each in named]


def _read(clause: str) -> tuple[str | None, str]:
    loser, cue, winner = around(clause, _IN_FAVOUR)
    if cue:
        loser = without_opening(loser, _REFUSALS + _OPENING_REFUSALS)
        return around(loser, _REFUSALS + _OPENING_REFUSALS)[0], winner
    if clause.startswith(_REFUSALS + _OPENING_REFUSALS):
        refused = without_opening(around(clause, _REFUSALS + _OPENING_REFUSALS)[2], _REFUSALS)  # "don't | skip it"
        refused, _, winner = around(refused, _CONTRASTS + _RETREATS)
        return refused, winner
    if clause.startswith(_LEAVING):
        loser, _, winner = around(without_opening(clause, _LEAVING), _SUCCESSORS)
        return loser, winner
    winner, cue, loser = around(clause, _CONTRASTS)
    if not cue and " replaced " in clause:
        first, cue, second = around(clause, (" replaced ", " replaced by ", " replaced with "))
        return (second, first) if cue == "replaced" else (first, second)
    if not cue and (around(clause, _CHOOSING)[1] or clause.startswith(_KEEPING)):
        winner, cue, loser = around(clause, (" over ", " to ") if clause.startswith(" prefer") else (" over ",))
    if cue:
        return loser, winner
    subject, cue, after = around(clause, _VERDICTS)
    if cue and not clause.startswith(_CHOOSING + _KEEPING):
        return subject + (after[1:] if after.startswith((" for ", " in ", " on ", " as ")) else ""), ""
    subject, cue, refused = around(clause, _REFUSALS)
    if cue in ("stop", "against", "deferred") or not cue:
        return None, ""
    if subject.endswith((" is ", " are ")) or cue in ("dont", "never", "cant", "cannot", "mustnt", "shouldnt"):
        return subject + refused[1:], ""  # "notebooks don't go to production"
    return refused, subject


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
