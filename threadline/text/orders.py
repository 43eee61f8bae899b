"""Tells a request that orders a change from one that looks around, replies or gives a hint."""

from threadline.text.requests import subjects_of
from threadline.text.words import LEAD_INS, STAND_FOR_EARLIER, without_lead_ins, words

_BEFORE_THE_VERB = LEAD_INS.union(
    """
    yes right good great now then first just let us can could would you we i id want need like to should go ahead try
    """.split()
)
_CHANGES = frozenset(
    """
    add build change convert create delete drop extract fix implement make migrate move port refactor remove rename
    replace rewrite split support switch update upgrade write
    """.split()
)
_NAMES_NOTHING = STAND_FOR_EARLIER | {"both", "all"}
_READ = 200  # characters


def orders_a_change(request: str) -> bool:
    """True for "OK, now add retries to the upload". False for "fix that", which needs what came before it."""
    verb, *rest = [*without_lead_ins(words(request[:_READ]), _BEFORE_THE_VERB), ""]
    if verb not in _CHANGES or rest[0] in _NAMES_NOTHING:
        return False
    return bool(subjects_of(" ".join(rest)))
