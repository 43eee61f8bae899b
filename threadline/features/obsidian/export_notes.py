"""Writes a root's threads as notes. A note that it did not write, or that someone edited, is left alone."""

from __future__ import annotations

import os
import re
from collections import defaultdict
from dataclasses import dataclass, field

from threadline.events.event import digest
from threadline.features.obsidian import frontmatter, note
from threadline.features.obsidian.note_write import note_of
from threadline.features.obsidian.vault import name_of, notes_under
from threadline.sessions.context import Context
from threadline.system import files, paths
from threadline.text import names
from threadline.text.errors import ThreadlineError, UsageError
from threadline.text.strings import decode_file, valid_unicode

_HINT = "threadline export --obsidian DIR"


@dataclass
class Exported:
    """Files are named from `folder`. Each of `skipped` has `file`, `thread` and `problem`."""

    folder: str
    root: str
    written: list[str] = field(default_factory=list)
    unchanged: list[str] = field(default_factory=list)
    skipped: list[dict[str, str]] = field(default_factory=list)

    def as_json(self) -> dict[str, object]:
        return {
            "folder": self.folder,
            "root": self.root,
            "written": self.written,
            "unchanged": self.unchanged,
            "skipped": self.skipped,
        }


def export_notes(ctx: Context, folder: str) -> Exported:
    folder = _ready(ctx, folder)
    threads = [ctx.index.whole(thread_id) for thread_id in sorted(ctx.index.check_all())]
    children = defaultdict(list)
    for thread in threads:
        for parent in thread.parents:
            children[parent].append(thread.id)
    earlier = _earlier_notes(folder)
    targets = {each.id: earlier.get(valid_unicode(each.id)) or f"{folder}/{_name_for(each.id)}.md" for each in threads}
    link_names = {thread_id: name_of(path) for thread_id, path in targets.items()}
    result = Exported(folder, ctx.root.name)
    for thread in threads:
        path, text = targets[thread.id], note_of(thread, children[thread.id], link_names)
        file = os.path.relpath(path, folder)
        before = _text_of(path) if os.path.lexists(path) else None
        if before is not None and before.replace("\r\n", "\n") == text:
            result.unchanged.append(file)
        elif before is not None and (problem := _why_keep(path, before, thread.id)):
            result.skipped.append({"file": file, "thread": thread.id, "problem": problem})
        else:
            try:
                files.replace(path, text.encode())
            except OSError as error:
                raise ThreadlineError(
                    f"{path} cannot be written: {error.strerror}", f"choose another folder: {_HINT}"
                ) from None
            result.written.append(file)
    return result


def _ready(ctx: Context, typed: str) -> str:
    if not typed:
        raise UsageError("the folder's name is empty", _HINT)
    folder = os.path.realpath(os.path.expanduser(typed))
    for root in ctx.roots.all():
        if root is not ctx.root and paths.contains(os.path.realpath(root.path), folder):
            raise UsageError(f"{folder} is in the store of another root, {root.name}", f"choose another: {_HINT}")
    try:
        files.make_folder(folder)
    except OSError as error:
        raise ThreadlineError(
            f"{folder} cannot be made a folder: {error.strerror}", f"choose another: {_HINT}"
        ) from None
    return folder


def _name_for(thread_id: str) -> str:
    """The id, unless a link could not hold it."""
    fits = re.fullmatch(r"\w[\w .-]{0,79}", thread_id)
    return thread_id if fits else f"{names.slug(valid_unicode(thread_id))}-{digest(thread_id)[:4]}"


def _earlier_notes(folder: str) -> dict[str, str]:
    """By thread. A note that was renamed or moved within the folder is still its thread's."""
    found: dict[str, str] = {}
    for path in notes_under(folder, {}):
        thread_id = _thread_of(_text_of(path))
        if thread_id and (thread_id not in found or name_of(path) == _name_for(thread_id)):
            found[thread_id] = path
    return found


def _text_of(path: str) -> str:
    try:
        return decode_file(files.read(path, 4 * note.SIZE_LIMIT))
    except OSError:
        return ""


def _thread_of(text: str) -> str:
    """Empty for a note that no export wrote."""
    try:
        keys = {key.name: key for key in frontmatter.split(text.replace("\r\n", "\n"))[0]}
        return keys["id"].text() if note.SEAL in keys and "id" in keys else ""
    except note.BadNote:
        return ""


def _why_keep(path: str, text: str, thread_id: str) -> str:
    if os.path.islink(path) or _thread_of(text) != valid_unicode(thread_id):
        return "threadline did not write it"
    return "" if note.is_untouched(text) else "it was edited"
