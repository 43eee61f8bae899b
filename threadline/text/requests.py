"""What kind of thing a request is, and what work it names, by its form alone."""

from functools import lru_cache

from threadline.text import likeness, names
from threadline.text.kinds import RequestKind
from threadline.text.likeness import subject_asked_about
from threadline.text.objections import is_correction
from threadline.text.patterns import lazy
from threadline.text.tickets import ticket_keys
from threadline.text.words import STAND_FOR_EARLIER, STOP_WORDS, terms, without_lead_ins, words

_COURTESY = frozenset("thanks thank thx ty cheers hi hey hello morning bye great nice cool perfect awesome".split())
_ASSENT = frozenset("yes yeah yep yup sure y go do please".split())
_PLACES_IN_A_LIST = frozenset("option first second third last former latter".split())
_CHANGES_THE_SUBJECT = ("btw ", "by the way ", "side question ", "unrelated ")
_PREFACES = (*_CHANGES_THE_SUBJECT, "quick question ")
_POLITE_OPENINGS = ("can you ", "could you ", "would you ", "please ")
_ASKS = frozenset("what whats why how when where which who is are does did explain describe remind".split())
_PROPOSES = ("why not ", "why dont ", "how about ", "what about ", "what if ")
_OUR_WORK = frozenset(
    "we our us you your here these those this above now yet still left remaining should shouldnt".split()
)
# What a follow-up has: a word that stands for something just said, or the trouble that the person has with it.
_FOLLOWS_UP = frozenset("it that they them there then instead else again my cant cannot wont doesnt didnt".split())
_POINTS_BACK = STAND_FOR_EARLIER | {"same", "too"}
# They tell of a step in any work, and not of what the work is.
_ROUTINE = """
again nit feedback suggestion finding description summary short give based current latest date bring conflict ones
anything everything recheck re simplify stash squash amend switch sync diff status option mind
never leave forget second third both former latter
"""
_ROUTINE_TERMS = frozenset(terms(_ROUTINE))
_LANDS = frozenset("commit push merge ship pr".split())
_DOES_MORE = frozenset("do finish fix run rest remaining next steps continue address apply".split())
_PASTED = ("+ ", "//", "$ ", "❯ ", "> ", "@@", "--- ", "Traceback ", "[code left out]")
_SLASH_COMMANDS = lazy(r"(?:/[^/ ]*+(?: |$))*+")
_LONGEST_LEAD_IN = 30
_LONGEST_ASSENT, _LONGEST_BARE_PICK, _LONGEST_PICK = 4, 3, 8  # words
_LONGEST_QUESTION = 200
_MOST_TICKETS = 3  # a pasted list of them is not what the work is about


@lru_cache(maxsize=1000)
def kind_of(request: str) -> RequestKind:
    if not request or len(request) > _LONGEST_QUESTION:
        return "order"
    if likeness.is_chatter(request) and "?" not in request and not is_correction(request):
        return _kind_of_chatter(request)
    return _kind_of_question(request)


def _kind_of_chatter(request: str) -> RequestKind:
    said = words(request)
    if likeness.is_go_on(request):
        return "assent"
    if not _COURTESY.isdisjoint(said) and _ASSENT.isdisjoint(said):
        return "courtesy"
    return "assent" if len(said) <= _LONGEST_ASSENT else "order"


def _kind_of_question(request: str) -> RequestKind:
    """`order` for what is no question, proposes something, or goes on to ask for something."""
    whole_line = line = f"{' '.join(words(request))} "
    for preface in (*_PREFACES, *_POLITE_OPENINGS):
        line = f"{' '.join(without_lead_ins(line.split()))} ".removeprefix(preface)
    asked = line.split()
    if not asked or asked[0] not in _ASKS or line.startswith(_PROPOSES):
        return "order"
    after_the_question = request.partition("?")[2].strip()
    if after_the_question and not after_the_question.endswith("?"):
        return "order"
    subject = next((word for word in asked[1:] if word not in STOP_WORDS or word in ("it", "that")), "it")
    if subject in ("it", "that") or not _OUR_WORK.isdisjoint(asked):
        return "question"
    if not _FOLLOWS_UP.isdisjoint(asked) and not whole_line.startswith(_CHANGES_THE_SUBJECT):
        return "question"
    if subject_asked_about(request) is not None or not subjects_of(line):
        return "question"
    return "general"


def picks_an_item(request: str) -> bool:
    """Whether it only picks one of several, as "b", "2 spaces" and "just do the first one" do."""
    said = words(request)
    if 0 < len(said) <= _LONGEST_BARE_PICK and (said[-1] in ("a", "b", "c") or _name_a_place(said[:2])):
        return True
    return len(said) <= _LONGEST_PICK and _name_a_place(said) and not work_named_in(request)


def _name_a_place(said: list[str]) -> bool:
    return any(word.isdecimal() or word in _PLACES_IN_A_LIST for word in said)


def subjects_of(text: str) -> set[str]:
    """The terms that tell what it is about."""
    return {term for term in likeness.own_terms(text) if not term.isdecimal() and len(term) > 1}


def work_named_in(request: str) -> set[str]:
    """The terms that could say what to work on. "Review it again" has none."""
    return set(filter(could_name_work, terms(request)))


def could_name_work(term: str) -> bool:
    return len(term) > 1 and not term.isdecimal() and term not in _ROUTINE_TERMS and not likeness.is_generic(term)


def points_back(request: str) -> bool:
    """Whether it opens or closes with a word that stands for something earlier, as "make it bigger" does."""
    said = words(request[:_LONGEST_QUESTION])
    return not _POINTS_BACK.isdisjoint([*said[:3], *said[-1:]])


@lru_cache(maxsize=1000)
def title_in(request: str) -> str:
    """Empty for a request that names no work, such as "7", "ship it", "review again" or "/review"."""
    from threadline.text.secrets import scrub_strictly  # slow to load

    lines = [line.strip() for line in request[:1000].splitlines()[:5]]
    for number, line in enumerate(lines):
        if not _names_work(line):
            continue
        next_line = "".join(lines[number + 1 : number + 2])
        leads_into_a_list = line.endswith(":") or next_line.startswith("- ")
        if leads_into_a_list and len(line) < _LONGEST_LEAD_IN:
            line = " ".join(lines[number:])
        return names.title_from(scrub_strictly(_without_courtesy(line.lstrip("# ")))[0])
    return ""


def _names_work(line: str) -> bool:
    is_shell_prompt = line.startswith("[") and "] $" in line
    if is_shell_prompt or line.startswith(_PASTED):
        return False
    line = _SLASH_COMMANDS.sub("", line, count=1)
    return any(subjects_of(word) - _ROUTINE_TERMS for word in line[:200].split()) and not likeness.is_chatter(line)


def _without_courtesy(title: str) -> str:
    rest = title
    for opening in _POLITE_OPENINGS:
        if rest.lower().startswith(opening):
            rest = rest[len(opening) :]
    first_word = rest.partition(" ")[0]
    if rest != title and first_word.isalpha() and first_word.islower():
        return rest[0].upper() + rest[1:]
    return rest


def asks_to_land(request: str) -> bool:
    """Of a request that names no work: whether it is to commit, push or merge, and no more."""
    said = words(request)
    return not _LANDS.isdisjoint(said) and _DOES_MORE.isdisjoint(said)


def tickets_in(request: str) -> list[str]:
    """The keys of the tickets that the work is for. A question about a ticket does not make it the work's."""
    keys = ticket_keys(request[:2000])
    if not keys or len(keys) > _MOST_TICKETS or subject_asked_about(request) is not None:
        return []
    return keys
