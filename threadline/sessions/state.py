"""What this machine remembers of a session while it runs, and each way in which that changes.

`state_files` saves it. Other modules read its fields, and change them through its methods.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable

from threadline.capture import kept
from threadline.capture.kept import Captured
from threadline.clients.protocol import Cursor
from threadline.system.liveness import ProcessId
from threadline.text.known_clients import DEFAULT_CLIENT

PlaceKey = tuple[str, str]  # a worktree and its branch

_MOST_REMEMBERED = 2000  # of the files edited, and of the rulings cited
_PATHS_MATCHED = 200
_MOST_COMMANDS_TIMED = 50
_PROMPTS_HELD = 20
_SALVAGE_TRIES = 2


class ClientProcess:
    """The program that runs the session."""

    def __init__(self, client: str) -> None:
        self.id: ProcessId | None = None
        self.client = client
        self.outer: dict[str, str] = {}  # the marks of the other clients from whose shells it was started
        self.is_shared = False  # other sessions run in it too, so it may outlive this one
        self.hooked = False  # a hook has seen it, not only commands
        self.seen = ""  # when it last ran a hook or a command
        self.has_ended = False  # SessionEnd came, and may have had no time to finish
        self.end_reason = ""

    def identify(self, process: ProcessId | None, client: str, outer: dict[str, str], is_shared: bool) -> None:
        """Take in what a hook knows of the program that ran it."""
        self.hooked = True
        self.id = process or self.id
        self.client = client
        self.outer = outer
        self.is_shared = is_shared
        self.has_ended = False
        self.end_reason = ""

    def note_sign_of_life(self, now: str) -> None:
        self.seen = now

    def note_end(self, reason: str) -> None:
        self.has_ended = True
        self.end_reason = reason


class Whereabouts:
    """Where the session is and has been. A fork begins with a copy."""

    def __init__(self) -> None:
        self.cwd = ""
        self.started_in = ""
        self.edited_in = ""  # the worktree of the repository file that it last edited
        self.root = ""
        self.crossed_roots = False  # so the client's title for it may sum up another root's work
        self.is_guest = False  # it is in a private root only because it has looked into it
        self.visited: PlaceKey | None = None  # the last place whose threads it was told of
        self.cleared_at: PlaceKey | None = None  # where /clear was typed, until it has a thread again
        self.forked = False
        # After `move --root`: by thread, then by clone, the root that the clone counts as while it is on that thread.
        self.root_overrides: dict[str, dict[str, str]] = {}

    def walk_to(self, cwd: str, real_cwd: str) -> None:
        """Note the session's folder. The first is also kept, with its symlinks resolved."""
        self.cwd = cwd
        self.started_in = self.started_in or real_cwd

    def edit_in(self, worktree: str) -> None:
        """Make this worktree the session's place. With none, its place is its folder's again."""
        self.edited_in = worktree

    def note_crossing(self) -> None:
        self.crossed_roots = True

    def note_guest(self, is_guest: bool) -> None:
        self.is_guest = is_guest

    def note_clear(self, place: PlaceKey) -> None:
        self.cleared_at = place

    def forget_clear(self) -> None:
        self.cleared_at = None

    def visit(self, place: PlaceKey) -> bool:
        """Note that it has been told of this place's threads. True if it has only just come here."""
        is_new = self.visited != place
        self.visited = place
        return is_new


class Attachment:
    """The session's tie to one thread. With no `thread`, it is on none."""

    def __init__(self, thread: str = "", pinned: bool = False, bound_places: Iterable[dict[str, str]] = ()) -> None:
        self.thread = thread
        self.pinned = pinned  # by name, not by place
        self.bound_places = list(bound_places)  # one in each repository
        self.by_visit = False  # it came about on walking into a place, not on starting or working there
        self.working = False  # the session has written or edited in the thread

    def unpin(self) -> None:
        self.pinned = False

    def note_visit(self) -> None:
        self.by_visit = True

    def note_work(self) -> None:
        self.working = True

    def bind(self, place: dict[str, str], replacing: dict[str, str] | None) -> None:
        self.bound_places = [bound for bound in self.bound_places if bound is not replacing]
        self.bound_places.append(place)


class KnownThreads:
    """The threads that the session has met in its root."""

    def __init__(self) -> None:
        self.left = ""  # its previous thread
        self.offered = ""
        self.shown = ""  # another session's thread, which "go on" does not mean
        self.briefed: list[str] = []
        self.context_began = ""  # when the model's context was last new, and it was briefed
        self.has_had_a_request = False  # so earlier work has been looked for
        self.replies_told: list[str] = []  # the ids of answers that a person gave with `resolve`
        self.edited: list[int] = []  # checksums of its files that have been compared with other threads'

    def offer(self, thread_id: str) -> None:
        self.offered = thread_id
        self.shown = ""

    def show(self, thread_id: str) -> None:
        self.offered = ""
        self.shown = thread_id

    def note_brief(self, thread_id: str) -> None:
        self.briefed.append(thread_id)

    def take_first_request(self) -> bool:
        """True the first time only."""
        is_first = not self.has_had_a_request
        self.has_had_a_request = True
        return is_first

    def note_replies(self, reply_ids: Iterable[str]) -> None:
        self.replies_told = [*self.replies_told, *reply_ids][-_MOST_REMEMBERED:]

    def note_compared(self, checksums: Iterable[int]) -> None:
        self.edited = [*self.edited, *checksums][-_MOST_REMEMBERED:]

    def forget(self, thread_id: str) -> None:
        if self.left == thread_id:
            self.left = ""
        if self.offered == thread_id:
            self.offered = ""
        if self.shown == thread_id:
            self.shown = ""
        self.briefed = [known for known in self.briefed if known != thread_id]


class ReadingProgress:
    """How far the transcript has been read, and what hooks have told ahead of it."""

    def __init__(self, transcript: str = "", cursor: Cursor | None = None) -> None:
        self.transcript = transcript
        self.cursor = cursor or {}
        self.prompt = ""  # the latest request, until the transcript is next read
        self.prompt_id = ""
        self.prompted_at = ""
        self.earlier_prompts: list[str] = []  # those before it, where no other hook came in between
        self.is_blind = False  # a hook has told of a request, and since then the transcript has told nothing
        self.commands_ahead: list[int] = []  # checksums of those that hooks told of meanwhile
        self.subagent_edits_read = 0
        self.subagent_cursors: dict[str, Cursor] = {}  # their transcripts are read only where a root is private
        self.edits_ahead: dict[str, int] = {}  # by path: how many more the transcript has told of than the hooks
        self.commands_ran: list[list[str]] = []  # the start and end of each command that may have changed files
        self.salvage_tries = 0  # since a piece was last read and saved

    @property
    def has_begun(self) -> bool:
        """True once some of the transcript has been read."""
        return bool(self.cursor.get("offset"))

    @property
    def last_step_time(self) -> str:
        """The time of the last record that was read. Empty before the first."""
        return str(self.cursor.get("time", ""))

    @property
    def is_behind(self) -> bool:
        """True if the last read stopped before the transcript's end."""
        return bool(self.cursor.get("behind"))

    @property
    def is_set_aside(self) -> bool:
        """True if salvage has failed so often that it is left to `backfill`."""
        return self.salvage_tries >= _SALVAGE_TRIES

    def use_transcript(self, path: str) -> None:
        self.transcript = path

    def go_on_from(self, cursor: Cursor) -> None:
        self.cursor = cursor

    def leave_for_later(self) -> None:
        """This hook has no time for the transcript."""
        self.cursor["behind"] = True

    def give_up_the_rest(self) -> None:
        """The transcript is gone, so there is no more to read."""
        self.cursor.pop("behind", None)

    def pass_over(self, until: str) -> None:
        """Hooks have told all that is kept of the time up to here, so the transcript must not tell it again."""
        self.cursor["after"] = max(until, self.cursor.get("after", ""))
        self.commands_ahead = []

    def note_blindness(self, is_blind: bool) -> None:
        self.is_blind = is_blind

    def hear_prompt(self, prompt: str, now: str, prompt_id: str = "") -> None:
        if self.prompt:
            self.earlier_prompts = [*self.earlier_prompts, self.prompt][-_PROMPTS_HELD:]
        self.prompt = prompt
        self.prompt_id = prompt_id
        self.prompted_at = now

    def rewrite_prompts(self, rewrite: Callable[[str], str]) -> None:
        self.prompt = rewrite(self.prompt)
        self.earlier_prompts = list(map(rewrite, self.earlier_prompts))

    def take_prompts(self) -> list[str]:
        """The requests that only hooks have told of so far, oldest first."""
        prompts = list(filter(None, [*self.earlier_prompts, self.prompt]))
        self.prompt = ""
        self.earlier_prompts = []
        return prompts

    def hear_command(self, checksum: int) -> None:
        self.commands_ahead = [*self.commands_ahead, checksum][-_PATHS_MATCHED:]

    def count_command(self, checksum: int) -> bool:
        """Count a command in the transcript. True unless a hook told of it first."""
        if checksum not in self.commands_ahead:
            return True
        self.commands_ahead.remove(checksum)
        return False

    def count_subagent_edits(self, count: int) -> None:
        self.subagent_edits_read += count

    def go_on_in_subagent(self, subagent: str, cursor: Cursor) -> None:
        self.subagent_cursors[subagent] = cursor

    def count_edit(self, path: str, *, by_hook: bool) -> bool:
        """Count a report of an edit. True unless the other source, the hook or the transcript, told of it first."""
        ahead = self.edits_ahead.pop(path, 0)
        is_news = ahead <= 0 if by_hook else ahead >= 0
        ahead += -1 if by_hook else 1
        if ahead:
            self.edits_ahead[path] = ahead
        if len(self.edits_ahead) > _PATHS_MATCHED:
            del self.edits_ahead[next(iter(self.edits_ahead))]
        return is_news

    def time_command(self, began: str, ended: str) -> None:
        self.commands_ran.append([began, ended])
        del self.commands_ran[:-_MOST_COMMANDS_TIMED]

    def take_command_times(self) -> list[list[str]]:
        spans = self.commands_ran
        self.commands_ran = []
        return spans

    def count_salvage_try(self) -> None:
        self.salvage_tries += 1

    def note_progress(self) -> None:
        self.salvage_tries = 0


class Pace:
    """How often the session has appended heartbeats, and been nudged."""

    def __init__(self) -> None:
        self.beats_spent = 0.0  # see features/tracking/recording.py
        self.last_beat = ""
        self.unrecorded_work = 0  # since its last entry or nudge
        self.nudges = 0
        self.nudged = ""

    def note_beat(self, spent: float, now: str) -> None:
        self.beats_spent = spent
        self.last_beat = now

    def add_work(self, amount: int) -> None:
        self.unrecorded_work += amount

    def note_nudge(self, now: str) -> None:
        self.unrecorded_work = 0
        self.nudges += 1
        self.nudged = now


class SessionState:
    """Plain data, in parts. With an empty id it stands for a terminal, and is never saved."""

    def __init__(self, id: str, client: str = "") -> None:
        self.id = id
        self.process = ClientProcess(client or DEFAULT_CLIENT)
        self.where = Whereabouts()
        self.attachment = Attachment()
        self.known = KnownThreads()
        self.reading = ReadingProgress()
        self.pace = Pace()
        self.captured: Captured = {}
        self.declined: list[str] = []  # threads that it was detached from
        self.last_written: tuple[str, str] | None = None  # root and thread
        self.cited: list[int] = []  # the keys of the rulings that it has been shown with their reasons

    @property
    def thread(self) -> str:
        return self.attachment.thread

    @property
    def folders(self) -> set[str]:
        """Where it is, and where its thread is bound."""
        worktrees = (place["worktree"] for place in self.attachment.bound_places)
        return {self.where.cwd, self.where.edited_in, *worktrees} - {""}

    @property
    def last_turn_state(self) -> str:
        """`working`, `answered` or `interrupted`; empty before its first turn."""
        turns = self.captured.get("turns")
        return turns[-1]["state"] if turns else ""

    @property
    def is_at_work(self) -> bool:
        return bool(self.reading.prompt) or self.last_turn_state == "working"

    @property
    def has_an_unanswered_turn(self) -> bool:
        return self.last_turn_state in ("working", "interrupted")

    @property
    def has_an_open_request(self) -> bool:
        """True while the agent works on something that the person asked for."""
        return self.last_turn_state == "working" and bool(self.captured["turns"][-1].get("request"))

    @property
    def has_unlogged_words(self) -> bool:
        turns = self.captured.get("turns", ())
        return any(turn.get("said") or turn.get("words") for turn in turns if not turn.get("logged"))

    def is_on(self, root: str, thread: str) -> bool:
        return (self.where.root, self.thread) == (root, thread)

    def root_override(self, clone: str) -> str:
        """The root that `move --root` gave this clone, if any."""
        return self.where.root_overrides.get(self.thread, {}).get(clone, "")

    # Starting

    def begin_context(self, here: PlaceKey, now: str) -> None:
        """The model's context is new, so it knows of no thread and no ruling."""
        self.known.context_began = now
        self.known.briefed = []
        self.cited = []
        self.where.visit(here)

    def follow_clear(self, before: SessionState) -> None:
        """Take the place of the session in which /clear was typed."""
        self.where.root = before.where.root
        if before.thread:
            self.known.left = before.thread
        elif before.where.cleared_at:
            self.known.left = before.known.left

    def fork_from(self, original: SessionState | None, now: str) -> None:
        """Begin where the original is. The transcript begins with a copy of its records, which are not read again."""
        if original:
            self.where = original.where
            self.attachment = original.attachment
            self.attachment.working = False
        self.where.forked = True
        self.reading.go_on_from({"own": self.id, "after": now})

    def recover(self, root: str, attachment: Attachment, has_left: bool) -> None:
        """Take up the thread that the logs last saw this session on."""
        self.where.root = root
        if has_left:
            self.known.left = attachment.thread
        else:
            self.attachment = attachment

    # Threads and roots

    def join(self, thread_id: str, pinned: bool) -> None:
        if self.thread != thread_id:
            self.attachment = Attachment(thread_id)
        self.attachment.pinned = pinned
        self.attachment.by_visit = False
        self.where.cleared_at = None
        self.known.offered = ""
        self.declined = [declined for declined in self.declined if declined != thread_id]

    def pin(self, thread_id: str, its_places: Iterable[dict[str, str]]) -> None:
        """Go onto the thread by name, in that thread's own places."""
        if self.thread != thread_id:
            self.attachment = Attachment(thread_id)
        self.attachment.pinned = True
        self.attachment.bound_places = list(its_places)

    def follow_merge(self, merged_id: str, before: Attachment) -> None:
        """Be tied to the merged thread just as it was to the one that went into it."""
        before.thread = merged_id
        self.attachment = before

    def leave_thread(self, taking_along: Captured) -> None:
        self.known.left = self.thread
        self.attachment = Attachment()
        self.captured = taking_along

    def decline(self, thread_id: str) -> None:
        """Never join this thread again unasked."""
        self.declined.append(thread_id)
        self.known.offered = ""

    def enter_root(self, root: str) -> None:
        if self.where.root and self.where.root != root:
            self.known = KnownThreads()
        self.where.root = root

    def leave_words_behind(self) -> None:
        """Forget all that was said and is not in a log, which belongs to a root that the session is leaving."""
        self.captured = {}
        self.reading.take_prompts()
        self.where.note_crossing()

    def follow_moved_thread(self, root: str, thread_id: str, clones: Iterable[str]) -> None:
        """Go with its thread to another root. `clones` count as that root's for as long as it stays on the thread."""
        earlier = [clone for by_clone in self.where.root_overrides.values() for clone in by_clone]
        self.where.root_overrides = {thread_id: dict.fromkeys([*earlier, *clones], root)}
        self.where.root = root
        self.attachment.thread = thread_id
        self.known = KnownThreads()
        self.known.note_brief(thread_id)
        self.declined = []
        if self.last_written:
            self.last_written = (root, thread_id)

    def forget_thread(self, root: str, thread_id: str, now: str) -> None:
        """Forget a thread that was removed. If it is on it, also what it gathered and has yet to read of that work."""
        if self.last_written == (root, thread_id):
            self.last_written = None
        if self.where.root != root:
            return
        if self.thread == thread_id:
            self.attachment = Attachment()
            self.reading = ReadingProgress(self.reading.transcript, self.reading.cursor | {"after": now})
            self.leave_words_behind()
        self.known.forget(thread_id)
        self.declined = [declined for declined in self.declined if declined != thread_id]
        self.where.root_overrides.pop(thread_id, None)

    # Words

    def go_back_to(self, saved: SessionState) -> None:
        """Forget what was read since this earlier state was saved, so that it is read again."""
        self.reading = saved.reading
        self.captured = saved.captured if saved.where.root == self.where.root else {}

    def keep(self, captured: Captured) -> None:
        self.captured = captured

    def trim_waiting_turns(self) -> None:
        """It has no thread to write to, so what it has captured must not grow without end."""
        kept.trim_waiting_turns(self.captured)

    def note_entry(self, root: str, thread_id: str) -> None:
        """It has recorded something on purpose, which `undo` would take back."""
        self.last_written = (root, thread_id)
        self.pace.unrecorded_work = 0

    def note_cited(self, keys: Iterable[int]) -> None:
        self.cited = [*self.cited, *keys][-_MOST_REMEMBERED:]
