"""What the rest of threadline asks of a client."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, Protocol

from threadline.clients.hook_input import HookInput
from threadline.clients.steps import Step

if TYPE_CHECKING:
    from threadline.clients.passages import Passage
    from threadline.clients.setup.report import Check
    from threadline.clients.setup.wiring import Wiring

# Plain data that only its reader understands. It holds none of the session's words.
Cursor = dict[str, Any]


class Transcript(Protocol):
    def read(self, cursor: Cursor, until: int | None = None) -> tuple[list[Step], Cursor]:
        """The steps after `cursor`, up to the position `until`, and the cursor to go on from.

        An empty cursor is the start. In a hook a read is one bounded piece, of at least one record, and the cursor's
        `behind` says whether more follows. The pieces together give the steps of a single read.
        """


class PastSession:
    """One session's files."""

    def __init__(
        self,
        client: str,
        id: str,
        path: str,
        modified: float,
        size: int,
        subagents: Iterable[str] = (),
        title: str = "",
    ) -> None:
        self.client = client
        self.id = id
        self.path = path
        self.modified = modified
        self.size = size  # its subagents' files included
        self.subagents = list(subagents)
        self.title = title  # where the client keeps it outside the transcript


class Client(Protocol):
    """What hooks and commands need. A module serves as one."""

    def read_hook(self, fields: dict[str, Any]) -> HookInput: ...

    def format_reply(self, name: str, hook: HookInput, context: str, message: str) -> dict[str, object]:
        """`name` is threadline's for the hook. `context` is for the model, and `message` for the person."""

    def session_from_environment(self) -> str:
        """Empty where the client does not tell its commands."""

    def steps_in_prompt(self, prompt: str) -> list[Step]: ...

    def find_transcript(self, session_id: str, *known: str) -> str | None:
        """`known` are paths where it has been."""

    def transcript(self, path: str, session_id: str) -> Transcript: ...

    def is_at_the_end(self, path: str, session_id: str, cursor: Cursor) -> bool:
        """Without the cost of a reader."""

    def resume_command(self, session_id: str | None) -> list[str]:
        """With no id, it starts a new session."""

    def folder_to_resume_in(self, path: str) -> str | None:
        """For a client that finds the transcript from one folder only."""


class History(Protocol):
    """The sessions that a client has left on disk."""

    def folder(self) -> str: ...

    def on_disk(self) -> list[PastSession]: ...

    def subagents_of(self, past: PastSession) -> list[str]:
        """For a hook: those of one session, as `on_disk` names them, at a cost that does not follow the history."""

    def running(self) -> set[str]:
        """As far as the client lists them."""

    def transcript(self, past: PastSession, seen: dict[str, str], subagent: str = "") -> Transcript:
        """`seen` holds the records read so far in any file, each with its session, since a fork copies them."""

    def proof(self, past: PastSession, position: int) -> str:
        """What a cursor at that position holds, by which a rewritten transcript is told from one that has grown."""


class Passages(Protocol):
    """All the text of a past session, tool output included. Only search reads it, and nothing stores it."""

    def records(self, past: PastSession, subagent: str = "") -> Iterable[bytes]:
        """Each as JSON, unparsed, so that a session without the wanted words costs little."""

    def passages_in(self, record: dict[str, Any], calls: dict[str, str]) -> "Iterable[Passage]":
        """Without the user's words, or what hooks have said. `calls` is for the calls that await their output."""


class Permissions(Protocol):
    """Only for a client in which a hook must do the work of allow rules."""

    def reply_to(self, fields: dict[str, object]) -> dict[str, object]:
        """The `allow` hook's output. Empty leaves it to the client."""


class Setup(Protocol):
    """A client's configuration."""

    ONE_SHOT: str  # a `model_command`: one request, with no tools or hooks, which prints the answer alone

    def wiring(self, folders: list[str]) -> "Wiring":
        """`folders` are those that threadline's commands write to."""

    def checks(self, wiring: "Wiring") -> "list[Check]":
        """What `doctor` asks beyond whether the wiring is in place: whether the client will use it."""
