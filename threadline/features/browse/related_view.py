"""What lies near a thread's work, as sections of `show` and as JSON."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from threadline.render import phrases
from threadline.render.rows import row_json
from threadline.render.style import ago, clip, one_line

if TYPE_CHECKING:
    from threadline.features.browse.related import Related


def related_sections(related: Related, now: str) -> list[tuple[str, list[str]]]:
    commits = [
        f"{each.hash[:7]}  {clip(each.author, 40)}, {ago(each.ts, now)}: {clip(each.subject, 100)}"
        for each in related.commits
    ]
    threads = [f"{one_line(each.thread.id)}  {phrases.word(each)} · {clip(why, 120)}" for each, why in related.threads]
    tickets = [f"{clip(key, 60)}  in {one_line(where)}" for key, where in related.tickets.items()]
    if not (commits or threads):
        return [("Related", ["no recent commits by others in its folders, and no related threads or tickets"])]
    return [
        ("Coworkers' commits in the same folders", commits),
        ("Related threads", threads),
        ("Related tickets", tickets),
    ]


def related_json(related: Related, root: str) -> dict[str, Any]:
    return {
        "commits": [commit.as_json() for commit in related.commits],
        "threads": [row_json(standing, root) | {"why": why} for standing, why in related.threads],
        "tickets": [{"key": key, "found_in": where} for key, where in related.tickets.items()],
    }
