"""The two copies of a thread: the local one, which points to everything, and the one that may be sent."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

from threadline.events.event import ENTRIES, FIELDS, field_name
from threadline.features.share.exchange import CORE_FIELDS, Material, Resource
from threadline.features.share.pensieve.writing import Document, Writer, filled
from threadline.threads.inference import inferred_next
from threadline.threads.thread import ITEMS

if TYPE_CHECKING:
    from threadline.events.schema import Event
    from threadline.features.share.outgoing import Cleaner

# `thinking` and `resume_pack` are notes to oneself.
SHARED_FIELDS = ("problem", "goal", "summary", "next_action", "about", "boundary")
# For each reach, the keys of a `ref` that go out, and whether a summary does. No other reach goes out at all.
SHARED_REACHES = {
    "local": ((), True),
    "git": (("url", "git", "repo", "branch", "commit", "state"), False),
    "mcp": (("url", "source", "key", "state"), True),
    "restricted": (("url",), True),
    "public": (("url",), False),
}


def local_copy(material: Material, resume: str | None) -> Document:
    thread, writer = material.standing.thread, Writer(material, str.strip, {})
    resources = [
        writer.resource(each, {name: getattr(each, name) for name in ("kind", "title", "reach", "ref", "summary")})
        for each in material.resources
    ]
    document = writer.document("local", FIELDS[1:], resources)
    if inferred := inferred_next(thread):
        document["core"].setdefault("next", inferred)
    return document | filled(
        {
            "since_last_session": [news["text"] for news in material.standing.news],
            "last_words": thread.last_words,
            "timeline": writer.timeline(lambda _: True),
            "local": filled({"thread": thread.id, "resume": resume}),
        }
    )


def shared_copy(
    material: Material, going: list[Resource], clean: Cleaner, ask: str, edits: Mapping[str, str]
) -> Document:
    """`going` are the resources that the sender left in."""
    writer = Writer(material, clean, edits)
    resources = [writer.resource(each, said) for each in going if (said := shared_resource(each, clean))]
    linked = {each.link["ref"] for each in going if each.link and "url" in shared_resource(each, clean).get("ref", {})}
    all_changes = all(each in going for each in material.resources if each.kind == "change")
    rewritten = {CORE_FIELDS.get(name, name) for name in edits}

    def shows(event: Event) -> bool:
        """What the sender ended, replaced, rewrote or left out must not come back through the timeline."""
        if event["type"] in ("set", *ITEMS) and event["id"] not in writer.in_force:
            return False
        if event["type"] == "set":
            return field_name(event.get("field", "")) in set(SHARED_FIELDS) - rewritten
        if event["type"] == "link":
            return event.get("ref") in linked
        if event["type"] == "ask":
            return "question" not in edits
        return all_changes or event["type"] in ENTRIES

    return writer.document("shared", SHARED_FIELDS, resources, ask) | filled({"timeline": writer.timeline(shows)})


def shared_resource(resource: Resource, clean: Cleaner) -> Document:
    """What its reach lets out; for a private one, nothing."""
    if resource.reach not in SHARED_REACHES:
        return {}
    keys, with_summary = SHARED_REACHES[resource.reach]
    ref = {key: value for key in keys if (value := resource.ref.get(key)) and _goes_whole(key, value, clean)}
    title = clean(resource.title)
    if resource.kind == "message":
        title, with_summary = f"{ref.get('source', '').capitalize()} message".strip().capitalize(), False
        ref.pop("state", None)
    elif resource.title in resource.names() and resource.title not in ref.values():
        title = ""  # its title is only an address that stays behind
    summary = clean(resource.summary) if with_summary else ""
    said = {"kind": resource.kind, "title": title or resource.kind.capitalize(), "reach": resource.reach, "ref": ref}
    said |= {"summary": summary, "summary_by": resource.summary_by if summary else ""}
    return filled(said | {"access": "may need access" if resource.reach == "restricted" else ""})


def _goes_whole(key: str, value: str, clean: Cleaner) -> bool:
    """A part of an address is of no use with a hole in it."""
    return (clean.url(value) if key in ("url", "git") else clean(value)) == value
