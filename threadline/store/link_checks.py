"""What `threadline refresh` remembers between runs, since a check that finds no change leaves no event."""

from threadline.events.event import digest
from threadline.store.roots import Root
from threadline.system import cache
from threadline.threads.thread import Thread

_TAG = "check"
_DEAD_LINKS_TAG = "dead links"


def last_check(root: Root, thread_id: str) -> str | None:
    """When `refresh` last got answers about this thread's links."""
    return cache.load(root.local("checks", thread_id), _TAG)  # type: ignore[no-any-return]


def note_check(root: Root, thread_id: str, now: str) -> None:
    cache.save(root.local("checks", thread_id), _TAG, now)


def last_attempt(root: Root) -> str | None:
    """When a refresh of the whole root last began, whatever came of it."""
    return cache.load(root.local("refreshed"), _TAG)  # type: ignore[no-any-return]


def note_attempt(root: Root, now: str) -> bool:
    """Note that a refresh of the whole root begins. Returns False if the disk does not allow that."""
    cache.save(root.local("refreshed"), _TAG, now)
    return last_attempt(root) == now


def last_looks(root: Root) -> dict[str, str]:
    """The forgotten threads that have had their one last check, each with the time of its last activity then."""
    return cache.load(root.local("last-looks"), _TAG) or {}


def note_last_looks(root: Root, threads: dict[str, str]) -> None:
    cache.save(root.local("last-looks"), _TAG, threads)


def note_dead_links(root: Root, thread: Thread, refs: set[str]) -> None:
    """Remember which links GitHub did not show. Only digests are kept, so a redaction leaves no address behind."""
    if refs != dead_links(root, thread):
        cache.save(root.local("dead-links", thread.id), _DEAD_LINKS_TAG, sorted(map(digest, refs)))


def dead_links(root: Root, thread: Thread) -> set[str]:
    """The links that GitHub did not find at the last check. Their logged status is older than that check."""
    digests = cache.load(root.local("dead-links", thread.id), _DEAD_LINKS_TAG)
    return {ref for ref in thread.links if digest(ref) in digests} if digests else set()
