"""The threads that a half-thought probably belongs to."""

from typing import Any, NamedTuple

from threadline.render.phrases import WORD_COLOURS
from threadline.render.style import Style, clip, one_line
from threadline.sessions.context import Context
from threadline.store import nearness
from threadline.text import urls
from threadline.text.nearness.pool import Pool

_READ_CHARS = 4000
_MERGES_FOLLOWED = 8
_SPARE = 4  # for those that are left out, or turn out to be one thread


class Suggestion(NamedTuple):
    id: str
    title: str
    status: str
    reason: str  # why the thread has its status
    score: float
    words: list[str]  # those of the text that point to it


class Suggester:
    """A root as it is now. Build one, then ask it at every keystroke; later changes need a new context."""

    def __init__(self, ctx: Context) -> None:
        self._index = ctx.index
        entries = nearness.entries(self._index)
        self._pool = Pool.from_state({thread_id: entry.prepared for thread_id, entry in entries.items()})
        self._pages = {thread_id: entry.pages for thread_id, entry in entries.items() if entry.pages}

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
            if thread and thread.status == "closed" and (target := thread.merged_into):
                thread = self._index.head(target) or thread
        if thread is None:
            return None
        return Suggestion(thread.id, thread.title, thread.status, thread.status_event.get("reason", ""), score, words)


def _dead_ends_first(found: list[Suggestion]) -> list[Suggestion]:
    return sorted(found, key=lambda each: each.status != "dead-end")


def suggestions_text(found: list[Suggestion], style: Style) -> str:
    lines = ["It may belong to:" if found else "No thread is close."]
    for each in found:
        status = (f"  {each.status}  ", WORD_COLOURS.get(each.status, "dim"))
        lines.append(style.row((f"  {one_line(each.id)}", "bold"), status, (clip(each.title, 100), "")))
        if each.reason:  # never cut to the width: it is what keeps someone off a dead end
            lines.append(f"      reason: {clip(each.reason, 600)}")
        matched = f"matches: {clip(', '.join(each.words), 200)}" if each.words else "close in meaning"
        lines.append(style.row((f"      {matched}", "dim")))
    return "\n".join(lines)


def suggestions_json(found: list[Suggestion]) -> list[dict[str, Any]]:
    return [
        {
            "id": each.id,
            "title": each.title,
            "status": each.status,
            "reason": each.reason or None,
            "score": each.score,
            "words": each.words,
        }
        for each in found
    ]
