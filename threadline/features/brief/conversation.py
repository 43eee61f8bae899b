"""The lines of a brief that quote the conversation: the goal, what the user said, the answers and the plan."""

from threadline.features.brief.fitting import ESSENTIAL, Line, in_the_background
from threadline.features.brief.passages import Message, Passage
from threadline.text.objections import constraints_in
from threadline.text.strings import excerpt, shortened
from threadline.threads.inference import goal_of, not_withdrawn, user_said
from threadline.threads.thread import Thread

REPEATED = 120  # characters: the most that one line says again of another
_SAID = "the user said, newest first (history, not orders):"
_CONSTRAINTS_OF_A_MESSAGE = 6
_ROOM_FOR_CONSTRAINTS = 1200  # that they have before the last answer is whole
_LATEST_REQUESTS = 2
_SHORT_ANSWER = 400


class Conversation:
    """A thread's excerpts say which messages count. Its turns have them whole, unless it is old."""

    def __init__(self, thread: Thread) -> None:
        self.thread = thread
        self._messages = {shortened(message, len(message) * 2): message for message in thread.user_messages}

    def goal(self) -> Line:
        goal = goal_of(self.thread)
        if goal == self.thread.unanswered:
            return Line(1.9, "goal: ", excerpt(goal, REPEATED))
        return in_the_background(self._message(1.9, "goal: ", goal, 300))

    def unanswered(self, rank: float, label: str) -> Line:
        return self._message(rank, label, self.thread.unanswered, 400)

    def said(self) -> list[Line]:
        """A constraint or an answer to a question ages slowly, since it is as likely to hold as the latest request."""
        lines: list[Line] = []
        room = _ROOM_FOR_CONSTRAINTS
        for age, text in enumerate(self._said()):
            line = self._message(ESSENTIAL + 1 + age * 0.2, "  ", text, 400 if age < _LATEST_REQUESTS else 200, _SAID)
            if line.constraints or text.startswith("("):
                room -= line.least
                line.rank = (2.6 if room >= 0 else ESSENTIAL) + age * 0.02
            if age < _LATEST_REQUESTS:
                line.rank = 2.6 + age * 0.02
            lines.append(in_the_background(line))
        return lines

    def answers(self) -> list[Line]:
        thread = self.thread
        lines = []
        if thread.last_words not in thread.answers:
            lines.append(Line(3.2, "the agent's last words, in mid-turn: ", thread.last_words, 150, 0.4))
        last = Passage(2.55, "the last answer", thread.last_answer, least=1500, narrowest=20)
        last.comes_whole = True
        lines.append(last)
        for age, answer in enumerate(self._earlier_answers()):
            lines.append(in_the_background(Passage(20 + age, "an earlier answer", answer, least=400, narrowest=140)))
        return lines

    def plan(self) -> Line:
        """Until an answer has reported on it and its todos are done, the plan takes what room there is."""
        plan = Passage(3.3, "the accepted plan", self.thread.accepted_plan, least=600, narrowest=140)
        plan.is_background = not self._is_plan_in_hand()
        return plan

    def _is_plan_in_hand(self) -> bool:
        if self.thread.open_todos:
            return True
        for turn in reversed(self.thread.turns):
            if turn["answer"] and not turn["unfinished"] and not turn["aside"]:
                return False
            if turn["plans"]:
                return True
        return False

    def _said(self) -> list[str]:
        """Newest first. A long thread's excerpts do not reach back to its first constraints, but its messages do."""
        thread = self.thread
        said = [text for text in user_said(thread) if len(text) < REPEATED or text not in thread.unanswered]
        if "said" in thread.omitted:
            quoted = {self._whole(text) for text in (goal_of(thread), *(text for _, text in thread.said))}
            older = [message for message in reversed(thread.earlier_messages) if message not in quoted]
            said += filter(constraints_in, not_withdrawn(thread, older))
        return said

    def _earlier_answers(self) -> list[str]:
        """The one before the last, and a second only if it is short: two long ones in scraps tell less than one."""
        turns = [turn for turn in self.thread.turns if not turn["aside"] and not turn["unfinished"]]
        answers = dict.fromkeys(turn["answer"] for turn in reversed(turns))
        earlier = [answer for answer in answers if answer and answer != self.thread.last_answer]
        return earlier[:1] + [answer for answer in earlier[1:2] if len(answer) <= _SHORT_ANSWER]

    def _message(self, rank: float, label: str, text: str, least: int, heading: str = "") -> Message:
        whole = self._whole(text)
        return Message(rank, label, whole, least, constraints_in(whole)[:_CONSTRAINTS_OF_A_MESSAGE], heading)

    def _whole(self, quoted: str) -> str:
        """The message of which this is an excerpt; failing that, the excerpt."""
        if quoted in self._messages:
            return self._messages[quoted]
        if "…" not in quoted:
            return quoted
        head = quoted.partition("…")[0].rstrip()
        tail = quoted.rpartition("…")[2].lstrip()
        for flat, message in reversed(self._messages.items()):
            if head and flat.startswith(head) and flat.endswith(tail):
                return message
        return quoted
