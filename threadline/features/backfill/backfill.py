"""Builds threads from the transcripts that are already on disk."""

import gc
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass, field
from typing import Any

from filelock import FileLock, Timeout

from threadline.clients import registry
from threadline.clients.protocol import PastSession
from threadline.events.event import digest
from threadline.features.backfill import filing, joining, past_sessions
from threadline.features.backfill.additions import Addition, SessionReader
from threadline.features.backfill.filing import Filed
from threadline.features.backfill.found import Found, Reread
from threadline.features.backfill.known import Known
from threadline.features.backfill.pieces import Group
from threadline.features.backfill.view import NOTES_HINT
from threadline.git.run import asking_once
from threadline.sessions import copied_requests, privacy_record, private_marks
from threadline.sessions.context import Context
from threadline.sessions.privacy_record import Span
from threadline.store import backfilled
from threadline.store.roots import Root, Roots
from threadline.system import files, paths
from threadline.text.errors import ThreadlineError
from threadline.text.strings import count

Progress = Callable[[int, int], None]  # bytes read, of how many

_PATIENCE = 60


@dataclass
class Outcome:
    """`threads` holds each thread's `id`, `title`, `root`, `new`, and `sessions` with `id` and `joined`."""

    folders: list[str]
    dry_run: bool
    transcripts: int = 0
    sessions: int = 0
    threads: list[dict[str, Any]] = field(default_factory=list)
    left_out: dict[str, int] = field(default_factory=dict)
    unreadable: list[dict[str, str]] = field(default_factory=list)
    refreshed: list[dict[str, str]] = field(default_factory=list)  # each with `session`, `thread` and `root`

    def as_json(self) -> dict[str, Any]:
        return {
            "folder": self.folders[0],
            "folders": self.folders,
            "dry_run": self.dry_run,
            "transcripts": self.transcripts,
            "sessions": self.sessions,
            "threads": self.threads,
            "left_out": self.left_out,
            "unreadable": self.unreadable,
            "refreshed": self.refreshed,
        }


def sessions_to_offer() -> int:
    """How many sessions are on disk, of the clients that no backfill has read yet. Hooks keep up with the others."""
    held = {mark.split()[0] for root in Roots().all() for mark in backfilled.marks(root)}
    by_client = [registry.history(name).on_disk() for name in registry.NAMES]
    return sum(len(sessions) for sessions in by_client if held.isdisjoint(digest(past.id) for past in sessions))


def backfill_offer() -> str:
    """Two lines that propose a backfill, or nothing if there is no transcript to read."""
    sessions = sessions_to_offer()
    if not sessions:
        return ""
    return f"threadline backfill builds threads from the {count(sessions, 'session')} already on disk.\n{NOTES_HINT}"


def _on_disk() -> list[PastSession]:
    return [past for name in registry.NAMES for past in registry.history(name).on_disk()]


def backfill(
    ctx: Context, *, since: str = "", dry_run: bool = False, refresh: bool = False, progress: Progress | None = None
) -> Outcome:
    """`since` is a stamp. Each session goes to the root of its own folders, wherever the command is run."""
    outcome = Outcome([registry.history(name).folder() for name in registry.NAMES], dry_run)
    if not (on_disk := _on_disk()):
        return outcome
    with nullcontext() if dry_run else _alone(), _without_collection():
        known = Known(ctx.roots.all(), with_stays=refresh)
        _note_withheld_requests(on_disk)
        additions = _read(SessionReader(ctx, known, since), known, on_disk, outcome, progress)
        _add(additions, ctx.roots, known, outcome)
        _count(additions, outcome)
        del additions  # most of the run's memory, which indexing the new threads can use again
        if not dry_run:
            _record_git_facts(ctx.roots, outcome)
    outcome.transcripts = len(on_disk)
    return outcome


def _add(additions: dict[str, Addition], roots: Roots, known: Known, outcome: Outcome) -> None:
    """Write what the sessions add, root by root."""
    if not outcome.dry_run:
        _note_privacy(additions, roots)
    found = [stretch for addition in additions.values() for stretch in addition.found]
    rereads = [reread for addition in additions.values() for reread in addition.rereads]
    for root in roots.all():
        _refresh(root, [reread for reread in rereads if reread.stay.root == root.name], outcome)
        _file(root, [stretch for stretch in found if stretch.root == root.name], known, outcome)


def _count(additions: dict[str, Addition], outcome: Outcome) -> None:
    """Note how many sessions were added, and why the others were not."""
    added = {session["id"] for thread in outcome.threads for session in thread["sessions"]}
    used = added | {row["session"] for row in outcome.refreshed}
    outcome.sessions = len(added)
    outcome.left_out = dict(Counter(additions[session_id].reason for session_id in additions if session_id not in used))


def _record_git_facts(roots: Roots, outcome: Outcome) -> None:
    """Ask git about each thread that was written to."""
    for root in roots.all():
        thread_ids = [row["id"] for row in outcome.threads if row["root"] == root.name]
        filing.record_git_facts(filing.BulkIndex(root), thread_ids)


def _note_withheld_requests(on_disk: list[PastSession]) -> None:
    """First, so that their copies are known in any order. A session that was killed has not noted its last turn."""
    for past in on_disk:
        if privacy_record.load(past.id).withholds_words:
            with suppress(OSError):  # reading it will report that
                copied_requests.note_transcript(past.client, past.id, past.path)


def _note_privacy(additions: dict[str, Addition], roots: Roots) -> None:
    """A session can be resumed, and its transcript read again after its root's `capture` is turned on."""
    for session_id, addition in additions.items():
        if addition.mark:
            private_marks.mark(session_id, *addition.mark)
        for found in addition.found:
            if not roots.by_name[found.root].capture:
                privacy_record.note_span(session_id, Span("uncaptured", found.began, found.detach["ts"]))


@contextmanager
def _alone() -> Iterator[None]:
    files.make_folder(paths.local())
    try:
        with FileLock(paths.local("backfill.lock"), timeout=_PATIENCE, mode=0o600):
            yield
    except Timeout:
        raise ThreadlineError("another backfill is running", "wait for it to end, then: threadline backfill") from None


@contextmanager
def _without_collection() -> Iterator[None]:
    """Records hold no cycles, and the collector would walk all that has been found again and again."""
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


def _read(
    reader: SessionReader, known: Known, on_disk: list[PastSession], outcome: Outcome, progress: Progress | None
) -> dict[str, Addition]:
    """What each session adds."""
    additions = {}
    done, total = 0, sum(past.size for past in on_disk)
    for past, result in past_sessions.read_all(reader, known, on_disk):
        if isinstance(result, OSError):
            outcome.unreadable.append({"file": past.path, "problem": result.strerror or str(result)})
            result = Addition("unreadable")
        additions[past.id] = result
        done += past.size
        if progress:
            progress(done, total)
    return additions


def _refresh(root: Root, rereads: list[Reread], outcome: Outcome) -> None:
    index = filing.BulkIndex(root)
    for each in sorted(rereads, key=lambda each: each.stay.last):
        if outcome.dry_run or filing.write_reread(index, each):
            outcome.refreshed.append({"session": each.session, "thread": each.stay.thread, "root": root.name})
    if rereads and not outcome.dry_run:
        index.refresh(everything=True)


def _file(root: Root, found: list[Found], known: Known, outcome: Outcome) -> None:
    index = filing.BulkIndex(root)
    by_piece = {each.piece: each for each in found}
    existing = index.heads(index.all_threads()) if found else []
    with asking_once():
        groups = joining.join(existing, list(by_piece))
    thread_ids = [group.thread.id for group in groups]
    members = [[(by_piece[piece], why) for piece, why in group.members.items()] for group in groups]
    written: Sequence[Filed | None]
    if outcome.dry_run:
        written = list(map(filing.as_if_written, thread_ids, members))
    else:
        written = filing.write_all(index, thread_ids, members)
    for filed, group, its_members in zip(written, groups, members, strict=True):
        if filed:
            outcome.threads.append(_row(root, filed, group, its_members))
            known.pairs[root] |= {(each.session, filed.thread_id) for each, _ in its_members}
    if not outcome.dry_run:
        backfilled.remember(root, known.pairs[root])


def _row(root: Root, filed: Filed, group: Group, members: list[tuple[Found, str]]) -> dict[str, Any]:
    joined = {each.session: why for each, why in reversed(members)}
    return {
        "id": filed.thread_id or None,
        "title": group.thread.title if group.thread.id else filed.new_title,
        "root": root.name,
        "new": not group.thread.id,
        "last_activity": max(each.detach["ts"] for each, _ in members),
        "sessions": [{"id": session_id, "joined": why} for session_id, why in reversed(joined.items())],
    }
