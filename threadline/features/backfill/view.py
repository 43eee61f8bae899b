"""What a backfill added, and what it left out."""

from typing import Any

from threadline.render.style import Style, clip, one_line
from threadline.text.strings import count

NOTES_HINT = "threadline backfill --notes also has a model write a handoff note on each session."
_ROWS = 15
_LEFT_OUT = {
    "known": "already in a thread",
    "short": "short, with no edit and no result",
    "running": "still running",
    "older": "before --since",
    "temporary": "in a temporary folder or ~/Library",
    "root": "whose root is unclear (give their folders one: threadline root --help)",
    "off": "run with THREADLINE_OFF",
    "removed": "whose thread was removed",
    "unreadable": "unreadable",
}


def backfill_text(outcome: dict[str, Any], style: Style) -> str:
    """`outcome` is the result as JSON. A dry run lists every thread, since nothing else can."""
    if not outcome["transcripts"]:
        return f"no transcripts in {one_line(', '.join(outcome['folders']))}"
    threads = sorted(outcome["threads"], key=lambda thread: thread["last_activity"], reverse=True)
    shown = threads if outcome["dry_run"] else threads[:_ROWS]
    several_roots = len({thread["root"] for thread in threads}) > 1
    lines = [_summary(outcome), *(_row(thread, several_roots, style) for thread in shown)]
    lines += [f"  and {len(threads) - len(shown):,} more"] if len(shown) < len(threads) else []
    if again := outcome["refreshed"]:
        sessions, threads_of = (count(len({each[name] for each in again}), name) for name in ("session", "thread"))
        lines.append(f"{'would read' if outcome['dry_run'] else 'read'} {sessions} again, in {threads_of}")
    left_out = [
        f"{outcome['left_out'][word]:,} {why}" for word, why in _LEFT_OUT.items() if word in outcome["left_out"]
    ]
    lines += [f"left out: {'; '.join(left_out)}"] if left_out else []
    lines += [f"  {one_line(each['file'])}: {one_line(each['problem'])}" for each in outcome["unreadable"]]
    if threads:
        hint = "nothing was written: run it without --dry-run" if outcome["dry_run"] else "threadline board --all"
        lines += ["", style.paint(f"  {hint}", "dim")]
    return "\n".join(lines)


def _summary(outcome: dict[str, Any]) -> str:
    read = count(outcome["transcripts"], "transcript")
    if not outcome["threads"]:
        return f"{'no new session' if outcome['refreshed'] else 'nothing to add'} from {read}"
    new = sum(thread["new"] for thread in outcome["threads"])
    old = len(outcome["threads"]) - new
    to = " and ".join(count(number, noun) for number, noun in ((new, "new thread"), (old, "existing thread")) if number)
    return (
        f"{'would add' if outcome['dry_run'] else 'added'} {count(outcome['sessions'], 'session')} to {to}, from {read}"
    )


def _row(thread: dict[str, Any], with_root: bool, style: Style) -> str:
    facts = [count(len(thread["sessions"]), "session"), *([thread["root"]] if with_root else [])]
    facts += [thread["id"]] if thread["id"] else []
    return style.row(
        (f"  {thread['last_activity'][:10]}  ", "dim"),
        (clip(thread["title"], 60), ""),
        (one_line(f" · {' · '.join(facts)}"), "dim"),
    )
