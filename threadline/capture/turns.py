"""The one capture: steps in, what is kept out. The heartbeat, SessionEnd, salvage and backfill all call it."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Unpack

from threadline.capture import commands, quoting
from threadline.capture.kept import Captured, Turn, may_finish_work
from threadline.capture.quoting import TextPolicy, shortened
from threadline.clients import steps as step
from threadline.text.strings import excerpt
from threadline.threads.thread import FROM_AN_AGENT

# Where no text is kept, these still give the counts, the files, the hashes and whether a turn was finished.
_COUNTED = (
    step.UserMessage,
    step.AgentMessage,
    step.ToolCalls,
    step.Interrupted,
    step.CutShort,
    step.FileEdit,
    step.Command,
)
_ANSWERS_READ = 4  # of a long run of turns, the last few have their answers read for what remains
_SHORT_REPLY = 40  # it means little without what it answered
_MOST_TURNS, _MOST_FILES, _MOST_COMMITS, _MOST_CHECKS, _MOST_TODOS, _MOST_PRS = 1000, 1000, 200, 100, 100, 20


def capture(steps: Iterable[step.Step], captured: Captured, policy: TextPolicy, top: str = "") -> Captured:
    """`captured` with these steps added. A `FileEdit` is taken as it is: its caller has placed and named the file.

    `top` is the worktree, from which the folder of a failing command is named.
    """
    taker = _Taker(captured, policy, top)
    for each in steps:
        if policy.keeps_text or isinstance(each, _COUNTED):
            taker.take(each)
    taker.read_answers()
    return taker.captured


class _Taker:
    def __init__(self, captured: Captured, policy: TextPolicy, top: str) -> None:
        self.policy = policy
        self.top = top
        self.turns = [turn.copy() for turn in captured.get("turns", ())]
        self.captured = captured | {"turns": self.turns}
        self._unread: dict[int, str] = {}  # by a turn's identity, the agent's last words in it

    def take(self, taken: step.Step) -> None:
        captured, quote = self.captured, self.policy.quote
        match taken:
            case step.ToolCalls(count=count):
                turn = self._turn(taken, state="working", running="", asked="", recap="", limit=False)
                turn["calls"] = turn.get("calls", 0) + count
            case step.FileEdit(path=path):
                files = captured.get("files", [])
                captured["files"] = [*(file for file in files[-_MOST_FILES:] if file != path), path]
                captured["edits"] = captured.get("edits", 0) + 1
                self._worked(taken)
                self.turns[-1]["only_lands"] = False
            case step.AgentMessage(text=text) if text or (self.turns and self.turns[-1]["state"] != "answered"):
                turn = self._turn(taken, state="answered", running="", summary="", words_size=len(text), limit=False)
                self._unread[id(turn)] = text or self._unread.get(id(turn)) or turn.get("words", "")
            case step.UserMessage(text=text):
                self._request(taken, text)
            case step.Command():
                self._command(taken)
            case step.Woken():
                if self.turns and self.turns[-1]["state"] == "answered":
                    self.turns.append({"time": taken.time, "state": "working", "kind": "notice", "logged": True})
            case step.Interjection(text=text):
                from threadline.capture.requests import kind_of

                if kind_of(text) not in ("assent", "courtesy"):
                    self._said(taken, quote(text, quoting.MESSAGE))
            case step.Answered(question=question, answer=answer):
                self._said(taken, f'(to "{quote(question, quoting.LINE, 0.8)}") {quote(answer, quoting.ITEM)}')
            case step.Rejected(call=call, reason=reason):
                self._said(taken, f"(rejected {quote(call, quoting.LINE, 0.8)}) {quote(reason, quoting.ITEM)}".strip())
                self.turns[-1]["state"] = "working" if reason else "interrupted"
            case step.Interrupted():
                if self.turns and self.turns[-1]["state"] != "interrupted" and not self.turns[-1].get("limit"):
                    self._turn(taken, state="interrupted", running="", asked="")
            case step.CutShort(by_limit=by_limit):
                self._turn(taken, state="working", limit=by_limit)
            case step.InFlight(text=text):
                self._turn(taken, state="working", running=quote(text, quoting.ITEM, 0.8))
            case step.Asked(text=text):
                self.read_answers()
                self._turn(taken, asked=quote(text, quoting.ITEM))
            case step.Recap(text=text):
                self._turn(taken, recap=quote(text, quoting.SUMMARY))
            case step.Compacted(text=text):
                self._turn(taken, summary=quote(text, quoting.SUMMARY, 0.4))
            case step.Plan(text=text):
                self._turn(taken, worked=True)
                captured["plan"] = quote(text, quoting.SUMMARY, 0.85)
            case step.TodosChanged():
                self._todos(taken)
            case step.Linked(text=url):
                captured["prs"] = list(dict.fromkeys([*captured.get("prs", ()), quote(url, quoting.ITEM)]))[-_MOST_PRS:]
                captured["unlogged"] = True
            case step.Titled(text=text):
                captured |= {"title": excerpt(self.policy.clean(text), quoting.LINE), "titled": True, "unlogged": True}
            case step.Rewound(to=to):
                self._rewind(to)

    def read_answers(self) -> None:
        """Only now, since most of a long session's words are soon followed by others."""
        read = 0
        for turn in reversed(self.turns):
            self._read_answer(turn, is_recent=read < _ANSWERS_READ or turn["kind"] == "general")
            read += may_finish_work(turn)

    def _read_answer(self, turn: Turn, is_recent: bool = True) -> None:
        if (text := self._unread.pop(id(turn), None)) is None:
            return
        from threadline.text import answers

        text = self.policy.clean(text)
        turn["words"] = shortened(text, quoting.ANSWER, 0.35)
        if turn["state"] == "answered" and is_recent:
            turn["remains"] = [shortened(item, quoting.ITEM, 0.8) for item in answers.what_remains(text)]
            turn["asked"] = shortened(answers.closing_question(text), quoting.MESSAGE, 0.5)

    def _turn(self, cause: step.Step, **changes: Unpack[Turn]) -> Turn:
        """The turn under way, which `cause` changes."""
        if not self.turns:
            self.turns.append({"time": cause.time, "state": "working", "kind": "none"})
        self.captured["unlogged"] = True
        self.turns[-1].update(changes | {"logged": False})
        return self.turns[-1]

    def _worked(self, cause: step.Step) -> None:
        self._turn(cause, worked=True)
        self.captured["worked_at"] = max(cause.time, self.captured.get("worked_at", ""))

    def _said(self, cause: step.Step, text: str) -> None:
        turn = self._turn(cause, state="working", asked="")
        turn["said"] = [*turn.get("said", ()), text]

    def _request(self, cause: step.UserMessage, typed: str) -> None:
        from threadline.capture import requests

        text = self.policy.clean(typed)
        said, before = shortened(text, quoting.MESSAGE), self.turns[-1] if self.turns else None
        if before and before.get("reported") and before.get("request", "").endswith(said):
            before["reported"] = False  # its hook told of it before the transcript did
            return
        kind = requests.kind_of(text) if text else "order"
        title = requests.title_in(text) if kind not in ("assent", "courtesy") else ""
        if (
            before
            and len(said) <= _SHORT_REPLY
            and kind in ("order", "assent")
            and (kind == "assent" or _is_reply(text))
        ):
            self._read_answer(before)
            if asked := before.get("asked") or (_last_sentence(before) if kind == "order" else ""):
                said, title = f'(to "{shortened(asked, quoting.LINE, 0.5)}") {said}', ""
            elif kind == "order" and not title and text.isdecimal():
                kind = "assent"
        if before and before.get("carried") and title:
            self._unread.pop(id(self.turns.pop()), None)  # it was the end of the earlier work after all
        turn: Turn = {"time": cause.time, "state": "working", "kind": kind, "request": said, "title": title}
        turn["said"] = [FROM_AN_AGENT * cause.by_an_agent + said] if said and kind not in ("assent", "courtesy") else []
        turn["tickets"], turn["reported"] = requests.tickets_in(text), cause.reported
        if kind == "order" and not title:
            turn["only_lands"], turn["calls_off"] = requests.asks_to_land(text), requests.calls_off(text)
        self.turns.append(turn)
        self.captured["unlogged"] = True
        if len(self.turns) > _MOST_TURNS:
            self._unread.pop(id(self.turns.pop(1)), None)

    def _command(self, command: step.Command) -> None:
        captured = self.captured
        if self.turns and self.turns[-1].get("running"):
            self._turn(command, running="")
        if made := [excerpt(self._commit(each), quoting.LINE) for each in commands.committed_by(command)]:
            captured["commits"] = [*captured.get("commits", ()), *made][-_MOST_COMMITS:]
            self._worked(command)
        if self.policy.keeps_text and (run := commands.check_run_by(command, self.top)):
            run = [run[0], *(self.policy.quote(text, quoting.REQUEST, 0.8) for text in run[1:])]
            captured["checks"] = [*(each for each in captured.get("checks", ()) if each != run), run][-_MOST_CHECKS:]
            captured["unlogged"] = True

    def _commit(self, commit: str) -> str:
        name, _, subject = commit.partition(" ")
        return f"{name} {self.policy.clean(subject)}"

    def _todos(self, change: step.TodosChanged) -> None:
        captured = self.captured
        self._turn(change, worked=True).setdefault("todos_before", captured.get("todos", {}))
        todos = {} if change.whole else dict(captured.get("todos", {}))
        for name, (text, status) in list(change.by_id.items())[:_MOST_TODOS]:
            before = todos.get(name, ["", ""])
            todos[name] = [excerpt(self.policy.clean(text), quoting.LINE) or before[0], status or before[1]]
        captured["todos"], captured["todos_changed"] = dict(list(todos.items())[-_MOST_TODOS:]), True
        captured["todos_are_whole"] = change.whole or captured.get("todos_are_whole", False)

    def _rewind(self, to: str) -> None:
        """Files and commits stay, since a rewind need not have undone them."""
        captured, turns = self.captured, self.turns
        while turns and turns[-1]["time"] > to:
            turn = turns.pop()
            self._unread.pop(id(turn), None)
            if turn.get("counted"):
                logged = [*turn.get("said", ()), turn.get("request", ""), turn.get("words", "")]
                captured["withdrawn"] = list(dict.fromkeys(filter(None, (*captured.get("withdrawn", ()), *logged))))
            if "todos_before" in turn:
                captured["todos"], captured["todos_changed"] = turn["todos_before"], True
            if turns:
                turns[-1]["logged"], captured["unlogged"] = False, True


def _is_reply(text: str) -> bool:
    """A no, or a choice such as "2" or "the first one"."""
    from threadline.text.likeness import refuses
    from threadline.text.words import words

    said = words(text)
    choices = ("option", "first", "second", "both", "former", "latter")
    chooses = said[-1:] in (["a"], ["b"], ["c"]) or any(word in choices or word.isdecimal() for word in said[:2])
    return refuses(said[:2]) or (chooses and len(said) < 4)


def _last_sentence(turn: Turn) -> str:
    from threadline.text.answers import sentences

    return "".join(sentences(turn.get("words", ""))[-1:])
