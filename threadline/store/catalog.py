"""The one file that holds every thread's card."""

from __future__ import annotations

import os
import time

from threadline.store import heads
from threadline.system import cache

TYPE_CHECKING = False
if TYPE_CHECKING:
    from threadline.store.roots import Root

_TICK, _COARSE_TICK = 50_000_000, 2_500_000_000  # nanoseconds within which a second change may leave the same time


class Catalog:
    def __init__(self, root: Root) -> None:
        self._path, self._tag = root.local("cards"), f"catalog {heads.CACHE_VERSION} {root.path}"
        self.packed: dict[str, bytes] = {}
        self.watched: set[str] = set()
        self.made = ""
        # While a folder's time is as noted here, no name in it has changed, and it need not be listed.
        self.folder_times: dict[str, int] = {}
        self.listing_time = 0
        self.strays: list[str] = []  # at that listing, the names that have no card
        vars(self).update(cache.load(self._path, self._tag) or {})

    def store(self) -> None:
        cache.store(self._path, self._tag, {name: value for name, value in vars(self).items() if name[0] != "_"})


def settled_time(folder: str, device: int) -> int:
    """The folder's change time, when any later change is sure to alter it; otherwise 0.

    Only the home's own disk, `device`, is trusted with that: network and cloud mounts may not keep folders' times.
    """
    try:
        status = os.stat(folder)
    except OSError:
        return 0
    changed = status.st_ctime_ns
    settled = time.time_ns() - changed > (_TICK if changed % 10**9 else _COARSE_TICK)
    return changed if settled and status.st_dev == device else 0
