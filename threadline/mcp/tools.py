"""What each tool does. schema.py describes them."""

import os
from typing import Any, cast

from threadline.events.schema import RemarkType
from threadline.features.browse.board import board
from threadline.features.browse.history import versions_text
from threadline.features.browse.show import detail
from threadline.features.browse.show_view import show_text
from threadline.features.browse.steps_left import closest_first, steps_left_text
from threadline.features.links.link import link
from threadline.features.radar.radar import sweep
from threadline.features.radar.view import radar_text
from threadline.features.recall import listing
from threadline.features.record import entries, view
from threadline.features.record.writing import Written
from threadline.features.search.search import search as search_threads
from threadline.features.search.view import search_text
from threadline.features.share import share
from threadline.git.place import locate
from threadline.mcp.schema import VERBS
from threadline.render.style import Style, one_line
from threadline.sessions import lookup
from threadline.sessions.context import Context, Locked
from threadline.store import versions
from threadline.system import paths
from threadline.text.errors import UsageError
from threadline.text.strings import excerpt

_LATEST_VERSIONS = 15


def threads(ctx: Context, limit: int = 15) -> str:
    if limit < 1:
        raise UsageError(f"the limit is {limit}", "give 1 or more, or leave it out")
    found = board(ctx)
    return steps_left_text(found, closest_first(row.derived for row in found.rows), limit)


def thread(ctx: Context, version: int | None = None) -> str:
    thread_id = lookup.current(ctx)
    found = detail(ctx, thread_id, None if version is None else versions.thread_at(ctx.index.root, thread_id, version))
    found.version = version
    latest = versions.versions(ctx.index.root, thread_id)[:version][-_LATEST_VERSIONS:]
    listing = [f"  {line}" for line in versions_text(latest, Style(width=160)).split("\n")]
    return "\n".join([show_text(found, Style()), "", "Versions", *listing])


def search(ctx: Context, query: str = "", file: str = "", commit: str = "", decisions: bool = False) -> str:
    if decisions and not (file or commit):
        return listing.decisions_text(ctx, listing.decisions(ctx, query), listing.MOST)
    results = search_threads(ctx, query, file=file, commit=commit)
    return f"{search_text(results, Style())}\n{results.warning}".strip()


def radar(ctx: Context, folders: list[str] | None = None) -> str:
    report = sweep(ctx.root, folders or [])
    for folder in report["folders"]:  # a session that has seen a private root's work has been in that root
        ctx.note_visit(ctx.root_of(locate(folder)))
    return radar_text(report, Style(), os.path.realpath(paths.user_home()))


def record(ctx: Context, verb: str, text: str, **given: Any) -> str:
    if verb not in VERBS:
        raise UsageError(f"{excerpt(verb, 40)!r} is not a verb; nothing was written", f"use one of {', '.join(VERBS)}")
    given = {name: value for name, value in given.items() if value}  # some models fill in every argument
    if stray := [name for name in given if name not in VERBS[verb]]:
        takes = ", ".join(("text", *VERBS[verb]))
        raise UsageError(f"{verb} takes no {' or '.join(stray)}; nothing was written", f"it takes {takes}")
    with Locked(ctx.caller) as locked:
        written = _write(locked, verb, text, given)
    return view.report(written, view.what_was_done(written), Style())


def _write(ctx: Context, verb: str, text: str, given: dict[str, Any]) -> Written:
    match verb:
        case "set":
            _require(given, "field", "set needs the field's name", "add field, such as next_action")
            return entries.set_field(ctx, given["field"], text)
        case "decide":
            _require(given, "why", "a decision needs its reason", "add why")
            return entries.decide(
                ctx, text, given["why"], given.get("replaces"), given.get("rejects", ()), given.get("while")
            )
        case "wait":
            return entries.wait(ctx, given.get("kind", ""), text, given.get("until"), given.get("ref"))
        case "resolve":
            return entries.resolve(ctx, text, given.get("why"))
        case "link":
            return link(ctx, text, **given)
    return entries.say(ctx, cast("RemarkType", verb), text)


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
