"""Search results as text and as JSON."""

from typing import Any

from threadline.render import phrases
from threadline.render.rows import row_json
from threadline.render.style import Style, clip, one_line, span
from threadline.threads.states import DerivedState

Hit = tuple[DerivedState, str, str]


def search_text(hits: list[Hit], total: int, style: Style) -> str:
    lines = []
    for standing, label, text in hits:
        facts = f"  {phrases.word(standing)} · {span(standing.quiet_for)} · "
        lines.append(
            style.row((one_line(standing.thread.id), "bold"), (facts, "dim"), (clip(standing.thread.title, 100), ""))
        )
        lines.append(style.row((f"  {one_line(label)}: ", "cyan"), (one_line(text), "")))
    if total > len(hits):
        lines.append(style.row((f"{total - len(hits):,} more: add --limit {total}", "dim")))
    return "\n".join(lines) or "No thread matches."


def search_json(hits: list[Hit], total: int, root: str) -> dict[str, Any]:
    threads = [row_json(standing, root) | {"match": text, "match_in": label} for standing, label, text in hits]
    return {"threads": threads, "total": total}
