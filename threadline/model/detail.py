"""One thread in full, as data."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from threadline.model.related import Related
    from threadline.model.states import Standing
    from threadline.model.thread import Thread


class Detail:
    def __init__(self, standing: Standing, root: str, host: str) -> None:
        self.standing = standing
        self.root = root
        self.host = host  # this machine
        self.live: set[str] = set()  # session ids
        self.ancestors: list[Thread] = []
        self.children: list[Thread] = []
        self.uncommitted: dict[str, list[str]] = {}  # by worktree
        self.resume: str | None = None  # the command that resumes the last session
        self.checked: str | None = None  # when `refresh` last got its answers
        self.dead_links: set[str] = set()  # the refs that GitHub did not show then
        self.version: int | None = None  # when it is shown as it was
        self.related: Related | None = None  # when that was asked for
