import os
from typing import Any

import click

from threadline.cli import asking, options, output
from threadline.model.errors import Failure
from threadline.model.text import count
from threadline.store.roots import Root, Roots
from threadline.views import removed
from threadline.views.phrases import typed
from threadline.views.style import one_line


@click.group("root", invoke_without_command=True)
@click.pass_context
def command(ctx: click.Context) -> None:
    """Keep the threads of some folders in a store of their own.

    \b
    Example:
      threadline root add work --for ~/work
      threadline root list --syncable
    """
    if ctx.invoked_subcommand is None:
        ctx.invoke(list_roots)


@command.command("add")
@click.argument("name")
@click.argument("more_folders", nargs=-1, metavar="", type=click.Path())
@click.option("--for", "folders", multiple=True, required=True, metavar="FOLDER...", help="Where its work happens.")
@click.option("--path", metavar="DIR", help="Where to keep its threads.  [default: beside the others]")
@click.option("--sync", is_flag=True, help="It may be handed to a sync tool.")
@click.option("--move/--no-move", default=None, help="Move the threads bound to its folders, or not, without asking.")
@options.json_option
def add_root(
    name: str,
    more_folders: tuple[str, ...],
    folders: tuple[str, ...],
    path: str | None,
    sync: bool,
    move: bool | None,
    as_json: bool,
) -> None:
    """Add a root, or more folders to one.

    \b
    Example:
      threadline root add work --for ~/work ~/clients/acme
    """
    from threadline.actions import install, roots

    added = roots.add(name, [*folders, *more_folders], path, sync=sync)
    if not as_json:
        output.say(_line(added.root))
    for folder in added.missing_folders:
        output.warn(f"there is no folder {one_line(folder)} yet")
    try:
        install.allow_sandbox_writes([added.root.path])
    except Failure as failure:
        output.warn(f"the sandbox cannot write there yet: {one_line(failure.cause)}\n  {failure.hint}")
    threads = offer_to_move(added.root, move, quiet=as_json)
    if as_json:
        output.say_json(_as_json(added.root) | threads)


def offer_to_move(root: Root, move: bool | None = None, *, quiet: bool = False) -> dict[str, list[str]]:
    """Offer to move the threads that began in the root's folders. Returns the ids that `moved` and that were `left`."""
    from threadline.actions import move_root, roots

    say = (lambda text: None) if quiet else output.say
    if not (strays := roots.strays(root)):
        return {"moved": [], "left": []}
    say(f"Other roots hold {count(len(strays), 'thread')} bound to its folders:")
    say("\n".join(f"  {one_line(each.id)}  {one_line(each.title)}" for each in strays))
    if move is None:
        move = asking.has_terminal() and asking.agrees(f"Move {count(len(strays), 'thread')} to {root.name}?")
    if not move:
        say("To move them:")
        say("\n".join(f"  threadline move {typed(each.id)} --root {root.name}" for each in strays))
        return {"moved": [], "left": [each.id for each in strays]}
    known, moved = Roots(), []
    for stray in strays:
        moved.append(move_root.move(known, stray.root, stray.id, known.named(root.name)))
        say(removed.thread_moved(*moved[-1]))
    (output.warn if quiet else say)(removed.COPIES_REMAIN)
    return {"moved": [each.thread for each in moved], "left": []}


@command.command("list")
@click.option("--syncable", is_flag=True, help="Print only the paths that may be handed to a sync tool.")
@options.json_option
def list_roots(syncable: bool = False, as_json: bool = False) -> None:
    """List this machine's roots.

    \b
    Example:
      threadline root list --syncable
    """
    listed = [root for root in Roots().all() if root.syncable or not syncable]
    if as_json:
        output.say_json({"roots": [_as_json(root) for root in listed]})
    else:
        output.say("\n".join(root.path if syncable else _line(root) for root in listed))


def _line(root: Root) -> str:
    folders = ", ".join([*root.folders, *(["everything else"] if root.is_default else [])]) or "no folder"
    missing = "" if root.is_default or os.path.isdir(root.path) else " (missing)"
    kind = "syncable" if root.syncable else "not syncable"
    return one_line(root.name) + "  " + "  ".join(map(one_line, (root.path + missing, kind, f"for {folders}")))


def _as_json(root: Root) -> dict[str, Any]:
    return {"name": root.name, "path": root.path, "folders": root.folders, "syncable": root.syncable}
