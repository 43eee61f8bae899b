"""Looks through the transcripts of a root's threads for what the store does not keep. It stores nothing."""

import re
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress

from threadline.clients import registry, steps
from threadline.clients.passages import Passage
from threadline.clients.protocol import PastSession
from threadline.clients.reading import passages_of
from threadline.features.search.hits import TRANSCRIPT_SECONDS, Hit
from threadline.features.search.past_sessions import PastSessions
from threadline.features.search.raw_text import RawQuery
from threadline.sessions.context import Context
from threadline.sessions.derived_state import derived_state_of
from threadline.text.query import Query
from threadline.threads.thread import Thread
from threadline.threads.turns import numbered

# What threadline itself was asked or printed may be any thread's words, and may have been redacted since.
_OWN_CALL = re.compile(r"(?<![\w/.-])threadline(?![\w/.-])|bin/threadline\b|threadline_|\.threadline/")


class _OutOfTime(Exception):
    pass


def hits_for(ctx: Context, query: Query, limit: int) -> tuple[list[Hit], bool]:
    """A hit for each thread, the latest first, and whether time ran out before every transcript was seen."""
    if not ctx.root.capture or not query.terms:
        return [], False
    look = _Look(ctx, query)
    try:
        for past in look.sessions.latest_first(look.check_time):
            with suppress(OSError):  # a transcript that cannot be read is as one that is gone
                look.through(past)
            if len(look.hits) >= limit:
                break
    except _OutOfTime:
        return list(look.hits.values()), True
    return list(look.hits.values())[:limit], False


class _Look:
    def __init__(self, ctx: Context, query: Query) -> None:
        self.sessions = PastSessions(ctx)
        self.hits: dict[str, Hit] = {}  # by thread
        self._ctx = ctx
        self._query = RawQuery(query)
        self._deadline = time.monotonic() + TRANSCRIPT_SECONDS

    def check_time(self) -> None:
        if time.monotonic() > self._deadline:
            raise _OutOfTime

    def through(self, past: PastSession) -> None:
        """The cheapest question goes first: most transcripts lack the words, and are never parsed."""
        if not self._may_hold_it(past):
            return
        threads = self.sessions.threads_of(past)
        if all(thread.id in self.hits for thread in threads):
            return
        allowed_steps = self.sessions.allowed_steps(past, threads, self.check_time)
        if not allowed_steps:
            return
        for passage in self._passages(past, allowed_steps):
            if not self._query.may_be_in(passage.text) or _OWN_CALL.search(passage.call):
                continue
            thread, turn = _turn_at(threads, past.id, passage.time)
            if thread.id not in self.hits and (line := self._query.safe_line_in(passage.text, self.check_time)):
                derived = derived_state_of(self._ctx, thread)
                self.hits[thread.id] = Hit(derived, passage.kind, line, "transcript", turn, past.id)
                if all(thread.id in self.hits for thread in threads):
                    return

    def _may_hold_it(self, past: PastSession) -> bool:
        return any(map(self._query.may_be_in_json, self._records(past)))

    def _records(self, past: PastSession) -> Iterator[bytes]:
        reader = registry.passages(past.client)
        for subagent in ("", *past.subagents):
            for record in reader.records(past, subagent):
                self.check_time()
                yield record

    def _passages(self, past: PastSession, allowed_steps: list[steps.Step]) -> Iterator[Passage]:
        if past.id != self._ctx.session.id:  # an agent knows what it was asked
            yield from _said_by_the_user(allowed_steps)
        yield from passages_of(registry.passages(past.client), self._records(past))


def _said_by_the_user(session_steps: Iterable[steps.Step]) -> Iterator[Passage]:
    """The store may have only an excerpt, or the ends of a very long message."""
    for step in session_steps:
        if isinstance(step, steps.UserMessage | steps.Interjection):
            yield Passage(step.time, "user", step.text)


def _turn_at(threads: list[Thread], session_id: str, moment: str) -> tuple[Thread, int | None]:
    """The thread that the session was on at that moment, and the number of its turn."""
    turns = [
        (turn["ts"], thread, number)
        for thread in threads
        for number, turn in numbered(thread.turns).items()
        if turn["session"] == session_id
    ]
    turns.sort(key=lambda turn: turn[0])
    if not turns:
        return threads[0], None
    begun = [turn for turn in turns if turn[0] <= moment]
    _, thread, number = begun[-1] if begun else turns[0]
    return thread, number
