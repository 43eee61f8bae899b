"""One root's threads, as the UI reads and changes them. Anything here may block, so it runs in a lane."""

from __future__ import annotations

from dataclasses import dataclass

from threadline.actions import lifecycle, lookup, share, versions
from threadline.actions.board import board
from threadline.actions.call import Call
from threadline.actions.dive import dive
from threadline.actions.record import Written
from threadline.actions.refresh import start_in_background_if_due
from threadline.actions.resume import Launch, launch_for
from threadline.actions.show import detail
from threadline.actions.undo import undo
from threadline.model.errors import Failure
from threadline.model.states import Standing
from threadline.model.versions import Version
from threadline.store.roots import Root
from threadline.views import phrases
from threadline.views.show import show_text
from threadline.views.style import Style, clip, span, width_of

_LINE = 200


@dataclass(frozen=True)
class Row:
    """Every text but `id` is a safe line. `words` is what the filter looks in."""

    id: str
    title: str
    word: str
    age: str
    headline: str
    listed: bool
    running: bool
    words: str
    title_width: int


@dataclass(frozen=True)
class Listing:
    rows: list[Row]
    here: str | None  # the thread of the folder where the UI was started


@dataclass(frozen=True)
class Page:
    """`text` is coloured for a terminal. With a `version`, it is the thread as it was then."""

    id: str
    version: int | None
    text: str
    versions: list[Version]


class Pool:
    def __init__(self, root: Root) -> None:
        self.root = root

    def call(self) -> Call:
        """A person is at the keys, even in a terminal that inherited a session's variables."""
        return Call(session_id="", root=self.root.name, by="human")

    def listing(self) -> Listing:
        call = self.call()
        found = board(call, everything=True)
        start_in_background_if_due(call)
        rows = [_row(standing) for standing in found.rows]
        return Listing(rows, next((row.id for row in rows if row.id == found.current and row.listed), None))

    def page(self, thread_id: str, version: int | None, *, with_git: bool) -> Page:
        call = self.call()
        if version is not None:
            found = detail(call, thread_id, versions.thread_at(call, thread_id, version))
        else:
            found = detail(call, thread_id, None if with_git else call.index.whole(thread_id))
        found.version = version
        return Page(thread_id, version, show_text(found, Style(colour=True)), versions.versions(call, thread_id))

    def judge_draft(self, thread_id: str, status: str, reason: str | None) -> Written:
        with self.call() as call:
            if (now := lookup.head_of(call, thread_id).status) != "draft":
                raise Failure(f"{thread_id} is {now} by now, and was left so")
            return lifecycle.set_status(call, thread_id, status, reason)

    def take_back(self, written: Written) -> None:
        with self.call() as call:
            undo(call, written.thread, written.event["id"])

    def dive(self, text: str, parent: str) -> Written:
        with self.call() as call:
            return dive(call, text, parent)

    def launch(self, thread_id: str, version: int | None, *, here: bool) -> Launch:
        launch = launch_for(self.call(), thread_id, fresh=version is not None, version=version, here=here)
        launch.program()  # a missing client is told while the UI is still there
        return launch

    def shared_copy(self, thread_id: str, version: int | None) -> share.SharedCopy:
        return share.prepare(self.call(), thread_id, version=version)


def _row(standing: Standing) -> Row:
    thread = standing.thread
    title, headline = clip(thread.title, _LINE), phrases.headline(standing, _LINE)
    about = thread.text("about")[: _LINE * 5]
    words = " ".join((thread.id, title, standing.word, phrases.word(standing), headline, about, *thread.ticket_keys()))
    if headline == title or headline.endswith(f" · {title}"):  # the board has no column for titles, and this has
        headline = (headline.removesuffix(title) + clip(about, _LINE)).removesuffix(" · ")
    shown = title, standing.word, span(standing.quiet_for), headline
    return Row(thread.id, *shown, standing.listed, standing.running, words.casefold(), width_of(title))
