"""The five states: a pure function of a thread, its evidence and the time."""

from __future__ import annotations

from threadline.model import events, times, waits
from threadline.model.text import count

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

    from threadline.model.events import Event
    from threadline.model.thread import Thread

LOOSE_AFTER = 3 * times.DAY
FORGOTTEN_AFTER = 21 * times.DAY
STILL_NOTED_FOR = 7 * times.DAY
FINISHED = ("complete", "forgotten")
_DONE_TICKET = ("done", "closed", "resolved", "completed", "complete", "fixed", "released", "shipped", "merged")
_DROPPED_TICKET = ("canceled", "cancelled", "duplicate", "won't do", "won't fix", "wontfix", "not planned")
_MUCH_WORK = 15  # in edits; see fold.py


class Standing:
    """A thread at one moment. `running`: a session is attached and alive; `working`: it has written or edited."""

    def __init__(
        self,
        thread: Thread,
        now: str,
        *,
        running: bool = False,
        working: bool = False,
        finished: Mapping[str, str] | None = None,
    ) -> None:
        self.thread = thread
        self.now = now
        self.running = running
        present = [instant for instant in thread.activity if not times.is_future(instant, now)]
        self.has_future_time = len(present) < len(thread.activity)
        opened = [thread.opened["ts"]] if thread.opened else []
        self.last_activity: str | None = max(present or thread.activity or opened, default=None)
        self.quiet_for = times.age(self.last_activity, now)
        self.waits, ended = waits.sort_out(thread, now, finished or {})
        self.news = [*ended, *sorted(thread.news, key=lambda news: news["kind"] != "wait")]
        self.wait_ended = any(news["kind"] == "wait" for news in self.news)
        self.completed_at = ""
        self.state, self.reason = self._derive(working)

    @property
    def word(self) -> str:
        """The one word that a view shows."""
        return self.state if self.thread.status == "active" else self.thread.status

    @property
    def unfinished(self) -> bool:
        return self.thread.status == "active" and self.state not in FINISHED

    @property
    def still_noted(self) -> bool:
        """Complete, but with a declared next action that someone may still want."""
        if not self.completed_at or "next_action" not in self.thread.fields:
            return False
        return (times.age(self._noted_since(), self.now) or 0) < STILL_NOTED_FOR

    @property
    def listed(self) -> bool:
        """Whether the board shows it unasked."""
        return self.thread.status == "active" and (
            (self.unfinished and not self._is_conversation()) or self.still_noted
        )

    @property
    def next_is_stale(self) -> bool:
        return "next_action" in self.thread.fields and self.thread.work_since_next >= _MUCH_WORK

    @property
    def rank(self) -> tuple[bool, str]:
        """The board's order, highest first."""
        return self.wait_ended, min(self.last_activity or "", self.now)

    def changes_at(self) -> str:
        """The first time at which the clock alone could change any of the above."""
        moments = [times.shifted(instant, -times.CLOCK_SLACK) for instant in self.thread.activity if instant > self.now]
        if self.still_noted:
            moments.append(times.shifted(self._noted_since(), STILL_NOTED_FOR))
        if self.unfinished:
            moments += [due for wait in self.waits if (due := waits.due(wait))]
            if self.last_activity:
                moments += [times.shifted(self.last_activity, span) for span in (LOOSE_AFTER, FORGOTTEN_AFTER)]
        return min((moment for moment in moments if moment > self.now), default=times.NEVER)

    def _noted_since(self) -> str:
        return max(self.completed_at, str(self.thread.fields["next_action"]["ts"]))

    def _is_conversation(self) -> bool:
        thread = self.thread
        return not (thread.recorded or thread.files or thread.commits or thread.links or thread.damage or self._kept())

    def _kept(self) -> bool:
        """Whether it holds something that someone asked to keep, and so is never hidden."""
        thread = self.thread
        return bool(self.waits or thread.blocks or thread.questions or self.wait_ended or "waits" in thread.omitted)

    def _derive(self, working: bool) -> tuple[str, str]:
        thread, kept = self.thread, self._kept()
        if thread.override:
            return events.word(thread.override["value"]), "set by hand"
        if working:
            return "open", "a session is working on it"
        if not kept and (done := _completion(thread, self.last_activity or "")):
            self.completed_at = done[0]
            return "complete", done[1]
        if _has_open_ticket(thread) and not _has_material_work(thread):
            return "todo", "a ticket, and no work on it yet"
        if not kept and (reason := self._why_forgotten()):
            return "forgotten", reason
        if self.running:
            return "open", "a session is running"
        if (self.quiet_for or 0) < LOOSE_AFTER:
            return "open", "active in the last 3 days"
        return "loose_ends", f"not done, and quiet for {self._quiet_days()}"

    def _quiet_days(self) -> str:
        return count(int((self.quiet_for or 0) // times.DAY), "day")

    def _why_forgotten(self) -> str | None:
        thread = self.thread
        if self._is_conversation():
            return None if self.running else "a conversation that left nothing behind"
        if not (thread.recorded or thread.links_of("pr")) and thread.git and all(map(_is_gone, thread.git.values())):
            return "its worktree and branch are gone"
        if (self.quiet_for or 0) >= FORGOTTEN_AFTER and "open" not in _pr_states(thread) and not _is_dirty(thread):
            return f"not done, and quiet for {self._quiet_days()}"
        return None


def _is_gone(facts: Event) -> bool:
    return bool(facts.get("gone"))


def _is_dirty(thread: Thread) -> bool:
    return any(facts.get("own_dirty", facts.get("dirty")) for facts in thread.git.values())


def _status_of(link: Event) -> str:
    status = str(link.get("status", "")).strip().lower()
    return "open" if status == "draft" else status


def _pr_states(thread: Thread) -> set[str]:
    return {_status_of(link) for link in thread.links_of("pr")}


def is_done_ticket(link: Event) -> bool:
    return _status_of(link) in (*_DONE_TICKET, *_DROPPED_TICKET)


def _has_open_ticket(thread: Thread) -> bool:
    linked = thread.links_of("ticket")
    return not all(map(is_done_ticket, linked)) if linked else bool(thread.tickets)


def _has_material_work(thread: Thread) -> bool:
    on_a_branch = any(bind.get("branch") and not is_default_bind(bind) for bind in thread.places.values())
    return bool(thread.files or thread.commits or thread.links_of("pr") or on_a_branch)


def is_default_bind(bind: Event) -> bool:
    return bool(bind.get("default")) or bind.get("branch") in ("main", "master")


def _completion(thread: Thread, last_activity: str) -> tuple[str, str] | None:
    """When and why the work was done, if it is."""
    prs, tickets = thread.links_of("pr"), thread.links_of("ticket")
    # A PR of unknown status may be open.
    none_open = _pr_states(thread) <= {"merged", "closed"}
    branches = {bind.get("branch") for bind in thread.places.values() if not is_default_bind(bind)} - {None}
    for pr in reversed(prs if none_open else []):
        merged_at = times.read_logged(pr.get("merged_at")) or pr["ts"]
        if _status_of(pr) == "merged" and (pr.get("own") or pr.get("branch") in branches):
            return pr["ts"], "its PR is merged"
        if _status_of(pr) == "merged" and last_activity <= max(merged_at, _said_at(pr)):
            return pr["ts"], "a PR is merged, and nothing happened after it"
    if _is_dirty(thread):
        return None
    if prs and none_open:
        return prs[-1]["ts"], "its PRs are all merged or closed"
    if tickets and all(map(is_done_ticket, tickets)):
        return tickets[-1]["ts"], "its ticket is done"
    worked = [facts for facts in thread.git.values() if facts.get("worked") or facts.get("merged")]
    if not worked or not all(facts.get("merged") for facts in worked):
        return None
    if branch := next((facts for facts in reversed(worked) if facts["merged"] != "commits"), None):
        how = {"squashed": "squash-merged"}.get(branch["merged"], branch["merged"])
        return branch["ts"], f"its branch was {how} into the default branch"
    left = "next_action" in thread.fields or thread.todos or thread.last_session().get("cut_off")
    return None if left else (worked[-1]["ts"], "its commits are in the default branch, and nothing is noted as left")


def _said_at(link: Event) -> str:
    """Passing on a PR's status is an entry, but not something that happened after the merge."""
    return "" if link.get("by") == "tool" else events.position(link)
