"""The files that a call of an editing tool names."""

from threadline.clients.hook_input import text_in
from threadline.clients.pointing import files_in_patch


def files_named_in(arguments: object) -> list[str]:
    """A GPT model gives a patch in place of arguments."""
    if path := text_in(arguments, "path") or text_in(arguments, "file_path"):
        return [path]
    patch = arguments if isinstance(arguments, str) else text_in(arguments, "input")
    return files_in_patch(patch)
