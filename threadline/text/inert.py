"""Text on its way to a model: it cannot close the frame that a client puts around it, and hides nothing from a person.

Hooks' replies, MCP's answers, what commands print and `model_command`'s prompts all pass through here.
What is stored stays as it was written.
"""

import re

from threadline.text.patterns import lazy

# The `<` of a tag that a model could take for its client's. Clients name their frames in several words, as in
# `system-reminder` and `hook_context`, and no element of HTML is named so.
_FRAME = lazy(
    r"""<(?=
        \s*+ /? \s*+ system[-_]reminder
      | \s*+ / \s*+ threadline (?![\w./-])
      | \s*+ / \s*+ [a-z][a-z0-9]*+ (?:[-_:][a-z0-9]++)++ \s*+ >
      | \s*+ / \s*+ (?:system|user|human|assistant|instructions|env|result|output|error|think) \s*+ >
      | (?:threadline|system) >
      | \| \w++ \|>
    )""",
    re.VERBOSE | re.IGNORECASE,
)
_NOT_A_TAG = "‹"  # as long as `<`, so that what fitted a limit still does

# Unicode's default ignorable code points, which a model reads and a screen does not show, and the annotation marks.
_INVISIBLE = lazy(
    "[\xad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180f\u200b-\u200f\u202a-\u202e\u2060-\u206f\u3164"
    "\ufe00-\ufe0f\ufeff\uffa0\ufff0-\ufffb\U0001bca0-\U0001bca3\U0001d173-\U0001d17a\U000e0000-\U000e0fff]+"
)
# What emoji, and scripts such as Persian and Hindi, are spelled with.
_SPELLING = ("\u200c", "\u200d", "\ufe0e", "\ufe0f", "\ufe0f\u200d")
_KEYCAP = "\u20e3"


def inert(text: str) -> str:
    """`text` without invisible characters, and with `‹` for the `<` of anything like a client's frame."""
    seen = without_invisible(text)  # first, since one could stand inside a tag
    return _FRAME.sub(_NOT_A_TAG, seen) if "<" in seen else seen


def inert_json(document: str) -> str:
    """As `inert`, but by JSON's own escapes, so that a program still reads every value exactly."""
    seen = _INVISIBLE.sub(_escaped, document)
    return _FRAME.sub(_escaped, seen)


def without_invisible(text: str) -> str:
    """`text` as a person sees it."""
    return text if text.isascii() else _INVISIBLE.sub(_kept_if_spelling, text)


def _kept_if_spelling(run: re.Match[str]) -> str:
    before = run.string[run.start() - 1 : run.start()]
    is_in_a_word_or_emoji = not before.isascii() or run.string.startswith(_KEYCAP, run.end())
    if run[0] in _SPELLING and is_in_a_word_or_emoji:
        return run[0]
    return ""


def _escaped(match: re.Match[str]) -> str:
    units = match[0].encode("utf-16-be").hex(" ", 2).split()
    return "".join(f"\\u{unit}" for unit in units)
