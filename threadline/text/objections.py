"""Whether a message of the user objects: it corrects the agent, or calls off what was asked for."""

import re

from threadline.text import prefaces
from threadline.text.answers import sentences
from threadline.text.phrase_lists import holds
from threadline.text.words import INTERJECTIONS, without_lead_ins, words

_READ = 400  # characters; an objection comes first
_OPENINGS = frozenset("no nope nah not wait hold stop actually wrong ugh rejected non nein nee nao нет".split())
_PHRASES = """
dont|do not|never|shouldnt|should not|mustnt|must not|instead|rather|avoid|stop|you cant|we cant|cant be|cannot be
wont work|not allowed|no more|revert|undo|take out|get rid of|didnt ask|wrong way|not what|off limits|non starter
no uses|no hagas|nunca|en vez de|en lugar de|nicht|kein|keine|statt|niemals|pas de|jamais|au lieu|plutot|invece|nao|не
"""
_UNSPACED = ("不要", "别", "不能", "不用", "やめて", "ないで", "하지 마")
_ONLY_UNSURE = (" dont know ", " dont see ", " dont understand ", " dont remember ", " dont forget ", " never mind ")
_DEMANDS = "must|always|make sure|has to stay|have to stay|unchanged|only use"
_NO_WORDS_OF_THE_USER = (">", "|", "+", "//", "#", "$ ")  # how a pasted line begins

# At the start of a message. "Stop the server" is a request, so a verb needs "that" or the end of its clause.
_CALLS_OFF = (
    rf"(?i)(?:(?:no|nope|wait|hold on|actually|{'|'.join(sorted(INTERJECTIONS))})\b[ ,.!-]*){{0,3}}"
    r"(?:never ?mind|nvm|(?:on second thoughts?|change of plans?)"
    r"|(?:stop|cancel|abort)(?= *(?:[,.!;:—–-]|\n|$))"
    r"|(?:stop|cancel|abort|forget(?: about)?|scratch|skip|leave|drop|don['’]?t do|do not do) (?:that|it|this)"
    r"(?= *(?:[,.!;:—–-]|\n|$|and\b|for now\b)))"
)


def is_correction(message: str) -> bool:
    """Whether it says no to something, by its words of refusal. One too many costs a line that the agent can judge."""
    if prefaces.is_a_reply(message):  # the question's words are the agent's
        message = prefaces.as_typed(message)
    message = message[:_READ]
    said = words(message)
    return not _OPENINGS.isdisjoint(without_lead_ins(said)[:1]) or _refuses(message, said)


def _refuses(message: str, said: list[str]) -> bool:
    line = f" {' '.join(said)} "
    for phrase in _ONLY_UNSURE:
        line = line.replace(phrase, " ")
    return holds(line, _PHRASES) or any(phrase in message for phrase in _UNSPACED)


def constraints_in(message: str) -> list[str]:
    """The sentences that forbid or demand something, wherever they stand. Pasted code and quotations have none."""
    prose = "".join(message.split("```")[::2])
    lines = [line for line in prose.splitlines() if not line.lstrip().startswith(_NO_WORDS_OF_THE_USER)]
    said = sentences("\n".join(lines))
    # Only a message's first word answers the agent. Further down, "No such file" is pasted output.
    first = [sentence for sentence in said[:1] if is_correction(sentence) or _constrains(sentence)]
    return first + [sentence for sentence in said[1:] if _constrains(sentence)]


def _constrains(sentence: str) -> bool:
    said = words(sentence[:_READ])
    line = f" {' '.join(said)} "
    return _refuses(sentence, said) or holds(line, _DEMANDS)


def calls_off(message: str) -> bool:
    """Whether it withdraws the request before it, as "never mind" and "stop, use a queue" do."""
    return after_calling_off(message) is not None


def after_calling_off(message: str) -> str | None:
    """The rest of a message that calls a request off; None for any other."""
    message = message.strip()
    opening = re.match(_CALLS_OFF, message[:_READ])
    return message[opening.end() :] if opening else None
