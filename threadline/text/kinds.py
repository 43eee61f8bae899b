"""The kinds of requests and of links. The rules about text tell them apart, and stored records name them."""

from typing import Literal

# A `question` asks about the work, and a `general` one perhaps about anything. `assent` is a yes or a "go on".
# A `notice` is the client's, and with `none` the turn began before the steps did.
RequestKind = Literal["order", "question", "general", "assent", "courtesy", "notice", "none"]

LinkKind = Literal["pr", "ticket", "page", "message", "file"]
Reach = Literal["local", "git", "mcp", "restricted", "public", "private"]

KINDS: tuple[LinkKind, ...] = ("pr", "ticket", "page", "message", "file")
REACHES: tuple[Reach, ...] = ("local", "git", "mcp", "restricted", "public", "private")
