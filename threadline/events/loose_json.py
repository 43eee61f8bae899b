"""Reads a log that is not one clean event a line: finds its objects, and makes each as the tool would have."""

import json
import re
from collections.abc import Iterator
from typing import Any, cast

from threadline.events.event import (
    COUNT_FIELDS,
    ENVELOPE,
    LIST_FIELDS,
    NEEDS,
    STATUSES,
    TEXT_FIELDS,
    TIME_FIELDS,
    Event,
    Unreadable,
    is_status,
    is_understood,
    status_name,
)
from threadline.text import times

MAX_DEPTH = 256
_TRIES_PER_LINE = 20  # each try can read the rest of the text, so hostile input needs a bound
_FAILED_TRIES = 2000

_STRING_OR_TRAILING_COMMA = re.compile(r'("(?:[^"\\\n]++|\\.)*+"?)|,(?=\s*+[}\]])')
_MARKER_OR_FENCE = r"^(?:<{7}|={7}|>{7}|\|{7}|```[a-z]*+)(?: [^\n{]*+|\r)?$"
_BETWEEN_OBJECTS = re.compile(rf"(?:{_MARKER_OR_FENCE}|[\s,\ufeff\x1a]|\[(?=\s*+[{{\]])|\](?!\]))*+", re.MULTILINE)
_OBJECT_OR_LINE_END = re.compile(r"[{\n]|\Z")
_STRICT = json.JSONDecoder(parse_constant=str)
_LENIENT = json.JSONDecoder(parse_constant=str, strict=False)


def located(text: str) -> Iterator[tuple[int, dict[str, Any] | str, int, int]]:
    """Each object that names a time or a type, or else a problem; with its line counted from 0, its start and end."""
    text = _STRING_OR_TRAILING_COMMA.sub(lambda found: found[1] or " ", text)
    at = line = counted_to = tries = failures = 0
    while (at := _end_of(_BETWEEN_OBJECTS.match(text, at))) < len(text):
        if passed := text.count("\n", counted_to, at):
            line, tries = line + passed, 0
        counted_to = at
        line_end = text.find("\n", at) % (len(text) + 1)
        problem = "not a JSON object"
        if text[at] == "{":
            tries += 1
            # Past the bound, an object must fit on its line, which keeps the cost linear.
            source, offset = (text, 0) if failures < _FAILED_TRIES else (text[at:line_end], at)
            found, end, problem = _object_at(source, at - offset)
            if found is not None:
                yield line, found, at, end + offset
                if problem:
                    yield line, problem, at, at
                at, tries = end + offset, 0
                continue
            failures += 1
        yield line, problem, at, at
        at = line_end if tries >= _TRIES_PER_LINE else _end_of(_OBJECT_OR_LINE_END.search(text, at + 1), start=True)


def _end_of(found: re.Match[str] | None, start: bool = False) -> int:
    assert found  # both patterns match the empty text
    return found.start() if start else found.end()


def _object_at(text: str, at: int) -> tuple[dict[str, Any] | None, int, str]:
    problem = ""
    for decoder in (_STRICT, _LENIENT):
        try:
            found, end = decoder.raw_decode(text, at)
        except json.JSONDecodeError as error:
            problem = problem or f"not valid JSON: {error.msg.removesuffix(' at').removesuffix(' starting').lower()}"
        except RecursionError:
            return None, at, "nested too deeply"
        except ValueError:
            return None, at, "holds a number that is too long"
        else:
            if _depth(found) > MAX_DEPTH:
                return None, at, "nested too deeply"
            if not {"ts", "type"} & {key.strip().lower() for key in found}:
                return None, at, 'an object with no "ts" and no "type"'
            return _without_surrogates(found, text[at:end]), end, problem and "a control character in a text; kept"
    return None, at, problem


def _depth(value: object) -> int:
    level, depth = [value], 0
    while level := [item for item in level if isinstance(item, dict | list)]:
        level = [inner for item in level for inner in (item.values() if isinstance(item, dict) else item)]
        depth += 1
    return depth


def _without_surrogates(found: dict[str, Any], source: str) -> dict[str, Any]:
    if "\\ud" not in source.lower():
        return found
    text = json.dumps(found, ensure_ascii=False).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return dict(_STRICT.decode(text))


def normalise(written: dict[str, Any]) -> Event:
    """The event as the tool would have written it, apart from a missing id. Raises Unreadable."""
    event: dict[str, Any] = {}
    for key, value in written.items():
        name = key.strip().lower()
        if event.setdefault(name, value) is not value and event[name] != value:
            raise Unreadable(f'"{name}" is given twice, with different values')
    for name in ("type", "ts"):
        if event.get(name) in (None, ""):
            raise Unreadable(f'"{name}" is missing')
    if event.get("value", "") is None:
        event["value"] = ""
    event = {name: value for name, value in event.items() if value is not None}
    event["type"] = _as_text(event["type"]).strip().lower()
    if "v" in event:
        event["v"] = _as_count(event["v"])
    understood = is_understood(event)
    for name in [name for name in event if understood or name in ENVELOPE]:
        event[name] = _as_declared(name, event[name])
    if understood:
        _check_meaning(event)
    return cast("Event", event)


def _as_declared(name: str, value: Any) -> Any:
    if name in TIME_FIELDS:
        instant = times.read_logged(value)
        if name in ENVELOPE and (instant is None or instant >= "9999"):
            raise Unreadable(f'"{name}" is not a clear time: {_as_text(value)[:40]}; write it as 2026-07-31T18:04:11Z')
        return instant or _as_text(value)
    if name in TEXT_FIELDS:
        return _as_text(value).lower() if name == "by" else _as_text(value)
    if name in LIST_FIELDS:
        return [_as_text(item) for item in (value if isinstance(value, list) else [value])]
    return _as_count(value) if name in COUNT_FIELDS else value


def _as_text(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _as_count(value: Any) -> int:
    try:
        return int(float(value))
    except (TypeError, ValueError, OverflowError):
        return 0


def _check_meaning(event: dict[str, Any]) -> None:
    kind = event["type"]
    if kind == "wait" and "text" not in event and (subject := event.get("ref") or event.get("until")):
        event["text"] = subject
    for name in NEEDS[kind]:
        if name not in event:
            raise Unreadable(f'a "{kind}" event needs "{name}"')
    if kind == "status" and not is_status(status_name(event["value"])):
        raise Unreadable(f'"{event["value"][:40]}" is not a status; use one of {", ".join(STATUSES)}')
