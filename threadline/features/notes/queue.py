"""The sessions that have ended and are to get a note. A hook only leaves their names, and starts the worker."""

import os
import sys

from threadline.sessions import state_files
from threadline.store.roots import Root
from threadline.system import cache, files, paths, process

Job = tuple[str, str, str]  # root, thread and session

_TAG = "note job"
# As a hook runs, since the plugin has no libraries.
_START = "import sys; sys.path.append(sys.argv[1]); from threadline.features.notes.worker import main; main()"


def add(root: Root, thread_id: str, session_id: str) -> None:
    cache.store(
        paths.local("notes", f"{state_files.file_name(session_id)}.job"), _TAG, (root.name, thread_id, session_id)
    )
    above_the_package = os.path.abspath(__file__).rsplit("/", 4)[0]
    process.start_detached([sys.executable, "-I", "-S", "-X", "utf8", "-c", _START, above_the_package])


def waiting() -> list[str]:
    return [paths.local("notes", name) for name in files.names_in(paths.local("notes")) if name.endswith(".job")]


def take(path: str) -> Job | None:
    """It leaves the queue first, so that nothing is ever tried twice."""
    job: Job | None = cache.load(path, _TAG)
    os.unlink(path)
    return job
