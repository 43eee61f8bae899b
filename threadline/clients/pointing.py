"""Where a session has looked: the paths and the roots that a tool call or an attachment points at.

Any tool can be given a path, an MCP server's too, so this goes by the arguments and not by a list of tools.
"""

import os
from collections.abc import Iterable, Iterator

from threadline.clients.steps import Messaging, PathSeen, RootSeen, Step
from threadline.text.patterns import lazy

_LONGEST_PATH = 4096
_PATH_STARTS = ("/", "~/", "../", "file://")
_PATCH_HEADINGS = ("*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: ")
_MESSAGING = lazy("(?i)slack|discord|teams|mail|outlook|message|chat|whatsapp|telegram")
_NAME_FOR_A_PATH = lazy(r"(?i)(path|file|filename|dir|directory|directories|folder|cwd|include)s?$")
_PATH_IN_TEXT = lazy(r"""(?<![\w.:/<~$})-])(?:~|\.\.)?/[\w.@+-][^\s"'`;:,|&<>()\\]*""")


def seen_by_call(tool: str, arguments: object, folder: str) -> list[Step]:
    """The paths among a call's arguments, the root that it asks threadline about, and whether it is for messages."""
    steps = paths_seen(_paths_among(arguments), folder)
    if "_" in tool and _MESSAGING.search(tool):  # every client joins a server's name and its tool's so
        steps.append(Messaging())
    if "threadline" in tool and isinstance(arguments, dict):
        root = arguments.get("root")
        if root and isinstance(root, str):
            steps.append(RootSeen(root))
    return steps


def seen_in_text(text: str, folder: str) -> list[Step]:
    """The paths that stand out in a text which is itself no step, such as an editor's note of the open file."""
    return paths_seen((path.rstrip(".") for path in _PATH_IN_TEXT.findall(text)), folder)


def paths_seen(paths: Iterable[str], folder: str) -> list[Step]:
    """A step for each path, made absolute from `folder`."""
    absolute = []
    for path in paths:
        if path and len(path) <= _LONGEST_PATH and "\n" not in path and "\0" not in path:
            absolute.append(os.path.normpath(os.path.join(folder, os.path.expanduser(without_file_scheme(path)))))
    return [PathSeen(path) for path in dict.fromkeys(absolute) if path.startswith("/")]


def without_file_scheme(path: str) -> str:
    """The path that a `file://` address names. Any other text stays as it is."""
    if not path.startswith("file://"):
        return path
    from urllib.parse import unquote

    return unquote(path.removeprefix("file://"))


def _paths_among(arguments: object) -> Iterator[str]:
    """The texts, at any depth, that begin as a path does or are named as one."""
    for name, text in named_texts(arguments):
        if text.startswith(_PATH_STARTS) or _NAME_FOR_A_PATH.search(name):
            yield text


def named_texts(value: object, name: str = "") -> Iterator[tuple[str, str]]:
    """Each text in a tool's arguments, at any depth, with the nearest key above it. `name` stands in for none."""
    if isinstance(value, str):
        yield name, value
    elif isinstance(value, dict):
        for inner_name, inner in value.items():
            yield from named_texts(inner, inner_name)
    elif isinstance(value, list):
        for inner in value:
            yield from named_texts(inner, name)


def files_in_patch(patch: str) -> list[str]:
    """The files that a patch changes, in the form that GPT models write in every client."""
    return [line.partition(": ")[2].strip() for line in patch.split("\n") if line.startswith(_PATCH_HEADINGS)]
