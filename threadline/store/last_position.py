"""Where a thread's logs ended when they were last read. SessionEnd needs no more of the index than this."""

from contextlib import suppress

from threadline.store.database import Database, StartOver
from threadline.store.roots import Root
from threadline.store.schema import as_blob

_QUERY = "SELECT latest FROM heads JOIN threads ON number = thread WHERE id = ?"


def last_known_position(root: Root, thread_id: str) -> str:
    """No log is opened. Empty when the index does not know."""
    database = Database(root)
    while True:
        with suppress(StartOver):
            row = database.read(lambda db: db.execute(_QUERY, (as_blob(thread_id),)).fetchone())
            return row[0] if row else ""
