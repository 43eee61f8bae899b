"""Removes the cache files that releases before the SQLite index left. They hold the person's words."""

from contextlib import suppress

from threadline.store import logs
from threadline.store.roots import Root
from threadline.system import files


def remove(root: Root) -> None:
    """A hook removes as many as it has time for, and the next goes on."""
    with suppress(OSError, logs.OutOfTime):
        names = files.names_in(root.local())
        for name in names:
            if name.startswith(("cards", "search")):
                files.remove(root.local(name))
        if "heads" in names:
            for name in files.names_in(root.local("heads")):
                logs.check_time(seconds_needed=1.1)
                files.remove(root.local("heads", name))
            files.remove_if_empty(root.local("heads"))
