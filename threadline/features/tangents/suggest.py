"""The threads that a half-thought probably belongs to."""

from __future__ import annotations

from threadline.features.tangents import suggest_pool
from threadline.features.tangents.merging import merged_into
from threadline.features.tangents.suggesting import Pool
from threadline.features.tangents.view import Suggestion
from threadline.text import urls

TYPE_CHECKING = False
if TYPE_CHECKING:
    from threadline.sessions.context import Context

_READ_CHARS = 4000
_MERGES_FOLLOWED = 8
_SPARE = 4  # for those that are left out, or turn out to be one thread


class Suggester:
    """The call's root as it is now. Build one, then ask it at every keystroke; later changes need a new call."""

    def __init__(self, ctx: Context) -> None:
        self._index = ctx.index
        entries = suggest_pool.current(self._index)
        self._pool = Pool.from_state({thread_id: entry[1] for thread_id, entry in entries.items()})
        self._pages = {thread_id: entry[2] for thread_id, entry in entries.items() if entry[2]}

    def suggest(self, text: str, limit: int = 3, *, leave_out: str | None = None) -> list[Suggestion]:
        """The closest threads, with the dead ends among them first. Empty when nothing is close."""
        text, found = text[:_READ_CHARS], []
        for url in urls.found_in(text):
            same_page = [self._suggestion(thread_id, 1.0, [url]) for thread_id in self.holding(url)]
            found += _dead_ends_first([each for each in same_page if each])
            text = text.replace(url, url.partition("://")[2].partition("/")[2].partition("?")[0])  # its path has words
        found += filter(None, (self._suggestion(*close) for close in self._pool.closest(text, limit + _SPARE)))
        best: dict[str, Suggestion] = {}
        for each in found:
            best.setdefault(each.id, each)
        return _dead_ends_first([each for each in best.values() if each.id != leave_out][:limit])

    def holding(self, url: str) -> list[str]:
        """The threads, of any status, that have this page."""
        line = f"\n{urls.page_key(url)}\n"
        return sorted(thread_id for thread_id, pages in self._pages.items() if line in pages)

    def _suggestion(self, thread_id: str, score: float, words: list[str]) -> Suggestion | None:
        """A thread that was merged stands for the one where its work goes on."""
        thread = self._index.head(thread_id)
        for _ in range(_MERGES_FOLLOWED):
            if thread and thread.status == "closed" and (target := merged_into(thread)):
                thread = self._index.head(target) or thread
        if thread is None:
            return None
        return Suggestion(thread.id, thread.title, thread.status, thread.status_event.get("reason", ""), score, words)


def _dead_ends_first(found: list[Suggestion]) -> list[Suggestion]:
    return sorted(found, key=lambda each: each.status != "dead-end")
