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


def last_attempt(root: Root) -> str | None:
    """When a refresh of the whole root last began, whatever came of it."""
    return cache.load(root.local("refreshed"), _TAG)  # type: ignore[no-any-return]


def note_attempt(root: Root, now: str) -> bool:
    """False when it cannot be noted."""
    cache.save(root.local("refreshed"), _TAG, now)
    return last_attempt(root) == now


def last_looks(root: Root) -> dict[str, str]:
    """The forgotten threads that have been checked once more, each with the time of its last activity."""
    return cache.load(root.local("last-looks"), _TAG) or {}


def note_last_looks(root: Root, threads: dict[str, str]) -> None:
    cache.save(root.local("last-looks"), _TAG, threads)
