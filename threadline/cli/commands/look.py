"""The commands under Look, which change nothing. Each imports its feature when it runs."""

import os
import sys
from typing import Any

import click

from threadline.cli import options, output
from threadline.cli.board import run_board
from threadline.cli.verb_command import click_option, verb_command
from threadline.git.place import locate
from threadline.system import paths
from threadline.text.errors import ThreadlineError
from threadline.verbs.reading import HERE, REPO

_watch_option = click.option("--watch", is_flag=True, help="Redraw whenever a log changes, until Ctrl-C.")

board_command = verb_command("board", _watch_option, run=run_board)
brief_command = verb_command("brief")
show_command = verb_command("show")
search_command = verb_command("search")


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


@click.command("recap")
@click.option(
    "--since", metavar="WHEN", default="yesterday", show_default=True, help="Such as friday, 7d or 2026-07-01."
)
@click_option(HERE)
@click_option(REPO)
@options.reading_root
def recap_command(since: str, here: bool | None, repo: str | None, as_json: bool, **shared: Any) -> None:
    """Print what was done, decided and left, for a stand-up.

    \b
    Example:
      threadline recap --since friday
    """
    from threadline.features.browse.recap import recap, recap_json, recap_text
    from threadline.system.when import typed_time

    since = typed_time(since, past=True)
    items = recap(options.reading_context(shared), since, here=bool(here), repo=repo or "")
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
    if launch and output.goes_on_despite(launch.warning):
        sys.stdout.flush()
        launch.exec_client()
