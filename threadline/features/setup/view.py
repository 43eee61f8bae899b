"""What `install`, `uninstall` and `doctor` print."""

from typing import Any

from threadline.clients.setup.report import Check, Outcome
from threadline.features.setup.install import Outcomes
from threadline.render.style import Style, lines_of, one_line, pad
from threadline.text.known_clients import client_label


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


def install_text(outcomes: Outcomes) -> str:
    lines = []
    for outcome in outcomes.each:
        client = client_label(outcome.client)
        done = (
            f"Installed in {client}. New sessions will use it."
            if outcome.changed
            else f"Already installed in {client}."
        )
        lines += [done, *_files(outcome)]
    to_do = [f"Left for you: {step}" for step in outcomes.to_do]
    return "\n".join([*lines, *to_do, f"To undo: {one_line(outcomes.undo)}"])


def uninstall_text(outcomes: Outcomes, store: str) -> str:
    lines = []
    for outcome in (each for each in outcomes.each if each.changed or not outcomes.changed):
        client = client_label(outcome.client)
        lines += [
            f"Removed from {client}." if outcome.changed else f"Nothing of threadline's is in {client}.",
            *_files(outcome),
        ]
    return "\n".join([*lines, f"Your threads stay in {one_line(store)}"])


def _files(outcome: Outcome) -> list[str]:
    groups = {"changed": outcome.changed, "backup": outcome.backups, "kept your own": outcome.left_alone}
    groups["put back"] = outcome.put_back
    return [f"  {label:7}  {one_line(item)}" for label, items in groups.items() for item in items]
