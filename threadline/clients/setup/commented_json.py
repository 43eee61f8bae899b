"""JSON with comments, changed in place: all of the text but what differs stays as it is."""

import json
import re
from typing import Any, NamedTuple

_STRING = r'"(?:[^"\\\n]|\\.)*+"?'
_DECODER = json.JSONDecoder()


class _Member(NamedTuple):
    key: str | int
    start: int
    value_start: int
    end: int


def blanked(text: str, trailing_commas: bool = True) -> str:
    """Plain JSON of the same length and lines."""

    def blank(found: re.Match[str]) -> str:
        is_unclosed_comment = found[0].startswith("/*") and not found[0].endswith("*/")
        if found[0].startswith('"') or is_unclosed_comment:
            return found[0]
        return re.sub(r"[^\n]", " ", found[0])

    text = re.sub(rf"{_STRING}|//[^\r\n]*|/\*[\s\S]*?(?:\*/|\Z)", blank, text)
    return re.sub(rf"{_STRING}|,(?=\s*[\]}}])", blank, text) if trailing_commas else text


def changed_to(text: str, wanted: Any, indent: str) -> str:
    """One member at a time, since each change moves all that follows it."""
    while (plain := blanked(text)) and json.loads(plain) != wanted:
        text = _first_change(text, plain, _next_token(plain, 0), wanted, indent)
    return text


def _first_change(text: str, plain: str, start: int, wanted: Any, indent: str) -> str:
    found, end = _DECODER.raw_decode(plain, start)
    margin = re.match(r"[ \t]*", text[text.rfind("\n", 0, start) + 1 :])[0]  # type: ignore[index]

    def written(value: Any, at: str) -> str:
        return json.dumps(value, indent=indent, ensure_ascii=False).replace("\n", f"\n{at}")

    if type(found) is not type(wanted) or not isinstance(found, dict | list):
        return text[:start] + written(wanted, margin) + text[end:]
    members = _members(plain, start)
    for member in members:
        if isinstance(found, dict):
            is_gone = member.key not in wanted
        else:
            is_gone = len(found) > len(wanted) and found[: int(member.key) + 1] != wanted[: int(member.key) + 1]
        if is_gone:
            return _without(text, member, members)
        if found[member.key] != wanted[member.key]:  # type: ignore[index]
            return _first_change(text, plain, member.value_start, wanted[member.key], indent)
    key = next(key for key in wanted if key not in found) if isinstance(found, dict) else len(found)
    name = f"{json.dumps(key, ensure_ascii=False)}: " if isinstance(found, dict) else ""
    last = members[-1].end if members else start + 1
    comma = "," if members and "," not in blanked(text[last : end - 1], False) else ""
    between = text[last : end - 1].rstrip()  # any comment stays with the member that it follows
    added = f"\n{margin}{indent}{name}{written(wanted[key], margin + indent)}\n{margin}"
    return text[:last] + comma + between + added + text[end - 1 :]


def _without(text: str, member: _Member, members: list[_Member]) -> str:
    commas = blanked(text, False)
    after = _next_token(commas, member.end)
    before = text[: member.start].rstrip(" \t")
    before = before.removesuffix("\n").removesuffix("\r") if re.match(r",?[ \t]*\r?\n", text[member.end :]) else before
    if commas[after] == ",":
        return before + text[member.end : after] + text[after + 1 :]
    comma = _next_token(commas, members[-2].end) if members[1:] else len(before)
    return before[:comma] + before[comma + 1 :] + text[member.end :]


def _members(plain: str, start: int) -> list[_Member]:
    members: list[_Member] = []
    at = _next_token(plain, start + 1)
    while plain[at] not in "]}":
        key, value_start = len(members), at
        if plain[start] == "{":
            key, colon = _DECODER.raw_decode(plain, at)
            value_start = _next_token(plain, _next_token(plain, colon) + 1)
        end = _DECODER.raw_decode(plain, value_start)[1]
        members.append(_Member(key, at, value_start, end))
        at = _next_token(plain, end)
        at = _next_token(plain, at + 1) if plain[at] == "," else at
    return members


def _next_token(plain: str, at: int) -> int:
    return re.compile(r"\s*").match(plain, at).end()  # type: ignore[union-attr]
