"""Which threads hooks have compared with local git, and in what order. A check that finds no change leaves no event."""

import zlib

from threadline.store.roots import Root
from threadline.system import cache

_TAG = "git checks"
_MOST_THREADS = 2000


class GitChecks:
    """For each thread, a proof of what its last check saw. The latest check comes last."""

    def __init__(self, root: Root) -> None:
        self._path = root.local("git-checks")
        self._saved: list[tuple[int, int | None]] = cache.load(self._path, _TAG) or []
        self._proofs = dict(self._saved)

    def proof_of(self, thread_id: str) -> int | None:
        return self._proofs.get(_key(thread_id))

    def note(self, thread_id: str, proof: int | None) -> None:
        """`proof` is None after a check that failed."""
        self._proofs.pop(_key(thread_id), None)
        self._proofs[_key(thread_id)] = proof

    def longest_unchecked(self, thread_ids: list[str]) -> list[str]:
        """The threads in the order of their last checks, after those that have had none."""
        turns = {key: turn for turn, key in enumerate(self._proofs)}
        return sorted(thread_ids, key=lambda thread_id: turns.get(_key(thread_id), -1))

    def save(self) -> None:
        latest = list(self._proofs.items())[-_MOST_THREADS:]
        if latest != self._saved:
            cache.save(self._path, _TAG, latest)


def _key(thread_id: str) -> int:
    """An id is made from a title, of which a redaction must leave nothing behind."""
    return zlib.crc32(ascii(thread_id).encode())
