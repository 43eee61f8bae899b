"""The files that a call of an editing tool names."""

import re

from threadline.clients.hook_input import text_in

_FILE_IN_A_PATCH = re.compile(r"(?m)^\*\*\* (?:Add File|Update File|Delete File|Move to): (.+)")


def files_named_in(arguments: object) -> list[str]:
    """A GPT model gives a patch in place of arguments."""
    if path := text_in(arguments, "path") or text_in(arguments, "file_path"):
        return [path]
    patch = arguments if isinstance(arguments, str) else text_in(arguments, "input")
    return [file.strip() for file in _FILE_IN_A_PATCH.findall(patch)]
