"""A thread as `pensieve-thread/2`, to keep or to send. Every key is named here, and every text is cleaned."""

import shlex
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from threadline.events.event import ENTRIES, FIELDS, STATES, field_name, is_understood, wording
from threadline.events.schema import Envelope, Event, State
from threadline.features.share import story
from threadline.features.share.exchange import CORE_FIELDS, Material, Resource, entry_key, made_key
from threadline.features.share.outgoing import Cleaner
from threadline.features.share.quotes import Quote, quotes_of
from threadline.text import times
from threadline.text.strings import excerpt
from threadline.threads.handoff import with_noted_decisions
from threadline.threads.open_item import OpenItem
from threadline.threads.open_items import open_items
from threadline.threads.replay import standing_events
from threadline.threads.thread import BY_A_MODEL, ITEMS
from threadline.threads.turns import StoredTurn
from threadline.threads.versions import versions_in

SCHEMA, SCRIPT_ID = "pensieve-thread/2", "pensieve-thread"
Document = dict[str, Any]

ENTRY_TEXTS = {
    "decide": ("what", "why"),
    "wait": ("text", "kind"),
    "block": ("text",),
    "ask": ("text",),
    "note": ("text",),
    "step": ("text",),
}
_STATES = {"draft": "todo", "parked": "loose_ends", "dead-end": "complete", "landed": "complete", "closed": "complete"}
_TIMELINE = 40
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


def filled(data: Mapping[str, Any]) -> Document:
    return {key: value for key, value in data.items() if value not in (None, "", [], {})}


class Writer:
    """`edits` replace recorded core texts. Only these `quotes` are told, and of a model's note only what is `done`."""

    def __init__(
        self,
        material: Material,
        clean: Callable[[str], str],
        edits: Mapping[str, str],
        quotes: list[Quote],
        done: list[str],
    ) -> None:
        self.material, self.clean, self.edits = material, clean, edits
        self.derived, self.thread = material.derived, material.derived.thread
        self.quotes, self.done = quotes, done
        self.kept = standing_events(material.history)
        self.in_force = {each["id"] for each in (*self.derived.waits, *self.thread.fields.values())}
        self.in_force |= {each for kind in ITEMS if kind != "wait" for each in self.thread.items(kind)}

    def document(self, locality: str, fields: tuple[str, ...], resources: list[Document], ask: str = "") -> Document:
        material, thread, now = self.material, self.thread, self.derived.now
        entries = {name: self._entries(kind) for kind, name in ITEMS.items()}
        values = [entry for name in fields if (entry := self._field(name))]
        said = {entry["field"]: entry["value"] for entry in values}
        left = self._steps_after_the_declared()
        asked = [self._quoted("text", quote) for quote in self.quotes if quote.kind == "question"]
        goals = [self._quoted("text", quote) for quote in self.quotes if quote.kind == "goal"]
        core = {name: said.get(field, "") for name, field in CORE_FIELDS.items()}
        core["question"] = entries["questions"][-1]["text"] if entries["questions"] else ""
        sources = {}
        for name, key, stand_ins in (("goal", "text", goals), ("next", "step", left), ("question", "text", asked)):
            if stand_ins and not core[name]:
                core[name], sources[name] = stand_ins[0][key], stand_ins[0].get("from")
        as_of = min(max((event["ts"] for event in material.history), default=now), now)
        return filled(
            {
                "schema": SCHEMA,
                "id": material.key,
                "title": self.clean(self.edits.get("title", thread.title)) or "Untitled thread",
                "kind": "ticket" if any(each["kind"] == "ticket" for each in resources) else "work",
                "locality": locality,
                "state": self._state(),
                "made_at": now,
                "last_activity": self.derived.last_activity,
                "last_session": thread.last_session().get("last"),
                "origin": filled({"by": self.clean(material.sender), "generator": material.generator}),
                "ask": self.clean(ask),
                "core": filled(core | {"as_of": as_of}),
                "left": left,
                "resources": resources,
                "handoff": filled({"next": core["next"], **_commands(resources)}),
                "history": [self._override(each) for each in thread.overrides if each["value"] in STATES],
                # The keys from here on are threadline's own.
                "copy": filled({"from": material.holder, "version": material.version}),
                "status": self._status(),
                "fields": values,
                **entries,
                "asked": asked,
                "quoted": filled(sources),
                "ended": self._ended(),
                "client_changes": story.client_changes(thread, self.clean),
            }
        )

    def _steps_after_the_declared(self) -> list[Document]:
        """In order. What the sender has rewritten does not come back as a step."""
        steps = open_items(self.derived).steps
        if "next_action" in self.thread.fields:
            steps = steps[1:]
        if "state" in self.edits:
            steps = [step for step in steps if step.source not in ("note", "summary")]
        return [told | {"who": "agent"} for step in steps if (told := self._step(step)).get("step")]

    def _step(self, step: OpenItem) -> Document:
        if not step.is_quoted:
            return {"step": self.clean(step.text)}
        return next((self._quoted("step", quote) for quote in self.quotes if quote.item == step), {})

    def _quoted(self, key: str, quote: Quote) -> Document:
        mark = BY_A_MODEL if quote.source == "note" else ""
        return {key: mark + self.clean(quote.text), "from": quote.source}

    def timeline(self, shows: Callable[[Event], bool], most: int | None = None) -> list[Document]:
        """Newest first. A text is cleaned whole, and only then cut short."""
        found = []
        for version in reversed(versions_in([event for event in self.kept if shows(event)], whole_texts=True)):
            source = "git" if version.event["type"] not in ENTRIES else self.byline(version.event).get("author")
            for change in reversed(version.changes):
                label, colon, text = change.partition(": ")
                cleaned = self.clean(text if colon and label.isalpha() else change)
                title = f"{label}: {cleaned}" if colon and label.isalpha() else cleaned
                if cleaned or label == "started":
                    title = "started" if label == "started" else excerpt(title, 200)
                    why = self.clean(version.event.get("why", "")) if version.event["type"] == "decide" else ""
                    found.append(filled({"at": version.ts, "source": source or "thread", "title": title, "why": why}))
            if most and len(found) >= most:
                break
        return found[:most]

    def byline(self, event: Envelope) -> Document:
        by = event["by"] if event.get("by") in ("human", "agent", "tool") else ""
        name = self.material.sender
        known = {"human": name, "agent": f"{name}'s agent" if name else "", "model": "a model"}
        author = event.get("author") or known.get(event.get("by", "")) or by
        key = entry_key(self.material.key, event)
        return filled({"id": key, "at": event["ts"], "by": by, "author": self.clean(author or event.get("by", ""))})

    def _edited(self, name: str) -> Document:
        key = made_key(self.material.holder, name, self.edits[name])
        return self.byline({"id": "", "ts": self.derived.now, "by": "human"}) | {"id": key}

    def _field(self, field: str) -> Document | None:
        name = next((name for name in CORE_FIELDS if CORE_FIELDS[name] == field), field)
        text, event = self.thread.text(field), self.thread.fields.get(field) or self.thread.handoff
        if not (value := self.clean(self.edits.get(name, text or (self._noted() if field == "summary" else "")))):
            return None
        byline = self.byline(event) if event and name not in self.edits else self._edited(name)
        return {"field": field, "value": value} | byline

    def _noted(self) -> str:
        """The summary, where nobody has written one."""
        parts = {
            "Done": self.done,
            "Left": [quote.text for quote in self.quotes if (quote.kind, quote.source) == ("step", "note")],
        }
        said = [f"{name}: {'; '.join(each.rstrip('.') for each in texts)}." for name, texts in parts.items() if texts]
        return BY_A_MODEL + " ".join(said) if said else ""

    def _entries(self, kind: str) -> list[Document]:
        found = []
        for event in self.derived.waits if kind == "wait" else self.thread.items(kind).values():
            entry = {name: self.clean(str(event.get(name, ""))) for name in ENTRY_TEXTS[kind]}
            if event["type"] == "wait":
                ref = event.get("ref", "") if entry["kind"] != "thread" else ""  # another thread's id holds its title
                entry |= {
                    "ref": ref if self.clean(ref) == ref else "",
                    "until": times.read_logged(event.get("until")) or "",
                }
            if entry[ENTRY_TEXTS[kind][0]]:
                found.append(filled(entry) | self.byline(event))
        if kind == "ask" and "question" in self.edits:
            text = self.clean(self.edits["question"])
            found[-1:] = [{"text": text} | self._edited("question")] if text else []
        return found

    def _ended(self) -> list[Document]:
        """The entries that an earlier copy may have held, and that are no longer in force."""
        endings = {event["item"]: event for event in self.kept if event["type"] == "resolve"}
        found = []
        for event in with_noted_decisions(self.material.history):
            if event["type"] in ITEMS and is_understood(event) and event["id"] not in self.in_force:
                ending = endings.get(event["id"]) or endings.get(wording(event))
                said = self.byline(ending) | {"note": self.clean(ending.get("note", ""))} if ending else {}
                found.append(filled(said | {"id": entry_key(self.material.key, event)}))
        return found

    def _state(self) -> Document:
        thread = self.thread
        if thread.status == "active":
            set_by = "user" if thread.override else "auto"
            return {"value": self.derived.state, "why": self.derived.reason, "set_by": set_by}
        why = ": ".join(filter(None, (thread.status, self.clean(thread.status_event.get("reason", "")))))
        set_by = {"agent": "agent", "tool": "auto"}.get(thread.status_event.get("by", ""), "user")
        return {"value": _STATES[thread.status], "why": why, "set_by": set_by}

    def _status(self) -> Document:
        event = self.thread.status_event
        said = {"value": self.thread.status, "reason": self.clean(event.get("reason", ""))}
        return filled(said) | (self.byline(event) if event else {})

    def _override(self, event: State) -> Document:
        return {"at": event["ts"], "state": event["value"], "by": "user", "reason": "set by hand"}

    def resource(self, resource: Resource, said: Document) -> Document:
        """`said` with who linked it, or else with a name that only this store's copies use."""
        made = {"id": made_key(self.material.holder, said["kind"], said["title"], said.get("summary", ""))}
        return filled(said) | (self.byline(resource.link) if resource.link else made)


def _commands(resources: list[Document]) -> Document:
    """How a reader gets the work, and its state of the day."""
    refs = [
        (each["kind"], each["ref"]) for each in resources if each["reach"] == "git" and "url" in each.get("ref", {})
    ]
    prs = [ref for kind, ref in refs if kind == "pr" and ref.get("state") not in ("merged", "closed")]
    on_github = [ref["url"] for ref in prs if "/pull/" in ref["url"]]
    start = [shlex.join(["gh", "pr", "checkout", url]) for url in on_github[-1:]] or [
        f"{shlex.join(['git', 'fetch', ref['git'], ref['commit']])} && git switch --detach FETCH_HEAD"
        for kind, ref in refs
        if kind == "branch" and "git" in ref and "commit" in ref
    ]
    return {"start": start, "refresh": [shlex.join(["gh", "pr", "view", url]) for url in on_github]}


def local_copy(material: Material, resume: str | None) -> Document:
    thread = material.derived.thread
    writer = Writer(material, str.strip, {}, quotes_of(material.derived), noted_as_done(material))
    resources = [
        writer.resource(each, {name: getattr(each, name) for name in ("kind", "title", "reach", "ref", "summary")})
        for each in material.resources
    ]
    document = writer.document("local", FIELDS[1:], resources)
    return document | filled(
        {
            "since_last_session": [news["text"] for news in material.derived.news],
            "last_words": thread.last_words,
            "timeline": writer.timeline(lambda _: True),
            "place": _place(material.resources, str.strip),
            "commits": story.commits(material, str.strip),
            "turns": story.turns_told(thread, thread.turns, str.strip),
            "local": filled({"thread": thread.id, "resume": resume}),
        }
    )


def noted_as_done(material: Material) -> list[str]:
    note = material.derived.thread.handoff
    return note.get("done", []) if note else []


def _place(resources: Iterable[Resource], clean: Callable[[str], str]) -> Document:
    """The repository and the branch of the latest work, by which an import is found there."""
    for resource in resources:
        if resource.kind == "folder" and "branch" in resource.ref:
            place = {key: resource.ref[key] for key in ("repo", "branch")}
            return place if all(clean(name) == name for name in place.values()) else {}
    return {}


def shared_copy(writer: Writer, going: list[Resource], clean: Cleaner, ask: str, turns: list[StoredTurn]) -> Document:
    """`going` are the resources that the sender left in, and `turns` those that go out whole."""
    material, edits = writer.material, writer.edits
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

    return writer.document("shared", SHARED_FIELDS, resources, ask) | filled(
        {
            "timeline": writer.timeline(shows, most=_TIMELINE),
            "place": _place(going, clean),
            "commits": story.commits(material, clean) if all_changes else [],
            "turns": story.turns_told(writer.thread, turns, clean),
        }
    )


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
