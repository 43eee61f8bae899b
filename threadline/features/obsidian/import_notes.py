"""Reads a folder of Markdown notes into a root, with their original dates. Doing so again adds only what is new."""

import os
from dataclasses import dataclass, field, replace
from typing import Any

from threadline.events import make
from threadline.events.schema import Draft
from threadline.features.obsidian import matching, note, note_body, note_read
from threadline.features.obsidian.matching import Filed, Links
from threadline.features.obsidian.note import name_of, notes_under
from threadline.features.obsidian.note_body import Entry
from threadline.git.place import locate
from threadline.render.seal import holder_if_unedited
from threadline.sessions import binding
from threadline.sessions.context import Context
from threadline.sessions.routing_facts import own_threads
from threadline.store import heads, logs, threads, writer
from threadline.store.index import Index
from threadline.system import clock, files
from threadline.system.locks import Lock
from threadline.text import names, times
from threadline.text.errors import UsageError
from threadline.text.secrets import scrub
from threadline.text.strings import TEXT_LIMIT, decode, valid_unicode
from threadline.threads.thread import Thread

_LONGEST_TITLE = 500
_PATIENCE = 120


@dataclass
class Imported:
    """Each of `threads` has `id`, `title`, `file`, `new` and `added`; the other lists' items, `file` and `problem`."""

    folder: str
    root: str
    threads: list[dict[str, Any]] = field(default_factory=list)
    skipped: list[dict[str, str]] = field(default_factory=list)
    warnings: list[dict[str, str]] = field(default_factory=list)
    secrets: int = 0

    def as_json(self) -> dict[str, Any]:
        return {
            "folder": self.folder,
            "root": self.root,
            "threads": self.threads,
            "skipped": self.skipped,
            "warnings": self.warnings,
            "secrets": self.secrets,
        }


def import_notes(ctx: Context, folder: str) -> Imported:
    """`folder` may also be one note. A bad note is named in `skipped`, and stops no other."""
    ctx.require_writable()
    given = os.path.realpath(os.path.expanduser(folder))
    problems: dict[str, str] = {}
    found = [given] if os.path.isfile(given) else notes_under(given, problems) if folder else []
    if not found:
        cause = problems.get(given, "it holds no Markdown note")
        raise UsageError(f"{folder}: {cause}", "name a folder of .md files: threadline import DIR")
    result = Imported(os.path.dirname(given) if found == [given] else given, ctx.root.name)
    notes = [filed for path in found if (filed := _read(ctx, path, problems))]
    is_a_handoff = found == [given] and _lies_in_this_checkout(ctx, given)
    for filed in notes:
        filed.is_a_handoff = is_a_handoff
        if is_a_handoff or (found == [given] and filed.note.exported):
            filed.note.entries = note_body.with_steps(filed.note.entries)
        if is_a_handoff and ctx.place.kind == "feature":
            filed.branch = ctx.place.key[1]
    with Lock(ctx.root.local("notes.lock"), _PATIENCE):
        ctx.index.look_again()
        existing = ctx.index.heads(sorted(ctx.index.all_threads()))
        threads_here = own_threads(ctx) if is_a_handoff else []
        matching.assign(ctx.root, notes, existing, "".join(threads_here[:1]))
        links = Links(notes, existing)
        for filed in notes:
            planned = filed.thread
            _import(ctx.index, filed, links, result)
            if is_a_handoff:
                threads.append(ctx.index, filed.thread, lambda head: _binding_here(ctx, head))
            if filed.thread != planned:  # the id was taken meanwhile; copies of the note, and its children, follow
                for copy in (each for each in notes if each.thread == planned):
                    copy.thread = filed.thread
                links = Links(notes, existing)
    result.skipped = [{"file": os.path.relpath(path, result.folder), "problem": why} for path, why in problems.items()]
    return result


def _lies_in_this_checkout(ctx: Context, path: str) -> bool:
    place = ctx.place
    if not place.checkout or not place.can_hold_threads or ctx.root_of(place) is not ctx.root:
        return False
    return locate(os.path.dirname(path)).folder == place.folder


def _binding_here(ctx: Context, thread: Thread) -> list[Draft]:
    return [ctx.caller.signed(draft, "tool") for draft in binding.rebinding(thread, ctx.place)]


def _read(ctx: Context, path: str, problems: dict[str, str]) -> Filed | None:
    try:
        data = files.read(path, note.SIZE_LIMIT + 1)
        read = note_read.read(valid_unicode(name_of(path)), data)
        if _is_our_own_handoff(ctx.index, read.id, decode(data)):
            read.entries = []  # or the thread's own words would come back as imported ones
        if read.exported and read.id.strip(".") and "/" not in read.id and read.id.isprintable():
            holders = [root for root in ctx.roots.all() if logs.signature(root.folder_of(read.id[:200]))]
            if holders and ctx.root not in holders:
                raise note.BadNote(f"its thread is in the root {holders[0].name}; add --root {holders[0].name}")
        return Filed(path, read, times.stamp(os.stat(path).st_mtime))
    except note.BadNote as error:
        problems[path] = str(error)
    except OSError as error:
        problems[path] = f"it cannot be read: {error.strerror}"
    return None


def _is_our_own_handoff(index: Index, thread_id: str, text: str) -> bool:
    """True for an unedited handoff file of a thread that began in this root."""
    thread = index.head(thread_id) if holder_if_unedited(text) else None
    return thread is not None and not thread.opening.get("imported")


def _import(index: Index, filed: Filed, links: Links, result: Imported) -> None:
    read, file = filed.note, os.path.relpath(filed.path, result.folder)
    history = heads.history(index.root, filed.thread)
    head = index.head(filed.thread)
    # An export's parent may be in another root or not yet synced; its id is kept all the same.
    found = {name: links.thread_of(name) or (name if read.exported else None) for name in read.parents}
    parents = head.parents if head else [each for each in found.values() if each and each != filed.thread]
    entries = list(read.entries)
    if unlinked := [name for name, thread_id in found.items() if thread_id not in parents and name not in parents]:
        entries.append(Entry(make.note("\n".join(["Parents", *(f"[[{name}]]" for name in unlinked)]))))
    title = scrub(valid_unicode(read.title))[0]
    if len(title) > _LONGEST_TITLE and not read.exported:
        entries.append(Entry(make.note(title)))
        title = names.title_from(title)
    if head and title != head.title and not (filed.branch and title == read.name):  # "HANDOFF" names no work
        entries.append(Entry(make.set_field("title", title)))

    drafts = matching.new_drafts([part for entry in entries for part in _storable(entry)], history)
    result.secrets += sum(draft.pop("secrets", 0) for draft in drafts)
    now = clock.now()
    marks = {"by": "human", "imported": matching.SOURCE, "author": read.author[:100] or None}
    if head:
        # An edit wins over all that the thread holds; what another export dated keeps its place.
        when = {"ts": min(max(read.updated, filed.modified), now), "order": True}
        drafts = [marks | ({} if "ts" in draft else when) | draft for draft in drafts]
        threads.append(index, filed.thread, [draft | {"ts": min(draft["ts"], now)} for draft in drafts])
    else:
        created = min(read.created or read.updated or filed.modified, now)
        opening = make.opening(title, list(dict.fromkeys(parents)) or None) | {"ts": created}
        drafts = [marks | {"ts": max(read.updated, created)} | draft for draft in drafts]
        whole = [marks | opening | {"note_keys": filed.keys}, *(each | {"ts": min(each["ts"], now)} for each in drafts)]
        filed.thread = threads.start(index, title, whole, filed.thread)[0]
    result.threads.append({"id": filed.thread, "title": title, "file": file, "new": not head, "added": len(drafts)})
    result.warnings += [{"file": file, "problem": warning} for warning in read.warnings]


def _storable(entry: Entry) -> list[Entry]:
    """As the log will hold it, so that the two compare: no secrets, and what is over the limit as further notes."""
    given = {name: value for name, value in entry.draft.items() if value is not None}
    texts = {name: valid_unicode(value) for name, value in given.items() if isinstance(value, str)}
    draft, secrets = writer.without_secrets(given | texts)
    more = []
    for name in texts:
        draft[name], *rest = _within_limit(draft[name])
        more += [Entry(make.note(text)) for text in rest if text.strip()]
    return [replace(entry, draft=draft | {"secrets": secrets}), *more]


def _within_limit(text: str) -> list[str]:
    parts, start = [], 0
    while len((window := text[start : start + TEXT_LIMIT + 1]).encode()) > TEXT_LIMIT:
        fits = window.encode()[:TEXT_LIMIT].decode(errors="ignore")
        end = (max(fits.rfind("\n", len(fits) // 2), 0) or max(fits.rfind(" ", len(fits) // 2), 0)) or len(fits)
        parts.append(fits[:end])
        start += end
    return [*parts, text[start:]]
