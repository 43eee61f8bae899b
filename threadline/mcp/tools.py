"""What each tool does. schema.py describes them."""

import os
from typing import Any

from threadline.features.browse.board import board
from threadline.features.browse.history import versions_text
from threadline.features.browse.show import detail
from threadline.features.browse.show_view import show_text
from threadline.features.browse.steps_left import closest_first, steps_left_text
from threadline.features.browse.turns import conversation
from threadline.features.browse.turns_view import last_page, turns_text
from threadline.features.radar.radar import sweep
from threadline.features.radar.view import radar_text
from threadline.features.share import share
from threadline.git.place import locate
from threadline.mcp.schema import RECORD_VERBS
from threadline.render.style import Style, one_line
from threadline.sessions import lookup
from threadline.sessions.context import Context
from threadline.store import versions
from threadline.system import paths
from threadline.text.errors import UsageError
from threadline.text.strings import excerpt
from threadline.verbs.table import verb_named
from threadline.verbs.verb import Call

_LATEST_VERSIONS = 15
_PAGE = 20_000  # characters


def threads(ctx: Context, limit: int = 15) -> str:
    if limit < 1:
        raise UsageError(f"the limit is {limit}", "give 1 or more, or leave it out")
    found = board(ctx)
    return steps_left_text(found, closest_first(row.derived for row in found.rows), limit)


def thread(ctx: Context, version: int | None = None, turns: str = "", last: int = 0, match: str = "") -> str:
    if turns or last or match:
        return _page_of_turns(ctx, version, turns, last, match)
    thread_id = lookup.current(ctx)
    found = detail(ctx, thread_id, None if version is None else versions.thread_at(ctx.index.root, thread_id, version))
    found.version = version
    latest = versions.versions(ctx.index.root, thread_id)[:version][-_LATEST_VERSIONS:]
    listing = [f"  {line}" for line in versions_text(latest, Style(width=160)).split("\n")]
    return "\n".join([show_text(found, Style()), "", "Versions", *listing])


def _page_of_turns(ctx: Context, version: int | None, turns: str, last: int, match: str) -> str:
    """The latest of the wanted turns that fit in an answer, and how to ask for those before."""
    if last < 0:
        raise UsageError(f"last is {last}", "give 1 or more, or leave it out")
    wanted = conversation(ctx, version, numbers="" if turns == "all" else turns, match=match, last=last)
    page = last_page(wanted, _PAGE)
    text = turns_text(page, Style())
    if earlier := [number for number in wanted.turns if number not in page.turns]:
        text += f'\n\nFor the turns before these, call again with turns="{earlier[0]}-{earlier[-1]}".'
    return text


def search(ctx: Context, **given: Any) -> str:
    return _run("search", ctx, given)


def _run(verb: str, ctx: Context, given: dict[str, Any]) -> str:
    answer = verb_named(verb).run(Call(ctx.caller, Style()), **given)
    return "\n".join([answer.text, *answer.warnings]).strip()


def radar(ctx: Context, folders: list[str] | None = None) -> str:
    report = sweep(ctx.root, folders or [])
    for folder in report["folders"]:  # a session that has seen a private root's work has been in that root
        ctx.note_visit(ctx.root_of(locate(folder)))
    return radar_text(report, Style(), os.path.realpath(paths.user_home()))


def record(ctx: Context, verb: str, text: str, **given: Any) -> str:
    if verb not in RECORD_VERBS:
        cause = f"{excerpt(verb, 40)!r} is not a verb; nothing was written"
        raise UsageError(cause, f"use one of {', '.join(RECORD_VERBS)}")
    takes = RECORD_VERBS[verb]
    given = {name: value for name, value in given.items() if value}  # some models fill in every argument
    if stray := [name for name in given if name not in takes]:
        raise UsageError(f"{verb} takes no {' or '.join(stray)}; nothing was written", f"it takes {', '.join(takes)}")
    if verb == "set":
        _require(given, "field", "set needs the field's name", "add field, such as next_action")
    if verb == "decide":
        _require(given, "why", "a decision needs its reason", "add why")
    return _run(verb, ctx, {takes[name]: value for name, value in {"text": text, **given}.items()})


def _require(given: dict[str, str], name: str, cause: str, mend: str) -> None:
    if not given.get(name, "").strip():
        raise UsageError(f"{cause}; nothing was written", mend)


def share_thread(
    ctx: Context,
    version: int | None = None,
    ask: str | None = None,
    summaries: list[dict[str, str]] | None = None,
    drop: list[str] | None = None,
    preview_only: bool = False,
) -> str:
    better = {each["resource"]: each["summary"] for each in summaries or ()}
    copy = share.prepare(ctx, lookup.current(ctx), version=version, ask=ask, drop=drop or (), summaries=better)
    outcome = "Nothing was written." if preview_only else f"Saved, not sent: {one_line(share.write(copy))}"
    return f"{share.preview(copy)}\n\n{outcome}"
