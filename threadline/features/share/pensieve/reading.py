"""`pensieve-thread/2` and `context-card/1` to entries. Only the keys named here are read: never a path or a place."""

from typing import Any

from threadline.events import make
from threadline.events.event import FIELDS, STATES, digest, is_status, word
from threadline.events.schema import Draft
from threadline.features.share import local_paths
from threadline.features.share.exchange import CORE_FIELDS, KEY_PREFIX, Incoming, is_key, made_key
from threadline.features.share.pensieve.parsing import BadFile, Node
from threadline.features.share.pensieve.writing import ENTRY_TEXTS, SCHEMA, SHARED_FIELDS, filled
from threadline.features.share.quotes import SOURCES
from threadline.text import remotes, resources, times, urls
from threadline.text.kinds import REACHES, LinkKind
from threadline.text.strings import TEXT_LIMIT, excerpt
from threadline.threads.thread import ITEMS

_SCHEMAS = (SCHEMA, "context-card/1")
_CARD_STATES = ("latent", "conscious", "subconscious", "etched", "forgotten")
_STATES = {each: each for each in STATES} | dict(zip(_CARD_STATES, STATES, strict=True))
_STATES["closed"] = "complete"
_LINK_KINDS: dict[str, "LinkKind"] = {
    "pr": "pr",
    "ticket": "ticket",
    "message": "message",
    "code": "file",
    "file": "file",
}
_MOST_REPOSITORIES = 20
_EARLIEST = "1973-03-04T00:00:00.000Z"


def incoming(data: dict[str, Any], now: str, path: str = "") -> Incoming:
    """Raises BadFile. `path` says which of a file's threads this is."""
    node = Node(data, path)
    if (schema := node.text("schema", required=True)) not in _SCHEMAS:
        raise BadFile(f"is in the format {excerpt(schema, 40)!r}; threadline reads {' and '.join(_SCHEMAS)}")
    return _Reader(node, now).read()


class _Reader:
    def __init__(self, node: Node, now: str) -> None:
        self.node, self.core = node, node.child("core")
        self.author = excerpt(node.child("origin").text("by"), 100) or "unknown"
        made = node.time("made_at", required=True)
        self.latest = max(min(made, now), _EARLIEST)  # no entry is later than its file, nor than the present
        as_of = self.core.time("as_of") or node.time("last_activity") or made
        self.as_of = self._within(as_of)
        holder = node.data["copy"].get("from") if isinstance(node.data.get("copy"), dict) else None
        self.is_ours = is_key(holder)
        self.sender = str(holder) if self.is_ours else digest(self.author)
        self.made = None if times.is_future(made, now) else (self.as_of if self.is_ours else made, made)

    def read(self) -> Incoming:
        node, name = self.node, self.node.text("id", required=True)
        key = name if name.startswith(KEY_PREFIX) and is_key(name[3:]) else KEY_PREFIX + digest(name)
        title = node.text("title") or node.text("label") or node.text("title", required=True)
        found = Incoming(key, self.sender, digest(node.data), title, self.author, self.made)
        if self.is_ours:
            self._read_our_keys(found)
        else:
            self._read_common_keys(found)
        if ask := node.text("ask"):
            asked = {"ts": self.latest, "by": "human"}
            found.items.append(self._made(make.remark("ask", ask)) | asked)
        for resource in node.children("resources"):
            if link := self._link(resource):
                found.links.append(link)
            elif note := self._summary(resource):
                found.items.append(note)
        named = [_repository_of(resource.child("ref")) for resource in node.children("resources")]
        if self.is_ours and (repository := _repository_of(node.child("place"))):
            named.insert(0, repository)
            found.branch = node.child("place").text("branch")[:300]
        else:
            refs = [resource.child("ref") for resource in node.children("resources")]
            found.branch = next((ref.text("branch")[:300] for ref in refs if _names_a_branch(ref)), "")
        found.repos = list(dict.fromkeys(filter(None, named)))[:_MOST_REPOSITORIES]
        found.status_or_state = self._status_or_state(has_an_ask=bool(ask))
        return found

    def _read_our_keys(self, found: Incoming) -> None:
        found.speaks_for = FIELDS if self.node.text("locality") == "local" else SHARED_FIELDS
        for each in self.node.children("fields"):
            if (field := each.text("field")) in FIELDS[1:]:
                found.fields[field] = self._signed(each, make.set_field(field, each.text("value")))
        for kind, name in ITEMS.items():
            for each in self.node.children(name):
                said = {key: each.text(key, required=not at) for at, key in enumerate(ENTRY_TEXTS[kind])}
                if kind == "wait":
                    said |= {"until": each.time("until"), "ref": ref if _is_remote(ref := each.text("ref")) else ""}
                found.items.append(self._signed(each, {"type": kind, **said}))
        for each in self.node.children("ended"):
            found.ended.append(self._signed(each, {"type": "resolve", "note": each.text("note")}))
        if "goal" not in found.fields and (goal := self.core.text("goal")):  # quoted by the sender
            found.fields["goal"] = self._made(make.set_field("goal", goal))
        self._read_steps(found)
        self._read_quoted_questions(found)

    def _read_steps(self, found: Incoming) -> None:
        """The first is the next action, and the others are queued behind it, in the sender's order."""
        queued = {draft["text"]: draft for draft in found.items if draft["type"] == "step"}
        texts = [_step_text(step) for step in self.node.children("left", "step") if step.text("step")]
        if not texts and "next_action" not in found.fields:
            texts = [self.core.text("next")]
        texts = list(dict.fromkeys(filter(None, [*texts, *queued])))
        if texts and "next_action" not in found.fields:
            found.fields["next_action"] = self._made(make.set_field("next_action", texts.pop(0)))
        steps = [queued.get(text) or self._made(make.remark("step", text) | {"source": "left"}) for text in texts]
        found.items = [draft for draft in found.items if draft["type"] != "step"]
        found.items += [step | {"ts": self.latest} for step in steps]

    def _read_quoted_questions(self, found: Incoming) -> None:
        """The newest question leads, so these are dated before the recorded ones, and the first comes last."""
        before = min((draft["ts"] for draft in found.items if draft["type"] == "ask"), default=self.as_of)
        for question in self.node.children("asked"):
            asked = make.remark("ask", question.text("text", required=True)) | {"source": "question"}
            found.items.insert(0, self._made(asked) | {"ts": before})

    def _read_common_keys(self, found: Incoming) -> None:
        said = {field: self.core.text(name) for name, field in CORE_FIELDS.items()}
        question, steps = self.core.text("question"), self.node.children("left", "step")
        handed = self.node.child("handoff").text("next")
        said["next_action"] = said["next_action"] or (handed if handed != question else "")
        said["next_action"] = said["next_action"] or next((each.text("step") for each in steps), "")
        for field in filter(said.get, said):
            found.fields[field] = self._made(make.set_field(field, said[field]))
        found.items += [self._made(make.remark("ask", question) | {"source": "question"})] if question else []
        for name, label in (("since_last_session", "Since the last session"), ("outdated", "Outdated")):
            found.items += self._note(label, "; ".join(each.text("text") for each in self.node.children(name, "text")))
        found.items += self._left(found) + self._note("Last words", self.node.text("last_words"))

    def _left(self, found: Incoming) -> list[Draft]:
        steps = [step for each in self.node.children("left", "step") if (step := each.text("step"))]
        is_only_next = steps == [found.fields.get("next_action", {}).get("value")]
        return [] if is_only_next else self._note("Left to do", "; ".join(steps))

    def _note(self, label: str, text: str) -> list[Draft]:
        whole = f"{label}: {text}".encode()[:TEXT_LIMIT].decode(errors="ignore")
        return [self._made(make.note(whole))] if text else []

    def _link(self, resource: Node) -> Draft | None:
        ref, kind, reach = resource.child("ref"), resource.word("kind"), resource.word("reach")
        url = ref.text("url") or ref.text("web")
        target = url if urls.is_web(url) else ref.text("key")
        if not _is_remote(target):
            return None
        is_private = reach not in REACHES or resources.resource(target).reach == "private"
        link = make.link(target, _LINK_KINDS.get(kind, "page"))
        link |= {"reach": "private" if is_private else reach, "service": ref.text("source"), "key": ref.text("key")}
        link |= {"title": title if (title := resource.text("title")) != target else ""}
        return self._signed(resource, link | {"summary": resource.text("summary"), "status": ref.text("state")})

    def _summary(self, resource: Node) -> Draft | None:
        """What cannot be opened from here is kept as a note, if the file says anything about it."""
        title, summary = resource.text("title"), resource.text("summary")
        is_open = resource.word("reach") in set(REACHES) - {"private"}
        if not summary or not is_open or resource.word("kind") == "folder":
            return None
        label = local_paths.without_paths(title, (), ()) or resource.word("kind")
        return self._note(label, summary)[0]

    def _status_or_state(self, *, has_an_ask: bool) -> Draft:
        """A thread that asks something of its reader arrives open, so that it is seen."""
        given = self.node.data.get("state")
        state = Node({"value": given}, "state.") if isinstance(given, str) else self.node.child("state")
        if (value := _STATES.get(word(state.text("value", required=True)))) is None:
            raise state.bad("value", f"is {excerpt(state.text('value'), 40)!r}; it must be one of {', '.join(STATES)}")
        status = self.node.child("status") if self.is_ours else Node({})
        if is_status(name := status.text("value")) and name != "active" and not has_an_ask:
            return self._signed(status, make.status(name, status.text("reason")))
        # What threadline derived from the sender's clock is derived again here.
        is_derived = self.is_ours and state.text("set_by") == "auto" and value != "complete"
        return self._made(make.state("open" if has_an_ask or is_derived else value))

    def _signed(self, entry: Node, said: Draft) -> Draft:
        """With the entry's own author and date, where the file is ours and has them."""
        draft = self._made(said)
        if self.is_ours:
            by, key = entry.text("by"), entry.data.get("id")
            draft |= filled({"author": excerpt(entry.text("author"), 100), "origin": key if is_key(key) else ""})
            draft |= {"by": by if by in ("human", "agent", "tool") else None}
            draft["ts"] = self._within(entry.time("at") or self.as_of)
        return draft

    def _made(self, said: Draft) -> Draft:
        origin = made_key(self.sender, *map(str, filled(said).values()))
        content = filled(said) | ({"value": said["value"]} if "value" in said else {})
        return content | {"ts": self.as_of, "by": "agent", "author": self.author, "origin": origin}

    def _within(self, instant: str) -> str:
        return max(min(instant, self.latest), _EARLIEST)


def _step_text(step: Node) -> str:
    if step.text("from") == "interrupted":  # as a plain step, it would be taken for an order
        return f"({SOURCES['interrupted']}) {step.text('step')}"
    return step.text("step")


def _names_a_branch(ref: Node) -> bool:
    return bool(ref.text("branch") and _repository_of(ref))


def _repository_of(ref: Node) -> str:
    """The repository that a resource is in, if it says. Of one on the sender's disk, only the folder's name."""
    given = (ref.text("git") or ref.text("repo"))[:300].lower().rstrip("/").removesuffix(".git")
    if given.startswith(("/", "~", "file:")):
        return given.rpartition("/")[2]
    if ":" in given and not given.startswith("commit:"):
        return remotes.remote_name(given)
    return given


def _is_remote(ref: str) -> bool:
    """An address or a ticket's key, and so nothing on this disk."""
    return urls.is_web(ref) or resources.resource(ref).kind == "ticket"
