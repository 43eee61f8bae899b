"""What `search` prints."""

from typing import Any

from threadline.features.search.hits import TRANSCRIPT_SECONDS, Hit, Results
from threadline.render import phrases
from threadline.render.rows import row_json
from threadline.render.style import Style, clip, one_line, span
from threadline.render.wrapping import wrapped
from threadline.text.query import Query
from threadline.threads.inference import goal_of

_SHOWN, _IN_JSON = 130, 200  # characters of the matching line
_BY_CODE = ("file", "commit")


def search_text(results: Results, style: Style, root_option: str = "") -> str:
    lines = []
    for number, hit in enumerate(results.hits):
        if heading := _heading(hit, results.hits[:number], results.query):
            lines.append(style.paint(heading, "dim"))
        thread = hit.derived.thread
        facts = f"  {phrases.word(hit.derived)} · {span(hit.derived.quiet_for)} · "
        lines.append(style.row((one_line(thread.id), "bold"), (facts, "dim"), (clip(thread.title, 100), "")))
        lines += _match(hit, results.query, style)
        if hit.by in _BY_CODE:
            lines += _why(hit)
    if not results.hits:
        lines.append("No thread matches.")
    lines += [style.paint(line, "dim") for line in _footer(results, root_option)]
    return "\n".join(lines)


def _heading(hit: Hit, earlier: list[Hit], query: Query) -> str:
    """Says how the hits from here on were found, unless that is the usual way."""
    previous = earlier[-1].by if earlier else "words"
    if hit.by == previous or hit.by in _BY_CODE:
        return ""
    if hit.by == "transcript":
        return "In the transcripts on this machine:"
    if hit.by == "words":
        return "Also with all the words:"
    if earlier:
        return "Also alike in meaning:"
    if query.literals:
        return "No thread has exactly that. The nearest, by likeness:"
    return "No thread has all the words. The nearest, by likeness:"


def _match(hit: Hit, query: Query, style: Style) -> list[str]:
    label = f"  turn {hit.turn}, {one_line(hit.label)}:" if hit.turn else f"  {one_line(hit.label)}:"
    first, *rest = wrapped(f"{label} {one_line(_excerpt(hit, query, _SHOWN))}", style.width, "    ")
    if not first.startswith(label):  # a very narrow terminal has broken it
        return [first, *rest]
    lines = [_highlighted(line, query, style) for line in (first.removeprefix(label), *rest)]
    return [style.paint(label, "cyan") + lines[0], *lines[1:]]


def _excerpt(hit: Hit, query: Query, limit: int) -> str:
    return hit.line if hit.by in _BY_CODE else query.excerpt(hit.line, limit)


def _highlighted(line: str, query: Query, style: Style) -> str:
    if not style.colour:
        return line
    painted, position = "", 0
    for start, end in sorted(query.spans_in(line)):
        if start >= position:
            painted += line[position:start] + style.paint(line[start:end], "yellow")
            position = end
    return painted + line[position:]


def _why(hit: Hit) -> list[str]:
    """Never cut to the width: the reason is what was asked for."""
    thread = hit.derived.thread
    lines = []
    if (goal := goal_of(thread)) and goal != thread.title:
        lines.append(f"  goal: {clip(goal, 300)}")
    for decision, doubt in hit.decisions:
        lines.append(f"  decided ({decision['ts'][:10]}): {doubt}{phrases.entry(decision, 600)}")
    return lines


def _footer(results: Results, root_option: str) -> list[str]:
    lines = []
    if more := results.total - len(results.hits):
        at_most = "" if results.total_is_exact else "At most "
        lines.append(f"{at_most}{more:,} more: add --limit {results.total}")
    if results.transcripts_cut_short:
        lines.append(f"Transcripts were searched for {TRANSCRIPT_SECONDS} seconds, and the oldest were not reached.")
    if first := next((hit for hit in results.hits if hit.turn and hit.by != "likeness"), None):
        thread = phrases.typed(first.derived.thread.id)
        lines.append(f"threadline show {thread} --turn {first.turn}{root_option}")
    return lines


def search_json(results: Results, root: str) -> dict[str, Any]:
    return {
        "threads": [_hit_json(hit, results.query, root) for hit in results.hits],
        "total": results.total,
        "complete": results.total_is_exact and not results.transcripts_cut_short,
    }


def _hit_json(hit: Hit, query: Query, root: str) -> dict[str, Any]:
    data = row_json(hit.derived, root)
    data |= {"match": _excerpt(hit, query, _IN_JSON), "match_in": hit.label, "found_by": hit.by}
    data |= {"match_turn": hit.turn, "match_session": hit.session or None}
    if hit.by in _BY_CODE:
        data["decisions"] = [{**decision, "worth_another_look": bool(doubt)} for decision, doubt in hit.decisions]
    return data
