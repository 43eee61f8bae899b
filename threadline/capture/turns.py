"""The one capture: steps in, what is kept out. The heartbeat, SessionEnd, salvage and backfill all call it."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Unpack

from threadline.capture import checks, commands, kept, output, quoting, shell
from threadline.capture.kept import SAYS_NOTHING, Captured, Turn
from threadline.capture.quoting import TextPolicy
from threadline.clients import steps
from threadline.text import answers, likeness, objections, prefaces, requests, times
from threadline.text.strings import MASK, both_ends, excerpt, shortened
from threadline.threads.thread import FROM_AN_AGENT

# Where no text is kept, these still give the counts, the files, the hashes and whether a turn was finished.
_COUNTED = (
    steps.UserMessage,
    steps.AgentMessage,
    steps.ToolCalls,
    steps.Interrupted,
    steps.CutShort,
    steps.FileEdit,
    steps.Command,
)
_SHORT_REPLY = 40  # it means little without what it answered
_MOST_COMMITS, _MOST_CHECKS, _MOST_TODOS, _MOST_PRS = 200, 100, 100, 20


def capture(new_steps: Iterable[steps.Step], captured: Captured, policy: TextPolicy, top: str = "") -> Captured:
    """Add the steps to `captured`, and return it. It is changed in place, so that a step's cost is its own.

    A `FileEdit` is taken as it is: its caller has placed and named the file.
    `top` is the worktree, from which the folder of a failing command is named.
    """
    taker = _StepTaker(captured, policy, top)
    for step in new_steps:
        if policy.keeps_text or isinstance(step, _COUNTED):
            taker.take(step)
    taker.read_answers()
    return captured


class _StepTaker:
    def __init__(self, captured: Captured, policy: TextPolicy, top: str) -> None:
        self.captured = captured
        self.policy = policy
        self.top = top
        self.turns = captured.setdefault("turns", [])
        # The agent's last words, by the `id` of their turn. Most are soon followed by others, so they are read late.
        self._unread_words: dict[int, str] = {}

    @property
    def _last(self) -> Turn:
        return self.turns[-1] if self.turns else {}

    def take(self, step: steps.Step) -> None:
        quote = self.policy.quote
        match step:
            case steps.UserMessage():
                self._request(step)
            case steps.Interjection():
                self._interjection(step)
            case steps.Answered():
                self._answered(step)
            case steps.Rejected():
                self._rejected(step)
            case steps.AgentMessage():
                self._agent_message(step)
            case steps.ToolCalls(count=count):
                turn = self._update(step, state="working", running="", asked="", recap="", limit=False)
                turn["calls"] = turn.get("calls", 0) + count
            case steps.FileEdit():
                self._edit(step)
            case steps.Command():
                self._command(step)
            case steps.Messaging():
                self._update(step, messaging=True)
            case steps.Woken() if self._last.get("state") == "answered":
                self.turns.append({"time": step.time, "state": "working", "kind": "notice", "logged": True})
            case steps.Interrupted() if self.turns:
                self._interrupted(step)
            case steps.CutShort(by_limit=by_limit):
                self._update(step, state="working", limit=by_limit)
            case steps.InFlight(text=text):
                self._update(step, state="working", running=quote(text, quoting.ITEM, 0.8))
            case steps.Asked(text=text):
                self._read_answer(self._last)  # first, or its closing question would replace this one
                self._update(step, asked=quote(text, quoting.ITEM))
            case steps.Recap(text=text):
                self._update(step, recap=quote(text, quoting.SUMMARY))
            case steps.Compacted(text=text):
                self._update(step, summary=quote(text, quoting.SUMMARY, 0.4))
            case steps.Plan():
                self._plan(step)
            case steps.TodosChanged():
                self._todos(step)
            case steps.Linked(text=url):
                urls = dict.fromkeys([*self.captured.get("prs", ()), quote(url, quoting.ITEM)])
                self.captured.update({"prs": list(urls)[-_MOST_PRS:], "unlogged": True})
            case steps.Titled(text=text, by_the_user=by_the_user):
                self.captured["title"] = excerpt(self.policy.clean(text), quoting.LINE)
                self.captured.update({"title_from": "user" if by_the_user else "client", "unlogged": True})
            case steps.Rewound():
                self._rewind(self._time_gone_back_to(step))

    def _update(self, cause: steps.Step, **changes: Unpack[Turn]) -> Turn:
        """Change the turn under way, and return it."""
        if not self.turns:
            self.turns.append({"time": cause.time, "state": "working", "kind": "none"})
        turn = self.turns[-1]
        turn.update(changes)
        turn["logged"] = False
        self.captured["unlogged"] = True
        return turn

    # What the person says

    def _request(self, step: steps.UserMessage) -> None:
        text = self.policy.clean(step.text)
        if not step.reported and self._was_reported(text):
            return
        kind = "assent" if text == MASK else requests.kind_of(text)  # a pasted key lets the work go on
        turn: Turn = {"time": step.time, "state": "working", "kind": kind, "reported": step.reported}
        turn["request"] = shortened(text, quoting.MESSAGE)
        turn["title"] = "" if turn["kind"] in SAYS_NOTHING else requests.title_in(text)
        turn["tickets"] = requests.tickets_in(text)
        if self.turns and _is_short_reply(turn):
            self._put_question_before(turn)
        speaker = FROM_AN_AGENT if step.by_an_agent else ""
        turn["messages"] = [speaker + text] if text else []
        turn["said"] = []
        if text and turn["kind"] not in SAYS_NOTHING:
            turn["said"] = [speaker + turn["request"]]
        if turn["kind"] == "order" and not turn["title"]:
            turn["only_lands"] = requests.asks_to_land(text)
        if objections.calls_off(text):
            turn["in_hand"] = _asked_instead(text)
        if self._last.get("carried") and turn["title"]:
            self._set_aside_carried_turn()
        self.turns.append(turn)
        self.captured["unlogged"] = True

    def _set_aside_carried_turn(self) -> None:
        """It was the end of the earlier work after all. Its texts are kept, but say nothing of the new work."""
        self._read_answer(self._last)
        carried = self.turns.pop()
        left_over: Turn = {"time": carried["time"], "state": carried["state"], "kind": "notice"}
        left_over.update({"messages": kept.new_messages(carried), "answer": carried.get("answer", "")})
        self.turns.append(left_over)

    def _was_reported(self, text: str) -> bool:
        """Whether a hook told of this message before the transcript did. That is so only once."""
        last = self._last
        if not last.get("reported") or not last.get("request", "").endswith(shortened(text, quoting.MESSAGE)):
            return False
        last["reported"] = False
        return True

    def _put_question_before(self, reply: Turn) -> None:
        """Quote what a "no", a "yes" or a "2" answers."""
        previous = self.turns[-1]
        self._read_answer(previous)
        question = previous.get("asked", "")
        if not question and reply["kind"] == "order":
            question = "".join(answers.sentences(previous.get("words", ""))[-1:])
        if question:
            reply["request"] = prefaces.reply_to(shortened(question, quoting.LINE, 0.5), reply["request"])
            reply["title"] = ""
        elif reply["request"].isdecimal():
            reply["kind"] = "assent"

    def _interjection(self, step: steps.Interjection) -> None:
        text = self.policy.clean(step.text)
        if self._was_reported(text):
            return
        if requests.kind_of(text) in SAYS_NOTHING:
            self._update(step).setdefault("messages", []).append(text)
        else:
            self._said(step, text, shortened(text, quoting.MESSAGE))
            self._amend_request(text)

    def _answered(self, step: steps.Answered) -> None:
        question, answer = self.policy.clean(step.question), self.policy.clean(step.answer)
        short = prefaces.reply_to(shortened(question, quoting.LINE, 0.8), shortened(answer, quoting.ITEM))
        self._said(step, prefaces.reply_to(shortened(question, quoting.MESSAGE), answer), short)

    def _rejected(self, step: steps.Rejected) -> None:
        call = self.policy.quote(step.call, quoting.LINE, 0.8)
        reason = self.policy.clean(step.reason)
        short = prefaces.rejection_of(call, shortened(reason, quoting.ITEM))
        self._said(step, prefaces.rejection_of(call, reason), short)
        if not reason:
            self._update(step, state="interrupted")
        elif objections.calls_off(reason):
            self._amend_request(reason)

    def _said(self, cause: steps.Step, whole: str, short: str) -> None:
        turn = self._update(cause, state="working", asked="")
        turn.setdefault("messages", []).append(whole)
        turn.setdefault("said", []).append(short)

    def _amend_request(self, message: str) -> None:
        """A message in mid-turn calls the request off, or may change it: the request alone is no longer what to do."""
        turn = self.turns[-1]
        request = turn.get("in_hand", turn.get("request", ""))
        if objections.calls_off(message):
            turn["in_hand"] = _asked_instead(message)
        elif request and turn["kind"] not in SAYS_NOTHING:
            amended = f"{request} (and then: {shortened(message, quoting.REQUEST)})"
            turn["in_hand"] = shortened(amended, quoting.ANSWER, 0.5)

    # What the agent says

    def _interrupted(self, step: steps.Interrupted) -> None:
        """A client that takes a plan to a new session stops the turn too, though the plan was its answer."""
        last = self._last
        ended_with_a_plan = last["state"] == "answered" and last.get("proposed")
        if last["state"] != "interrupted" and not last.get("limit") and not ended_with_a_plan:
            self._update(step, state="interrupted", running="", asked="")

    def _agent_message(self, step: steps.AgentMessage) -> None:
        """One with no text only says that the turn is over."""
        if not step.text and self._last.get("state", "answered") == "answered":
            return
        turn = self._update(step, state="answered", running="", summary="", words_size=len(step.text), limit=False)
        if step.text:
            self._update(step, proposed=isinstance(step, steps.ProposedPlan))
            self._unread_words[id(turn)] = step.text
        else:
            self._unread_words.setdefault(id(turn), turn.get("answer") or turn.get("words", ""))

    def read_answers(self) -> None:
        for turn in reversed(self.turns):
            if not self._unread_words:
                return
            self._read_answer(turn)

    def _read_answer(self, turn: Turn) -> None:
        if id(turn) not in self._unread_words:
            return
        text = self.policy.clean(self._unread_words.pop(id(turn)))
        words = shortened(text, quoting.ANSWER, 0.35)
        # A hook tells of an answer, and then the transcript does.
        if words != turn.get("words") or not turn.get("answer_logged"):
            turn.update({"words": words, "answer": text, "answer_logged": False})
        if turn["state"] == "answered":
            turn["remains"] = answers.quoted_remains(text)
            turn["asked"] = answers.quoted_question(text)

    # What the agent does

    def _edit(self, step: steps.FileEdit) -> None:
        captured = self.captured
        captured.setdefault("files", []).append(step.path)
        if len(captured["files"]) > 2 * kept.MOST_FILES:
            captured["files"] = kept.files_in(captured)
        captured["edits"] = captured.get("edits", 0) + 1
        self._worked(step)
        self._last.update({"only_lands": False, "edited": True})

    def _worked(self, cause: steps.Step) -> None:
        self._update(cause, worked=True)
        self.captured["worked_at"] = max(cause.time, self.captured.get("worked_at", ""))

    def _command(self, step: steps.Command) -> None:
        if self._last.get("running"):
            self._update(step, running="")
        for commit in commands.committed_by(step):
            self._commit(step, commit)
        if not self.policy.keeps_text:
            return
        if title := commands.title_of_new_pr(step):
            self.captured.setdefault("pr_title", excerpt(self.policy.clean(title), quoting.LINE))
        run = checks.run_in(step, self.top)
        if run:
            self._check(run)
        if not commands.runs_threadline(step):
            self._keep_command(step, has_failed=bool(step.exit_code or (run and run[0] == "failed")))

    def _keep_command(self, step: steps.Command, has_failed: bool) -> None:
        """Without its here-documents, which are the contents of files."""
        script, _ = shell.split_here_documents(step.line)
        line = both_ends(self.policy.clean(script), quoting.MESSAGE, 0.8)
        turn = self._update(step)
        turn.setdefault("commands", []).append(line)
        # A failure in silence is only an answer, as when `grep` finds nothing.
        if has_failed and (printed := output.lines_of(self.policy.clean(step.output))):
            telling = output.telling_lines(printed) or ([f"exit code {step.exit_code}"] if step.exit_code else [])
            texts = [excerpt(text, quoting.REQUEST) for text in (line, *telling)]
            turn.setdefault("errors", []).append("\n".join(texts))

    def _commit(self, cause: steps.Command, commit: str) -> None:
        name, _, subject = commit.partition(" ")
        commits = self.captured.setdefault("commits", [])
        commits.append(excerpt(f"{name} {self.policy.clean(subject)}", quoting.LINE))
        del commits[:-_MOST_COMMITS]
        self._worked(cause)
        self._last["committed"] = True

    def _check(self, run: checks.Run) -> None:
        outcome, *texts = run
        run = [outcome, *(self.policy.quote(text, quoting.REQUEST, 0.8) for text in texts)]
        others = [earlier for earlier in self.captured.get("checks", ()) if earlier != run]
        self.captured.update({"checks": [*others, run][-_MOST_CHECKS:], "unlogged": True})

    def _plan(self, step: steps.Plan) -> None:
        if plan := self.policy.clean(step.text):
            self._update(step, worked=True).setdefault("plans", []).append(plan)
            self.captured["plan"] = shortened(plan, quoting.SUMMARY, 0.85)

    def _todos(self, step: steps.TodosChanged) -> None:
        """Bring the todo list up to date. The turn keeps the list as it found it, in case it is rewound."""
        captured = self.captured
        before = captured.get("todos", {})
        self._update(step, worked=True, committed=False).setdefault("todos_before", before)
        todos = {} if step.whole else dict(before)
        for todo_id, (text, status) in list(step.by_id.items())[:_MOST_TODOS]:
            old_text, old_status = todos.get(todo_id, ["", ""])
            todos[todo_id] = [excerpt(self.policy.clean(text), quoting.LINE) or old_text, status or old_status]
        captured["todos"] = dict(list(todos.items())[-_MOST_TODOS:])
        captured["todos_changed"] = True
        captured["todos_are_whole"] = step.whole or captured.get("todos_are_whole", False)

    # Going back

    def _time_gone_back_to(self, step: steps.Rewound) -> str:
        """The step's own time, unless its request was last made before that."""
        request = shortened(self.policy.clean(step.request), quoting.MESSAGE)
        for turn in reversed(self.turns):
            if request and turn.get("request") == request:
                return min(step.to, times.shifted(turn["time"], -0.001)) if turn["time"] else step.to
        return step.to

    def _rewind(self, time: str) -> None:
        """Take back the turns that began after `time`. Files and commits stay, since they need not have been undone."""
        captured = self.captured
        while self.turns and self.turns[-1]["time"] > time:
            turn = self.turns.pop()
            self._unread_words.pop(id(turn), None)
            if turn.get("counted"):
                captured["rewound_to"] = min(time, captured.get("rewound_to", time)) or times.stamp(0)
                texts = [*captured.get("withdrawn", ()), *turn.get("said", ())]
                texts += [turn.get("request", ""), turn.get("words", "")]
                captured["withdrawn"] = [text for text in dict.fromkeys(texts) if text]
            if "todos_before" in turn:
                captured.update({"todos": turn["todos_before"], "todos_changed": True})
            if self.turns:
                self._last["logged"] = False
                captured["unlogged"] = True
        if not self.turns:  # a log may hold turns from before those that the session remembers
            captured["rewound_to"] = min(time, captured.get("rewound_to", time)) or times.stamp(0)
            captured["unlogged"] = True


def _is_short_reply(turn: Turn) -> bool:
    """A yes, a no or a choice."""
    request = turn["request"]
    if len(request) > _SHORT_REPLY:
        return False
    if turn["kind"] == "order":
        opening = " ".join(request.split()[:2])
        return requests.picks_an_item(request) or objections.is_correction(opening)
    return turn["kind"] == "assent"


def _asked_instead(message: str) -> str:
    """Of a message that calls a request off: the message if it goes on to ask for something, else nothing."""
    rest = objections.after_calling_off(message) or ""
    if len(rest.split()) < 3 or likeness.is_chatter(rest):
        return ""
    return shortened(message, quoting.MESSAGE)
