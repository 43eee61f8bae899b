"""Tables that are worked out from each thread only when something asks: words, rulings, sessions and so on.

Saving a thread marks it as pending for each such table. One loop takes in what is pending before a table is queried.
"""

from collections.abc import Callable, Iterator
from sqlite3 import Connection
from typing import Any, NamedTuple

from threadline.store import logs
from threadline.store.catalog import Catalog
from threadline.store.schema import as_blob, from_blob
from threadline.system import clock
from threadline.threads.thread import Thread

Statement = tuple[str, tuple[Any, ...]]  # SQL, and its parameters

_SECONDS_BETWEEN_WRITES = 0.2  # of work; so the lock is never held for long
_MOST_IN_A_HOOK = 2000  # threads
_WORTH_PROGRESS = 100
_LARGEST_IN_A_HOOK = 2 << 20  # bytes of one thread's logs


class DerivedTable(NamedTuple):
    """`statements` gets a thread's head and number, and yields what brings that thread's rows up to date.

    It runs with no lock, so its statements must be safe to run twice. If it raises OutOfTime or TooLargeForAHook,
    those that it has yielded are kept, and the thread stays pending.
    """

    name: str
    statements: Callable[[Thread, int], Iterator[Statement]]
    edition: str = ""  # when it changes, every thread is pending again


class TooLargeForAHook(Exception):
    """Reading this thread whole would hold a hook up. A command will."""


class _Update(NamedTuple):
    thread_id: str
    number: int
    statements: list[Statement]
    is_complete: bool


def require_small_in_a_hook(catalog: Catalog, thread_id: str) -> None:
    if clock.is_limited() and logs.size_of(catalog.signature(thread_id)) > _LARGEST_IN_A_HOOK:
        raise TooLargeForAHook


def is_taken_in(db: Connection, table: DerivedTable, thread_id: str) -> bool:
    query = "SELECT 1 FROM pending JOIN threads ON number = thread WHERE name = ? AND id = ?"
    return _is_registered(db, table) and not db.execute(query, (table.name, as_blob(thread_id))).fetchall()


def catch_up(catalog: Catalog, table: DerivedTable, seconds: float) -> None:
    """Take in the pending threads, for at most this long."""
    _register(catalog, table)
    pending = catalog.database.read(lambda db: _pending_ids(db, table))
    began = last_write = clock.stopwatch()
    updates: list[_Update] = []
    try:
        for thread_id in catalog.progress(pending) if len(pending) > _WORTH_PROGRESS else pending:
            if clock.stopwatch() - began > seconds:
                raise logs.OutOfTime
            logs.check_time()
            _work_out(catalog, table, thread_id, updates)
            if clock.stopwatch() - last_write > _SECONDS_BETWEEN_WRITES:
                _write(catalog, table, updates)
                last_write = clock.stopwatch()
    except logs.OutOfTime:
        pass  # the next hook goes on
    _write(catalog, table, updates)


def _register(catalog: Catalog, table: DerivedTable) -> None:
    """Mark every thread as pending for a table that is used for the first time, or has a new edition."""

    def register(db: Connection) -> None:
        if not _is_registered(db, table):
            db.execute("INSERT OR REPLACE INTO derived_tables VALUES (?, ?)", (table.name, table.edition))
            db.execute("INSERT OR IGNORE INTO pending SELECT number, ? FROM threads", (table.name,))

    if not catalog.database.read(lambda db: _is_registered(db, table)):
        catalog.database.write(register)


def _is_registered(db: Connection, table: DerivedTable) -> bool:
    query = "SELECT 1 FROM derived_tables WHERE name = ? AND edition = ?"
    return bool(db.execute(query, (table.name, table.edition)).fetchall())


def _pending_ids(db: Connection, table: DerivedTable) -> list[str]:
    """The threads that the table has yet to take in. With a backlog, a hook gets the open ones first."""
    query = "SELECT id FROM pending JOIN threads ON number = thread WHERE name = ? LIMIT ?"
    pending = db.execute(query, (table.name, _MOST_IN_A_HOOK if clock.is_limited() else -1)).fetchall()
    if clock.is_limited() and len(pending) > _WORTH_PROGRESS:
        watched = "SELECT id FROM threads CROSS JOIN pending ON number = thread WHERE watched AND name = ?"
        pending = db.execute(watched, (table.name,)).fetchall() + pending
    return [from_blob(blob) for (blob,) in dict.fromkeys(pending)]


def _work_out(catalog: Catalog, table: DerivedTable, thread_id: str, updates: list[_Update]) -> None:
    """Collect the statements for one thread, and add them to `updates`, even if they are cut short."""
    catalog.check([thread_id])
    if catalog.checked.get(thread_id) is None:
        return
    query = "SELECT number FROM threads WHERE id = ?"
    row = catalog.database.read(lambda db: db.execute(query, (as_blob(thread_id),)).fetchone())
    head = catalog.heads_of([thread_id]).get(thread_id)
    if not row or not head:
        return
    statements: list[Statement] = []
    is_complete = False
    try:
        for statement in table.statements(head, row[0]):
            statements.append(statement)
        is_complete = True
    except (TooLargeForAHook, logs.UnreadableLog):
        pass  # an unreadable log is reported by the front end
    finally:
        if statements or is_complete:
            updates.append(_Update(thread_id, row[0], statements, is_complete))


def _write(catalog: Catalog, table: DerivedTable, updates: list[_Update]) -> None:
    """Run the updates and empty the list. That of a thread which has been saved again meanwhile is dropped."""

    def run(db: Connection) -> None:
        for update in updates:
            as_read = (update.number, as_blob(update.thread_id), catalog.checked.get(update.thread_id))
            if not db.execute("SELECT 1 FROM threads WHERE number = ? AND id = ? AND logs = ?", as_read).fetchall():
                continue
            for statement in update.statements:
                db.execute(*statement)
            if update.is_complete:
                db.execute("DELETE FROM pending WHERE thread = ? AND name = ?", (update.number, table.name))

    if updates:
        catalog.database.write(run)
    updates.clear()
