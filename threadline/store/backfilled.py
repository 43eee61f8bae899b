"""Which sessions a root has held. It outlives their threads, so that `backfill` brings no removed thread back."""

from collections.abc import Iterable

from threadline.events.event import digest
from threadline.store.roots import Root
from threadline.system import files, ids

_FOLDER = "backfilled"


def mark(session_id: str, thread_id: str) -> str:
    """The line which records that this session was in this thread. It is digests, since an id is made of words."""
    return f"{digest(session_id)} {digest([session_id, thread_id])}"


def marks(root: Root) -> set[str]:
    """Every `mark` in the root, whichever machine wrote it."""
    folder = f"{root.path}/{_FOLDER}"
    lines = (line for name in files.names_in(folder) for line in files.read_text(f"{folder}/{name}", -1).splitlines())
    width = len(mark("", ""))
    return {line for line in lines if len(line) == width}


def has_held(root: Root, session_id: str) -> bool:
    start = f"{digest(session_id)} "
    return any(line.startswith(start) for line in marks(root))


def remember(root: Root, held: Iterable[tuple[str, str]]) -> None:
    """Note that these sessions are in these threads. Each call adds a file of its own, so that sync cannot conflict."""
    if new := sorted({mark(session_id, thread_id) for session_id, thread_id in held} - marks(root)):
        files.replace(f"{root.path}/{_FOLDER}/{ids.random_text(10)}.txt", "\n".join([*new, ""]).encode(), durable=True)
