"""A session's steps as the model gets them: without secrets or tool output, and within a size."""

import os
from collections.abc import Iterator
from typing import NamedTuple

from threadline.capture.quoting import TextPolicy
from threadline.clients import registry, steps
from threadline.features.notes.unnoted import Part
from threadline.git.place import locate
from threadline.sessions import restricted
from threadline.sessions.context import Context
from threadline.store.tombstones import Tombstones
from threadline.text.known_clients import DEFAULT_CLIENT
from threadline.text.strings import both_ends
from threadline.threads.said import said_in_events
from threadline.threads.thread import Thread

# Each label with how late its lines are dropped, and the most characters of one.
_LABELS = {
    "USER": (3, 2000),
    "AGENT": (2, 1500),
    "PLAN": (2, 2500),
    "SUMMARY": (2, 1500),
    "TODOS": (1, 800),
    "EVENT": (1, 300),
    "EDITED": (1, 200),
    "RAN": (0, 200),
}
_SPOKEN = ("USER", "AGENT", "PLAN")
_THE_END, _LAST_WORDS = 12, 6000  # the lines that are dropped last, and the room of the last two answers
_GAP = "[…]"


class Line(NamedTuple):
    label: str
    text: str


def account_of(ctx: Context, part: Part) -> list[Line]:
    """From the transcript; or from the log's excerpts, where that is gone or holds more than this thread may."""
    own = _own_steps(ctx, ctx.index.whole(part.thread), part)
    found = _from_steps(own) if own else _from_log(part)
    clean = TextPolicy().clean
    return [Line(label, " ".join(clean(text).split())) for label, text in found if text.strip()]


def said_in(account: list[Line]) -> list[str]:
    return [text for label, text in account if label in _SPOKEN]


def within(account: list[Line], room: int) -> str:
    answers = [at for at, line in enumerate(account) if line.label == "AGENT"][-2:]
    lines = [
        f"{label}: {both_ends(text, _LAST_WORDS if at in answers else _LABELS[label][1], 0.5)}"
        for at, (label, text) in enumerate(account)
    ]

    def worth(at: int) -> tuple[bool, int, int]:
        return at == 0 or at in answers or at >= len(lines) - _THE_END, _LABELS[account[at].label][0], at

    kept = set()
    for at in sorted(range(len(lines)), key=worth, reverse=True):
        if (size := len(lines[at]) + len(_GAP) + 2) <= room:
            kept.add(at)
            room -= size
    return "\n".join(line if at in kept else _GAP for at, line in enumerate(lines) if {at, at - 1} & kept)


def _own_steps(ctx: Context, thread: Thread, part: Part) -> list[steps.Step]:
    session = thread.sessions[part.session]
    name = session.get("client", DEFAULT_CLIENT)
    others = ctx.index.threads_of_session(part.session).keys() - {thread.id}
    was_elsewhere = others or session.get("left") or any("moved_from" in each for each in part.events)
    if thread.redacted or was_elsewhere or name not in registry.NAMES:
        return []
    if restricted.was_logged_without_words(part.events):
        return []
    read = restricted.whole_transcript(name, part.session, session.get("transcript", ""), ctx.root, ctx.roots)
    if Tombstones(ctx.root).any_since(next((each.time for each in read if each.time), "")):
        return []  # it may have worked in the thread that was removed
    folders = {os.path.dirname(each.path) if isinstance(each, steps.FileEdit) else each.folder for each in read}
    if ctx.roots.config.roots and any(ctx.root_of(locate(each)) is not ctx.root for each in folders if each):
        return []
    own: list[steps.Step] = []
    for step in (each for each in read if not each.time or each.time > part.since):
        if isinstance(step, steps.Rewound):
            begins = (at for at, each in enumerate(own) if isinstance(each, steps.UserMessage) and each.time > step.to)
            del own[next(begins, len(own)) :]
        own.append(step)
    return own


def _from_steps(own: list[steps.Step]) -> Iterator[tuple[str, str]]:
    todos: dict[str, tuple[str, str]] = {}
    edited: set[str] = set()
    for step in own:
        match step:
            case steps.UserMessage() | steps.Interjection():
                edited = set()
                yield "USER", step.text
            case steps.Answered():
                yield from (("AGENT", step.question), ("USER", step.answer))
            case steps.Rejected():
                yield from (("EVENT", f"the user refused: {step.call}"), ("USER", step.reason))
            case steps.AgentMessage() | steps.Asked():
                yield "AGENT", step.text
            case steps.Plan():
                yield "PLAN", step.text
            case steps.Compacted() | steps.Recap():
                yield "SUMMARY", step.text
            case steps.FileEdit() if step.path not in edited:
                edited.add(step.path)
                yield "EDITED", step.path.removeprefix(f"{step.folder}/") if step.folder else step.path
            case steps.Command():
                yield "RAN", f"(failed) {step.line}" if step.exit_code else step.line
            case steps.InFlight():
                yield "EVENT", f"the session stopped during: {step.text}"
            case steps.Interrupted() | steps.CutShort():
                yield "EVENT", "the user interrupted" if isinstance(step, steps.Interrupted) else "the turn was cut off"
            case steps.Linked():
                yield "EVENT", f"opened {step.text}"
            case steps.TodosChanged():
                before = {} if step.whole else todos
                todos = before | {
                    name: (text or before.get(name, ("", ""))[0], status or "pending")
                    for name, (text, status) in step.by_id.items()
                }
    yield "TODOS", "; ".join(text for text, status in todos.values() if status in ("pending", "in_progress"))


def _from_log(part: Part) -> Iterator[tuple[str, str]]:
    for name, label, start in (
        ("files", "EDITED", ""),
        ("commits", "EVENT", "committed "),
        ("prs", "EVENT", "opened "),
    ):
        yield from dict.fromkeys((label, start + text) for each in part.events for text in each.get(name, ()))
    yield from ((each.by.upper(), each.text) for each in said_in_events(part.events))
    for name, label in (("plan", "PLAN"), ("remains", "SUMMARY"), ("todos", "TODOS")):
        last = next((each[name] for each in reversed(part.events) if name in each), "")
        yield label, last if isinstance(last, str) else "; ".join(last)
