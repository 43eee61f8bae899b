"""The app: it watches the logs, and holds the one screen."""

from __future__ import annotations

import threading
from functools import partial

from textual.app import App

from threadline.sessions.resume import Launch
from threadline.store.changes import changes
from threadline.store.roots import Root
from threadline.tui.home import Home
from threadline.tui.pool import Pool

_SECONDS_BETWEEN_LOOKS = 5  # where the system cannot watch files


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
        self._watcher = threading.Thread(target=partial(self._watch_logs, root), daemon=True)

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
