"""How a verb is described, what it is given, and what it gives back."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal, NamedTuple

from threadline.render.style import Style
from threadline.sessions.caller import Caller


class Call(NamedTuple):
    """Who is asking, and in which form they want the answer."""

    caller: Caller
    style: Style
    as_json: bool = False


class Answer(NamedTuple):
    """`data` is for a call that wants JSON, and `text` for any other."""

    text: str = ""
    data: Any = None
    warnings: Sequence[str] = ()
    is_blank: bool = False  # the text only says that there is nothing yet


class Argument(NamedTuple):
    """A positional argument."""

    name: str
    metavar: str
    takes_the_rest: bool = False
    is_required: bool = True
    is_text: bool = True  # its words are joined, and `-` is standard input
    suggestions: Sequence[str] = ()  # for a shell's completion


class Option(NamedTuple):
    name: str
    spelling: str  # `--agent/--human` for a flag with an opposite
    help: str
    metavar: str | None = None
    kind: Literal["string", "text", "list", "flag", "number", "count"] = "string"  # a text can be `-`; a count is >= 1
    choices: Sequence[str] = ()
    needs_libraries: bool = False  # so the plugin leaves it to the whole program


THREAD_ID = Argument("thread_id", "[ID]", takes_the_rest=True, is_required=False, is_text=False)


class Verb(NamedTuple):
    """`run` takes a `Call`, and each parameter that was given by its name."""

    run: Callable[..., Answer]
    help: str
    arguments: Sequence[Argument]
    options: Sequence[Option]
    writes: bool  # it takes --by
    is_of_a_thread: bool  # it takes --thread
    in_record: Mapping[str, str]  # for MCP's `record`: its arguments other than options, each with the name in `run`

    @property
    def takes_text(self) -> bool:
        """Whether it takes free text, which may start with a dash."""
        return any(argument.is_text for argument in self.arguments)


def verb(
    *parameters: Argument | Option,
    writes: bool = False,
    is_of_a_thread: bool = True,
    in_record: Mapping[str, str] | None = None,
) -> Callable[[Callable[..., Answer]], Verb]:
    """Makes a verb of a function. Its docstring is the command's help."""
    arguments = [parameter for parameter in parameters if isinstance(parameter, Argument)]
    options = [parameter for parameter in parameters if isinstance(parameter, Option)]
    return lambda run: Verb(run, run.__doc__ or "", arguments, options, writes, is_of_a_thread, in_record or {})
