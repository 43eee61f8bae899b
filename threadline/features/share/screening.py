"""Which of a thread's turns, and of the quotations from them, may go into a shared copy."""

import re
from collections import defaultdict

from threadline.events.event import is_understood, wording
from threadline.events.schema import Event
from threadline.features.share import summaries, transcripts
from threadline.features.share.exchange import Material
from threadline.features.share.quotes import Quote, holds_the_words
from threadline.sessions import restricted
from threadline.sessions.context import Context
from threadline.threads.replay import standing_events
from threadline.threads.thread import ITEMS
from threadline.threads.turns import StoredTurn, numbered

_SHORTEST_TRACE = 8  # fewer characters are in any transcript


class Screen:
    """A session's transcript is read once, when something of that session is first asked about."""

    def __init__(self, ctx: Context, material: Material) -> None:
        self._ctx = ctx
        self._thread = material.derived.thread
        self._withheld = {name for resource in material.private for name in resource.names()} | _taken_back(material)
        self._is_redacted = ctx.index.whole(self._thread.id).redacted  # other words may still tell of the text
        self._findings: dict[str, transcripts.Findings] = {}
        self._events: dict[str, list[Event]] = defaultdict(list)  # by session, as are the turns
        for event in material.history:
            self._events[event.get("session", "")].append(event)
        self._turns: dict[str, list[StoredTurn]] = defaultdict(list)
        for turn in numbered(self._thread.turns).values():
            self._turns[turn["session"]].append(turn)

    def allowed_turns(self, session_id: str) -> list[StoredTurn]:
        return [turn for turn in self._turns[session_id] if self.allows_turn(turn)]

    def edited_files(self, session_id: str) -> list[str]:
        return self._findings_of(session_id).edited_files

    def allows_turn(self, turn: StoredTurn) -> bool:
        return not self._findings_of(turn["session"]).is_restricted and not self._touched_something_private(turn)

    def allows_title(self) -> bool:
        """False for a title that was made from a request which touched something private."""
        thread = self._thread
        if thread.has_given_title:
            return True
        title = thread.title.removesuffix("…")
        sources = [turn for turn in thread.turns if holds_the_words("\n".join(turn["messages"]), title)]
        return not sources or not all(map(self._touched_something_private, sources))

    def allows_quote(self, quote: Quote) -> bool:
        """True if every turn that it may be from is allowed."""
        if self._is_private(quote.text) or not summaries.is_for_others(quote.text):
            return False
        if quote.source == "summary":  # which someone wrote on purpose
            return True
        if quote.source not in ("note", "todo"):
            sources = [turn for turn in self._thread.turns if holds_the_words(_said_in(turn), quote.text)]
            if sources:
                return all(map(self.allows_turn, sources))
        return self.allows_all_until(quote.since)

    def allows_all_until(self, moment: str) -> bool:
        """For what was logged at this moment, and may be drawn from any earlier turn of its session."""
        sessions = [name for name, events in self._events.items() if any(event["ts"] == moment for event in events)]
        for session_id in filter(None, sessions):
            if self._findings_of(session_id).is_restricted:
                return False
            if not all(self.allows_turn(turn) for turn in self._turns[session_id] if turn["ts"] <= moment):
                return False
        return not self._is_redacted

    def _touched_something_private(self, turn: StoredTurn) -> bool:
        if turn["messaging"] or self._is_private(_said_in(turn)):
            return True
        if any(name in text for text in (*turn["commands"], *turn["errors"]) for name in self._withheld):
            return True
        return any(self._was_under_way(turn, moment) for moment in self._findings_of(turn["session"]).private_moments)

    def _is_private(self, text: str) -> bool:
        return any(name in text for name in self._withheld) or transcripts.names_a_private_page(text)

    def _was_under_way(self, turn: StoredTurn, moment: str) -> bool:
        """True also where there is no telling."""
        if not moment or turn["excerpts"]:
            return True
        later_starts = (other["ts"] for other in self._turns[turn["session"]] if other["ts"] > turn["ts"])
        return turn["ts"] <= moment <= min(later_starts, default=moment)

    def _findings_of(self, session_id: str) -> transcripts.Findings:
        if session_id not in self._findings:
            self._findings[session_id] = self._examine(session_id)
        return self._findings[session_id]

    def _examine(self, session_id: str) -> transcripts.Findings:
        was_captured = self._ctx.root.capture and not restricted.was_logged_without_words(self._events[session_id])
        if self._is_redacted or not was_captured:
            return transcripts.Findings(is_restricted=True)
        session = self._thread.sessions.get(session_id) or {"id": session_id}
        return transcripts.examine(self._ctx, session, self._withheld)


def _said_in(turn: StoredTurn) -> str:
    return "\n".join([*turn["messages"], *turn["plans"], turn["answer"]])


def _taken_back(material: Material) -> set[str]:
    """Of each undone entry and each withdrawn or replaced decision, words that no quoting changes in a transcript."""
    kept = {event["id"] for event in standing_events(material.history)}
    decisions = material.derived.thread.decisions
    traces: set[str] = set()
    meant: set[str] = set()
    for event in material.history:
        if event["type"] in ("set", *ITEMS) and is_understood(event):
            stands = event["id"] in (decisions if event["type"] == "decide" else kept)
            unquoted = max(re.split(r"[\"'`$\\\n\t]|\[secret\]", wording(event)), key=len).strip()
            (meant if stands else traces).add(unquoted)
    return {trace for trace in traces - meant if len(trace) >= _SHORTEST_TRACE}
