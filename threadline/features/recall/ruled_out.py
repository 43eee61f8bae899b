"""Reads a decision, which is free text, for what it rules out."""

from __future__ import annotations

from threadline.features.recall.clauses import around, plain, sentences, spaced, without_opening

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
