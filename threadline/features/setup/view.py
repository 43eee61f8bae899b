"""What `install`, `uninstall` and `doctor` print."""

from typing import Any

from threadline.clients.setup import Check, Outcome
from threadline.render.style import Style, lines_of, one_line, pad


def doctor_text(checks: list[Check], repaired: list[str], style: Style) -> str:
    """No line is cut to the width: a mend must paste whole."""
    width = max(len(check.name) for check in checks) + 2
    lines = [f"repaired: {one_line(step)}" for step in repaired]
    for check in checks:
        name = pad(check.name, width)
        if not check.problems:
            lines.append(f"{style.paint('✓', 'green')} {name}{style.paint(one_line(check.found), 'dim')}")
        for cause, mend in check.problems:
            lines.append(f"{style.paint('✗', 'red')} {name}{one_line(cause)}")
            lines += [f"    {style.paint(line, 'bold')}" for line in lines_of(mend) if line]
    count = sum(len(check.problems) for check in checks)
    verdict = f"{count} problem{'s' * (count > 1)}, each with its mend under it." if count else "All is well."
    return "\n".join([*lines, "", verdict])


def doctor_json(checks: list[Check], repaired: list[str]) -> dict[str, Any]:
    listed = [
        {
            "name": check.name,
            "ok": not check.problems,
            "found": None if check.problems else check.found,
            "problems": [{"cause": cause, "mend": mend} for cause, mend in check.problems],
        }
        for check in checks
    ]
    return {"ok": all(check["ok"] for check in listed), "repaired": repaired, "checks": listed}


def install_text(outcome: Outcome) -> str:
    done = "Installed in Claude Code. New sessions will use it." if outcome.changed else "Already installed."
    return "\n".join([done, *_files(outcome), f"To undo: {one_line(outcome.undo)}"])


def uninstall_text(outcome: Outcome, store: str) -> str:
    done = "Removed from Claude Code." if outcome.changed else "Nothing of threadline's is in Claude Code."
    return "\n".join([done, *_files(outcome), f"Your threads stay in {one_line(store)}"])


def _files(outcome: Outcome) -> list[str]:
    groups = {"changed": outcome.changed, "backup": outcome.backups, "kept your own": outcome.left_alone}
    return [f"  {label:7}  {one_line(item)}" for label, items in groups.items() for item in items]
