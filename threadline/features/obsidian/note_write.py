"""Writes a thread as a Markdown note."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import TYPE_CHECKING

import yaml

from threadline.events.event import wording
from threadline.features.obsidian import note
from threadline.text.strings import valid_unicode
from threadline.threads.thread import ITEMS, Thread

if TYPE_CHECKING:
    from threadline.events.schema import Fields

_MOST_FILES = 20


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
    first, *rest = [*text.split("\n"), *(f"Why: {why}".splitlines() if why else [])]
    # Indented this far, no line is taken for a heading or a fence of the note's own.
    return "\n".join(
        [f"- {first} {note.comment(note.same_words(words, why), facts)}", *(f"    {line}" for line in rest)]
    )


def _evidence(thread: Thread) -> dict[str, str]:
    branches = dict.fromkeys(bind["branch"] for bind in thread.places.values() if bind.get("branch"))
    return {
        "Branch": ", ".join(branches),
        "First request": thread.first_request if thread.first_request != thread.request else "",
        "Latest request": thread.request,
        "Last words": thread.last_words,
        "To do": "; ".join([*thread.open_todos, *thread.remains]),
        "Files": ", ".join(list(thread.files)[-_MOST_FILES:]),
    }


def _derived(heading: str, rows: dict[str, str]) -> list[str]:
    """What the log implies rather than says. An import passes over it, unless someone has edited it."""
    text = "\n".join(f"- {name}: {note.same_words(value)}" for name, value in rows.items() if value)
    return [_section(heading, text, {"derived": "yes"})] if text else []
