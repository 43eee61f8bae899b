"""What each of the board's rows says, before it is laid out."""

import os
from collections.abc import Iterator
from typing import NamedTuple

from threadline.features.browse.board import Row
from threadline.features.browse.live import WaitingSession
from threadline.render import phrases
from threadline.render.rows import HEADLINE
from threadline.render.style import clip, one_line, span
from threadline.text import times
from threadline.text.known_clients import client_label
from threadline.text.strings import both_ends
from threadline.threads.completion import links_of
from threadline.threads.thread import Thread

_SURELY_SHOWN = 40  # characters of a title
_FILES = 3
_WORDS_IN_A_DONE = 3  # an answer this short, such as "Done.", says nothing


class Line(NamedTuple):
    """Each text is safe to print."""

    title: str
    age: str
    place: str
    clients: str  # of its running sessions
    word: str
    colour: str
    about: str
    is_current: bool = False


def thread_line(row: Row, is_current: bool, name: str) -> Line:
    """`name` tells it from a thread of the same title, if there is one."""
    derived = row.derived
    title = clip(derived.thread.title, HEADLINE)
    return Line(
        f"{one_line(name)}: {title}" if name else title,
        span(derived.quiet_for),
        one_line(str(row.where)),
        ", ".join(map(client_label, row.clients)),
        *label(row),
        " · ".join(filter(None, (_ticket(derived.thread), about(row)))),
        is_current,
    )


def session_line(waiting: WaitingSession, now: str) -> Line:
    session = waiting.session
    kind, text = waiting.need
    return Line(
        clip(waiting.request, HEADLINE) or "A new session",
        span(times.age(session.process.seen, now)),
        one_line(os.path.basename(session.where.cwd)),
        client_label(session.process.client),
        kind,
        "yellow",
        _ends_of(text),
    )


def label(row: Row) -> tuple[str, str]:
    """A word for how it stands, and its colour."""
    if row.need:
        return row.need[0], "red" if row.need[0] in ("blocked", "cut off") else "yellow"
    if row.section == "waiting":
        return "waiting", "dim"
    if row.derived.is_at_work and row.derived.listed:
        return "working", "green"
    return phrases.word(row.derived), phrases.WORD_COLOURS.get(row.derived.word, "dim")


def about(row: Row) -> str:
    """What it needs or waits for, and what is next. Failing those, anything that its title does not say."""
    derived = row.derived
    if row.need and row.need[1]:
        first = _ends_of(row.need[1])
        if row.more_needs:
            first = f"(+{row.more_needs}) {first}"
    elif row.section == "waiting":
        first = phrases.wait(derived.waits[-1], derived.now, HEADLINE)
    else:
        return _beside_the_title(row)
    step = phrases.next_action(derived, HEADLINE)
    is_said = step.rpartition(") ")[2][:_SURELY_SHOWN] in first or _repeats_title(step, derived.thread)
    return phrases.cautions(derived) + first + ("" if is_said else f" · then: {step}")


def _beside_the_title(row: Row) -> str:
    derived, thread = row.derived, row.derived.thread
    cautions = phrases.cautions(derived)
    headline = phrases.headline(derived, HEADLINE).removeprefix(cautions)
    is_the_title = headline == clip(thread.title, HEADLINE) and "next_action" not in thread.fields
    if not is_the_title and not _repeats_title(headline, thread):
        return cautions + headline
    latest = next((text for text in _latest_news(thread) if not _repeats_title(text, thread)), "")
    return (cautions + clip(latest, HEADLINE)).removesuffix(" · ")


def _latest_news(thread: Thread) -> Iterator[str]:
    """What has happened in a thread with nothing ahead, the most telling first."""
    for entry in (*reversed(thread.notes.values()), *reversed(thread.decisions.values())):
        yield phrases.entry(entry, HEADLINE)
    if about_it := thread.text("about"):
        yield about_it
    if thread.commits:
        yield f"committed: {next(reversed(thread.commits)).partition(' ')[2]}"
    if len(thread.last_words.split()) > _WORDS_IN_A_DONE:
        yield thread.last_words.lstrip("# ")
    if thread.files:
        yield f"edited {phrases.files(thread, _FILES)}"


def _repeats_title(text: str, thread: Thread) -> bool:
    """A long title may be cut on the screen, so the same words still say something."""
    words = text.removeprefix("committed: ").rpartition(") ")[2].rstrip(".").casefold()
    return len(thread.title) <= _SURELY_SHOWN and words == thread.title.rstrip(".").casefold()


def _ticket(thread: Thread) -> str:
    """The key and status of its latest ticket."""
    for link in reversed(links_of(thread, "ticket")):
        key = clip(link.get("key") or link["ref"].rstrip("/").rpartition("/")[2], 20)
        if key.isdecimal():
            key = f"#{key}"
        return f"{key} {clip(link.get('status', ''), 20)}".strip()
    return next((key for key in thread.tickets if key not in thread.title), "")


def _ends_of(text: str) -> str:
    return one_line(both_ends(text[-4000:], HEADLINE))
