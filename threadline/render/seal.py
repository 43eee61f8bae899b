"""The line of a handoff file that says whose thread it was written from, and shows any edit since."""

import re

from threadline.events.event import digest

_SEAL = re.compile(r"---\nthreadline: (\w+)-(\w+)\n")


def sealed(holder: str, rest: str) -> str:
    """`rest` is the file from the second line of its frontmatter on."""
    return f"---\nthreadline: {holder}-{digest(rest)}\n{rest}"


def holder_if_unedited(text: str) -> str:
    """Empty for a file that `sealed` did not write, or that was changed since."""
    text = text.replace("\r\n", "\n")
    seal = _SEAL.match(text)
    if seal and seal[2] == digest(text[seal.end() :]):
        return seal[1]
    return ""
