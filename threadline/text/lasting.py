"""What a message of the user rules out for later work too, judged by its form.

Most messages that say no are about their moment: they ask, describe a fault, quote a tool, or hold one step back.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from threadline.text import answers, prefaces
from threadline.text.likeness import own_terms
from threadline.text.objections import is_correction
from threadline.text.words import LEAD_INS, terms, words

_LONGEST_TYPED = 240  # characters; a longer message is a report or a paste, where only a plain order counts
_OPENING_SENTENCES = 3  # an objection comes first
# A place in a file, a shell's prompt, a log's tag, a comment in code, a cut.
_FROM_A_TOOL = r"\w\.\w+:\d|[❯⎿]|(?:^| )(?:\$|//) |^[\[>+]|^\w*(?i:error|warn(?:ing)?|fatal)\b[:!]| … "
_PASTE_BEGINS = r":\s|[❯⎿…]|(?:^| )(?:\$|//) |^[\[>+]"
_QUOTATION = r'"[^"]* [^"]*"|“[^”]* [^”]*”|`[^`]* [^`]*`'
_REPROACH = r"^(?i:you) .*\?[?!]$"
_CLAUSE_GAP = r"[,;:，—–]| - | but | and (?=do ?n|never)"

# These read a clause's words, in lower case and with one space between.
_LEAD_IN = rf"(?:(?:{'|'.join(sorted(LEAD_INS))}|no|just|actually|wait|remember|can you|could you) )*"
_ORDER = rf"{_LEAD_IN}(?:dont|do not|avoid|stop \w+ing|(?:we |you )?(?:should |must )?never|(?:we|you) must ?no?t)\b"
_PREFERENCE = r"\b(?:(?:we|you) (?:\w+ )?(?:dont|do not|never)|(?:dont|do not) (?:want|like)|(?:should|must) never)\b"
_ASKS = r"(?:or )?(?:can|could|would|should|is|are|does|did) (?:you|we|i|it|this|that|there)\b"
_MAY_ONLY_DESCRIBE = r"\b(?:dont|do not|never|avoid|stop(?!$)|not sure)\b"  # "it never fires", "the stop hook"
_FOR_A_WHILE = r"\b(?:yet|for now|right now|this time|for the moment|today|until)\b"
_FOR_GOOD = r"\b(?:never|ever|always|anymore|stop \w+ing)\b"
_AN_OPTION = r"[a-z]|\d"  # of a list in the answer before
_NAME_NOTHING = frozenset(terms("ok okay nope nah wait hold stop actually wrong ugh hmm non nein anything everything"))


class Objection(NamedTuple):
    quote: str  # the message, without what was pasted into it
    refusal: str  # the part that says what is refused


def lasting_objection(message: str) -> Objection | None:
    """The message's objection, if it is in the user's own words and is about more than the step at hand."""
    if not is_correction(message):
        return None
    said = prefaces.as_typed(message)
    preface = message.removesuffix(said)
    is_typed = len(said) <= _LONGEST_TYPED and not re.search(_FROM_A_TOOL, said)
    if not is_typed:
        said = _before_the_paste(said)
    statements = [sentence for sentence in answers.sentences(said) if not _is_a_question(sentence)]
    refusals = [clause for clause in _clauses(statements) if _refuses(clause, is_typed)]
    if not refusals and is_typed and prefaces.rejects_a_command_or_edit(preface):
        refusals = statements  # rejecting the call was the "no"
    lasting = [clause for clause in refusals if not _holds_a_step_back(clause)]
    return Objection(preface + said, " ".join(lasting)) if lasting else None


def _before_the_paste(text: str) -> str:
    """The first sentences, up to whatever introduces a paste."""
    own = re.split(_PASTE_BEGINS, text, maxsplit=1)[0]
    return " ".join(answers.sentences(own)[:_OPENING_SENTENCES])


def _is_a_question(sentence: str) -> bool:
    """An order may look like one: "never use Redis, ok?". So may a reproach: "you turned it off??"."""
    line = _plain(sentence)
    if re.match(_ORDER, line) or re.search(_REPROACH, sentence):
        return False
    return sentence.endswith(("?", "？")) or bool(re.match(_ASKS, line))


def _clauses(sentences: list[str]) -> Iterator[str]:
    """One that names nothing, as "no" or "for now", is joined to the next."""
    opening = ""
    for sentence in sentences:
        for clause in re.split(_CLAUSE_GAP, sentence):
            opening = f"{opening}, {clause.strip()}" if opening else clause.strip()
            if set(terms(clause)) - _NAME_NOTHING:
                yield opening
                opening = ""


def _refuses(clause: str, is_typed: bool) -> bool:
    """An order refuses wherever it stands. Other words of refusal count only in a short message."""
    parts = [_plain(part) for part in re.sub(_QUOTATION, "it", clause).split(", ")]
    if any(re.match(_ORDER, part) and is_correction(part) for part in parts):
        return True
    if not is_typed:
        return False
    if re.search(_REPROACH, clause):
        return True
    if any(re.search(_PREFERENCE, part) and is_correction(part) for part in parts):
        return True
    if not clause.isascii() and is_correction(re.sub(r"[ -~’]", "", clause)):
        return True  # in a script that `words` cuts into pairs
    return any(is_correction(re.sub(_MAY_ONLY_DESCRIBE, "it", part)) for part in parts)


def _holds_a_step_back(clause: str) -> bool:
    """True if it is for a while only, or names just an option or what any work has, as "don't commit" does."""
    line = _plain(clause)
    if re.search(_FOR_GOOD, line):
        return False
    if re.search(_FOR_A_WHILE, line):
        return True
    return all(re.fullmatch(_AN_OPTION, term) for term in own_terms(clause) - _NAME_NOTHING)


def _plain(text: str) -> str:
    return " ".join(words(text))
