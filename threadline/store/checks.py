"""When `refresh` last got its answers about a thread. A check that finds no change leaves no event."""

from __future__ import annotations

from threadline.system import cache

TYPE_CHECKING = False
if TYPE_CHECKING:
    from threadline.store.roots import Root

_TAG = "check"


def last_check(root: Root, thread_id: str) -> str | None:
    return cache.load(root.local("checks", thread_id), _TAG)  # type: ignore[no-any-return]


def note_check(root: Root, thread_id: str, now: str) -> None:
    cache.save(root.local("checks", thread_id), _TAG, now)
