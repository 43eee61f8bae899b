import os
from typing import Any

import click

from threadline.actions import refresh
from threadline.actions.call import Call
from threadline.cli import options, output
from threadline.views.refresh import problems, refresh_json, refresh_text


@click.command("refresh")
@options.thread_argument
@click.option("--all", "everything", is_flag=True, help="Refresh every thread on the board.")
@click.option("--background", is_flag=True, hidden=True)
@options.reading
def command(everything: bool, background: bool, as_json: bool, **shared: Any) -> None:
    """Ask git and GitHub what has changed, and end the waits that are over.

    It checks the thread's branches, PRs and GitHub issues. Where there is no thread, it checks them all.

    \b
    Example:
      threadline refresh --all
    """
    if background:
        os.chdir("/")  # it belongs to no place and no session
        refresh.refresh_in_background(Call(session_id="", root=shared["root"]))
        return
    if everything and (shared["thread_id"] or shared["thread"]):
        raise click.UsageError("Name a thread or give --all, not both.")
    call = options.call_from(shared)
    result = refresh.refresh_all(call) if everything else refresh.refresh(call)
    for problem in problems(result):
        output.warn(problem)
    if as_json:
        output.say_json(refresh_json(result))
    else:
        output.say(refresh_text(result, output.style()))
