"""What `install`, `uninstall` and `doctor` have to report."""

from typing import NamedTuple

Problem = tuple[str, str]  # the cause, and the command that mends it


class Check(NamedTuple):
    name: str
    found: str  # what holds when there is no problem
    problems: list[Problem]


class Outcome(NamedTuple):
    changed: list[str]
    backups: list[str]
    left_alone: list[str]
    undo: str

    def as_json(self) -> dict[str, object]:
        return {"changed": self.changed, "backups": self.backups, "left_alone": self.left_alone, "undo": self.undo}
