import os
from typing import Any

import click

from threadline.actions.radar import sweep
from threadline.cli import options, output
from threadline.git.place import locate
from threadline.system import paths
from threadline.views.radar import radar_text


@click.command("radar")
@click.argument("folders", nargs=-1, metavar="[FOLDER]...", type=click.Path(file_okay=False, readable=False))
@options.root_option
@options.json_option
def command(folders: tuple[str, ...], as_json: bool, **shared: Any) -> None:
    """Find unsaved and forgotten work in every repository.

    It sweeps the given folders, else those in config.toml, else home four levels deep. It only reads.

    \b
    Example:
      threadline radar
      threadline radar ~/src ~/lab --json
    """
    call = options.call_from(shared)
    report = sweep(call.root, list(folders))
    for folder in report["folders"]:  # a session that has seen a private root's work has been in that root
        call.note_visit(call.root_of(locate(folder)))
    if as_json:
        output.say_json(report)
    else:
        output.say(radar_text(report, output.style(), os.path.realpath(paths.user_home())))
