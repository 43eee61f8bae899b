"""Tells from a folder's change time that no name in it has changed, which spares listing it."""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from threadline.store import logs, tombstones
from threadline.store.roots import Root
from threadline.system import paths
from threadline.text import names

# Nanoseconds within which a second change may leave the same time. Some disks count in whole seconds.
_TICK, _COARSE_TICK = 50_000_000, 2_500_000_000


class FolderTimes:
    """Only the home's own disk is trusted with this: network and cloud mounts may not keep folders' times."""

    def __init__(self, root: Root) -> None:
        self._root = root
        home = paths.store_home()
        self._home_device = os.stat(home).st_dev if os.path.isdir(home) else -1

    def of_thread(self, thread_id: str) -> int:
        """The change time of a thread's folder. 0 when it cannot be relied on."""
        return self._settled(self._root.folder_of(thread_id)) if names.can_be_id(thread_id) else 0

    def of_listing(self) -> str:
        """Changes whenever a thread's folder or a tombstone comes or goes. Empty when it cannot be relied on."""
        folders = [self._root.threads]
        if os.path.lexists(tombstones.folder(self._root)):
            folders.append(tombstones.folder(self._root))
        settled = [self._settled(folder) for folder in folders]
        return " ".join(map(str, settled)) if all(settled) else ""

    @contextmanager
    def comparing(self) -> Iterator[Callable[[bytes, int, bytes], bool]]:
        """Gives a function that tells, in one `stat` for a folder and one for each log, that a thread is untouched."""
        try:
            threads = os.open(self._root.threads, os.O_RDONLY | os.O_DIRECTORY)
        except OSError:
            yield lambda *_: False
            return

        def is_untouched(folder: bytes, folder_time: int, packed_logs: bytes) -> bool:
            try:
                if not packed_logs or os.stat(folder, dir_fd=threads).st_ctime_ns != folder_time:
                    return False
                for packed_log in packed_logs.split(b"\0"):
                    name = packed_log.partition(b"/")[0]
                    log = os.stat(b"%s/%s" % (folder, name), dir_fd=threads)
                    signature = (name, log.st_ino, log.st_size, log.st_mtime_ns, log.st_ctime_ns)
                    if packed_log != logs.PACKED_LOG % signature:
                        return False
            except (OSError, ValueError):
                return False
            return True

        try:
            yield is_untouched
        finally:
            os.close(threads)

    def _settled(self, folder: str) -> int:
        """The folder's change time, if any later change is sure to alter it. Otherwise 0."""
        try:
            status = os.stat(folder)
        except OSError:
            return 0
        changed = status.st_ctime_ns
        tick = _TICK if changed % 10**9 else _COARSE_TICK
        if status.st_dev != self._home_device or time.time_ns() - changed <= tick:
            return 0
        return changed
