"""What happened in a session, in order and in no client's terms. A reader reports; `capture` judges."""

from typing import Self


class Step:
    time = ""  # a stamp, where the record has one
    folder = ""
    branch = ""  # as the client names it; empty when it does not know
    position = 0  # how far the transcript had been read before it
    by_subagent = False
    reported = False  # by a hook, ahead of the transcript
    is_fallback = False  # reported too, but wanted only while the transcript tells nothing

    def at(self, time: str, folder: str = "", branch: str = "", position: int = 0) -> Self:
        self.time, self.folder, self.branch, self.position = time, folder, branch, position
        return self


class _Text(Step):
    def __init__(self, text: str) -> None:
        self.text = text


class UserMessage(_Text):
    """What the person typed, without the client's wrappers. It begins a turn."""

    by_an_agent = False  # from whose shell the session was started


class Interjection(_Text):
    """What the person typed while the agent was working."""


class Woken(Step):
    """A turn begins that nobody asked for, as when a background task ends."""

    def __init__(self, was_a_prompt: bool = False) -> None:
        self.was_a_prompt = was_a_prompt  # the client gave its own words to the prompt hook, as if they were typed


class AgentMessage(_Text):
    """The agent's latest words. They are its answer, unless tool calls follow."""


class ProposedPlan(AgentMessage):
    """A plan that the agent put to the person, who has not accepted it here. It is the turn's answer."""


class ToolCalls(Step):
    def __init__(self, count: int) -> None:
        self.count = count


class FileEdit(Step):
    """An edit that succeeded."""

    def __init__(self, path: str) -> None:
        self.path = path


class PathSeen(Step):
    """An absolute path that a tool was pointed at, whatever came of it, or that was attached to a message.

    It may be a folder or a pattern, and need not exist. Symbolic links are not followed.
    """

    def __init__(self, path: str) -> None:
        self.path = path


class RootSeen(Step):
    """One of threadline's own MCP tools was called for the root of this name."""

    def __init__(self, name: str) -> None:
        self.name = name


class Messaging(Step):
    """A tool for chat or mail was called. What the agent says after that may repeat a private message."""


class Command(Step):
    """A shell command that has returned. `exit_code` is None when it never ran, or runs on in the background."""

    def __init__(self, line: str, exit_code: int | None, output: str = "", ran_in: str = "", began: str = "") -> None:
        self.line = line
        self.exit_code = exit_code
        self.output = output
        self.ran_in = ran_in  # `folder` is where it left the session
        self.began = began
        self.commit = ""  # the hash of a commit that the client saw it make


class InFlight(_Text):
    """A shell command that had not returned where the transcript ends."""


class Asked(_Text):
    """A question that had no answer where the transcript ends."""


class Answered(Step):
    def __init__(self, question: str, answer: str) -> None:
        self.question = question
        self.answer = answer


class Rejected(Step):
    """The person refused a tool call."""

    def __init__(self, call: str, reason: str) -> None:
        self.call = call
        self.reason = reason


class Interrupted(Step):
    """The person stopped the turn."""


class CutShort(Step):
    """The model could not go on with the turn."""

    def __init__(self, by_limit: bool) -> None:
        self.by_limit = by_limit  # on usage


class Rewound(Step):
    """The conversation went back, and the turns that began after the time `to` are no longer part of it.

    `request` is the first that was taken back, where the client has it. Its time may be that of a later copy.
    """

    def __init__(self, to: str, request: str = "") -> None:
        self.to = to
        self.request = request


class Plan(_Text):
    """A plan that the person accepted."""


class TodosChanged(Step):
    """By id, each changed item's text and its status: `pending`, `in_progress` or `completed`. Empty is unchanged."""

    def __init__(self, by_id: dict[str, tuple[str, str]], whole: bool = False) -> None:
        self.by_id = by_id
        self.whole = whole  # there are no other items


class Linked(_Text):
    """The address of a pull request."""


class Recap(_Text):
    """The client's own few sentences on where the session stands."""


class Compacted(_Text):
    """The part of a compaction's summary that says where the work stands."""


class Titled(_Text):
    """What the client calls the session."""

    def __init__(self, text: str, by_the_user: bool = False) -> None:
        self.text = text
        self.by_the_user = by_the_user


class Continues(Step):
    """This conversation began in another session."""

    def __init__(self, session_id: str) -> None:
        self.session_id = session_id


class Moved(Step):
    """The session is in another folder, or on another branch."""
