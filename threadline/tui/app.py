"""The app, which watches the logs, and its one screen: the tabs, the filter, the panes and the keys."""

import threading
from collections.abc import Callable
from functools import partial
from typing import ClassVar

from rich.text import Text
from textual.app import App, ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Container
from textual.screen import Screen
from textual.widgets import Footer, Static

from threadline.clients import registry
from threadline.events.schema import StatusName
from threadline.features.record.view import secrets_notice
from threadline.features.record.writing import Written
from threadline.features.tangents.dive import dived
from threadline.render.failure import failure_text
from threadline.render.style import one_line
from threadline.sessions.resume import Launch
from threadline.store.changes import changes
from threadline.store.roots import Root
from threadline.text.known_clients import client_label
from threadline.tui.changes import Changes
from threadline.tui.dialogs import CannotResume, Intake, Sharing
from threadline.tui.lanes import Lane
from threadline.tui.panes import DetailPane, ThreadList
from threadline.tui.pool import Listing, Pool, Row
from threadline.tui.triage import Answer, AskLine, Choose, Reading, if_given
from threadline.tui.widgets import Line

_TABS: dict[str, tuple[Callable[[Row], bool], str]] = {
    "Open": (lambda row: row.listed, "No open threads. Press n to catch an idea."),
    "Inbox": (lambda row: row.word == "draft", "No drafts. threadline scout brings them."),
    "All": (lambda _: True, "No threads yet. Press n to catch an idea."),
}
DEFAULT_REASON = "turned down in the inbox, without being tried"
_SAID = {"active": "Accepted", "parked": "Parked", "dead-end": "Dead-end", "closed": "Closed"}
_KEYS = """\
↑ ↓ k j   move                    1 2 3   open, inbox, all
r         answer or resolve       /       filter by words
e         set the next step       f       filter by repository
c         close                   t       read the turns
p         park                    ← →     step through versions
u         undo                    Tab     to the detail, and back
Enter     resume                  s       share
w         resume with a client    n       catch an idea
q         quit

On a draft: a accepts, p parks, x kills, X kills with a reason."""
_SECONDS_BETWEEN_LOOKS = 5  # where the system cannot watch files


class Home(Screen[None]):
    AUTO_FOCUS = "ThreadList"
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (120, "-wide")]  # noqa: RUF012 - Textual declares it
    # A key with priority is dealt with before the next is read, so what is typed after `n` or `/` is never a command.
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("a", "judge('active')", "Accept", priority=True),
        Binding("r", "answer", "Answer", priority=True),
        Binding("e", "set_next", "Next", priority=True),
        Binding("c", "put_away('closed')", "Close", priority=True),
        Binding("p", "put_away('parked')", "Park", priority=True),
        Binding("x", "judge('dead-end')", "Kill", priority=True),
        Binding("X", "kill_with_reason", show=False, priority=True),
        Binding("u", "undo", "Undo", priority=True),
        Binding("enter", "resume", "Resume"),
        Binding("w", "resume_with", show=False, priority=True),
        Binding("t", "turns", show=False, priority=True),
        Binding("s", "share", show=False, priority=True),
        Binding("n", "intake", "New", priority=True),
        Binding("slash", "filter", show=False, priority=True),
        Binding("f", "choose_repo", show=False, priority=True),
        Binding("question_mark", "keys", "Keys", priority=True),
        Binding("left", "version(-1)", show=False),
        Binding("right", "version(1)", show=False),
        Binding("q", "app.quit", "Quit", priority=True),
        Binding("escape", "clear_filter", show=False),
        Binding("down", "leave_filter", show=False),
        *(Binding(str(number), f"tab('{name}')", show=False, priority=True) for number, name in enumerate(_TABS, 1)),
    ]

    def __init__(self, pool: Pool) -> None:
        super().__init__()
        self.pool = pool
        self.tab, self.repo = "Open", ""
        self.listing: Listing | None = None
        self.threads, self.detail = ThreadList(), DetailPane(pool)
        self.tabs, self.problem = Static(id="tabs", markup=False), Static(id="problem", markup=False)
        self.filter = Line(placeholder="Filter", id="filter", compact=True)
        self.changes = Changes(self, pool, self.reload)
        self._judged: set[str] = set()  # kept out of the list until a reading that began after their verdict
        self._go_to: str | None = None
        self._half_thought = ""
        self._reading = Lane(self, self._cannot_read, latest_only=True)
        self._turns = Lane(self, self._cannot_read, latest_only=True)
        self._resuming = Lane(self, self._cannot_resume, latest_only=True)

    def compose(self) -> ComposeResult:
        yield from (self.tabs, self.problem, self.filter)
        yield Container(self.threads, self.detail, id="panes")
        yield Footer(compact=True)

    def on_mount(self) -> None:
        self.problem.display = self.filter.display = False
        self.reload()

    def on_unmount(self) -> None:
        self.changes.finish()

    def reload(self, go_to: str | None = None) -> None:
        settled = self._judged - self.changes.in_flight
        self._go_to = go_to or self._go_to
        wanted = self._go_to

        def show(listing: Listing) -> None:
            first, self.listing = self.listing is None, listing
            self._judged -= settled - self.changes.in_flight
            self._go_to = None if wanted == self._go_to else self._go_to
            self.problem.display = False
            self._draw(listing.here if first else wanted)
            self.on_thread_list_moved()

        self._reading.run(self.pool.listing, show)

    def _cannot_read(self, error: Exception) -> None:
        self.problem.update(failure_text(error))
        self.problem.display = True

    def _draw(self, go_to: str | None = None) -> None:
        if not self.listing:
            return
        words = self.filter.value.casefold().split()
        rows = [row for row in self.listing.rows if all(word in row.words for word in words)]
        rows = [row for row in rows if row.id not in self._judged and self.repo in ("", row.repo)]
        tabs = {name: list(filter(belongs, rows)) for name, (belongs, _) in _TABS.items()}
        self.threads.show(tabs[self.tab], "Nothing here matches." if words or self.repo else _TABS[self.tab][1], go_to)
        heading = Text.assemble(("threadline", "bold"), (f" {one_line(self.pool.root.name)}  ", "dim"))
        for number, (name, found) in enumerate(tabs.items(), 1):
            heading.append(f" {number}", "bold reverse" if name == self.tab else "bold cyan")
            heading.append(f" {name} ({len(found):,}) ", "bold reverse" if name == self.tab else "")
        self.tabs.update(heading.append(f"  in {self.repo}" if self.repo else "", "yellow"))

    def on_thread_list_moved(self) -> None:
        self.detail.show(row.id if (row := self.threads.row) else None)
        self.refresh_bindings()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        row = self.threads.row
        if action in ("judge", "kill_with_reason"):
            return bool(row and row.word == "draft")
        if action == "answer":
            return bool(row and row.open_items)
        if action in ("resume", "resume_with", "share", "version", "set_next", "put_away", "turns"):
            return bool(row)
        return self.changes.has_written if action == "undo" else True

    def action_tab(self, name: str) -> None:
        self.tab, self.threads.cursor = name, 0
        self._draw()
        self.on_thread_list_moved()

    def action_filter(self) -> None:
        self.filter.display = True
        self.set_focus(self.filter)

    def on_input_changed(self) -> None:
        self._draw()

    def on_input_submitted(self) -> None:
        self.action_leave_filter()

    def action_leave_filter(self) -> None:
        self.set_focus(self.threads)
        self.filter.display = bool(self.filter.value)

    def action_clear_filter(self) -> None:
        self.filter.value, self.repo = "", ""
        self._draw()
        self.action_leave_filter()

    def action_version(self, by: int) -> None:
        self.detail.step(by)

    def action_judge(self, status: StatusName) -> None:
        if row := self.threads.row:
            self._judge(row, status, DEFAULT_REASON if status == "dead-end" else None)

    async def action_kill_with_reason(self) -> None:
        if row := self.threads.row:
            await self.app.push_screen(
                AskLine("Dead end", row.title, "Why is it a dead end?", does="kill"),
                if_given(lambda why: self._judge(row, "dead-end", why)),
            )

    def _judge(self, row: Row, status: StatusName, reason: str | None) -> None:
        """It leaves the list at once, so that the next key is about the next one."""
        self._judged.add(row.id)
        judge = partial(self.pool.judge_draft, row.id, status, reason)
        self.changes.make(
            row, _SAID[status], judge if row.word == "draft" else partial(self.pool.set_status, row.id, status)
        )
        if row.word != "draft" and self.tab == "All":
            self._judged.discard(row.id)
        self._draw()

    def action_put_away(self, status: StatusName) -> None:
        self.action_judge(status)

    async def action_set_next(self) -> None:
        if row := self.threads.row:
            await self.app.push_screen(
                AskLine("Next step", row.title, "The literal next step", one_line(row.next_action)),
                if_given(
                    lambda text: self.changes.make(row, "Next step set", partial(self.pool.set_next, row.id, text))
                ),
            )

    async def action_answer(self) -> None:
        if row := self.threads.row:
            await self.app.push_screen(
                Answer(row.open_items),
                if_given(
                    lambda given: self.changes.make(
                        row,
                        f"Resolved the {row.open_items[given[0]].partition(':')[0]}",
                        partial(self.pool.resolve, row.id, *given),
                    )
                ),
            )

    async def action_choose_repo(self) -> None:
        def chosen(repo: str | None) -> None:
            self.repo = self.repo if repo is None else repo
            self._draw()

        repos = (
            sorted({row.repo for row in self.listing.rows if _TABS[self.tab][0](row)} - {""}) if self.listing else []
        )
        await self.app.push_screen(
            Choose("Repository", {"": "Every repository"} | {each: each for each in repos}), chosen
        )

    def action_turns(self) -> None:
        if row := self.threads.row:
            self._turns.run(
                partial(self.pool.turns, row.id), lambda text: self.app.push_screen(Reading("Turns", text, True))
            )

    async def action_keys(self) -> None:
        await self.app.push_screen(Reading("Keys", _KEYS))

    def action_undo(self) -> None:
        self.changes.undo()

    async def action_intake(self) -> None:
        here, row = self.listing.here if self.listing else None, self.threads.row
        await self.app.push_screen(
            Intake(self.pool, self._half_thought, here, row.id if row else None), self._after_intake
        )

    def _after_intake(self, outcome: Written | str | None) -> None:
        if not isinstance(outcome, Written):
            self._half_thought = outcome or ""
            return
        self._half_thought = ""
        said = f"{one_line(outcome.thread)}: {dived(outcome.event.get('parents', []))}"
        self.notify(said + (f"; {secrets_notice(outcome.secrets)}" if outcome.secrets else ""), markup=False)
        self.reload(outcome.thread)

    def action_resume(self) -> None:
        if row := self.threads.row:
            self._resume(row.id, self._version_of(row))

    async def action_resume_with(self) -> None:
        if row := self.threads.row:
            await self.app.push_screen(
                Choose("Resume with", {name: client_label(name) for name in registry.INSTALLABLE}),
                if_given(lambda client: self._resume(row.id, self._version_of(row), client)),
            )

    def _version_of(self, row: Row) -> int | None:
        return self.detail.version if self.detail.thread == row.id else None

    def _resume(self, thread_id: str, version: int | None, client: str = "", here: bool = False) -> None:
        self._resumed = thread_id, version, client
        self._resuming.run(lambda: self.pool.launch(thread_id, version, here=here, client=client), self.app.exit)

    def _cannot_resume(self, error: Exception) -> None:
        self.app.push_screen(CannotResume(error), lambda here: self._resume(*self._resumed, True) if here else None)

    async def action_share(self) -> None:
        def saved(path: str | None) -> None:
            if path:
                self.notify(f"Saved, not sent: {one_line(path)}", markup=False, timeout=20)

        if row := self.threads.row:
            await self.app.push_screen(Sharing(self.pool, row.id, self._version_of(row)), saved)


class ThreadlineApp(App[Launch]):
    """Ends with the session to open, if a thread was resumed."""

    TITLE = "threadline"
    CSS_PATH = "app.tcss"
    ENABLE_COMMAND_PALETTE = False

    def __init__(self, root: Root) -> None:
        super().__init__()
        self.home = Home(Pool(root))
        self.crash: Exception | None = None
        self._stop = threading.Event()
        self._watcher = threading.Thread(target=self._watch_logs, args=(root,), daemon=True)

    def get_default_screen(self) -> Home:
        return self.home

    def on_mount(self) -> None:
        self.theme = "tokyo-night"
        self._watcher.start()

    def on_unmount(self) -> None:
        self._stop.set()
        if self._watcher.is_alive():
            self._watcher.join()

    def _fatal_error(self) -> None:
        """Textual would print a traceback with every local's value. The command reports `crash` in one line."""
        self.crash = self._exception
        self._close_messages_no_wait()

    def _watch_logs(self, root: Root) -> None:
        while not self._stop.is_set():
            try:
                for _ in changes([root], self._stop):
                    self.home.call_later(self.home.reload)
            except Exception:  # out of watches, or the folder is gone; reading says what is wrong, if anything is
                self.home.call_later(self.home.reload)
            self._stop.wait(_SECONDS_BETWEEN_LOOKS)
