"""A thread as a Markdown note: what its writer and its reader agree on, and where notes are found."""

import hashlib
import json
import os
import re
from collections.abc import Iterator
from typing import Any

from threadline.events.event import digest

SIZE_LIMIT = 20 << 20
SEAL = "threadline"  # the frontmatter key that holds the checksum of the rest, and so shows any edit
LINKABLE_ID = re.compile(r"\w[\w .-]{0,79}")  # fit to be a note's name

# In the order of a note: the field or the type of event, its heading, and other names that people give it.
SECTIONS = {
    "next_action": ("Next action", "next|next step|next steps|next actions|next up"),
    "boundary": ("Boundary", "boundaries|scope|boundary sentence"),
    "about": ("What it is", "about|what is it|what this is|description|overview|idea|the idea"),
    "goal": ("Goal", "goals|objective|aim"),
    "problem": ("Problem", "the problem"),
    "summary": ("Summary", "tldr|tl dr|progress"),
    "thinking": ("Current thinking", "thinking|thoughts|current thoughts"),
    "decide": ("Decisions", "decision|decided|decision log"),
    "ask": ("Open questions", "questions|open question|unknowns"),
    "wait": ("Waiting for", "waiting on|waiting|waits"),
    "block": ("Blocked by", "blockers|blocked|blocks"),
    "note": ("Notes", "note"),
    "link": ("Links", "resources|references|sources"),
    "resume_pack": ("Resume pack", "resume|resume prompt|how to resume"),
}
# What an entry's comment may carry beside its words.
FACTS = {
    "wait": ("kind", "until", "ref"),
    "link": ("kind", "key", "service", "reach", "status", "assignee", "summary", "merged_at"),
}
# The start of an entry's line that could pass for a reason or a tick box, and so gets a backslash.
ENTRY_MARKS = r"(?=\\*(?:[ \t]*(?:[-*+] )?why:|\[[ x]\]))"

_FENCE = re.compile(r" {0,3}(`{3,}(?!.*`)|~{3,})")
_LOOKS_LIKE_OURS = re.compile(r"\\*(?: {0,3}(?:#{1,2}(?:\s|$)|```|~~~)|<!-- \{)")
_SEAL_LINE = re.compile(rf"^{SEAL}: .*\n", re.MULTILINE)
_ENDINGS = (".md", ".markdown")


class BadNote(ValueError):
    """Its text is the cause."""


def same_words(*texts: str) -> str:
    """Equal for texts that differ only in their spacing."""
    return " ".join(" ".join(texts).split())


def comment(words: str, facts: dict[str, Any]) -> str:
    """Who wrote an entry and when, where a reader does not see it. It holds only for these words."""
    given = {name: value for name, value in facts.items() if value} | {"of": digest(same_words(words))[:6]}
    return "<!-- " + json.dumps(given, ensure_ascii=False).replace("<", "\\u003c").replace(">", "\\u003e") + " -->"


def without_comment(line: str) -> tuple[str, dict[str, str]]:
    start = line.rfind("<!-- {")
    end = line.find("} -->", max(start, 0))
    try:
        facts = json.loads(line[start + 5 : end + 1]) if 0 <= start < end else {}
    except (ValueError, RecursionError):
        return line, {}
    if "of" not in facts:
        return line, {}
    return line[:start].removesuffix(" ") + line[end + 5 :], {k: v for k, v in facts.items() if isinstance(v, str)}


def is_of(facts: dict[str, str], words: str) -> bool:
    return facts.get("of") == digest(same_words(words))[:6]


def with_fences(lines: list[str]) -> Iterator[tuple[str, bool]]:
    """Each line, and whether it is part of a code block. A fence that is never closed opens none."""
    end = -1
    unclosed: set[str] = set()
    for number, line in enumerate(lines):
        if number > end and (fence := _FENCE.match(line)) and not any(map(fence[1].startswith, unclosed)):
            closers = (at for at in range(number + 1, len(lines)) if _closes(lines[at], fence[1]))
            if (end := next(closers, -1)) < 0:
                unclosed.add(fence[1])
        yield line, number <= end


def _closes(line: str, fence: str) -> bool:
    return (mark := line.strip()).startswith(fence) and not mark.strip(fence[0])


def escaped(text: str) -> str:
    """So that no line of a field can pass for the note's own structure."""
    lines = with_fences(text.replace("\r\n", "\n").replace("\r", "\n").split("\n"))
    return "\n".join(f"\\{line}" if not code and _LOOKS_LIKE_OURS.match(line) else line for line, code in lines)


def unescaped(lines: list[str]) -> list[str]:
    found = with_fences(lines)
    return [line.removeprefix("\\") if not code and _LOOKS_LIKE_OURS.match(line) else line for line, code in found]


def sealed(frontmatter: str, body: str) -> str:
    checksum = _checksum(f"---\n{frontmatter}---\n{body}")
    return f"---\n{frontmatter}{SEAL}: {checksum}\n---\n{body}"


def is_untouched(text: str) -> bool:
    """Whether `sealed` made this text. Line endings aside, since git may change those."""
    text = text.replace("\r\n", "\n")
    seal = _SEAL_LINE.search(text)
    return bool(seal and seal[0] == f"{SEAL}: {_checksum(text[: seal.start()] + text[seal.end() :])}\n")


def _checksum(text: str) -> str:
    return "v1-" + hashlib.blake2b(text.encode(errors="replace"), digest_size=8).hexdigest()


def notes_under(folder: str, problems: dict[str, str]) -> list[str]:
    """Hidden files and folders, such as .trash, are passed over. `problems` gets what cannot be listed."""

    def cannot_list(error: OSError) -> None:
        problems[error.filename] = f"it cannot be read: {error.strerror}"

    found = []
    for parent, folders, names in os.walk(folder, onerror=cannot_list):
        folders[:] = [name for name in folders if not name.startswith(".") and name != "node_modules"]
        found += [f"{parent}/{name}" for name in names if name.lower().endswith(_ENDINGS) and not name.startswith(".")]
    return sorted(found)


def name_of(path: str) -> str:
    """What a [[link]] calls the note."""
    return os.path.splitext(os.path.basename(path))[0]
