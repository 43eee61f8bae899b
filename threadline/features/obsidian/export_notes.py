"""Writes a root's threads as notes. A note that it did not write, or that someone edited, is left alone."""

import os
import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field

import yaml

from threadline.events.event import digest, wording
from threadline.events.schema import Fields
from threadline.features.obsidian import frontmatter, note
from threadline.features.obsidian.note import name_of, notes_under
from threadline.sessions.context import Context
from threadline.store.roots import Root
from threadline.store.tombstones import Tombstones
from threadline.system import files, paths
from threadline.text import names
from threadline.text.errors import ThreadlineError, UsageError
from threadline.text.strings import decode_file, valid_unicode
from threadline.threads.open_steps import open_steps
from threadline.threads.thread import BY_A_MODEL, ITEMS, Thread

_HINT = "threadline export --obsidian DIR"
_MOST_FILES = 20


@dataclass
class Exported:
    """Files are named from `folder`. Each of `skipped` has `file`, `thread` and `problem`."""

    folder: str
    root: str
    written: list[str] = field(default_factory=list)
    unchanged: list[str] = field(default_factory=list)
    deleted: list[str] = field(default_factory=list)
    skipped: list[dict[str, str]] = field(default_factory=list)

    def as_json(self) -> dict[str, object]:
        return {
            "folder": self.folder,
            "root": self.root,
            "written": self.written,
            "unchanged": self.unchanged,
            "deleted": self.deleted,
            "skipped": self.skipped,
        }


def export_notes(ctx: Context, folder: str) -> Exported:
    folder = _ready(ctx, folder)
    threads = [ctx.index.whole(thread_id, partly=True) for thread_id in sorted(ctx.index.all_threads())]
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
        if thread.unreadable:
            result.skipped.append({"file": file, "thread": thread.id, "problem": "a log of its thread cannot be read"})
        elif before is not None and before.replace("\r\n", "\n") == text:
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
    _delete_notes_of_removed_threads(ctx.root, {valid_unicode(thread.id) for thread in threads}, result)
    return result


def _delete_notes_of_removed_threads(root: Root, present: set[str], result: Exported) -> None:
    """What `redact` or `move --root` took out of the root must not live on in an earlier export."""
    tombstones = Tombstones(root)
    if not tombstones:
        return
    for path in notes_under(result.folder, {}):
        text = _text_of(path)
        thread_id = _thread_of(text)
        if not thread_id or thread_id in present or not tombstones.might_hide(thread_id):
            continue
        file = os.path.relpath(path, result.folder)
        is_certain = names.stem(thread_id) != thread_id  # a tombstone knows an id by its random suffix
        if is_certain and not _why_keep(path, text, thread_id):
            os.remove(path)
            result.deleted.append(file)
        else:
            problem = "its thread has left this root; delete it yourself if it should go too"
            result.skipped.append({"file": file, "thread": thread_id, "problem": problem})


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
    fits = note.LINKABLE_ID.fullmatch(thread_id)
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


class _Dumper(yaml.SafeDumper):
    """Times go unquoted, so that Obsidian takes them for times."""


class _Time(str):
    pass


_Dumper.add_representer(_Time, lambda dumper, time: dumper.represent_scalar("tag:yaml.org,2002:timestamp", str(time)))


def note_of(thread: Thread, children: list[str], names: Mapping[str, str]) -> str:
    """`names` holds the name of each thread's note. The same thread always gives the same text."""

    def links(thread_ids: list[str]) -> list[str]:
        return [f"[[{names.get(each, each)}]]" for each in thread_ids]

    created = thread.opening.get("ts") or min(thread.activity, default=thread.latest)
    status = thread.status_event
    facts = {"id": thread.id, "title": thread.title, "status": thread.status}
    facts |= {name: status[name] for name in ("reason", "project") if status.get(name)}
    dates = {"created": _Time(created), "updated": _Time(max([created, *thread.activity]))} if created else {}
    frontmatter = yaml.dump(
        {**facts, "parents": links(thread.parents), **dates},
        Dumper=_Dumper,
        sort_keys=False,
        allow_unicode=True,
        width=1 << 20,
    )
    words = note.same_words(thread.status, status.get("reason", ""))
    parts = [f"# {note.same_words(thread.title)}\n{note.comment(words, _byline(status or {'ts': created}))}"]
    for name, (heading, _) in note.SECTIONS.items():
        if event := thread.fields.get(name):
            parts.append(_section(heading, event["value"], _byline(event)))
        elif items := thread.links if name == "link" else thread.items(name) if name in ITEMS else None:
            parts.append(f"## {heading}\n\n" + "\n".join(map(_item, items.values())))
    lineage = {"Parents": ", ".join(links(thread.parents)), "Children": ", ".join(links(children))}
    parts += _derived("Lineage", lineage) + _derived("Last seen", _evidence(thread))
    return note.sealed(valid_unicode(frontmatter), valid_unicode("\n\n".join(parts)) + "\n")


def _byline(event: Fields) -> dict[str, str]:
    return {name: event[name] for name in ("ts", "by", "author") if name in event}


def _section(heading: str, text: str, facts: dict[str, str]) -> str:
    return f"## {heading}\n{note.comment(text, facts)}\n\n{note.escaped(text)}"


def _item(event: Fields) -> str:
    kind, words = event["type"], wording(event)
    facts = _byline(event) | {name: event[name] for name in note.FACTS.get(kind, ()) if name in event}
    if kind == "link":
        title, ref = note.same_words(event.get("title", "")), event["ref"]
        words, facts = f"[{title}]({ref})" if title else ref, facts | {"ref": ref, "title": title}
    text = re.sub(f"(?im)^{note.ENTRY_MARKS}", r"\\", "\n".join(words.strip().splitlines()))
    why = event.get("why", "").strip() if kind == "decide" else ""
    text = BY_A_MODEL + text if event.get("by") == "model" else text
    first, *rest = [*text.split("\n"), *(f"Why: {why}".splitlines() if why else [])]
    # Indented this far, no line is taken for a heading or a fence of the note's own.
    return "\n".join(
        [f"- {first} {note.comment(note.same_words(words, why), facts)}", *(f"    {line}" for line in rest)]
    )


def _evidence(thread: Thread) -> dict[str, str]:
    branches = dict.fromkeys(bind["branch"] for bind in thread.places.values() if bind.get("branch"))
    steps = open_steps(thread)
    if "next_action" in thread.fields:  # it has a section of its own
        steps = steps[1:]
    return {
        "Branch": ", ".join(branches),
        "First request": thread.first_request if thread.first_request != thread.request else "",
        "Latest request": thread.request,
        "Last words": thread.last_words,
        "To do": "; ".join(step.text for step in steps),
        "Files": ", ".join(list(thread.files)[-_MOST_FILES:]),
    }


def _derived(heading: str, rows: dict[str, str]) -> list[str]:
    """What the log implies rather than says. An import passes over it, unless someone has edited it."""
    text = "\n".join(f"- {name}: {note.same_words(value)}" for name, value in rows.items() if value)
    return [_section(heading, text, {"derived": "yes"})] if text else []
