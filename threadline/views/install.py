"""What `install` and `uninstall` print."""

from threadline.model.setup import Outcome
from threadline.views.style import one_line


def install_text(outcome: Outcome) -> str:
    done = "Installed in Claude Code. New sessions will use it." if outcome.changed else "Already installed."
    return "\n".join([done, *_files(outcome), f"To undo: {one_line(outcome.undo)}"])


def uninstall_text(outcome: Outcome, store: str) -> str:
    done = "Removed from Claude Code." if outcome.changed else "Nothing of threadline's is in Claude Code."
    return "\n".join([done, *_files(outcome), f"Your threads stay in {one_line(store)}"])


def _files(outcome: Outcome) -> list[str]:
    groups = {"changed": outcome.changed, "backup": outcome.backups, "kept your own": outcome.left_alone}
    return [f"  {label:7}  {one_line(item)}" for label, items in groups.items() for item in items]
