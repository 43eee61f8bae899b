"""The commands under Look, which change nothing. `board` is timed, so the others import their features when run."""

import os
import sys
from collections.abc import Callable
from typing import Any

import click

from threadline.cli import options, output
from threadline.events.event import STATES, STATUSES
from threadline.features.browse.board import Board, board
from threadline.features.browse.board_view import board_json, board_plain, board_text
from threadline.features.links.background import start_in_background_if_due
from threadline.git.place import locate
from threadline.render.style import Style, one_line
from threadline.sessions.context import Context
from threadline.store.roots import Root
from threadline.system import paths
from threadline.text.errors import ThreadlineError

_here_option = click.option("--here", is_flag=True, help="Only this repository's threads, or those under this folder.")
_repo_option = click.option("--repo", metavar="NAME", default="", help="Only this repository's threads.")


@click.command("board")
@click.option("--all", "everything", is_flag=True, help="Show finished, parked and closed threads too.")
@click.option(
    "--status",
    type=click.Choice([*STATUSES, *STATES], case_sensitive=False),
    metavar="WORD",
    help="Only threads with this status or state: draft, parked, dead-end, landed, complete, …",
)
@_here_option
@_repo_option
@click.option("--all-roots", is_flag=True, help="Show every root's board.")
@click.option("--plain", is_flag=True, help="One tab-separated line a thread, for fzf and scripts.")
@click.option("--watch", is_flag=True, help="Redraw whenever a log changes, until Ctrl-C.")
@options.reading_root
def board_command(
    everything: bool,
    status: str | None,
    here: bool,
    repo: str,
    all_roots: bool,
    plain: bool,
    watch: bool,
    as_json: bool,
    **shared: Any,
) -> None:
    """List the open threads, with what needs you first.

    `threadline` alone does the same, as does `threadline list`.

    \b
    Example:
      threadline board --all
      threadline board --plain | fzf | cut -f1
    """

    def draw() -> None:
        ctx = options.reading_context(shared)
        roots = _present(ctx.roots.all()) if all_roots else [ctx.root]
        boards = [board(ctx, root, everything=everything, status=status, here=here, repo=repo) for root in roots]
        _print(boards, plain, as_json)
        if not (plain or as_json or status or any(each.rows or each.repos for each in boards)):
            _offer_backfill(roots)
        if sys.stdout.isatty():
            for root in roots:
                start_in_background_if_due(ctx, root)

    if watch:
        ctx = options.reading_context(shared)
        _redraw_on_change(_present(ctx.roots.all()) if all_roots else [ctx.root], draw)
    else:
        draw()


def _offer_backfill(roots: list[Root]) -> None:
    from threadline.features.backfill.backfill import backfill_offer
    from threadline.store import backfilled

    if not any(map(backfilled.marks, roots)) and (offer := backfill_offer()):
        output.say(output.style().paint(f"  {offer}", "dim"))


def _redraw_on_change(roots: list[Root], draw: Callable[[], None]) -> None:
    from threadline.store.changes import changes

    try:
        for _ in changes(roots):
            if sys.stdout.isatty():
                print("\x1b[H\x1b[2J", end="")
            draw()
    except KeyboardInterrupt:
        return


def _present(roots: list[Root]) -> list[Root]:
    """A disk that is not mounted is named, and does not hide the other boards."""
    found = []
    for root in roots:
        try:
            root.require()
            found.append(root)
        except ThreadlineError as error:
            output.warn(error.cause)
    return found


def _print(boards: list[Board], plain: bool, as_json: bool) -> None:
    if as_json:
        output.say_json(board_json(boards))
    elif plain:
        output.say("\n".join(filter(None, map(board_plain, boards))))
    else:
        output.say("\n\n".join(board_text(each, output.style(), titled=len(boards) > 1) for each in boards))


@click.command("brief")
@options.thread_argument
@click.option("--agent/--human", "for_agent", default=None, help="Whose brief. The default is the caller's.")
@options.reading
def brief_command(for_agent: bool | None, as_json: bool, **shared: Any) -> None:
    """Print what a new session here would be told.

    \b
    Example:
      threadline brief --agent
    """
    from threadline.features.brief.gather import on_request
    from threadline.features.brief.human_brief import brief
    from threadline.features.brief.telling import tell

    ctx = options.reading_context(shared)
    briefing = tell(ctx, on_request(ctx), at_a_start=True)
    if as_json:
        thread = briefing.derived and briefing.derived.thread.id
        texts = {"context": briefing.text, "standing": briefing.standing, "message": brief(briefing, Style())}
        output.say_json({"thread": thread, "relation": thread and briefing.relation, **texts})
    else:
        for_agent = ctx.caller.by == "agent" if for_agent is None else for_agent
        standing = "" if ctx.caller.said_where else briefing.standing  # those of this place, not of a named thread
        output.say(f"{briefing.text}\n\n{standing}".strip() if for_agent else brief(briefing, output.style()))


@click.command("show")
@options.thread_argument
@click.option("--related", is_flag=True, help="Add coworkers' commits in the same folders, and related threads.")
@click.option("--version", type=int, metavar="N", help="Show it as it was at this version; see threadline versions.")
@click.option("--turns", is_flag=True, help="Print what the user and the agents said, each with its session and time.")
@options.reading
def show_command(related: bool, turns: bool, version: int | None, as_json: bool, **shared: Any) -> None:
    """Show one thread in full.

    \b
    Example:
      threadline show orders-api
      threadline show orders-api --related
    """
    from threadline.features.browse.show import show
    from threadline.features.browse.show_view import show_json, show_text

    if turns:
        _show_turns(options.reading_context(shared), version, as_json)
        return
    found = show(options.reading_context(shared), version, related)
    if as_json:
        output.say_json(show_json(found))
    else:
        output.say(show_text(found, output.style()))


def _show_turns(ctx: Context, version: int | None, as_json: bool) -> None:
    from threadline.features.browse.turns import turns_json, turns_of, turns_text

    thread, said = turns_of(ctx, version)
    output.say_either(as_json, turns_json(thread, said), turns_text(thread, said, output.style()))


@click.command("log")
@options.thread_argument
@click.option("--entries", is_flag=True, help="Leave out what the tool keeps about sessions and places.")
@options.reading
def log_command(entries: bool, as_json: bool, **shared: Any) -> None:
    """List a thread's events, oldest first.

    \b
    Example:
      threadline log orders-api --entries
    """
    from threadline.features.browse.history import history, log_text
    from threadline.sessions import lookup

    ctx = options.reading_context(shared)
    thread_id = lookup.current(ctx)
    events, retracted = history(ctx.root, thread_id, only_entries=entries)
    if as_json:
        output.say_json({"thread": thread_id, "events": events, "retracted": sorted(retracted)})
    else:
        output.say(log_text(events, retracted, output.style()))


@click.command("versions")
@options.thread_argument
@options.reading
def versions_command(as_json: bool, **shared: Any) -> None:
    """List the points where a thread changed, oldest first.

    `show`, `export` and `resume --new` take one of the numbers as --version.

    \b
    Example:
      threadline versions orders-api
    """
    from threadline.features.browse.history import versions_json, versions_text
    from threadline.sessions import lookup
    from threadline.store.versions import versions

    ctx = options.reading_context(shared)
    thread_id = lookup.current(ctx)
    found = versions(ctx.index.root, thread_id)
    if as_json:
        output.say_json({"thread": thread_id, "versions": versions_json(found)})
    else:
        output.say(versions_text(found, output.style()))


@click.command("search", context_settings=options.FREE_TEXT)
@click.argument("words", nargs=-1)
@click.option("--file", metavar="PATH", default="", help="The threads that changed this file, with their decisions.")
@click.option("--commit", metavar="SHA", default="", help="The threads that made this commit, with their decisions.")
@click.option(
    "--decisions", "only_decisions", is_flag=True, help="List this repository's decisions, with their reasons."
)
@click.option("--limit", type=click.IntRange(min=1), help="How many to list: 20 threads, or 100 decisions.")
@options.reading_root
def search_command(
    words: tuple[str, ...],
    file: str,
    commit: str,
    only_decisions: bool,
    limit: int | None,
    as_json: bool,
    **shared: Any,
) -> None:
    """Find threads, closed ones too, by their words or their code.

    It lists those with all of the words, or when there are none, those most like them.

    \b
    Example:
      threadline search login collision
      threadline search --file src/lock.py
      threadline search --decisions redis
    """
    from threadline.features.recall import listing
    from threadline.features.search.search import search
    from threadline.features.search.view import search_json, search_text

    ctx, query = options.reading_context(shared), options.text_from(*words)
    if only_decisions and not (file or commit):  # those list decisions anyway
        found, limit = listing.decisions(ctx, query), limit or listing.MOST
        output.say_either(as_json, listing.decisions_json(ctx, found, limit), listing.decisions_text(ctx, found, limit))
        return
    results = search(ctx, query, limit or 20, file=file, commit=commit)
    if results.warning:
        output.warn(one_line(results.warning))
    output.say_either(as_json, search_json(results, ctx.root.name), search_text(results, output.style()))


@click.command("recap")
@click.option(
    "--since", metavar="WHEN", default="yesterday", show_default=True, help="Such as friday, 7d or 2026-07-01."
)
@_here_option
@_repo_option
@options.reading_root
def recap_command(since: str, here: bool, repo: str, as_json: bool, **shared: Any) -> None:
    """Print what was done, decided and left, for a stand-up.

    \b
    Example:
      threadline recap --since friday
    """
    from threadline.features.browse.recap import recap, recap_json, recap_text
    from threadline.system.when import typed_time

    items = recap(options.reading_context(shared), since := typed_time(since, past=True), here=here, repo=repo)
    output.say_either(as_json, recap_json(items, since), recap_text(items, since))


@click.command("statusline")
def statusline_command() -> None:
    """Print one line for a status bar or a shell prompt.

    It has this place's thread and what it needs, and how many others need you. It reads Claude Code's JSON, if given.

    \b
    Example:
      threadline statusline
    """
    from threadline.hooks.statusline import print_statusline

    print_statusline()


@click.command("radar")
@click.argument("folders", nargs=-1, metavar="[FOLDER]...", type=click.Path(file_okay=False, readable=False))
@options.reading_root
def radar_command(folders: tuple[str, ...], as_json: bool, **shared: Any) -> None:
    """Find unsaved and forgotten work in every repository.

    It sweeps the given folders, else those in config.toml, else home four levels deep. It only reads.

    \b
    Example:
      threadline radar
      threadline radar ~/src ~/lab --json
    """
    from threadline.features.radar.radar import sweep
    from threadline.features.radar.view import radar_text

    ctx = options.reading_context(shared)
    report = sweep(ctx.root, list(folders))
    for folder in report["folders"]:  # a session that has seen a private root's work has been in that root
        ctx.note_visit(ctx.root_of(locate(folder)))
    if as_json:
        output.say_json(report)
    else:
        output.say(radar_text(report, output.style(), os.path.realpath(paths.user_home())))


@click.command("ui")
@options.root_option
def ui_command(**shared: Any) -> None:
    """Browse, resume and share threads, catch ideas and sort drafts.

    \b
    Example:
      threadline ui
    """
    if not all(map(os.isatty, (0, 1, 2))) or os.environ.get("TERM") == "dumb":
        raise ThreadlineError("ui needs a terminal, and there is none here", "threadline board")
    root = options.reading_context(shared).root
    root.require()
    from threadline.tui.app import ThreadlineApp  # Textual is slow to import, and --help loads every command

    app = ThreadlineApp(root)
    launch = app.run()
    if app.crash:
        raise app.crash
    if launch:
        sys.stdout.flush()
        launch.take_over()
