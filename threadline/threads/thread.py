"""Where a thread stands once its events are folded. It holds plain data only, so that it can be cached as it is."""

import zlib
from typing import Any, Literal, TypedDict

from threadline.events import schema
from threadline.text.strings import excerpt, shortened
from threadline.threads.turns import TURNS_IN_A_HEAD, StoredTurn, bounded, with_messages_of


class SessionRecord(TypedDict, total=False):
    id: str
    started: str
    last: str
    ended: str | None
    host: str | None
    worktree: str
    branch: str
    cwd: str
    transcript: str
    client: str
    read_to: str
    joined: str
    pinned: bool
    briefed: bool  # it was attached while it ran, and not only by backfill
    cut_off: bool
    limit: bool
    proposed: bool  # its last answer is a plan that nobody has accepted
    left: bool
    commit: str | None
    dirty: int
    turn: schema.TurnEnd
    took_part: bool
    worked: bool
    aside: bool
    answered: int


class Reply(TypedDict):
    """What a person said when they resolved an item."""

    id: str
    ts: str
    about: str
    words: str
    is_history: bool  # an agent has worked and answered since


class News(TypedDict):
    ts: str
    kind: str
    text: str


# Where a name for the work may come from: see naming.py.
Clue = Literal["user", "pr", "client", "unmarked", "plan", "commit", "entry", "branch", "request", "worktree"]

# The entries that stay in force until resolved, by event type.
ITEMS = {
    "decide": "decisions",
    "wait": "waits",
    "block": "blocks",
    "ask": "questions",
    "note": "notes",
    "step": "queued_steps",
}
RESOLVABLE = ("wait", "block", "ask", "step", "decide")  # those of them that `resolve` ends

WORK_IN_A_COMMIT = 4  # counted in edits, both for a stale next action and for the nudge

FILES_NAMED = 12  # in a brief
ANSWERS_KEPT = 3
_PLAN_HEADING = 120
SAID_LENGTH = 400  # of each excerpt in `said`
FROM_AN_AGENT = "(from the agent that started it) "  # stands before such a request
BY_A_MODEL = "[by a model] "
RULES = "rules"  # the `source` of the thread that holds a repository's rules
MESSAGE_ID = "said-"  # stands before the checksum of a message of the user
NO_HASH = "?"  # stands for the hash of a commit that printed none

# A head keeps the newest of each collection: this many at most.
_HEAD_SIZES = {
    "decisions": 30,
    "waits": 30,
    "blocks": 30,
    "questions": 30,
    "notes": 5,
    "links": 100,
    "sessions": 20,
    "last_entries": 20,
    "places": 100,
    "git": 100,
    "files": 100,
    "commits": 20,
    "tickets": 20,
    "prs": 20,
}
_QUEUED_IN_A_HEAD = 30  # of these it keeps the oldest
_HEAD_LISTS = {"news": 10, "overrides": 5, "damage": 20, "said": 40}


class Thread:
    """Collections are dicts in order of last change, oldest first."""

    def __init__(self, id: str) -> None:
        self.id = id
        self.opened: schema.Open | None = None
        self.fields: dict[str, schema.Set] = {}  # the `set` in force, by field
        self.status: schema.StatusName = "active"
        self.status_event: schema.StatusFacts = {}
        self.override: schema.State | None = None
        self.overrides: list[schema.State] = []

        self.decisions: dict[str, schema.Decide] = {}  # these six by event id
        self.waits: dict[str, schema.Wait] = {}
        self.blocks: dict[str, schema.Remark] = {}
        self.questions: dict[str, schema.Remark] = {}
        self.notes: dict[str, schema.Remark] = {}
        self.queued_steps: dict[str, schema.Remark] = {}  # behind the next action
        self.links: dict[str, schema.Link] = {}  # by ref
        self.last_entries: dict[str, str] = {}  # each session's last entry's id

        self.places: dict[str, schema.Bind] = {}  # the `bind` in force, by place key
        self.git: dict[str, schema.GitFacts] = {}  # the last event with git facts, by place key
        self.sessions: dict[str, SessionRecord] = {}

        # The conversation, in order of last change. A head has the last few turns, and some of the messages before.
        self.turns: list[StoredTurn] = []
        self.earlier_messages: list[str] = []
        self.whole_plan = ""
        self.unread_answers: dict[str, str] = {}  # only while folding: see `read_last_answer`

        self.clues: dict[Clue, list[str]] = {}
        self.captured_title = ""  # the best of those
        self.named_from = 0  # a checksum of all that it was made from
        self.has_begun_work = False
        self.work_request = ""  # the request that ordered the work, whole: see goal.py
        self.first_request = ""
        self.has_goal = False  # the first request names the work
        self.request = ""
        self.said: list[tuple[str, str]] = []  # by the user, each with its session
        self.resolved_messages: list[str] = []  # the ids of those that were withdrawn as corrections
        self.last_words = ""  # the agent's, which in mid-turn are no answer
        self.answers: list[str] = []  # the last few
        # What was quoted as left. Only `open_items` says which of it is still open.
        self.remains: list[str] = []  # by the last answer
        self.answered_at = ""
        self.earlier_remains: dict[str, str] = {}  # each with when it was said
        self.ticked_off: dict[str, str] = {}  # quoted steps that were resolved, as `same_words`, each with when
        self.carried: list[str] = []  # the ids of the entries that `merge` took from its parents
        self.asked = ""
        self.answered_questions: list[str] = []  # quoted ones that were resolved since the last request
        self.turn_at = ""  # when the last turn was logged
        self.replies: list[Reply] = []  # the last few
        self.turn: schema.TurnEnd | Literal["", "unread"] = ""  # how the last one ended
        self.unanswered = ""
        self.running = ""
        self.recap = ""
        self.compaction = ""
        self.plan = ""
        self.todos: list[str] = []
        self.handoff: schema.Handoff | None = None  # the latest
        self.noted_steps: list[str] = []  # what that says is left, until work goes on
        self.noted_questions: list[str] = []  # what it asks, until the next turn
        self.todos_at = ""
        self.todo_ids: list[str] = []
        self.failing: list[str] = []  # each a command and its failing names, a line each
        # The session of the plan, the todos and the failures, until a later one outranks it.
        self.set_by: dict[str, str] = {}
        self.worked_at = ""  # the last edit or commit
        self.prs: dict[str, None] = {}
        self.files: dict[str, None] = {}
        self.commits: dict[str, None] = {}  # "<hash> <subject>"
        self.tickets: dict[str, None] = {}  # keys seen in requests, commits and branch names
        self.work_since_next = 0

        self.recorded = False  # a person or an agent has said something
        self.activity: list[str] = []  # the last few times; several, since a clock may have been wrong
        self.seen = ""  # when a session was last briefed, or a person last wrote
        self.steered_at = ""  # when a person last set the next step or decided something
        self.news: list[News] = []  # what evidence has shown since then
        self.latest = ""  # the last position in the logs
        self.damage: list[dict[str, Any]] = []  # in a head: only what has not been acknowledged
        self.unreadable = False  # one of its logs is, so this is not all of it
        self.redacted = False
        self.omitted: dict[str, int] = {}  # in a head: how many of each collection are left out
        self.omitted_sessions = 0  # in a head: a Bloom filter of their ids

    def text(self, field: str) -> str:
        return self.fields[field]["value"] if field in self.fields else ""

    @property
    def opening(self) -> schema.Opening:
        return self.opened or {}

    @property
    def title(self) -> str:
        return self.text("title") or self.captured_title or self.opening.get("title") or self.id

    @property
    def has_given_title(self) -> bool:
        """Whether a person or an agent has named it on purpose."""
        return "title" in self.fields or not self._was_opened_unnamed

    @property
    def _was_opened_unnamed(self) -> bool:
        return self.opening.get("by") == "tool" or "title_from" in self.opening

    @property
    def parents(self) -> list[str]:
        return list(self.opening.get("parents", ()))

    @property
    def holds_rules(self) -> bool:
        """True if its decisions are a repository's rules. A colleague's copy sets none."""
        return self.opening.get("source") == RULES and "sender" not in self.opening

    @property
    def user_messages(self) -> list[str]:
        """What the user said about the work, oldest first. A head has the first, the latest and some corrections."""
        return self.earlier_messages + [text for turn in self.turns if not turn["aside"] for text in turn["messages"]]

    @property
    def new_replies(self) -> list[Reply]:
        return [reply for reply in self.replies if not reply["is_history"]]

    @property
    def turn_count(self) -> int:
        return self.omitted.get("turns", 0) + len(self.turns)

    @property
    def last_answer(self) -> str:
        """The last final answer about the work, whole where it was kept so."""
        for turn in reversed(self.turns):
            if turn["answer"] and not turn["aside"] and not turn["unfinished"]:
                return turn["answer"]
        return "".join(self.answers[-1:])

    @property
    def accepted_plan(self) -> str:
        """The plan whose work goes on, whole where it was kept so."""
        return self.plan and (self.whole_plan or self.plan)

    @property
    def merged_into(self) -> str:
        """The thread that `merge` made of this one, if any."""
        target = self.status_event.get("merged_into")
        return target if isinstance(target, str) else ""

    def files_relative_to(self, worktree: str) -> set[str]:
        """Its files, named as git names them in this worktree."""
        return {path.removeprefix(f"{worktree}/") for path in self.files}

    def was_opened_by(self, session_id: str) -> bool:
        """Whether that session started the thread without naming it, and so its client may."""
        return self._was_opened_unnamed and self.opening.get("session") == session_id

    def items(self, event_type: str) -> dict[str, schema.Item]:
        return getattr(self, ITEMS[event_type])  # type: ignore[no-any-return]

    def links_of(self, kind: str) -> list[schema.Link]:
        return [link for link in self.links.values() if link.get("kind", "").lower() == kind]

    def repo_at(self, place: str) -> str | None:
        return self.places[place].get("repo") if place in self.places else None

    def ticket_keys(self) -> list[str]:
        linked = [str(link.get("key") or link["ref"]).upper() for link in self.links_of("ticket")]
        return list(dict.fromkeys([*linked, *self.tickets]))

    def made(self, commit: str) -> bool:
        """Whether one of its sessions made the commit."""
        return any(each[:7] == commit[:7] for each in self.commits)

    def last_session(self) -> SessionRecord:
        """One that only asked a side question does not count."""
        counted = (each for each in reversed(self.sessions.values()) if self.took_part(each) or "aside" not in each)
        return next(counted, None) or {}

    def took_part(self, session: SessionRecord) -> bool:
        return "took_part" in session or session["id"] in self.last_entries

    @property
    def closing_question(self) -> str:
        """What the last turn asked. A session that ended on a plan has asked whether to carry it out."""
        session = next(filter(self.took_part, reversed(self.sessions.values())), None)
        if self.asked or not session or not (session.get("proposed") and session.get("ended")):
            return self.asked
        heading = self.last_answer.strip().partition("\n")[0].strip("#* ")
        return f'Approve the plan "{excerpt(heading, _PLAN_HEADING)}"?'

    @property
    def marked_steps(self) -> list[str]:
        """The note's steps, as they stand among `earlier_remains`."""
        return [BY_A_MODEL + step for step in self.noted_steps]

    @property
    def open_todos(self) -> list[str]:
        """None once a later session has worked without them."""
        return self.todos if "todos" in self.set_by else []

    def in_force(self, event_id: str) -> schema.Envelope | None:
        """The entry with this id, while nothing has replaced or resolved it."""
        current: list[schema.Envelope | None]
        current = [*self.fields.values(), *self.links.values(), self.status_event, self.override]
        found = (self.items(kind).get(event_id) for kind in ITEMS)
        return next((entry for entry in (*found, *current) if entry and entry["id"] == event_id), None)

    def may_have_omitted(self, session_id: str) -> bool:
        bits = _filter_bits(session_id)
        return self.omitted_sessions & bits == bits

    def head(self) -> "Thread":
        """The part of bounded size that the board, a brief and a write need."""
        head = restored(vars(self))
        head.omitted = dict(self.omitted)
        for session_id in list(self.sessions)[: -_HEAD_SIZES["sessions"]]:
            head.omitted_sessions |= _filter_bits(session_id)
        for name, size in _HEAD_SIZES.items():
            whole = getattr(self, name)
            if len(whole) > size:
                setattr(head, name, {key: whole[key] for key in list(whole)[-size:]})
                # Only what is added once can be counted without the whole at hand.
                head.omitted[name] = self.omitted.get(name, 0) + len(whole) - size if name in ITEMS.values() else 1
        if (unqueued := len(self.queued_steps) - _QUEUED_IN_A_HEAD) > 0:
            head.queued_steps = dict(list(self.queued_steps.items())[:_QUEUED_IN_A_HEAD])
            head.omitted["queued_steps"] = self.omitted.get("queued_steps", 0) + unqueued
        head.turns = [bounded(turn) for turn in self.turns[-TURNS_IN_A_HEAD:]]
        if dropped := self.turns[:-TURNS_IN_A_HEAD]:
            head.earlier_messages = with_messages_of(dropped, self.earlier_messages)
            head.omitted["turns"] = self.omitted.get("turns", 0) + len(dropped)
        head.damage = [fault for fault in self.damage if not fault.get("acknowledged")]
        head.news = sorted(self.news, key=lambda news: news["kind"] == "wait")  # an ended wait is the last to go
        if (unsaid := len(self.said) - _HEAD_LISTS["said"]) > 0:
            head.omitted["said"] = self.omitted.get("said", 0) + unsaid
        for name, size in _HEAD_LISTS.items():
            setattr(head, name, getattr(head, name)[-size:])
        return head


def _filter_bits(text: str) -> int:
    checksum = zlib.crc32(text.encode(errors="replace"))
    return 1 << (checksum & 0x3FFF) | 1 << (checksum >> 18)


def restored(state: dict[str, Any]) -> Thread:
    thread = Thread.__new__(Thread)
    vars(thread).update(state)
    return thread


def same_words(step: str) -> str:
    """What two spellings of one step have in common."""
    return " ".join(step.casefold().split()).rstrip(".")


def message_id(text: str) -> str:
    """What a `resolve` names a message of the user by. It holds none of the words, so none outlives a redaction."""
    excerpt = shortened(text, SAID_LENGTH)  # so that the whole message has the same id
    return f"{MESSAGE_ID}{zlib.crc32(excerpt.encode(errors='replace')):08x}"


def place_key(worktree: str, branch: str | None) -> str:
    return f"{worktree}\t{branch or ''}"


def commit_key(commit: str) -> str:
    return commit if commit.startswith(NO_HASH) else commit[:7]
