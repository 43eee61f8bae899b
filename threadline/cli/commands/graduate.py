from typing import Any

import click

from threadline.actions.graduate import graduate
from threadline.cli import options, output
from threadline.views.style import one_line


@click.command("graduate")
@click.argument("typed", metavar="ID", shell_complete=options.complete_thread)
@click.argument("path", type=click.Path(readable=False))
@options.root_option
@options.by_option
@options.json_option
def command(typed: str, path: str, as_json: bool, **shared: Any) -> None:
    """Turn a thread into a new repository, and mark it landed.

    PATH must be a new or empty folder. It gets CLAUDE.md and PLAN.md, written from the thread.

    \b
    Example:
      threadline graduate solar-srec ~/src/srec-tracker
    """
    with options.call_from(shared) as call:
        written, project, notices = graduate(call, typed, path)
    if as_json:
        output.say_json(written.as_json() | {"project": project})
    else:
        output.say_written(written, f"landed in {one_line(project)}", as_json=False)
    for notice in notices:
        output.warn(one_line(notice))
