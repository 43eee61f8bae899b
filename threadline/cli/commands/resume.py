from typing import Any

import click

from threadline.actions import lookup
from threadline.actions.resume import launch_for
from threadline.cli import options, output
from threadline.views.style import one_line


@click.command("resume")
@options.thread_argument
@click.option("--new", "fresh", is_flag=True, help="Start a fresh session, with the brief, even if the last exists.")
@click.option("--version", type=int, metavar="N", help="With --new: brief it on the thread as it was at this version.")
@click.option("--here", is_flag=True, help="Open it in the current folder, not in the thread's worktree.")
@click.option("--print", "only_print", is_flag=True, help="Print the command instead of running it.")
@options.reading
def command(fresh: bool, version: int | None, here: bool, only_print: bool, as_json: bool, **shared: Any) -> None:
    """Open Claude Code in a thread's worktree, attached to it.

    It resumes the last session while its transcript exists, and otherwise starts a fresh one.

    \b
    Example:
      threadline resume orders-api
    """
    call = options.call_from(shared)
    thread_id = lookup.current(call)
    if version is not None:
        from threadline.actions.versions import thread_at

        if not fresh:
            raise click.UsageError("--version needs --new: an old session cannot be wound back.")
        thread_at(call, thread_id, version)
    launch = launch_for(call, thread_id, fresh=fresh, version=version, here=here)
    if as_json:
        output.say_json(launch.as_json())
    elif only_print:
        output.say(one_line(launch.command))
    else:
        launch.take_over()
