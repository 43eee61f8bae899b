"""The links that GitHub did not show at a thread's last check, whose facts are therefore older than that check."""

from __future__ import annotations

from threadline.events.event import digest
from threadline.system import cache

TYPE_CHECKING = False
if TYPE_CHECKING:
    from threadline.store.roots import Root
    from threadline.threads.thread import Thread

_TAG = "dead links"


def note(root: Root, thread: Thread, refs: set[str]) -> None:
    """Only digests are kept, so a redaction leaves no address behind."""
    if refs != of(root, thread):
        cache.save(root.local("dead-links", thread.id), _TAG, sorted(map(digest, refs)))


def of(root: Root, thread: Thread) -> set[str]:
    digests = cache.load(root.local("dead-links", thread.id), _TAG)
    return {ref for ref in thread.links if digest(ref) in digests} if digests else set()
