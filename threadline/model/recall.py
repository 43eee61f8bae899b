"""Tells a request that asks where some work stands."""

from __future__ import annotations

_ASKING = (
    "leave off|left off|where was i|where were we|where are we|where am i|where did i get|where did we get|"
    "status of|status on|state of|what was i doing|what were we doing|catch me up|remind me|"
    "what's left|whats left|what is left|what's next|whats next|what is next|pick up|get back to"
)
_FILLER = "the a my our on with in of for to about work working thread task did i we where again please stand"
_LONGEST = 300


def subject_asked_about(request: str) -> str | None:
    """For "where did I leave off on the login fix?", "login fix". None when the request asks no such thing."""
    lowered = request.lower().replace("’", "'") if len(request) <= _LONGEST else ""
    ends = [at + len(phrase) for phrase in _ASKING.split("|") if (at := lowered.find(phrase)) >= 0]
    if not ends:
        return None
    rest = lowered[max(ends) :].partition("?")[0].partition(". ")[0].partition(",")[0]
    return " ".join(word for word in rest.rstrip(".! ").split() if word not in _FILLER.split())
