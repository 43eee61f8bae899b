"""What `suggest` and `review` find."""

from __future__ import annotations


class Suggestion:
    """`reason` is why the thread has its status. `words` are those of the text that point to it."""

    def __init__(self, id: str, title: str, status: str, reason: str, score: float, words: list[str]) -> None:
        self.id = id
        self.title = title
        self.status = status
        self.reason = reason
        self.score = score
        self.words = words


class Proposal:
    """`action` is `park`, `merge` or `close`."""

    def __init__(self, action: str, threads: list[str], reason: str) -> None:
        self.action = action
        self.threads = threads
        self.reason = reason
