"""The events of format 1 as the tool writes them.

At run time an event is a plain dict, which may also hold types, fields and words that are not listed here.
A base with no `type`, such as LinkFacts, serves where `{}` stands for no event.
"""

from collections.abc import Mapping
from typing import Any, Literal, NotRequired, TypedDict

from threadline.text.kinds import LinkKind, Reach

Actor = Literal["human", "agent", "tool", "model"]
StatusName = Literal["draft", "active", "parked", "dead-end", "landed", "closed"]
StateName = Literal["todo", "open", "loose_ends", "complete", "forgotten"]
FieldName = Literal[
    "title", "next_action", "goal", "problem", "summary", "about", "boundary", "thinking", "resume_pack"
]
RemarkType = Literal["step", "block", "ask", "note"]
PlaceKind = Literal["feature", "default", "detached", "folder"]
HowMerged = Literal["merged", "squashed", "rebased", "commits"]
TurnEnd = Literal["answered", "working", "interrupted", "left"]

Draft = dict[str, Any]  # from make.py, then signed and dated by its callers. The writer leaves out what is None.
Fields = Mapping[str, Any]  # any event or draft, for code that does not go by its type


class Envelope(TypedDict, total=False):
    """What any event may have. One from a log always has `id` and `ts`."""

    v: int
    id: str
    ts: str
    order: str
    by: Actor
    session: str
    host: str
    source: str
    imported: str
    author: str
    origin: str
    sender: str
    moved_from: str
    carried_from: str
    redacted: list[str]


class Opening(Envelope, total=False):
    title: str
    title_from: Literal["entry", "work"]
    parents: list[str]
    note_keys: list[str]
    repos: list[str]
    branch: str


class Open(Opening):
    type: Literal["open"]


class Set(Envelope):
    type: Literal["set"]
    field: FieldName
    value: str


class Decide(Envelope):
    type: Literal["decide"]
    what: str
    why: NotRequired[str]
    replaces: NotRequired[str]
    rejects: NotRequired[list[str]]
    rests_on: NotRequired[str]
    checksum: NotRequired[str]
    quote: NotRequired[str]


class Wait(Envelope):
    type: Literal["wait"]
    text: str
    kind: NotRequired[str]
    until: NotRequired[str]
    ref: NotRequired[str]


class Remark(Envelope):
    type: RemarkType
    text: str


class Resolve(Envelope):
    type: Literal["resolve"]
    item: str
    note: NotRequired[str]


class Retract(Envelope):
    type: Literal["retract"]
    item: str


class LinkFacts(Envelope, total=False):
    ref: str
    kind: LinkKind
    key: str
    service: str
    reach: Reach
    title: str
    title_from: str
    reach_from: str
    summary: str
    status: str
    assignee: str
    checks: str
    review: str
    merged_at: str
    branch: str
    own: bool


class Link(LinkFacts):
    type: Literal["link"]


class StatusFacts(Envelope, total=False):
    value: StatusName
    reason: str
    project: str
    merged_into: str


class Status(StatusFacts):
    type: Literal["status"]


class State(Envelope):
    type: Literal["state"]
    value: StateName


class Located(Envelope, total=False):
    worktree: str
    branch: str


class Binding(Located, total=False):
    repo: str
    clone: str
    upstream: str
    default: bool
    folder: bool
    born: str
    superseded: bool
    tickets: list[str]


class Bind(Binding):
    type: Literal["bind"]


class Unbind(Located):
    type: Literal["unbind"]


class Attach(Located):
    type: Literal["attach"]
    cwd: NotRequired[str]
    transcript: NotRequired[str]
    client: NotRequired[str]
    joined: NotRequired[str]
    pinned: NotRequired[bool]


class GitFacts(Located, total=False):
    """None is for facts that are still to be written. A log leaves them out."""

    commit: str | None
    dirty: int
    own_dirty: int
    unpushed: int | None
    ahead: int | None
    behind: int | None
    worked: bool | None
    merged: HowMerged | None
    merged_at: str | None
    gone: bool


class TurnFields(Envelope, total=False):
    messages: list[str]
    plans: list[str]
    commands: list[str]
    errors: list[str]
    answer: str
    unfinished: bool
    continues: bool
    worked: bool
    aside: bool
    messaging: bool
    names_thread: bool


class TurnEvent(TurnFields):
    type: Literal["turn"]


class CapturedFields(TypedDict, total=False):
    title: str
    title_from: Literal["user", "client"]
    pr_title: str
    first_request: str
    request: str
    said: list[str]
    said_ago: list[int]
    asides: list[str]
    withdrawn: list[str]
    turn: TurnEnd
    last_words: str
    earlier_answers: list[str]
    answers_ago: list[int]
    remains: list[str]
    remains_are_older: bool | None
    earlier_remains: list[str]
    asked: str
    unanswered: str
    running: str
    limit: bool
    proposed: bool
    recap: str
    summary: str
    plan: str
    todos: list[str]
    todo_ids: list[str]
    failing: list[str]
    files: list[str]
    commits: list[str]
    prs: list[str]
    tickets: list[str]
    worked_at: str
    reread: bool
    rewound_to: str
    whole: bool
    turns: list[TurnFields]  # only in a draft: see `events_in`
    links: list[Draft]  # likewise
    edits: int
    requests: int


class Heartbeat(GitFacts, CapturedFields):
    type: Literal["heartbeat"]
    read_to: NotRequired[str]


class Detach(GitFacts, CapturedFields):
    type: Literal["detach"]
    reason: NotRequired[str]
    left: NotRequired[bool]
    cut_off: NotRequired[bool]
    read_from: NotRequired[int]
    read_to: NotRequired[str]


class Evidence(GitFacts):
    type: Literal["evidence"]


class Handoff(Envelope):
    """A model's note on a session. The last three lists go together, an item for each decision."""

    type: Literal["handoff"]
    done: NotRequired[list[str]]
    remains: NotRequired[list[str]]
    questions: NotRequired[list[str]]
    decided: NotRequired[list[str]]
    reasons: NotRequired[list[str]]
    quotes: NotRequired[list[str]]


class Import(Envelope):
    """A receipt, which replay ignores."""

    type: Literal["import"]
    digest: str
    as_of: NotRequired[str]
    made: NotRequired[str]


Item = Decide | Wait | Remark  # in force until it is resolved
Entry = Open | Set | Item | Resolve | Link | Status | State
Event = Entry | Retract | Bind | Unbind | Attach | Heartbeat | Detach | TurnEvent | Evidence | Handoff | Import
