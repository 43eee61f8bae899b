"""A cut says where text was redacted from one event, and nothing of the text. Replay makes it in every copy.

A cut of `turns` takes what was said out of all the events of sessions up to its time.
"""

import json
from collections.abc import Callable
from typing import Any, cast

from threadline.events.event import TIME_FIELDS, TURN_TEXTS, Event, Fields, Unreadable, digest
from threadline.events.schema import CapturedFields
from threadline.text.strings import REDACTED

Cut = dict[str, Any]
Spans = list[tuple[int, int]]

# What makes an event what it is, rather than what it says.
_FRAME = frozenset(("v", "id", "type", "by", "session", "field", "redacted", *TIME_FIELDS))
_TURNS = "turns"
# Of the captured fields, these tell of the work and not of the conversation. All the others go with the turns.
_OUTLAST_TURNS = set("title title_from pr_title files commits prs tickets worked_at edits requests turn limit".split())
_OF_TURNS = frozenset(CapturedFields.__annotations__) - _OUTLAST_TURNS - {"reread"} | TURN_TEXTS
_DIGEST_LENGTH = 12
_DERIVED_ID_SHOWN = 2  # such an id is a hash of the line, so more of it could confirm a guess


def cut_for(event: Event, find: Callable[[str], Spans], run: str) -> Cut | None:
    """The cut that takes out what `find` finds, if it finds anything. One `redact` is one `run`."""
    found = ((number, text, find(text)) for number, text in enumerate(_texts(event)))
    if not (parts := [[number, len(text), [*map(list, spans)]] for number, text, spans in found if spans]):
        return None
    target = {"item": _item(event), "at": event["ts"], "of": event["type"]}
    return {"run": run, **target, "after": _made_in(event), "parts": parts}


def cut_of_turns(until: str, run: str) -> Cut:
    return {"run": run, "item": "", "at": until, "of": _TURNS, "after": [], "parts": []}


def holds_turns(event: Fields) -> bool:
    is_captured = event["type"] in ("heartbeat", "detach", "turn")
    return is_captured and any(event.get(name) for name in _OF_TURNS & event.keys())


def has_derived_id(event: Event) -> bool:
    return _is_digest(event["id"].rpartition("-")[2])


def read_cut(written: Fields) -> Cut:
    """The cut in a `redact` line. Raises Unreadable."""
    try:
        cut: Cut = {name: str(written[name]) for name in ("run", "item", "at", "of")}
        cut["after"] = [str(name) for name in written["after"]]
        cut["parts"] = [
            [int(number), int(size), [[int(start), int(end)] for start, end in spans]]
            for number, size, spans in written["parts"]
        ]
    except (KeyError, TypeError, ValueError, OverflowError):
        raise Unreadable('a "redact" event that does not say what was cut') from None
    return cut


def healer(cuts: list[Cut]) -> Callable[[Event], Event]:
    """A function that makes these cuts in an event. It returns the very same event when none is due."""
    runs: dict[tuple[str, str, str], dict[str, list[Cut]]] = {}
    for cut in sorted(cuts, key=lambda cut: (len(cut["after"]), _name(cut), cut["run"])):
        runs.setdefault((cut["at"], cut["of"], cut["item"]), {}).setdefault(cut["run"], []).append(cut)
    stamps = {cut["at"] for cut in cuts}
    turns_until = max((cut["at"] for cut in cuts if cut["of"] == _TURNS), default="")

    def cut_texts(event: Event) -> Event:
        """A cut counts an event's texts, so one that was made with its turns there does not fit without them."""
        if event["ts"] in stamps:
            for run in runs.get((event["ts"], event["type"], _item(event)), {}).values():
                fitting = [cut for cut in run if (_TURNS in cut["after"]) == (_TURNS in _made_in(event))]
                event = _after_run(fitting, event)
        return event

    def heal(event: Event) -> Event:
        event = cut_texts(event)
        if event["ts"] <= turns_until and holds_turns(event):
            return cut_texts(_without_turns(event))  # a cut that was made later fits only now
        return event

    return heal


def _without_turns(event: Event) -> Event:
    """`turn` still shows that the transcript was read this far, also in an event from before there was one."""
    kept = {name: value for name, value in event.items() if name not in _OF_TURNS}
    if "request" in event or "last_words" in event:
        kept.setdefault("turn", "answered")
    return cast("Event", kept | {"redacted": sorted([*_made_in(event), _TURNS])})


def apply_redactions(ordered: list[Event], cuts: list[Cut]) -> list[Event]:
    """The events with the cuts made. A copy that came back becomes a duplicate of the line that was rewritten."""
    heal = healer(cuts)
    rewritten = {_content(event): event for event in ordered if "redacted" in event}
    result = []
    for event in ordered:
        if (clean := heal(event)) is not event:
            # A line that shared its id with another was rewritten under the longer id that replay gave it.
            twin = rewritten.get(_content(clean), clean)
            clean = twin if twin["id"].startswith(clean["id"] + "-") else clean
        result.append(clean)
    return result


def without(text: str, spans: Spans) -> str:
    starts, ends = [0, *(end for _, end in spans)], [*(start for start, _ in spans), len(text)]
    return REDACTED.join(text[start:end] for start, end in zip(starts, ends, strict=True))


def changed_texts(value: Any, change: Callable[[str], str]) -> Any:
    """Plain data with each text in it changed. Texts are met in the order of their keys."""
    if isinstance(value, str):
        return change(value)
    if isinstance(value, dict):
        result = dict(value)
        for key in sorted(value):
            result[key] = changed_texts(value[key], change)
        return result
    if isinstance(value, list | tuple):
        return type(value)([changed_texts(item, change) for item in value])
    return value


def _after_run(run: list[Cut], event: Event) -> Event:
    """A run has several cuts for one id only where a hand-writer gave that id to several events."""
    already = _made_in(event)
    if any(_name(cut) in already for cut in run):
        return event
    sizes = dict(enumerate(map(len, _texts(event))))
    for cut in run:
        if cut["after"] == already and all(sizes.get(number) == size for number, size, _ in cut["parts"]):
            return _made(cut, event, exactly=True)
    # Another machine cut it too, or an earlier cut has yet to arrive. The positions are void, so the whole text goes.
    shifted = next((cut for cut in run if cut["after"] != already), None)
    return _made(shifted, event, exactly=False) if shifted else event


def _made(cut: Cut, event: Event, *, exactly: bool) -> Event:
    texts = _texts(event)
    for number, _, spans in cut["parts"]:
        if 0 <= number < len(texts):
            texts[number] = without(texts[number], spans) if exactly else REDACTED
    texts.reverse()
    said = changed_texts(_said(event), lambda _: texts.pop())
    return cast("Event", {**event, **said, "redacted": sorted([*_made_in(event), _name(cut)])})


def _texts(event: Event) -> list[str]:
    texts: list[str] = []

    def note(text: str) -> str:
        texts.append(text)
        return text

    changed_texts(_said(event), note)
    return texts


def _said(event: Event) -> Fields:
    fixed = _FRAME | {"value"} if event["type"] in ("status", "state") else _FRAME
    return {key: value for key, value in event.items() if key not in fixed}


def _item(event: Event) -> str:
    """The event's id, without any hash of its content."""
    copied, _, last = str(event["id"]).rpartition("-")
    item = copied if copied and _is_digest(last) else str(event["id"])
    return item[:_DERIVED_ID_SHOWN] if _is_digest(item) else item


def _is_digest(text: str) -> bool:
    return len(text) == _DIGEST_LENGTH and not text.strip("0123456789abcdef")


def _made_in(event: Event) -> list[str]:
    names = event.get("redacted")
    return [str(name) for name in names] if isinstance(names, list) else []


def _name(cut: Cut) -> str:
    """The same wherever the same cut is made, so that two machines can redact one text while apart."""
    return digest([cut["after"], cut["parts"]])[:6]


def _content(event: Event) -> str:
    return json.dumps(event | {"id": ""}, sort_keys=True)
