"""What a thread has settled: its decisions, its being a dead end, and the corrections that users gave."""

from __future__ import annotations

import zlib

from threadline.events.schema import Fields
from threadline.text.words import words
from threadline.threads.thread import FROM_AN_AGENT, Thread

DECISION, DEAD_END, CORRECTION = "decision", "dead end", "correction"
_TEXT = 400
_OPENS_A_CORRECTION = "no nope nah not wait hold stop actually wrong ugh rejected non nein nee nao нет"
_CORRECTS = """
dont|do not|never|shouldnt|should not|mustnt|must not|instead|rather|avoid|stop|you cant|we cant|cant be|cannot be
wont work|not allowed|no more|revert|undo|take out|get rid of|didnt ask|wrong way|not what|off limits|non starter
no uses|no hagas|nunca|en vez de|en lugar de|nicht|kein|keine|statt|niemals|pas de|jamais|au lieu|plutot|invece|nao|не
"""
_CORRECTS_UNSPACED = ("不要", "别", "不能", "不用", "やめて", "ないで", "하지 마")
_ONLY_UNSURE = (" dont know ", " dont see ", " dont understand ", " dont remember ", " dont forget ", " never mind ")


class Ruling:
    """`key` is the same wherever the same thing was said, and holds none of its words."""

    def __init__(self, thread: Thread, kind: str, what: str, why: str, event: Fields) -> None:
        self.thread, self.kind, self.event = thread, kind, event
        self.what, self.why = what[:_TEXT], why[:_TEXT]
        self.names = " ".join(event.get("rejects", ()))[:_TEXT]
        self.key = zlib.crc32(f"{kind}\0{self.what}\0{self.why}\0{self.names}".encode(errors="replace"))


def decided(thread: Thread) -> list[Ruling]:
    """Oldest first. A dead end rules out its own title."""
    found = [Ruling(thread, DECISION, each["what"], each.get("why", ""), each) for each in thread.decisions.values()]
    if thread.status == "dead-end":
        found.append(Ruling(thread, DEAD_END, thread.title, thread.status_event.get("reason", ""), thread.status_event))
    return found


def corrections(thread: Thread) -> list[Ruling]:
    said = ((session, text) for session, text in thread.said if is_correction(text))
    return [
        Ruling(
            thread,
            CORRECTION,
            text,
            "",
            {"session": session, "ts": thread.sessions.get(session, {}).get("last", thread.latest)},
        )
        for session, text in said
    ]


def rulings(thread: Thread) -> dict[int, Ruling]:
    return {each.key: each for each in (*decided(thread), *corrections(thread))}


def is_correction(said: str) -> bool:
    """By its words of refusal. One too many costs a line that the agent can judge."""
    if said.startswith(FROM_AN_AGENT):
        return False
    own = words(said[:_TEXT])
    line = f" {' '.join(own)} "
    for phrase in _ONLY_UNSURE:
        line = line.replace(phrase, " ")
    if own[:1] and own[0] in _OPENS_A_CORRECTION.split():
        return True
    phrases = _CORRECTS.strip().replace("\n", "|").split("|")
    return (
        '") no' in said.lower()
        or any(f" {each} " in line for each in phrases)
        or any(each in said for each in _CORRECTS_UNSPACED)
    )
