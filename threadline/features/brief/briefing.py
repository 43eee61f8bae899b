"""What a session is told about the work where it is. `gather` fills it in, and the two briefs word it."""

from threadline.git.place import Place
from threadline.render.style import clip
from threadline.threads.states import DerivedState


class Briefing:
    """One thread's brief, or with no `derived` a short board.

    `relation` is the session's to that thread: `attached`; `offered`; `shown`, as another session holds it;
    `visiting` its place while attached to `own_thread`; or `recalled`, because a request asked for it.
    """

    def __init__(self, derived: DerivedState | None = None, relation: str = "attached") -> None:
        self.derived = derived
        self.relation = relation
        self.is_only_a_row = False  # to the model, since the request may well be for other work
        self.own_thread = ""
        self.ancestors: list[DerivedState] = []
        self.others: list[DerivedState] = []  # the place's other threads, or the board's rows
        self.open_count = 0  # of the root's threads on the board, apart from this one
        self.names: dict[str, str] = {}  # short ids
        self.place = ""  # the key of the session's place, for its git facts
        self.missing_work = ""  # where the last commit or edits are, when they are not here
        self.changed_files: list[str] = []  # of those that the brief names, since its last session
        self.moved_from = ""  # the commit at which that session left the branch, if it has moved
        self.checked: str | None = None  # when `refresh` last got its answers
        self.version: int | None = None  # when it is the thread as it once was
        self.stale = False
        self.lacks_last_session = False  # salvage has yet to read all of it
        self.here: Place | None = None  # where the files that decisions rest on are read
        self.standing = ""  # the block of standing decisions, at a start
        self.text = ""  # for the model, once it has been worded

    def name(self, thread_id: str) -> str:
        return self.names.get(thread_id, thread_id)


def recheck(briefing: Briefing) -> str:
    """What has changed since the record was made."""
    files = [clip(name, 60) for name in briefing.changed_files]
    names = ", ".join(files[:3]) + (f" and {len(files) - 3} more" if files[3:] else "")
    parts = [f"{names} {'have' if files[1:] else 'has'} changed since"] if files else []
    return " · ".join(parts + ([f"the branch has moved since {briefing.moved_from}"] if briefing.moved_from else []))


def gaps(briefing: Briefing) -> list[str]:
    """What the brief may be missing, each with the command that mends it."""
    if briefing.lacks_last_session:
        return ["the last session here is not all read yet; threadline backfill reads the rest"]
    if briefing.stale:
        return ["this brief may be stale, as there was no time to read every log; threadline brief gives a fresh one"]
    return []
