"""What `search` prints."""

from typing import Any

from threadline.features.search.search import Hit, Results
from threadline.render import phrases
from threadline.render.rows import row_json
from threadline.render.style import Style, clip, one_line, span
from threadline.threads.inference import goal_of


def search_text(results: Results, style: Style) -> str:
    lines, hits = [], results.hits
    for number, hit in enumerate(hits):
        if hit.by == "likeness" and (not number or hits[number - 1].by != hit.by):
            heading = "Also alike in meaning:" if number else "No thread has all the words. The nearest, by likeness:"
            lines.append(style.paint(heading, "dim"))
        thread, facts = hit.derived.thread, f"  {phrases.word(hit.derived)} · {span(hit.derived.quiet_for)} · "
        lines.append(style.row((one_line(thread.id), "bold"), (facts, "dim"), (clip(thread.title, 100), "")))
        lines.append(style.row((f"  {one_line(hit.label)}: ", "cyan"), (one_line(hit.text), "")))
        lines += _why(hit) if hit.by in ("file", "commit") else []
    if results.total > len(hits):
        lines.append(style.row((f"{results.total - len(hits):,} more: add --limit {results.total}", "dim")))
    return "\n".join(lines) or "No thread matches."


def _why(hit: Hit) -> list[str]:
    """Never cut to the width: the reason is what was asked for."""
    thread = hit.derived.thread
    goal = [f"  goal: {clip(goal, 300)}"] if (goal := goal_of(thread)) and goal != thread.title else []
    return goal + [f"  decided ({each['ts'][:10]}): {doubt}{phrases.entry(each, 600)}" for each, doubt in hit.decisions]


def search_json(results: Results, root: str) -> dict[str, Any]:
    threads = [
        row_json(hit.derived, root)
        | {"match": hit.text, "match_in": hit.label, "found_by": hit.by}
        | (
            {"decisions": [{**each, "worth_another_look": bool(doubt)} for each, doubt in hit.decisions]}
            if hit.by in ("file", "commit")
            else {}
        )
        for hit in results.hits
    ]
    return {"threads": threads, "total": results.total}
