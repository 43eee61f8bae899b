"""What agents may run unasked."""

# A rule matches a prefix, so one for `move` would also allow `move --root`.
VERBS = (
    *("set", "next", "rename", "decide", "wait", "block", "ask", "note", "resolve", "link", "undo"),
    *("new", "attach", "detach", "close", "done", "reopen", "suggest", "park", "dead-end"),
    *("board", "list", "brief", "status", "show", "log", "versions", "search", "recap", "radar", "refresh"),
)
TOOLS = ("threads", "thread", "record", "search", "radar")
