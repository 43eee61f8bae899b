"""A conversation as text and as JSON. Stored text is indented, so that none of it can pass for a heading."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from threadline.features.browse.turns import Conversation
from threadline.render import phrases
from threadline.render.style import Style, lines_of, one_line
from threadline.render.wrapping import markdown_lines
from threadline.text.known_clients import client_label
from threadline.text.strings import count
from threadline.threads.turns import StoredTurn

_INDENT = 4


def turns_text(chosen: Conversation, style: Style) -> str:
    thread = chosen.thread
    lines = [style.paint(f"▸ {phrases.imported(thread.opening)}{one_line(thread.title)}", "bold")]
    lines.append(f"  {_extent(chosen)}")
    for number in chosen.turns:
        lines += ["", *_turn_lines(chosen, number, style)]
    return "\n".join(lines)


def last_page(chosen: Conversation, size: int) -> Conversation:
    """As many of the last turns as fit in `size` characters, and at least one."""
    turns: dict[int, StoredTurn] = {}
    for number, turn in reversed(chosen.turns.items()):
        size -= len("\n".join(_turn_lines(chosen, number, Style())))
        if turns and size < 0:
            break
        turns[number] = turn
    return replace(chosen, turns=dict(reversed(turns.items())))


def _extent(chosen: Conversation) -> str:
    total = len(chosen.thread.turns)
    if not total:
        return "Nothing that was said is kept."
    if not chosen.turns:
        return f"None of its {count(total, 'turn')} matches."
    extent = count(total, "turn")
    if len(chosen.turns) < total:
        extent = f"{len(chosen.turns):,} of {extent}"
    if any(turn["excerpts"] for turn in chosen.turns.values()):
        extent += " · threadline backfill --refresh makes excerpts whole"
    return extent


def _turn_lines(chosen: Conversation, number: int, style: Style) -> Iterator[str]:
    turn = chosen.turns[number]
    client = client_label(chosen.thread.sessions.get(turn["session"], {}).get("client", ""))
    facts = one_line(" · ".join(filter(None, (phrases.moment(turn["ts"]), client))))
    yield style.paint(f"Turn {number}", "bold") + style.paint(f" · {facts} · {one_line(turn['session'])}", "dim")
    for label, colour, lines in _parts(chosen, turn, style):
        yield f"  {style.paint(label, colour)}"
        yield from (f"{' ' * _INDENT}{line}".rstrip() for line in lines)


def _parts(chosen: Conversation, turn: StoredTurn, style: Style) -> Iterator[tuple[str, str, list[str]]]:
    """Each with its label, the label's colour, and its lines."""
    excerpt = " (excerpt)" if turn["excerpts"] else ""
    for message in turn["messages"]:
        yield f"user{excerpt}:", "green", markdown_lines(message, style, _INDENT)
    for plan in turn["plans"]:
        yield "accepted plan:", "cyan", markdown_lines(plan, style, _INDENT)
    yield from _work(chosen, turn)
    if turn["answer"]:
        speaker = "agent, in mid-turn" if turn["unfinished"] else "agent"
        yield f"{speaker}{excerpt}:", "cyan", markdown_lines(turn["answer"], style, _INDENT)


def _work(chosen: Conversation, turn: StoredTurn) -> Iterator[tuple[str, str, list[str]]]:
    """Commands would drown the conversation, so they are only counted, unless they are what was asked for."""
    commands, errors = turn["commands"], turn["errors"]
    summary = f"ran {count(len(commands), 'command')}"
    if errors:
        summary += f", {len(errors):,} failed"
    if not chosen.with_commands:
        query = chosen.query
        commands = [command for command in commands if query and query.is_all_in(command)]
        errors = [error for error in errors if query and query.is_all_in(error)]
    if turn["commands"]:
        yield summary, "dim", [line for command in commands for line in _as_typed(command)]
    for error in errors:
        yield "failed:", "red", _as_typed(error)


def _as_typed(command: str) -> list[str]:
    first, *rest = lines_of(command)
    return [f"$ {first}", *(f"  {line}" for line in rest)]


def turns_json(chosen: Conversation) -> dict[str, Any]:
    """`turns` has each text that was said, and `work` the rest of each turn."""
    said, work = [], []
    for number, turn in chosen.turns.items():
        when = {"turn": number, "ts": turn["ts"], "session": turn["session"]}
        said += [when | {"by": "user", "text": message} for message in turn["messages"]]
        if turn["answer"]:
            said.append(when | {"by": "agent", "text": turn["answer"]})
        if turn["plans"] or turn["commands"] or turn["errors"]:
            work.append(when | {"plans": turn["plans"], "commands": turn["commands"], "errors": turn["errors"]})
    return {"thread": chosen.thread.id, "total": len(chosen.thread.turns), "turns": said, "work": work}
