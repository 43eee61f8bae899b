"""What agents may run unasked."""

import re

# A rule matches a prefix, so one for `move` would also allow `move --root`.
VERBS = (
    *("set", "next", "rename", "decide", "wait", "block", "ask", "note", "resolve", "link", "undo"),
    *("new", "attach", "detach", "close", "done", "reopen", "suggest", "park", "dead-end"),
    *("board", "list", "brief", "status", "show", "log", "versions", "search", "recap", "radar", "refresh"),
)
TOOLS = ("threads", "thread", "record", "search", "radar")

# Characters and quotes in which a shell expands, redirects and runs nothing. `\'` is as in 'don'\''t'.
_INERT_TEXT = r"""(?:[A-Za-z0-9 _./:=@%+,-]|[^\x00-\x7f]|'[^']*'|"(?:[^"$`\\]|\\.)*"|\\')*"""
_OUR_COMMAND = rf"threadline(?: (?:{'|'.join(VERBS)})(?: {_INERT_TEXT})?)?"
# A command line that holds only allowed commands, joined by `&&` at most. Python and JavaScript read it alike.
ONLY_OURS = rf"{_OUR_COMMAND}(?: && {_OUR_COMMAND})*"


def is_only_ours(command: str) -> bool:
    return re.fullmatch(ONLY_OURS, command) is not None
