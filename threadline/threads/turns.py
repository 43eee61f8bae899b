"""All that was said in a thread's sessions, in order."""

from typing import NamedTuple

from threadline.events.schema import Fields
from threadline.text import times


class Said(NamedTuple):
    ts: str
    session: str
    by: str  # "user" or "agent"
    text: str


def turns(standing_events: list[Fields]) -> list[Said]:
    """An answer is dated by its request. A log that has no such times gives each text that of its event."""
    found: list[Said] = []
    for event in (each for each in standing_events if each["type"] in ("heartbeat", "detach")):
        session = event["session"]
        gone = event.get("withdrawn", ())
        if gone or "reread" in event:
            found = [
                each for each in found if each.session != session or (each.text not in gone and "reread" not in event)
            ]
        old = [] if "turn" in event else dict.fromkeys(filter(None, (event.get("first_request"), event.get("request"))))
        said = _dated(event, "user", [*event.get("said", old)], event.get("said_ago"))
        answers = [*event.get("earlier_answers", ()), *filter(None, [event.get("last_words")])]
        said += _dated(event, "user", event.get("asides", []), None) + _dated(
            event, "agent", answers, event.get("answers_ago")
        )
        for each in sorted(said, key=lambda each: each.ts):
            if each.by == "user" or (each.session, each.text) != _last_of(found, session):  # a turn can be logged again
                found.append(each)
    return sorted(found, key=lambda each: each.ts)


def _last_of(found: list[Said], session: str) -> tuple[str, str] | None:
    return next(((session, each.text) for each in reversed(found) if each.session == session), None)


def _dated(event: Fields, by: str, texts: list[str], ago: object) -> list[Said]:
    seconds = ago if isinstance(ago, list) and all(type(each) is int and 0 <= each < 1 << 30 for each in ago) else []
    seconds = seconds if len(seconds) == len(texts) else [0] * len(texts)
    return [
        Said(times.shifted(event["ts"], -gap), event["session"], by, text)
        for gap, text in zip(seconds, texts, strict=True)
    ]
