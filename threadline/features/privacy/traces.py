"""Clears what a thread's words leave on this machine outside its logs: caches, sessions, tend notes, hook errors."""

from collections.abc import Iterable
from contextlib import suppress

from threadline.features.privacy.unwanted import Unwanted
from threadline.services import tend
from threadline.sessions import gate, privacy_record, state_files
from threadline.sessions.state import SessionState
from threadline.store import hook_errors
from threadline.store.index import Index
from threadline.store.roots import Root
from threadline.system import clock, files, paths
from threadline.text.strings import decode, excerpt

_PER_THREAD = ("checks", "dead-links", "acknowledged", "locks")


def forget_text(root: Root, thread_id: str, unwanted: Unwanted) -> None:
    _remove_projections(root, thread_id)
    forget_in_sessions(root, thread_id, unwanted)
    hook_errors.forget(unwanted.is_in)
    _erase_from_caches(root, thread_id, unwanted)
    for name in files.names_in(tend.notes_folder()):
        line = files.read_text(f"{tend.notes_folder()}/{name}").rstrip("\n")
        if (clean := unwanted.taken_from(line)) != line:
            _set_note(name, excerpt(clean, tend.NOTE_LIMIT))


def forget_turns(root: Root, thread_ids: list[str]) -> None:
    for thread_id in thread_ids:
        _remove_projections(root, thread_id)
    Index(root).erase(*thread_ids)


def _remove_projections(root: Root, thread_id: str) -> None:
    """A sync tool's copies of `thread.json` too, and what a killed writer left."""
    folder = root.folder_of(thread_id)
    for name in files.names_in(folder):
        if (name.startswith("thread.") and name.endswith(".json")) or files.is_temporary(name):
            files.remove(f"{folder}/{name}")


def forget_in_sessions(root: Root, thread_id: str, unwanted: Unwanted) -> None:
    """The thread's own sessions also stop capturing it: their transcripts still have it, and repeat their titles."""

    def clean(session: SessionState) -> None:
        if session.thread and session.where.root != root.name:
            return
        if thread_id in (session.thread, session.known.left, session.known.offered):
            privacy_record.note_redacted_text(session.id, unwanted.fingerprints)
        session.reading.rewrite_prompts(unwanted.taken_from)
        session.keep(unwanted.taken_from(session.captured))

    state_files.change_all(clean)


def forget_thread(root: Root, thread_id: str, its_sessions: Iterable[str] = ()) -> None:
    """The thread has left this root. The sessions that are still on it come off, and forget what they gathered."""

    def clean(session: SessionState) -> None:
        if session.where.root == root.name and thread_id in (session.thread, session.known.offered):
            _set_note(state_files.file_name(session.id), "")
        if session.is_on(root.name, thread_id):
            files.remove(state_files.path(session.id, "edits"))
            gate.open_now(session.id)
        session.forget_thread(root.name, thread_id, clock.now())

    state_files.change_all(clean)
    for session_id in its_sessions:
        if state_files.load(session_id) is None:
            _set_note(state_files.file_name(session_id), "")
    names = (thread_id, hook_errors.name_in_log(thread_id))
    mentions = [Unwanted(before + name) for before in ("/", "thread ") for name in names]
    hook_errors.forget(lambda line: any(mention.is_in(line) for mention in mentions))
    for kind in _PER_THREAD:
        files.remove(root.local(kind, thread_id))
    _erase_from_caches(root, thread_id, Unwanted(""))


def _erase_from_caches(root: Root, thread_id: str, unwanted: Unwanted) -> None:
    """Also removes any file that a killed writer left with the text in it."""
    Index(root).erase(thread_id)
    files.remove(root.page_of(thread_id))
    for folder in (root.local(), paths.local("sessions")):
        for path in (f"{folder}/{name}" for name in files.names_in(folder) if files.is_temporary(name)):
            with suppress(OSError):
                if folder != paths.local("sessions") or unwanted.is_in(decode(files.read(path))):
                    files.remove(path)


def _set_note(name: str, line: str) -> None:
    with suppress(OSError):
        tend.write_note(name, line)
