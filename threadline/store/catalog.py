"""Keeps the index equal to the logs: finds the threads that have changed, reads them, and saves their rows."""

import os
from collections.abc import Callable, Iterable
from sqlite3 import Connection

from threadline.store import heads, logs, old_caches, rows
from threadline.store.database import Database
from threadline.store.folder_times import FolderTimes
from threadline.store.heads import Head
from threadline.store.roots import Root
from threadline.store.rows import ThreadRows
from threadline.store.schema import as_blob, from_blob
from threadline.store.tombstones import Tombstones, composed
from threadline.system import clock, files
from threadline.text import names, times
from threadline.threads.thread import Thread

Progress = Callable[[list[str]], Iterable[str]]
Stamp = tuple[bytes, bytes, int, bool]  # a row's id, logs and folder time, and whether the clock has outdated it

_STAMPS = "SELECT id, logs, folder_time, expires <= :now OR made > :latest_present FROM threads"
_BATCH = 200  # threads in one transaction
_WORTH_PROGRESS = 300  # threads to read
_WORTH_ORDERING = _WORTH_A_WRITE = 16  # unread threads; folder times
_SECONDS_TO_CATCH_UP = 0.5  # a hook keeps the rest of its time for git and its answer
_SECONDS_TO_ANSWER = 0.25
_SECONDS_LEFT_AFTER_GLANCING = 0.75


class Catalog:
    """Each thread is compared with its logs once, until it is forgotten."""

    def __init__(self, root: Root, database: Database, now: str, progress: Progress) -> None:
        self.root = root
        self.database = database
        self.now = now
        self.progress = progress
        self.is_stale = False  # time ran out, so some rows may be out of date
        self.checked: dict[str, bytes | None] = {}  # each thread's packed signature; None for what is no thread
        self.unsaved: dict[str, ThreadRows] = {}
        self.partly_read: dict[str, Thread] = {}  # heads of threads with an unreadable log, which are never saved
        self._tombstones = Tombstones(root)
        self._folder_times = FolderTimes(root)
        self._has_checked_open = self._has_checked_all = False
        self._forgotten: set[str] = set()
        self._gone: set[str] = set()
        self._postponed: set[str] = set()  # out of date, but a hook had no time to read them
        self._up_to_date: set[str] = set()  # in `unread`, though their rows are right
        self._new_folder_times: list[tuple[int, bytes, bytes]] = []
        self._spellings: set[str] = set()  # of the folders, on a disk that ignores letter case
        self._seconds_reading = 0.0

    def refresh(self, *, everything: bool) -> None:
        """Check the folder listing and the watched threads, or every thread."""
        if self._forgotten:
            self.check(list(self._forgotten))
        if self._has_checked_all or (self._has_checked_open and not everything):
            return
        old_caches.remove(self.root)
        stamps = self.database.read(self._all_stamps if everything else self._watched_stamps)
        doubtful = self._compare_listing(stamps if everything else None)
        changed = self._changed_among(stamps)
        unread = self._unread_ids()
        self._up_to_date.update(thread_id for thread_id in unread if self.checked.get(thread_id))
        self._read(list(dict.fromkeys([*changed, *doubtful, *unread])), known=set(changed), unread=set(unread))
        self._has_checked_open, self._has_checked_all = True, everything

    def check(self, thread_ids: Iterable[str]) -> None:
        """Bring these threads' rows up to date."""
        unchecked = [thread_id for thread_id in thread_ids if thread_id not in self.checked]
        if not unchecked:
            return
        self._forgotten.difference_update(unchecked)
        stamps = self.database.read(lambda db: self._stamps_of(db, unchecked))
        known = set(self._changed_among(stamps))
        self._read(unchecked, known=known, unread=set())

    def head_for_writer(self, thread_id: str) -> Thread:
        """The head of the logs as they are now. A writer cannot do without it, so a hook's budget does not apply."""
        signature = logs.signature(self.root.folder_of(thread_id))
        saved = self.saved_head(thread_id)
        if saved and saved.signature == signature:
            return saved.thread
        thread = self._take_in(thread_id, signature, saved, folder_time=0)
        self._save()
        return thread

    def forget(self, thread_id: str) -> None:
        """Have this thread compared with its logs again."""
        self.checked.pop(thread_id, None)
        self.partly_read.pop(thread_id, None)
        self._forgotten.add(thread_id)

    def take_in_append(self, thread_id: str) -> None:
        """Update the rows of a thread that this process has just written to, whatever catching up has cost."""
        self.forget(thread_id)
        self._seconds_reading = 0.0
        self.check([thread_id])

    def saved_head(self, thread_id: str) -> Head | None:
        """The head as it was last read in full, which may be out of date."""
        unsaved = self.unsaved.get(thread_id)
        if unsaved and not unsaved.is_partial:
            return rows.unpacked_head(unsaved.packed_head)
        return self.database.read(lambda db: rows.saved_head(db, thread_id))

    def heads_of(self, thread_ids: list[str]) -> dict[str, Thread]:
        """The heads as they were last read, in one transaction."""

        def load(db: Connection) -> dict[str, Thread]:
            threads = {}
            for thread_id in thread_ids:
                if thread_id in self.partly_read:
                    threads[thread_id] = self.partly_read[thread_id]
                elif thread_id in self.unsaved:
                    threads[thread_id] = rows.unpacked_head(self.unsaved[thread_id].packed_head).thread
                elif saved := rows.saved_head(db, thread_id):
                    threads[thread_id] = saved.thread
            return threads

        return self.database.read(load) if thread_ids else {}

    def signature(self, thread_id: str) -> logs.Signature:
        """The signature of a thread's logs; empty for what is no thread. An id from a log can be any text."""
        if not names.can_be_id(thread_id) or self._tombstones.hide(thread_id):
            return ()
        return logs.signature(self.root.folder_of(thread_id))

    def hidden_copies(self) -> list[str]:
        """The folders that a tombstone hides."""
        return sorted(filter(self._tombstones.hide, files.names_in(self.root.threads)))

    # Finding what has changed

    def _all_stamps(self, db: Connection) -> list[Stamp]:
        return db.execute(_STAMPS, self._present()).fetchall()

    def _watched_stamps(self, db: Connection) -> list[Stamp]:
        """The stamps that every hook compares. A row from the future is among them: the clock has gone back."""
        query = f"{_STAMPS} WHERE watched UNION ALL {_STAMPS} WHERE made > :latest_present AND NOT watched"
        return db.execute(query, self._present()).fetchall()

    def _stamps_of(self, db: Connection, thread_ids: list[str]) -> list[Stamp]:
        query, present = f"{_STAMPS} WHERE id = :id", self._present()
        return [stamp for thread_id in thread_ids for stamp in db.execute(query, present | {"id": as_blob(thread_id)})]

    def _present(self) -> dict[str, object]:
        """The time, and the latest that still counts as now, since clocks differ a little."""
        return {"now": self.now, "latest_present": times.shifted(self.now, times.CLOCK_SLACK)}

    def _compare_listing(self, all_stamps: list[Stamp] | None) -> list[str]:
        """Note new folders as unread. Returns the known threads that have left the listing, or may now be hidden."""
        listing_time = self._folder_times.of_listing()
        noted_time = self.database.read(lambda db: rows.fact(db, "listing time"))
        if listing_time and listing_time == noted_time:
            return []
        listed = set(files.names_in(self.root.threads))
        id_rows = all_stamps or self.database.read(lambda db: db.execute("SELECT id FROM threads").fetchall())
        known = {from_blob(row[0]) for row in id_rows}
        new = sorted(name for name in listed - known if not self._tombstones.hide(name))
        doubtful = sorted(known - listed)
        if self._tombstones:
            doubtful += filter(self._tombstones.hide, known & listed)

        def note_listing(db: Connection) -> None:
            # `redact` may have removed a folder since the listing, and a folder's name is made of its words.
            is_unchanged = listing_time and listing_time == self._folder_times.of_listing()
            for thread_id in new:
                if is_unchanged or os.path.lexists(f"{self.root.threads}/{thread_id}"):
                    rows.mark_unread(db, thread_id)
            rows.set_fact(db, "listing time", "" if doubtful else listing_time)

        if (new or listing_time) and not self.database.write(note_listing, is_needed=False):
            return doubtful + new
        return doubtful

    def _changed_among(self, stamps: list[Stamp]) -> list[str]:
        """Mark as checked the threads whose rows are right, and return the others."""
        changed = []
        has_tombstones = bool(self._tombstones)
        with self._folder_times.comparing() as is_untouched:
            for blob, packed_logs, folder_time, is_outdated in stamps:
                thread_id = from_blob(blob)
                if thread_id in self.checked:
                    continue
                if is_outdated or (has_tombstones and self._tombstones.hide(thread_id)):
                    changed.append(thread_id)
                elif is_untouched(blob, folder_time, packed_logs) or self._has_logs(thread_id, packed_logs):
                    self.checked[thread_id] = packed_logs
                else:
                    changed.append(thread_id)
        return changed

    def _has_logs(self, thread_id: str, packed_logs: bytes) -> bool:
        """Whether the thread's folder still has these logs. Its time is noted, to spare listing it next time."""
        folder_time = self._folder_times.of_thread(thread_id)
        if not packed_logs or logs.packed(self.signature(thread_id)) != packed_logs:
            return False
        if folder_time:
            self._new_folder_times.append((folder_time, as_blob(thread_id), packed_logs))
        return True

    def _unread_ids(self) -> list[str]:
        """The folders in `unread`. In a hook, which may not get through them, those that look open come first."""
        urgencies = dict(self.database.read(lambda db: db.execute("SELECT id, urgency FROM unread").fetchall()))
        if len(urgencies) < _WORTH_ORDERING or not clock.is_limited():
            return list(map(from_blob, urgencies))
        glanced = []
        for blob in [blob for blob, urgency in urgencies.items() if urgency is None]:
            if clock.time_left() < _SECONDS_LEFT_AFTER_GLANCING:
                break
            urgencies[blob] = logs.urgency(f"{self.root.threads}/{from_blob(blob)}")
            glanced.append((urgencies[blob], blob))
        if glanced:  # the next hook goes on from here
            update = "UPDATE unread SET urgency = ? WHERE id = ?"
            self.database.write(lambda db: db.executemany(update, glanced), is_needed=False)
        ordered = sorted(urgencies, key=lambda blob: urgencies[blob] or logs.UNKNOWN_URGENCY, reverse=True)
        return list(map(from_blob, ordered))

    # Reading and saving

    def _read(self, thread_ids: list[str], *, known: set[str], unread: set[str]) -> None:
        """Read those that are not yet checked. `known` have rows that are out of date; `unread` are in that table."""
        unchecked = [thread_id for thread_id in thread_ids if thread_id not in self.checked]
        for thread_id in self.progress(unchecked) if len(unchecked) > _WORTH_PROGRESS else unchecked:
            if thread_id in unread and thread_id not in known and not self._has_time():
                self.is_stale = True
                break
            try:
                self._read_thread(thread_id, is_unread=thread_id in unread)
            except logs.OutOfTime:
                self.is_stale = True
                if thread_id in known:
                    self._postponed.add(thread_id)
            if len(self.unsaved) >= _BATCH:
                self._save()
        self._save()

    def _read_thread(self, thread_id: str, *, is_unread: bool) -> None:
        """Read one thread, and count the time against a hook's budget. Raises OutOfTime once that is spent."""
        folder_time = self._folder_times.of_thread(thread_id)  # before the listing, so that it vouches for no more
        signature = self.signature(thread_id)
        if not signature or self._is_in_another_case(thread_id):
            self._note_no_thread(thread_id, is_unread=is_unread)
            return
        if not self._has_time():
            raise logs.OutOfTime
        time_before = clock.time_left()
        self._take_in(thread_id, signature, self.saved_head(thread_id), folder_time)
        if clock.is_limited():
            self._seconds_reading += time_before - clock.time_left()

    def _is_in_another_case(self, thread_id: str) -> bool:
        """True if the id reaches a folder only because the disk ignores letter case. It must not get a second row."""
        other_case = thread_id.swapcase()
        if other_case == thread_id or not os.path.lexists(f"{self.root.threads}/{other_case}"):
            return False
        if composed(thread_id) not in self._spellings:
            self._spellings = set(map(composed, files.names_in(self.root.threads)))
        return composed(thread_id) not in self._spellings

    def _take_in(self, thread_id: str, signature: logs.Signature, saved: Head | None, folder_time: int) -> Thread:
        """Read the thread's logs, and keep its rows for the next save. Returns its head."""
        was_redacted_before = bool(saved and saved.thread.redacted)
        head = heads.brought_up_to_date(self.root, thread_id, signature, saved)
        was_redacted = False
        if saved and head.thread.redacted:
            was_redacted = not (was_redacted_before and logs.has_only_grown(saved.signature, signature))
        self.unsaved[thread_id] = ThreadRows(head, folder_time, self.now, was_redacted=was_redacted)
        self.checked[thread_id] = self.unsaved[thread_id].packed_logs
        if head.thread.unreadable:
            self.partly_read[thread_id] = head.thread
        return head.thread

    def _has_time(self) -> bool:
        return self._seconds_reading <= _SECONDS_TO_CATCH_UP and clock.time_left() >= _SECONDS_TO_ANSWER

    def _note_no_thread(self, thread_id: str, *, is_unread: bool) -> None:
        """This id has no logs, or is hidden. Whatever the index holds of it goes with the next save."""
        self.checked[thread_id] = None
        self.unsaved.pop(thread_id, None)
        if self.database.read(lambda db: rows.saved_logs(db, thread_id)) is not None:
            heads.remove_projection(self.root, thread_id)
            if self._tombstones.might_hide(thread_id):  # git leaves the folder, whose name is made of its words
                files.remove_if_empty(self.root.folder_of(thread_id))
            self._gone.add(thread_id)
        elif is_unread and not self._may_get_logs(thread_id):
            self._gone.add(thread_id)

    def _may_get_logs(self, thread_id: str) -> bool:
        """True for a folder that is there and not hidden. A log may arrive in it with no change to the listing."""
        return os.path.lexists(self.root.folder_of(thread_id)) and not self._tombstones.hide(thread_id)

    def _save(self) -> None:
        """Write what has been learnt since the last save, in one transaction."""
        is_needed = bool(self.unsaved or self._gone)
        if not (is_needed or self._postponed or self._up_to_date or len(self._new_folder_times) >= _WORTH_A_WRITE):
            return
        if self.database.write(self._write_changes, is_needed=is_needed):
            self.unsaved.clear()
        elif is_needed:
            self.is_stale = True
        for changes in (self._gone, self._postponed, self._up_to_date, self._new_folder_times):
            changes.clear()

    def _write_changes(self, db: Connection) -> None:
        """The transaction of `_save`. Logs are read with no lock, so each thread's are compared once more here."""
        for thread_rows in self.unsaved.values():
            self._write_thread(db, thread_rows)
        for thread_id in self._gone:
            if not self.signature(thread_id):
                rows.delete(db, thread_id)
        for thread_id in self._gone | self._postponed:
            if self._may_get_logs(thread_id):
                rows.mark_unread(db, thread_id)
        for thread_id in self._up_to_date:
            if rows.saved_logs(db, thread_id) == logs.packed(self.signature(thread_id)):
                rows.mark_read(db, thread_id)
        db.executemany("UPDATE threads SET folder_time = ? WHERE id = ? AND logs = ?", self._new_folder_times)

    def _write_thread(self, db: Connection, thread_rows: ThreadRows) -> None:
        """Save a thread's rows if they are still good. Unless they are also complete, it is left to be read again."""
        thread_id = thread_rows.id
        signature = self.signature(thread_id)
        if signature == thread_rows.signature:
            thread_rows.save(db)
            if not thread_rows.is_partial:
                rows.mark_read(db, thread_id)
                return
        elif rows.saved_logs(db, thread_id) == logs.packed(signature):
            return  # another process has saved a later reading
        elif logs.has_only_grown(thread_rows.signature, signature):
            thread_rows.save(db)
        else:
            self.forget(thread_id)  # what was read may hold words that `redact` has since taken out
        if self._may_get_logs(thread_id):
            rows.mark_unread(db, thread_id)
