"""The commands that a brief teaches, on the standard library alone.

The plugin runs these, so that recording never waits for a download or fails without one. For anything else, and for any
wrong call, it exits with WHOLE_PROGRAM, and `bin/threadline` turns to the whole program.
"""

import argparse
import sys
from typing import Any, NoReturn, cast

from threadline.events.schema import RemarkType
from threadline.features.record import entries, lifecycle, view
from threadline.features.record.writing import Written
from threadline.render.failure import as_failure, failure_text
from threadline.render.style import Style
from threadline.sessions import lookup
from threadline.sessions.caller import command_caller
from threadline.sessions.context import Context, Locked, enter
from threadline.text.inert import inert

WHOLE_PROGRAM = 99
# Each with the least and the most words that it takes here.
_WRITES = {"set": (2, 99), "next": (1, 99), "decide": (2, 2), "wait": (1, 99), "resolve": (1, 2), "attach": (1, 1)}
_WRITES |= dict.fromkeys(("block", "ask", "note", "new"), (1, 99))
_READS = {"search": (0, 99), "show": (0, 1), "brief": (0, 1), "status": (0, 1), "board": (0, 0), "list": (0, 0)}
_OPTIONS = {"decide": ("--replaces", "--while"), "wait": ("--until", "--ref"), "search": ("--file", "--commit")}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise SystemExit(WHOLE_PROGRAM)


def main(argv: list[str]) -> int:
    verb, given = _parsed(argv or ["board"])
    named = given["words"][0] if verb in ("attach", "show", "brief", "status") and given["words"] else None
    caller = command_caller(thread=named or given["thread"], root=given["root"])
    try:
        if verb in _READS:
            answer = _read(enter(caller), verb, given)
        else:
            with Locked(caller) as ctx:
                written = _write(ctx, verb, given)
            answer = view.report(written, view.what_was_done(written), Style())
        print(inert(answer))
    except Exception as error:
        failure = as_failure(error, "threadline doctor")
        print(inert(f"threadline: {failure_text(failure)}"), file=sys.stderr)
        return failure.exit_code
    return 0


def _parsed(argv: list[str]) -> tuple[str, dict[str, Any]]:
    verb, parser = argv[0], _Parser(add_help=False, allow_abbrev=False)
    parser.add_argument("words", nargs="*")
    for option in ("--thread", "--root", *_OPTIONS.get(verb, ())):
        parser.add_argument(option)
    if verb in ("decide", "search"):
        parser.add_argument(
            *(["--rejects"] if verb == "decide" else ["--decisions"]),
            action="append" if verb == "decide" else "store_true",
        )
    given = vars(parser.parse_intermixed_args(argv[1:]))
    least, most = (_WRITES | _READS).get(verb, (1, 0))
    if not least <= len(given["words"]) <= most or "-" in given["words"]:
        raise SystemExit(WHOLE_PROGRAM)
    return verb, given


def _write(ctx: Context, verb: str, given: dict[str, Any]) -> Written:
    first, *rest = words = given["words"]
    match verb:
        case "set":
            return entries.set_field(ctx, first, " ".join(rest))
        case "next":
            return entries.set_field(ctx, "next_action", " ".join(words))
        case "decide":
            return entries.decide(ctx, first, rest[0], given["replaces"], given["rejects"] or (), given["while"])
        case "wait":
            return entries.wait(
                ctx, *entries.kind_and_text(words, given["until"], given["ref"]), given["until"], given["ref"]
            )
        case "resolve":
            return entries.resolve(ctx, first, *rest)
        case "new":
            return lifecycle.new(ctx, " ".join(words))
        case "attach":
            return lifecycle.attach(*lookup.to_change(ctx))
    return entries.say(ctx, cast("RemarkType", verb), " ".join(words))


def _read(ctx: Context, verb: str, given: dict[str, Any]) -> str:
    from threadline.features.brief.gather import on_request
    from threadline.features.brief.telling import tell
    from threadline.features.browse import board, board_view, show, show_view
    from threadline.features.recall import listing
    from threadline.features.search.search import search
    from threadline.features.search.view import search_text

    query = " ".join(given["words"])
    if verb == "search" and given["decisions"]:
        return listing.decisions_text(ctx, listing.decisions(ctx, query), listing.MOST)
    if verb == "search":
        return search_text(search(ctx, query, file=given["file"] or "", commit=given["commit"] or ""), Style())
    if verb == "show":
        return show_view.show_text(show.show(ctx, None, False), Style())
    return (
        board_view.board_text(board.board(ctx), Style())
        if verb in ("board", "list")
        else tell(ctx, on_request(ctx)).text
    )
