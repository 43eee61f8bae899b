"""Which work a request is about, and whether two are the same. A wrong join misfiles words, so doubt means no."""

import re
from collections.abc import Set

from threadline.text.known_clients import CLIENTS
from threadline.text.objections import calls_off, is_correction
from threadline.text.phrase_lists import holds
from threadline.text.tickets import ticket_keys
from threadline.text.words import STOP_WORDS, stem, term_set, terms, words

# These ask to resume work, whether or not its name follows. The others below say so only where no name does.
_RESUMES = "continue|continuing|resume|proceed|go on with|carry on|keep going|keep working|back to|pick up|finish"
_GO_ON_PHRASES = (
    f"{_RESUMES}|go on|go ahead|go for it|keep at it|where were we|where was i|where are we|left off|leave off|next|"
    "pick it up|pick this up|pick it back up|pick that up|do it|do the rest|what left|what is left|whats left|"
    "wrap it up|take over|take it over|take it from"
)
_GO_ON_FILLER = """
ok okay yes yeah yep sure right alright great good cool thanks thank hi hey hello morning well claude go ahead continue
continuing proceed resume carry keep going work working left leave next step steps action task thing item one pick back
finish rest last time yesterday earlier previous session stopped started thread plan planned wrap remaining today
"""
# "Codex hit its usage limit" names no work either, though each of these words could.
_HANDING_OVER = "|".join(CLIENTS) + "|other agent|previous agent|ran out of|hit the|hit my"
_HANDOVER_FILLER = f"""
{" ".join(client.label.lower() for client in CLIENTS.values())}
agent hit reached ran run usage rate weekly daily limit limits limited quota
tokens credits context got cut crashed died killed switched switching
"""
_CHATTER = "thx ty nice perfect lgtm looks sounds fine done y n nope bye yup k kk awesome cheers lot much"
_GO_ON_WORDS = STOP_WORDS | frozenset(_GO_ON_FILLER.split())
_CHATTER_WORDS = _GO_ON_WORDS | frozenset(_CHATTER.split())
# Words that any task may hold: sharing them says nothing.
_GENERIC = """
add fix make update change remove delete write create implement use try get set run check look see find show tell need
want help work finish continue resume start keep go pick back left next step still new old good better ok okay yes
thanks test bug issue error fail failure problem broken flaky code file function method class module page feature thing
refactor clean cleanup improve review debug investigate explain rename move handle ensure sure like one way first last
app project repo branch commit pr src py js ts md unit yesterday today earlier rest remaining done really maybe wrong
support upgrade bump doc documentation endpoint component button command script typo crash slow missing case flag option
git push pull merge rebase ship draft open lint linting format ci comment address apply take go main master
"""
_GENERIC_TERMS = {*map(stem, _GENERIC.split()), *terms(_RESUMES)}
_DECLINES = (
    r"\b(?:dont|not|never|stop|no need to|dont want to|instead of|rather than) "
    r"(?:continue|continuing|resume|resuming|go on|carry on|pick up|finish|keep going)\b"
    r"|\b(?:something else|new task)\b"
)
_READ_CHARS = 4000  # what follows in a longer text is a paste
_ASKING = (
    "leave off|left off|where was i|where were we|where are we|where am i|where did i get|where did we get|"
    "status of|status on|state of|what was i doing|what were we doing|catch me up|remind me|"
    "what's left|whats left|what is left|what's next|whats next|what is next|pick up|get back to"
)
_QUESTION_FILLER = "the a my our on with in of for to about work working thread task did i we where again please stand"
# What may stand before "status of" in a question. After "store the", it is a thing to build.
_LEADING_UP = (
    "what what's whats is was the current latest give tell show me us a an so and ok hey hi can you please any"
)
_LONGEST_QUESTION = 300


def is_go_on(request: str) -> bool:
    """Whether the request asks to carry on and names no work of its own."""
    if len(request) > 200:
        return False
    return _only_says_go_on(words(request)) and not is_correction(request) and not declines_to_go_on(request)


def _only_says_go_on(said: list[str]) -> bool:
    line = f" {' '.join(said)} "
    if line in (" go ", " ok go ", " 继续 ", " 続け けて ", " weiter ", " continua ", " continuer ", " 계속 "):
        return True
    if not holds(line, _GO_ON_PHRASES):
        return False
    own = set(said) - _GO_ON_WORDS - {"take"}
    if holds(line, _HANDING_OVER):
        own -= set(_HANDOVER_FILLER.split())
    return not own


def declines_to_go_on(request: str) -> bool:
    """As in "don't continue that", or "forget that, add a theme"."""
    return calls_off(request) or bool(re.search(_DECLINES, " ".join(words(request[:120]))))


def is_chatter(request: str) -> bool:
    """Whether it says nothing about what the work is: a greeting, thanks, a yes, or a plain "go on"."""
    return (len(request) < 60 and _CHATTER_WORDS.issuperset(words(request))) or is_go_on(request)


def like_request(request: str, known: list[str]) -> bool:
    """Whether the request continues the work that these texts describe."""
    request, known = request[:_READ_CHARS], [text[:_READ_CHARS] for text in known]
    keys, known_keys = set(ticket_keys(request)), set(ticket_keys("\n".join(known)))
    if keys and known_keys:
        return bool(keys & known_keys)
    all_asked = term_set(request)
    asked = all_asked - _GENERIC_TERMS
    texts = [term_set(text) for text in known]
    if asked and all_asked in texts:
        return True
    unknown = asked.difference(*texts)
    if len(asked) == 1:  # "finish the login fix" continues; "add a login page" may not
        return not unknown and any(_is_restated(request, all_asked, text) for text in texts)
    shared = len(asked) - len(unknown)
    if shared < 2 or not any(len(asked & text) >= 2 for text in texts):
        return bool(shared >= 2 and not unknown)
    if _asks_to_resume(request):
        return shared >= len(unknown) / 2
    if any(_swaps_its_subject(request, text, unknown) for text in known):
        return False
    return shared >= len(unknown) if shared > 2 else len(unknown) <= 1


def titles_match(a: str, b: str) -> bool:
    """Whether two titles mostly match, and not just in their verbs or all but their subjects."""
    keys_a, keys_b = set(ticket_keys(a)), set(ticket_keys(b))
    if keys_a and keys_b and not keys_a & keys_b:
        return False
    all_a, all_b = set(terms(a)), set(terms(b))
    own_a, own_b = all_a - _GENERIC_TERMS, all_b - _GENERIC_TERMS
    shared = own_a & own_b
    if not shared or (own_a - shared and own_b - shared and len(shared) < 4):
        return False
    if len(shared) == 1:
        return own_a == own_b and len(all_a & all_b) >= max(2, 0.6 * len(all_a | all_b))
    return len(shared) >= 0.6 * len(own_a | own_b)


def is_generic(term: str) -> bool:
    """Whether any task may hold the term, so that sharing it says nothing."""
    return term in _GENERIC_TERMS


def own_terms(text: str) -> set[str]:
    """The terms that tell this work from any other. Titles that match share one."""
    return set(terms(text)) - _GENERIC_TERMS


def _asks_to_resume(request: str) -> bool:
    opening = f" {' '.join(words(request[:80])[:6])} "
    return holds(opening, _RESUMES)


def _is_restated(request: str, asked: Set[str], text: Set[str]) -> bool:
    return _asks_to_resume(request) or len(asked & text) >= max(2, 0.75 * len(asked))


def _swaps_its_subject(request: str, text: str, unknown: Set[str]) -> bool:
    """`add rate limiting to search` after `add rate limiting to login`: one sentence, another subject."""
    asked, told = terms(request), terms(text)
    dropped = set(told) - set(asked) - _GENERIC_TERMS
    shared = set(asked) & set(told)
    in_order = [term for term in asked if term in shared] == [term for term in told if term in shared]
    return bool(unknown and dropped) and in_order and len(shared) >= max(2, len(dropped), len(unknown))


def subject_asked_about(request: str) -> str | None:
    """For "where did I leave off on the login fix?", "login fix". None when the request asks no such thing."""
    lowered = request.lower().replace("’", "'") if len(request) <= _LONGEST_QUESTION else ""
    found = [(at, phrase) for phrase in _ASKING.split("|") if (at := lowered.find(phrase)) >= 0]
    ends = [at + len(phrase) for at, phrase in found if not phrase.startswith("stat") or _leads_up(lowered[:at])]
    if not ends:
        return None
    rest = lowered[max(ends) :].partition("?")[0].partition(". ")[0].partition(",")[0]
    return " ".join(word for word in rest.rstrip(".! ").split() if word not in _QUESTION_FILLER.split())


def _leads_up(before: str) -> bool:
    return set(before.replace(",", " ").rpartition(". ")[2].split()) <= set(_LEADING_UP.split())
