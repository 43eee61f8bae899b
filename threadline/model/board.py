"""One root's board, as data."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from threadline.model.states import Standing


class Board:
    def __init__(self, root: str, filtered: bool) -> None:
        self.root = root
        self.filtered = filtered  # it is not the default choice of rows
        self.rows: list[Standing] = []
        self.hidden: dict[str, int] = {}  # how many are left out, by their word
        self.names: dict[str, str] = {}  # short ids
        self.current: str | None = None  # the caller's own thread
