"""What an export to notes, or an import of them, did. Each takes the result as JSON."""

from typing import Any

from threadline.features.record.view import secrets_notice
from threadline.render.style import clip, one_line
from threadline.text.strings import count, shell_word

_ROWS = 20


def exported_text(result: dict[str, Any]) -> str:
    folder = one_line(result["folder"])
    unchanged = f"; {len(result['unchanged']):,} already up to date" if result["unchanged"] else ""
    lines = [f"wrote {count(len(result['written']), 'note')} to {folder}{unchanged}"]
    if result["deleted"]:
        lines.append(f"deleted {count(len(result['deleted']), 'note')} of threads that were removed from this root")
    lines += _problems("left alone", result["skipped"])
    if any("edited" in each["problem"] for each in result["skipped"]):
        lines.append(
            f"to keep the edits: threadline import {shell_word(folder)}; then delete the note and export again"
        )
    return "\n".join(lines)


def imported_text(result: dict[str, Any]) -> str:
    changed = [thread for thread in result["threads"] if thread["new"] or thread["added"]]
    new = sum(thread["new"] for thread in changed)
    unchanged = len(result["threads"]) - len(changed)
    totals = f"{count(new, 'new thread')}, {len(changed) - new:,} updated, {unchanged:,} unchanged"
    lines = [f"read {count(len(result['threads']), 'note')} into {one_line(result['root'])}: {totals}"]
    for thread in changed[:_ROWS]:
        what = "new" if thread["new"] else f"{thread['added']:,} added"
        lines.append(f"  {one_line(thread['id'])}  {clip(thread['file'], 80)} ({what})")
    lines += [f"  and {len(changed) - _ROWS:,} more"] if len(changed) > _ROWS else []
    lines += _problems("note", result["warnings"]) + _problems("not imported", result["skipped"])
    return "\n".join([*lines, *([secrets_notice(result["secrets"])] if result["secrets"] else [])])


def _problems(label: str, problems: list[dict[str, str]]) -> list[str]:
    return [f"{label}: {one_line(each['file'])}: {one_line(each['problem'])}" for each in problems]
