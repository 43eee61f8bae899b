"""What kind of thing a request is, by its form alone."""

from threadline.capture.kept import RequestKind
from threadline.text import likeness, names
from threadline.text.likeness import subject_asked_about
from threadline.text.secrets import scrub_strictly
from threadline.text.tickets import ticket_keys
from threadline.text.words import STOP_WORDS, terms, words

_COURTESY = "thanks thank thx ty cheers hi hey hello morning bye great nice cool perfect awesome"
_ASSENT = "yes yeah yep yup sure y go do please"
_PREFACES = "btw|by the way|side question|quick question|unrelated|also|and|so|ok|hey|can you|could you|please"
_ASKS = "what whats why how when where which who is are does did explain describe remind"
_PROPOSES = ("why not ", "why dont ", "how about ", "what about ", "what if ")
_OUR_WORK = "we our us you your here these those this above now yet still left remaining should shouldnt"
# They tell of a step in any work, and not of what the work is.
_ROUTINE = """
again nit feedback suggestion finding description summary short give based current latest date bring conflict ones
anything everything recheck re simplify stash squash amend switch sync diff status option mind
never leave forget
"""
_ROUTINE_TERMS = set(terms(_ROUTINE))
_LANDS = "commit push merge ship pr"
_DOES_MORE = "do finish fix run rest remaining next steps continue address apply"
_CALLS_OFF = ("never mind", "nevermind", "nvm", "forget it", "leave it")
_PASTED = ("+ ", "//", "$ ", "❯ ", "> ", "@@", "--- ", "Traceback ", "[code left out]")
_A_LEAD_IN = 30
_MOST_TICKETS = 3  # a pasted list of them is not what the work is about
_LONGEST_QUESTION = 200


def kind_of(request: str) -> RequestKind:
    if len(request) > _LONGEST_QUESTION:
        return "order"
    said = words(request)
    if likeness.is_chatter(request) and not likeness.refuses(said) and "?" not in request:
        is_polite = not set(said).isdisjoint(_COURTESY.split()) and set(said).isdisjoint(_ASSENT.split())
        is_plain = len(said) <= 4 or is_polite or likeness.is_go_on(request)
        return "order" if not is_plain else "courtesy" if is_polite and not likeness.is_go_on(request) else "assent"
    line = f"{' '.join(said)} "
    for preface in _PREFACES.split("|"):
        line = line.removeprefix(f"{preface} ")
    asked = line.split()
    goes_on = request.partition("?")[2].strip()
    if not asked or asked[0] not in _ASKS.split() or line.startswith(_PROPOSES) or (goes_on and goes_on[-1] != "?"):
        return "order"
    subject = next((word for word in asked[1:] if word not in STOP_WORDS or word in ("it", "that")), "it")
    is_ours = subject in ("it", "that") or not set(asked).isdisjoint(_OUR_WORK.split())
    return "question" if is_ours or subject_asked_about(request) is not None or not subjects_of(line) else "general"


def subjects_of(text: str) -> set[str]:
    """The terms that tell what it is about."""
    return {term for term in likeness.own_terms(text) if not term.isdecimal() and len(term) > 1}


def title_in(request: str) -> str:
    """Empty for a request that names no work, such as "7", "ship it", "review again" or "/review"."""
    lines = [line.strip() for line in request[:1000].splitlines()[:5]]
    for number, line in enumerate(lines):
        named = line
        while named.startswith("/") and "/" not in named[1:].partition(" ")[0]:
            named = named.partition(" ")[2]
        is_pasted = line.startswith(_PASTED) or (line.startswith("[") and "] $" in line)
        names_work = any(subjects_of(word) - _ROUTINE_TERMS for word in named[:200].split())
        if names_work and not is_pasted and not likeness.is_chatter(named):
            leads_on = line.endswith(":") or (lines[number + 1 : number + 2] and lines[number + 1].startswith("- "))
            title = " ".join(lines[number:]) if leads_on and len(line) < _A_LEAD_IN else line
            return names.title_from(scrub_strictly(_without_courtesy(title.lstrip("# ")))[0])
    return ""


def _without_courtesy(title: str) -> str:
    rest = title
    for opening in ("can you ", "could you ", "would you ", "please "):
        rest = rest[len(opening) :] if rest.lower().startswith(opening) else rest
    first = rest.partition(" ")[0]
    return rest[0].upper() + rest[1:] if rest != title and first.isalpha() and first.islower() else rest


def asks_to_land(request: str) -> bool:
    """Of a request that names no work: whether it is to commit, push or merge, and no more."""
    said = set(words(request))
    return not said.isdisjoint(_LANDS.split()) and said.isdisjoint(_DOES_MORE.split())


def calls_off(request: str) -> bool:
    return " ".join(words(request[:40])).startswith(_CALLS_OFF)


def tickets_in(request: str) -> list[str]:
    """A question about a ticket does not make it the work's."""
    keys = ticket_keys(request[:2000])
    return keys if 0 < len(keys) <= _MOST_TICKETS and subject_asked_about(request) is None else []
