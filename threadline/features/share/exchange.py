"""A thread on its way out or in, and the names by which its copies know each other without giving anything away."""

from dataclasses import dataclass, field, replace

from threadline.events.event import digest
from threadline.events.schema import Draft, Envelope, Event, FieldName, LinkFacts
from threadline.threads.states import DerivedState
from threadline.threads.thread import Thread

KEY_PREFIX = "tl:"
# The texts that lead a page, and the fields that hold them here.
CORE_FIELDS: dict[str, FieldName] = {"problem": "problem", "goal": "goal", "state": "summary", "next": "next_action"}
CORE = ("title", *CORE_FIELDS, "question")


@dataclass(frozen=True)
class Resource:
    """Something that the work rests on. `ref` has the keys of the exchange format, a local `path` among them."""

    kind: str
    title: str
    reach: str
    ref: dict[str, str] = field(default_factory=dict)
    summary: str = ""
    summary_by: str = ""
    link: LinkFacts | None = None  # the entry that named it, if one did
    session: str = ""
    is_rewritten: bool = False  # the sender gave its summary

    def with_summary(self, summary: str, by: str) -> "Resource":
        return replace(self, summary=summary, summary_by=by, is_rewritten=True)

    def names(self) -> set[str]:
        """Each way in which a text could point at it."""
        linked = [self.link["ref"]] if self.link else []
        return {*linked, *(self.ref[key] for key in ("url", "key", "path") if key in self.ref)}


@dataclass(frozen=True)
class Material:
    """All that a copy is made from. `history` ends at `version`, when one was asked for."""

    derived: DerivedState
    history: list[Event]
    resources: list[Resource]
    key: str
    holder: str
    sender: str
    generator: str
    version: int | None = None
    private_since: list[Resource] = field(default_factory=list)  # linked after `version`

    @property
    def private(self) -> list[Resource]:
        return [*(each for each in self.resources if each.reach == "private"), *self.private_since]


@dataclass
class Incoming:
    """Each entry is a draft with its `ts`, `by`, `author`, and an `origin` that names it in every copy."""

    key: str  # names the work
    sender: str  # names whose copy this is
    digest: str  # names this very copy
    title: str
    author: str
    made: tuple[str, str] | None  # what it is as of, and when it was made; None when that is in the future
    speaks_for: tuple[str, ...] = ()  # the fields that are empty when it lacks them, not just unsaid
    fields: dict[str, Draft] = field(default_factory=dict)
    items: list[Draft] = field(default_factory=list)
    links: list[Draft] = field(default_factory=list)
    ended: list[Draft] = field(default_factory=list)  # `resolve` drafts, whose `origin` is their item's
    status_or_state: Draft | None = None
    repos: list[str] = field(default_factory=list)  # as its resources name them
    branch: str = ""  # of the latest work


def holder_key(thread: Thread) -> str:
    """Names this thread of this store. Its id would not do: that is made from the title."""
    return digest([thread.id, thread.opening.get("ts")])


def thread_key(thread: Thread) -> str:
    """Names the work. A thread that was imported keeps the name it came with, so a reply finds its way back."""
    source = thread.opening.get("imported")
    return source if isinstance(source, str) and source.startswith(KEY_PREFIX) else KEY_PREFIX + holder_key(thread)


def entry_key(key: str, event: Envelope) -> str:
    origin = event.get("origin")
    return origin if origin and event.get("imported") and is_key(origin) else digest([key, event["id"]])


def made_key(holder: str, *parts: str) -> str:
    """Names what exists only in a copy: an ask, an edited text, a summary. Its maker's store never imports it."""
    return f"{holder}-{digest(parts)}"


def is_key(value: object) -> bool:
    return isinstance(value, str) and len(value) in (12, 25) and not value.strip("0123456789abcdef-")
