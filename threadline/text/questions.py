"""Tells a request that asks where some work stands."""

_ASKING = (
    "leave off|left off|where was i|where were we|where are we|where am i|where did i get|where did we get|"
    "status of|status on|state of|what was i doing|what were we doing|catch me up|remind me|"
    "what's left|whats left|what is left|what's next|whats next|what is next|pick up|get back to"
)
_FILLER = "the a my our on with in of for to about work working thread task did i we where again please stand"
# What may stand before "status of" in a question. After "store the", it is a thing to build.
_LEADING_UP = (
    "what what's whats is was the current latest give tell show me us a an so and ok hey hi can you please any"
)
_LONGEST = 300


def subject_asked_about(request: str) -> str | None:
    """For "where did I leave off on the login fix?", "login fix". None when the request asks no such thing."""
    lowered = request.lower().replace("’", "'") if len(request) <= _LONGEST else ""
    found = [(at, phrase) for phrase in _ASKING.split("|") if (at := lowered.find(phrase)) >= 0]
    ends = [at + len(phrase) for at, phrase in found if not phrase.startswith("stat") or _leads_up(lowered[:at])]
    if not ends:
        return None
    rest = lowered[max(ends) :].partition("?")[0].partition(". ")[0].partition(",")[0]
    return " ".join(word for word in rest.rstrip(".! ").split() if word not in _FILLER.split())


def _leads_up(before: str) -> bool:
    return set(before.replace(",", " ").rpartition(". ")[2].split()) <= set(_LEADING_UP.split())
