"""Tells a request that orders a change from one that looks around, replies or gives a hint."""

from itertools import dropwhile

from threadline.text.requests import subjects_of
from threadline.text.words import words

_LEAD_INS = frozenset(
    """
    ok okay yes yeah right good great thanks so now then and first just please lets let us can could would you we i id
    want need like to should go ahead try
    """.split()
)
_CHANGES = frozenset(
    """
    add build change convert create delete drop extract fix implement make migrate move port refactor remove rename
    replace rewrite split support switch update upgrade write
    """.split()
)
_STANDS_FOR_EARLIER = frozenset("it that this these those them both all".split())
_READ = 200  # characters


def orders_a_change(request: str) -> bool:
    """True for "OK, now add retries to the upload". False for "fix that", which needs what came before it."""
    verb, *rest = [*dropwhile(_LEAD_INS.__contains__, words(request[:_READ])), ""]
    if verb not in _CHANGES or rest[0] in _STANDS_FOR_EARLIER:
        return False
    return bool(subjects_of(" ".join(rest)))
