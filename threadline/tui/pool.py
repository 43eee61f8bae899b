"""One root's threads, as the UI reads and changes them. Anything here may block, so it runs in a lane."""

from dataclasses import dataclass

from threadline.events.schema import StatusName
from threadline.features.browse import board_lines
from threadline.features.browse.board import Row as BoardRow
from threadline.features.browse.board import board
from threadline.features.browse.show import detail
from threadline.features.browse.show_view import show_text
from threadline.features.browse.turns import conversation
from threadline.features.browse.turns_view import turns_text
from threadline.features.links.background import start_in_background_if_due
from threadline.features.record import entries, lifecycle
from threadline.features.record.corrections import undo
from threadline.features.record.writing import Written
from threadline.features.share import share
from threadline.features.tangents.dive import dive
from threadline.render import phrases
from threadline.render.style import Style, clip, one_line, span, width_of
from threadline.sessions import lookup
from threadline.sessions.caller import Caller
from threadline.sessions.context import Context, enter
from threadline.sessions.resume import Launch, launch_for
from threadline.store import versions
from threadline.store.roots import Root
from threadline.system import paths
from threadline.text.errors import ThreadlineError
from threadline.threads.open_items import open_items
from threadline.threads.versions import Version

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
    label: tuple[str, str]  # with its colour
    repo: str
    next_action: str  # as declared
    open_items: dict[str, str]  # by id: what can be answered or resolved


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

    def context(self) -> Context:
        """A person is at the keys, even in a terminal that inherited a session's variables."""
        return enter(Caller("human", paths.working_folder(), root=self.root.name))

    def listing(self) -> Listing:
        ctx = self.context()
        found = board(ctx, everything=True)
        start_in_background_if_due(ctx)
        rows = list(map(_row, found.rows))
        return Listing(rows, next((row.id for row in rows if row.id == found.current and row.listed), None))

    def page(self, thread_id: str, version: int | None, *, with_git: bool) -> Page:
        ctx = self.context()
        if version is not None:
            found = detail(ctx, thread_id, versions.thread_at(ctx.index.root, thread_id, version))
        else:
            found = detail(ctx, thread_id, None if with_git else ctx.index.whole(thread_id, partly=True))
        found.version = version
        text = show_text(found, Style(colour=True), id_last=True)
        return Page(thread_id, version, text, versions.versions(ctx.index.root, thread_id))

    def judge_draft(self, thread_id: str, status: StatusName, reason: str | None) -> Written:
        ctx = self.context()
        if (now := lookup.head_of(ctx, thread_id).status) != "draft":
            raise ThreadlineError(f"{thread_id} is {now} by now, and was left so")
        return lifecycle.set_status(ctx, thread_id, status, reason)

    def set_status(self, thread_id: str, status: StatusName) -> Written:
        return lifecycle.set_status(self.context(), thread_id, status)

    def set_next(self, thread_id: str, text: str) -> Written:
        return entries.set_field(self.context().naming(thread_id), "next_action", text)

    def resolve(self, thread_id: str, item: str, note: str) -> Written:
        return entries.resolve(self.context().naming(thread_id), item, note or None)

    def turns(self, thread_id: str) -> str:
        return turns_text(conversation(self.context().naming(thread_id)), Style(colour=True))

    def take_back(self, written: Written) -> None:
        undo(self.context(), written.thread, written.event["id"])

    def dive(self, text: str, parent: str) -> Written:
        return dive(self.context(), text, parent)

    def launch(self, thread_id: str, version: int | None, *, here: bool, client: str = "") -> Launch:
        launch = launch_for(
            self.context(), thread_id, fresh=version is not None, version=version, here=here, client=client
        )
        launch.program()  # a missing client is told while the UI is still there
        return launch

    def shared_copy(self, thread_id: str, version: int | None) -> share.SharedCopy:
        return share.prepare(self.context(), thread_id, version=version)


def _row(row: BoardRow) -> Row:
    derived, thread = row.derived, row.derived.thread
    title, headline = clip(thread.title, _LINE), board_lines.about(row)
    about = thread.text("about")[: _LINE * 5]
    words = " ".join(
        (thread.id, title, derived.word, phrases.word(derived), headline, about, str(row.where), *thread.ticket_keys())
    )
    shown = title, derived.word, span(derived.quiet_for), headline
    items = {item.name: f"{item.kind}: {item.text}" for item in open_items(derived).resolvable}
    to_act_on = (
        one_line(row.where.repo),
        thread.text("next_action"),
        {name: clip(text, 2 * _LINE) for name, text in items.items()},
    )
    return Row(
        thread.id,
        *shown,
        derived.listed,
        derived.running,
        words.casefold(),
        width_of(title),
        board_lines.label(row),
        *to_act_on,
    )
