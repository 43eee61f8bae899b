"""The commands under Threads: what is done to a thread as a whole."""

import os
from typing import Any

import click

from threadline.cli import options, output
from threadline.cli.typed import text_from
from threadline.cli.verb_command import verb_command
from threadline.events.event import STATES
from threadline.features.links import refresh
from threadline.features.links.view import problems, refresh_json, refresh_text
from threadline.features.record import lifecycle
from threadline.render.style import one_line
from threadline.sessions import lookup
from threadline.sessions.caller import Caller
from threadline.sessions.context import enter
from threadline.sessions.resume import launch_for
from threadline.store.versions import thread_at

new_command = verb_command("new")
attach_command = verb_command("attach")


@click.command("detach")
@options.thread_argument
@options.writing
def detach_command(as_json: bool, **shared: Any) -> None:
    """Take this session off its thread.

    Its next entry or edit starts another. Outside a session, it unbinds this worktree and branch from the thread.

    \b
    Example:
      threadline detach
    """
    with options.writing_context(shared) as ctx:
        written = lifecycle.detach(ctx)
    output.say_written(written, "detached" if ctx.caller.session_id else "no longer bound to this place", as_json)


@click.command("close")
@click.argument("ids", nargs=-1, metavar="[ID]...", shell_complete=options.complete_thread)
@click.option("--reason", help="Why it is closed.")
@options.writing
def close_command(ids: tuple[str, ...], reason: str | None, as_json: bool, **shared: Any) -> None:
    """Close threads. They can still be searched.

    \b
    Example:
      threadline close orders-api solar-srec --reason shipped
    """
    named = [*ids, *([shared["thread"]] if shared["thread"] else [])]
    with options.writing_context(shared) as ctx:
        closed = lifecycle.close(ctx, named, reason and text_from(reason))
    if as_json:
        output.say_json(closed[0].as_json() | {"threads": [written.as_json() for written in closed]})
        return
    for written in closed:
        output.say_written(written, "closed", as_json=False)


@click.command("reopen")
@options.thread_argument
@options.writing
def reopen_command(as_json: bool, **shared: Any) -> None:
    """Make a closed, parked, draft or dead-end thread active.

    \b
    Example:
      threadline reopen orders-api
    """
    with options.writing_context(shared) as ctx:
        written = lifecycle.reopen(ctx)
    output.say_written(written, "active", as_json)


@click.command("state")
@click.argument("value", shell_complete=lambda _, __, typed: [name for name in STATES if name.startswith(typed)])
@options.thread_argument
@options.writing
def state_command(value: str, as_json: bool, **shared: Any) -> None:
    """Override a thread's state until its next activity.

    VALUE is todo, open, loose_ends, complete or forgotten. This is for people; an agent uses close.

    \b
    Example:
      threadline state complete --thread orders-api
    """
    with options.writing_context(shared) as ctx:
        written = lifecycle.override_state(ctx, value)
    output.say_written(written, written.event["value"] + " until its next activity", as_json)


@click.command("resume")
@options.thread_argument
@click.option("--new", "fresh", is_flag=True, help="Start a fresh session, with the brief, even if the last exists.")
@click.option("--version", type=int, metavar="N", help="With --new: brief it on the thread as it was at this version.")
@click.option("--with", "client", type=options.CLIENT, default=None, help="Go on in this client.")
@click.option("--here", is_flag=True, help="Open it in the current folder, not in the thread's worktree.")
@click.option("--print", "only_print", is_flag=True, help="Print the command instead of running it.")
@options.reading
def resume_command(
    fresh: bool, version: int | None, client: str | None, here: bool, only_print: bool, as_json: bool, **shared: Any
) -> None:
    """Open an agent in a thread's worktree, attached to it.

    It reopens the last session in its own client while the transcript exists, and otherwise starts a fresh one.

    \b
    Example:
      threadline resume orders-api
      threadline resume orders-api --with codex
    """
    ctx = options.reading_context(shared)
    thread_id = lookup.current(ctx)
    if version is not None:
        if not fresh:
            raise click.UsageError("--version needs --new: an old session cannot be wound back.")
        thread_at(ctx.index.root, thread_id, version)
    launch = launch_for(ctx, thread_id, fresh=fresh, version=version, here=here, client=client or "")
    if launch.warning and (as_json or only_print):
        output.warn(launch.warning)
    if as_json:
        output.say_json(launch.as_json())
    elif only_print:
        output.say(one_line(launch.command))
    elif output.goes_on_despite(launch.warning):
        launch.exec_client()


@click.command("refresh")
@options.thread_argument
@click.option("--all", "everything", is_flag=True, help="Refresh every thread on the board.")
@click.option("--background", is_flag=True, hidden=True)
@options.reading
def refresh_command(everything: bool, background: bool, as_json: bool, **shared: Any) -> None:
    """Ask git and GitHub what has changed, and end the waits that are over.

    It checks the thread's branches, PRs and GitHub issues. Where there is no thread, it checks them all.

    \b
    Example:
      threadline refresh --all
    """
    if background:
        os.chdir("/")  # it belongs to no place and no session
        refresh.refresh_in_background(enter(Caller("tool", "/", root=shared["root"])))
        return
    if everything and (shared["thread_id"] or shared["thread"]):
        raise click.UsageError("Name a thread or give --all, not both.")
    ctx = options.reading_context(shared)
    result = refresh.refresh_all(ctx) if everything else refresh.refresh(ctx)
    for problem in problems(result):
        output.warn(problem)
    output.say_either(as_json, refresh_json(result), refresh_text(result, output.style()))
