"""Which of the rulings that are like a request are worth a line. A missing line is better than a wrong one."""

from __future__ import annotations

from itertools import pairwise

from threadline.features.recall.ranking import related, terms_asked
from threadline.features.recall.repeats import Tellings
from threadline.features.recall.rulings import CORRECTION, Ruling
from threadline.features.recall.synonyms import implied_by
from threadline.sessions.context import Context
from threadline.text import lexicon
from threadline.text.likeness import is_generic, own_terms
from threadline.text.words import terms

_MOST_LINES = 3
_TERMS_OF_A_SHORT_REQUEST = 16  # a longer one, often a paste, shares two common words by chance
# How rare a word must be to bring a ruling back alone. A decision's words were chosen, and a correction's were not.
_RARE_IN_A_DECISION, _RARE_IN_A_CORRECTION = 0.8, 0.95


def take_reminders(ctx: Context, request: str) -> list[Ruling]:
    """The few rulings to tell the session of with this request. They are noted as told."""
    session = ctx.session
    asked = terms_asked(request)
    tellings = Tellings(ctx.root)
    reminders = []
    for ruling in related(ctx.index, request, ctx.place):
        if ruling.key in session.cited or ruling.event.get("session") == session.id:
            continue
        if tellings.is_in_context(ruling, session.id):
            continue
        is_named = _names_what_it_rejects(asked, ruling)
        if not is_named and (tellings.is_worn_out(ruling) or not _bears_on(asked, ruling)):
            continue
        session.note_cited([ruling.key])
        tellings.add(ruling, session.id)
        reminders.append(ruling)
        if len(reminders) == _MOST_LINES:
            break
    return reminders


def _names_what_it_rejects(asked: list[str], ruling: Ruling) -> bool:
    """Whoever gave `--rejects` asked for this very reminder."""
    names = (set(terms(name)) for name in ruling.event.get("rejects", ()))
    return any(name and name.issubset(asked) for name in names)


def _bears_on(asked: list[str], ruling: Ruling) -> bool:
    """True if the request shares more than one common word with it; for a correction, also one of what it refuses."""
    text = f"{ruling.quote} {ruling.why} {ruling.names}"
    shared = _shared(asked, text)
    if ruling.kind != CORRECTION:
        return len(shared) > 1 or _has_a_rare_word(shared, text, _RARE_IN_A_DECISION)
    refusal = ruling.event["refusal"]
    refused = _shared(asked, refusal)
    if _has_a_rare_word(refused.intersection(terms(refusal)), text, _RARE_IN_A_CORRECTION):
        return True
    if not own_terms(refusal):
        return len(refused) > 1  # "never commit to main" has only words that any request may hold
    enough = 3 if len(asked) > _TERMS_OF_A_SHORT_REQUEST else 2
    return len(shared) >= enough and not all(map(is_generic, refused))


def _shared(asked: list[str], text: str) -> set[str]:
    """The request's terms that the text has, or has a synonym of."""
    held = set(terms(text))
    return {term for term in asked if term in held or not held.isdisjoint(implied_by(term))}


def _has_a_rare_word(shared: set[str], text: str, least_rarity: float) -> bool:
    """A name counts as rare, as "React" does where "react" would not."""
    names = terms(" ".join(word for before, word in pairwise(text.split()) if word[0].isupper() and before.isalpha()))
    telling = (term for term in shared if not is_generic(term))
    return any(term in names or lexicon.rarity(term) >= least_rarity for term in telling)
