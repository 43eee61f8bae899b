"""The five states: a pure function of a thread, its evidence and the time."""

from collections.abc import Mapping

from threadline.events.event import word
from threadline.text import times
from threadline.text.strings import count
from threadline.threads import waits
from threadline.threads.completion import completion, is_default_bind, is_dirty, is_done_ticket, links_of, pr_state
from threadline.threads.open_item import OpenItem
from threadline.threads.open_steps import open_steps, outlives_a_merge
from threadline.threads.thread import News, Thread

LOOSE_AFTER = 3 * times.DAY
FORGOTTEN_AFTER = 21 * times.DAY
STILL_NOTED_FOR = 7 * times.DAY
NEEDS_YOU_FOR = 3 * times.DAY  # after its session, for what was only quoted
FINISHED = ("complete", "forgotten")
ENDED = ("complete", "closed", "landed", "dead-end")  # by its work or on purpose, unlike a parked or forgotten thread
_MUCH_WORK = 15  # in edits; see WORK_IN_A_COMMIT


class DerivedState:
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
        self.is_at_work = False  # a session is in mid-turn, for a caller that has looked
        present = [instant for instant in thread.activity if not times.is_future(instant, now)]
        self.has_future_time = len(present) < len(thread.activity)
        opened = [thread.opened["ts"]] if thread.opened else []
        self.last_activity: str | None = max(present or thread.activity or opened, default=None)
        self.quiet_for = times.age(self.last_activity, now)
        self.steps = open_steps(thread)
        self.waits, ended = waits.sort_out(thread, now, finished or {})
        self.news = [*ended, *_what_still_holds(thread.news)] if thread.news else ended
        self.wait_ended = any(news["kind"] == "wait" for news in self.news)
        self.completed_at = ""
        self.completion_noticed_at = ""
        self.state, self.reason = self._derive(working)

    @property
    def word(self) -> str:
        """The one word that a view shows."""
        return self.state if self.thread.status == "active" else self.thread.status

    @property
    def unfinished(self) -> bool:
        return self.thread.status == "active" and self.state not in FINISHED

    @property
    def still_noted(self) -> OpenItem | None:
        """The step that keeps complete work on the board for a week, since someone may still want it."""
        if not self.completed_at:
            return None
        steps = filter(outlives_a_merge, self.steps)
        return next((step for step in steps if self.now < self._noted_until(step)), None)

    @property
    def calls_until(self) -> str:
        """When a closing question or a cut-off stops needing the owner, if no session runs."""
        sessions = list(self.thread.sessions.values())
        last = [*filter(self.thread.took_part, sessions)] or sessions
        return times.shifted(last[-1]["last"], NEEDS_YOU_FOR) if last else ""

    @property
    def listed(self) -> bool:
        """Whether the board shows it unasked."""
        # Damage may have taken the very line that kept it unfinished.
        wanted = (self.unfinished and not self.is_conversation) or bool(self.still_noted or self.thread.damage)
        return self.thread.status == "active" and wanted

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
        if step := self.still_noted:
            moments.append(self._noted_until(step))
        if self.unfinished:
            moments.append(self.calls_until)
            moments += [due for wait in self.waits if (due := waits.due(wait))]
            if self.last_activity:
                moments += [times.shifted(self.last_activity, span) for span in (LOOSE_AFTER, FORGOTTEN_AFTER)]
        return min((moment for moment in moments if moment > self.now), default=times.NEVER)

    def _noted_until(self, step: OpenItem) -> str:
        return times.shifted(max(self.completed_at, step.since), STILL_NOTED_FOR)

    @property
    def is_conversation(self) -> bool:
        thread = self.thread
        has_steps = any(not step.is_a_request for step in self.steps)
        left = has_steps or thread.running or thread.failing or thread.damage or self._kept()
        return not (thread.recorded or thread.files or thread.commits or thread.links or left)

    def _kept(self) -> bool:
        """Whether it holds something that someone asked to keep, and so is never hidden."""
        thread = self.thread
        return bool(self.waits or thread.blocks or thread.questions or self.wait_ended or "waits" in thread.omitted)

    def _derive(self, working: bool) -> tuple[str, str]:
        thread, kept = self.thread, self._kept()
        if thread.override:
            whose = "as it was when imported" if thread.override.get("imported") else "set by hand"
            return word(thread.override["value"]), whose
        if working:
            return "open", "a session is working on it"
        if not kept and (done := completion(thread, self.steps, self.last_activity or "")):
            self.completed_at, self.completion_noticed_at = done.at, done.noticed_at
            return "complete", done.reason
        if _has_open_ticket(thread) and not _has_material_work(thread):
            return "todo", "a ticket, and no work on it yet"
        if not kept and (reason := self._why_forgotten()):
            return "forgotten", reason
        if self.running:
            return "open", "a session is running"
        if (self.quiet_for or 0) < LOOSE_AFTER:
            return "open", "active in the last 3 days"
        if _is_gone(thread) and not _has_open_pr(thread):
            return "open", "its worktree and branch are gone, so git cannot tell whether it is done"
        return "loose_ends", f"not done, and quiet for {self._quiet_days()}"

    def _quiet_days(self) -> str:
        return count(int((self.quiet_for or 0) // times.DAY), "day")

    def _why_forgotten(self) -> str | None:
        thread = self.thread
        if self.is_conversation and not thread.tickets:
            return None if self.running else "a conversation that left nothing behind"
        has_a_known_pr = any(pr_state(pr) != "unknown" for pr in links_of(thread, "pr"))
        if not (thread.recorded or has_a_known_pr) and _is_gone(thread):
            return "its worktree and branch are gone"
        if (self.quiet_for or 0) < FORGOTTEN_AFTER or is_dirty(thread) or _has_open_pr(thread):
            return None
        if _is_gone(thread):
            return "its worktree and branch are gone"
        return f"not done, and quiet for {self._quiet_days()}"


def _is_gone(thread: Thread) -> bool:
    """Whether every worktree and branch that it had is gone."""
    return bool(thread.git) and all(thread.git.get(key, {}).get("gone") for key in (*thread.places, *thread.git))


def _has_open_pr(thread: Thread) -> bool:
    return "open" in map(pr_state, links_of(thread, "pr"))


def _has_open_ticket(thread: Thread) -> bool:
    linked = links_of(thread, "ticket")
    return not all(map(is_done_ticket, linked)) if linked else bool(thread.tickets)


def _has_material_work(thread: Thread) -> bool:
    on_a_branch = any(bind.get("branch") and not is_default_bind(bind) for bind in thread.places.values())
    return bool(thread.files or thread.commits or links_of(thread, "pr") or on_a_branch)


def _what_still_holds(news: list[News]) -> list[News]:
    """Ended waits first. Of the rest, the latest about each thing: checks that failed may have passed since."""
    latest: dict[object, News] = {}
    for number, each in enumerate(news):
        kind, text = each["kind"], each["text"]
        about = (kind, text.rpartition(":")[0] if kind == "commits" else text.partition(" ")[0])
        if kind == "commits" and about in latest:
            each = each | {"text": f"{latest[about]['text'].rpartition('..')[0]}..{text.rpartition('..')[2]}"}
        latest[about if kind in ("commits", "status", "checks", "review") else number] = each
    return sorted(latest.values(), key=lambda each: each["kind"] != "wait")
