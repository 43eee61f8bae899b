"""Follows a session through its new steps, so that each is kept for the thread and the root where it happened."""

import os
from typing import NamedTuple

from threadline.capture import commands
from threadline.capture.evidence import has_a_result, leaves_work
from threadline.clients.steps import Command, Compacted, FileEdit, Step, UserMessage
from threadline.features.tracking import follow, recording
from threadline.features.tracking.capturing import capture_steps
from threadline.features.tracking.next_task import leave_if_another_task
from threadline.git.place import Place, locate
from threadline.sessions import private_marks, session_location
from threadline.sessions.context import Context
from threadline.sessions.private_roots import PrivateRoots, may_keep_words
from threadline.sessions.routing import Choice
from threadline.store.roots import Root
from threadline.system import paths
from threadline.threads.thread import WORK_IN_A_COMMIT

_END_OF_TIME = "9999"


class Edit(NamedTuple):
    step: Step
    path: str
    place: Place

    @property
    def moves_the_session(self) -> bool:
        return bool(self.place.checkout) and not self.step.by_subagent


class TurnSteps(NamedTuple):
    """The new steps from one request up to the next."""

    steps: list[Step]
    edits: list[Edit]
    commits: int
    until: str  # when the next turn began, as far as is known
    is_over: bool


class Router:
    """`ctx` is where the session has got to, and `choice` is the last choice of a thread on the way.

    `turn_over` says that the transcript ends with a whole turn. Once a session `has_ended`, its checkout may have
    moved on, so it stays with the thread that it has.
    """

    def __init__(self, ctx: Context, *, turn_over: bool = False, has_ended: bool = False) -> None:
        self.ctx = ctx
        self.choice: Choice | None = None
        self.has_ended = has_ended
        self.saw_a_compaction = False  # that no brief has followed yet
        self._turn_over = turn_over or has_ended
        self._private_roots = PrivateRoots(ctx.roots, ctx.root_of)
        self._places: dict[str, Place | None] = {}  # by the folder of an edited file
        self._stays_on = ctx.attached if has_ended else None
        self._committed = False

    @property
    def _is_held_to_its_thread(self) -> bool:
        return self._stays_on is not None and self._stays_on == self.ctx.attached

    def take(self, steps: list[Step]) -> None:
        """Keep these steps, which follow those taken before."""
        briefed_at = self.ctx.session.known.context_began
        self.saw_a_compaction |= any(isinstance(step, Compacted) and step.time > briefed_at for step in steps)
        self._time_commands(steps)
        turns = self._split(steps)
        self._committed = any(turn.commits for turn in turns)
        choice = None
        for turn in turns:
            self._enter_root_of(turn)
            if turn.steps and isinstance(request := turn.steps[0], UserMessage):
                leave_if_another_task(self.ctx, request.text, request.time)
            choice = self._keep(turn) or choice
        if not self._is_held_to_its_thread:
            self.choice = choice or self._choose_without_edits(turns[-1]) or self.choice

    def _time_commands(self, steps: list[Step]) -> None:
        """Note when each command ran, so that `command_edits` can find the files that it wrote without naming them."""
        for step in steps:
            if not isinstance(step, Command) or not step.began or step.by_subagent:
                continue
            if commands.may_write_unnamed_files(step):
                self.ctx.session.reading.time_command(step.began, step.time)

    def _split(self, steps: list[Step]) -> list[TurnSteps]:
        """At least one turn, if only an empty one."""
        turns = []
        current: list[Step] = []
        for step in steps:
            if current and isinstance(step, UserMessage):
                turns.append(self._turn_of(current, until=step.time, is_over=True))
                current = []
            current.append(step)
        reading = self.ctx.session.reading
        if reading.is_behind:
            turns.append(self._turn_of(current, until=reading.last_step_time, is_over=False))
        else:
            turns.append(self._turn_of(current, until=_END_OF_TIME, is_over=self._turn_over))
        return turns

    def _turn_of(self, steps: list[Step], until: str, is_over: bool) -> TurnSteps:
        edits = []
        for step in steps:
            for path in commands.edited_by(step):
                if place := self._place_of(path):
                    edits.append(Edit(step, path, place))
        commits = sum(len(commands.committed_by(step)) for step in steps)
        return TurnSteps(steps, edits, commits, until or _END_OF_TIME, is_over)

    def _place_of(self, path: str) -> Place | None:
        real = os.path.realpath(path)
        folder = os.path.dirname(real)
        if folder not in self._places:
            self._places[folder] = follow.place_of_edit(real, self.ctx.session.where.started_in)
        return self._places[folder]

    # Roots

    def _enter_root_of(self, turn: TurnSteps) -> None:
        """A turn's words belong in the private root that it reached, and otherwise with the edits that they led to."""
        if self.ctx.root.syncable and (private_root := self._private_root_of(turn)):
            self.ctx = session_location.take_into(self.ctx, private_root)
        moves = self._moves_in(turn)
        if moves and (self.ctx.is_nowhere or self.ctx.root_of(moves[0]) is not self.ctx.root):
            self.ctx = session_location.move_session(self.ctx, moves[0])

    def _private_root_of(self, turn: TurnSteps) -> Root | None:
        """The private root that this turn edited in, or else reached in any other way."""
        if not self._private_roots.exist:
            return None
        edit_steps = [edit.step for edit in turn.edits]
        if root := self._private_roots.reached_by([*edit_steps, *turn.steps]):
            return root
        # A subagent or one of threadline's commands can reach one, with no sign of it in the transcript.
        mark = private_marks.mark_of(self.ctx.session.id)
        if mark and mark.time <= turn.until and (root := self.ctx.roots.by_name.get(mark.root)):
            return None if root.syncable else root
        return None

    def _moves_in(self, turn: TurnSteps) -> list[Place]:
        """The places to which the turn's edits take the session."""
        if self._is_held_to_its_thread:
            return []
        return [edit.place for edit in turn.edits if edit.moves_the_session and self._may_go_to(edit.place)]

    def _may_go_to(self, place: Place) -> bool:
        """There is no way from a private root back to a syncable one."""
        return self.ctx.root.syncable or not self.ctx.root_of(place).syncable

    def _keeps_text(self, turn: TurnSteps) -> bool:
        """False where capture is off, and for a turn that worked in another root too: its words belong in neither."""
        ctx = self.ctx
        if not ctx.root.capture or not ctx.roots.config.roots:
            return ctx.root.capture
        folders = {step.folder for step in turn.steps if step.folder}
        places = [*map(locate, folders), *(edit.place for edit in turn.edits)]
        others = set(map(ctx.root_of, places)) - {ctx.roots.default}
        others |= set(map(ctx.root_of, self._moves_in(turn)))
        for root in others:
            ctx.note_visit(root)
        if ctx.root.syncable and self._is_in_an_unknown_private_root():
            return False
        return may_keep_words(ctx.root, others)

    def _is_in_an_unknown_private_root(self) -> bool:
        mark = private_marks.mark_of(self.ctx.session.id)
        return mark is not None and mark.root not in self.ctx.roots.by_name

    # Threads

    def _keep(self, turn: TurnSteps) -> Choice | None:
        """Capture the turn's steps, and follow the session to each edit's place and thread on the way."""
        keeps_text = self._keeps_text(turn)
        self.ctx.session.pace.add_work(len(turn.edits) + WORK_IN_A_COMMIT * turn.commits)
        own_steps = [step for step in turn.steps if not step.by_subagent]
        positions = {step: position for position, step in enumerate(own_steps)}
        kept_to = 0
        choice = None
        followed_to = None
        for edit in turn.edits:
            up_to = positions[edit.step] + 1 if edit.step in positions else len(own_steps)
            if up_to > kept_to:
                self._capture(own_steps[kept_to:up_to], keeps_text)
                kept_to = up_to
            if self._is_held_to_its_thread:
                self._keep_edit(edit)
            elif self._counts_for_session(edit):
                self._move_to(edit.place)
                if self._is_here(edit) and self.ctx.place is not followed_to:
                    choice = self._follow(edit, turn) or choice
                    followed_to = self.ctx.place
                if self._is_here(edit) or self.ctx.attached:
                    self._keep_edit(edit)
        self._capture(own_steps[kept_to:], keeps_text)
        return choice

    def _capture(self, steps: list[Step], keeps_text: bool) -> None:
        """Add the steps to what waits for the log, with their text if it `keeps_text`. `_keep_edit` adds edits."""
        others = [step for step in steps if not isinstance(step, FileEdit)]
        capture_steps(self.ctx.session, others, keeps_text, self.ctx.place.folder)

    def _counts_for_session(self, edit: Edit) -> bool:
        """True if the edit is this session's work. A subagent's is so only in its parent's checkout."""
        if edit.step.by_subagent:
            return bool(edit.place.checkout) and edit.place.key == self.ctx.place.key
        return self._may_go_to(edit.place)

    def _is_here(self, edit: Edit) -> bool:
        """True if the file lies in the session's place, once the session has moved to the edit's checkout."""
        is_inside = edit.place.checkout or paths.contains(self.ctx.place.folder, edit.place.folder)
        return bool(is_inside) and self.ctx.root_of(edit.place) is self.ctx.root

    def _move_to(self, place: Place) -> None:
        """Move the session to a checkout. What was edited in the place that it leaves is recorded first."""
        if not place.checkout:
            return
        session = self.ctx.session
        if place.key != self.ctx.place.key:
            if files := session.captured.get("files"):
                if not self.ctx.attached:  # its thread was waiting for the end of the turn
                    follow.follow(self.ctx, "edit", edited=files, committed=self._committed)
                recording.record_before_leaving(self.ctx)
            self.ctx = session_location.move_session(self.ctx, place)
        session.where.edit_in(place.folder)

    def _follow(self, edit: Edit, turn: TurnSteps) -> Choice:
        file = follow.file_as_logged(self.ctx, edit.path)
        return follow.follow(
            self.ctx, "edit", edited=[file], committed=self._committed, may_start=self._may_start(turn)
        )

    def _may_start(self, turn: TurnSteps) -> bool:
        """A new thread is named after the request, which must wait while the turn may yet reach a private root."""
        return turn.is_over or not recording.may_yet_go_private(self.ctx)

    def _keep_edit(self, edit: Edit) -> None:
        ctx = self.ctx
        if ctx.root_of(edit.place) is not ctx.root:
            return
        logged = FileEdit(follow.file_as_logged(ctx, edit.path)).at(edit.step.time)
        capture_steps(ctx.session, [logged], ctx.root.capture)
        if ctx.attached:
            ctx.session.attachment.note_work()

    def _choose_without_edits(self, last: TurnSteps) -> Choice | None:
        """Follow the session to its place. With no thread, it gets one if it has left anything worth keeping."""
        ctx = self.ctx
        captured = ctx.session.captured
        if ctx.attached:
            return follow.follow(ctx, "arrive", committed=self._committed)
        is_work = leaves_work(captured, self.has_ended and last.is_over)
        # Held in a private root while it works elsewhere, it makes no edit here that would start a thread.
        is_held = ctx.is_nowhere and last.is_over and ctx.session.has_unlogged_words
        if not (is_work or is_held or has_a_result(captured)):
            return None if self.has_ended else follow.follow(ctx, "arrive")
        files = captured.get("files", [])
        choice = follow.follow(ctx, "edit", edited=files, is_work=is_work, may_start=self._may_start(last))
        if files and ctx.attached:
            ctx.session.attachment.note_work()
        return choice
