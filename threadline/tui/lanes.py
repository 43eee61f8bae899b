"""Work that may wait on disk, git or a model, kept off the UI thread."""

import threading
from collections import deque
from collections.abc import Callable
from functools import partial
from typing import TypeVar

from textual import events
from textual.message_pump import MessagePump

Result = TypeVar("Result")


class Lane:
    """Runs jobs in order, and hands each result or error to `owner`'s message loop.

    With `latest_only`, a new job replaces those that wait. Textual's thread workers have no order, and an app cannot
    end while one of them waits for git.
    """

    def __init__(self, owner: MessagePump, failed: Callable[[Exception], object], *, latest_only: bool) -> None:
        self._owner = owner
        self._failed = failed
        self._waiting: deque[Callable[[], None]] = deque(maxlen=1 if latest_only else None)
        self._lock = threading.Lock()
        self._thread: threading.Thread | None = None

    def run(self, job: Callable[[], Result], then: Callable[[Result], object]) -> None:
        def work() -> None:
            try:
                outcome = partial(then, job())
            except Exception as error:
                outcome = partial(self._failed, error)

            def deliver() -> None:
                outcome()  # Textual would await whatever it returned

            self._owner.post_message(events.Callback(deliver))

        with self._lock:
            self._waiting.append(work)
            if self._thread is None:
                self._thread = threading.Thread(target=self._drain, daemon=True)
                self._thread.start()

    def finish(self) -> None:
        if thread := self._thread:
            thread.join()

    def _drain(self) -> None:
        while True:
            with self._lock:
                if not self._waiting:
                    self._thread = None
                    return
                work = self._waiting.popleft()
            work()
