"""The commands under Set up."""

import os
import shlex
import sys
from typing import Any

import click
from click.shell_completion import get_completion_class

from threadline.cli import options, output
from threadline.cli.commands.exchange import run_backfill
from threadline.cli.commands.notes import offer_notes
from threadline.features.backfill.backfill import backfill_offer, sessions_to_offer
from threadline.features.privacy import add_root, move_root
from threadline.features.privacy.view import COPIES_REMAIN, thread_moved
from threadline.features.search import model
from threadline.features.setup import doctor, install
from threadline.features.setup.view import doctor_json, doctor_text, install_text, uninstall_text
from threadline.git import shared_root
from threadline.render.phrases import typed
from threadline.render.style import one_line
from threadline.store.roots import Root, Roots
from threadline.system import paths
from threadline.text.errors import ThreadlineError
from threadline.text.strings import count, shell_word

# With nothing to commit, or nothing to pull from an empty repository, the rest must still run.
_SYNC = "git add -A && { git commit -qm Sync >/dev/null; git pull -q --no-edit; git push -q; }"
_client_option = click.option(
    "--client", "clients", type=options.CLIENT, multiple=True, help="Only this client. Repeatable."
)


@click.command("install")
@_client_option
@click.option("--no-input", is_flag=True, help="Ask nothing, even on a terminal.")
@options.json_option
def install_command(clients: tuple[str, ...], no_input: bool, as_json: bool) -> None:
    """Set threadline up in each client that is found.

    Adds the hooks, the allow rules, the sandbox's write paths, the MCP server and two skills, after a backup.
    On a terminal it then asks which folders are work, and offers a backfill and a model's notes.
    It is safe to run again.

    \b
    Example:
      threadline install
    """
    outcomes = install.install(clients)
    output.say_either(as_json, outcomes.as_json(), install_text(outcomes))
    _raise_failures(outcomes)
    if as_json or no_input or not (output.has_terminal() and sys.stdout.isatty()):
        if not as_json:
            output.say(backfill_offer())
            offer_notes(asks=False)
        return
    # Roots come first, so that backfill files each session in the right one.
    if len(Roots().all()) == 1:
        _ask_for_work_folders()
    sessions = sessions_to_offer()
    if sessions and output.agrees(f"\nBuild threads from the {count(sessions, 'session')} already on disk?"):
        run_backfill()
    offer_notes(asks=True)


def _raise_failures(outcomes: install.Outcomes) -> None:
    for failure in outcomes.failures[:-1]:
        output.warn(one_line(failure.cause))
    if outcomes.failures:
        raise outcomes.failures[-1]


def _ask_for_work_folders() -> None:
    output.say("\nThreads from work folders can have a root of their own, which is never synced.")
    while True:
        answer = click.prompt("Which folders are work? (such as ~/work; Enter for none)", "", show_default=False)
        if answer.strip().lower() in ("", "n", "no", "none"):
            output.say("To add some later: threadline root add work --for FOLDER")
            return
        try:
            root = add_root.add("work", _folders_in(answer.strip())).root
            break
        except ThreadlineError as failure:
            output.warn(one_line(failure.cause))
    install.allow_sandbox_writes(root)
    output.say(f"Threads from {one_line(', '.join(root.folders))} go to {one_line(root.path)}")
    offer_to_move(root)


def _folders_in(answer: str) -> list[str]:
    """One folder, or several between spaces or commas. A mistyped one would let work into the syncable root."""

    def from_home(word: str) -> str:
        return os.path.join(paths.user_home(), os.path.expandvars(os.path.expanduser(word.strip())))

    try:
        words = [word.rstrip(",") for word in shlex.split(answer)]
    except ValueError:
        words = [answer]
    for reading in ([answer], answer.split(","), words):
        folders = [from_home(word) for word in reading if word.strip()]
        if not (missing := [folder for folder in folders if not os.path.isdir(folder)]):
            return folders
    raise ThreadlineError(f"there is no folder {missing[0]}")


@click.command("uninstall")
@_client_option
@options.json_option
def uninstall_command(clients: tuple[str, ...], as_json: bool) -> None:
    """Take threadline out of every client. The threads stay.

    \b
    Example:
      threadline uninstall
    """
    outcomes, store = install.uninstall(clients), paths.store_home()
    summary = {"changed": outcomes.changed, "put_back": outcomes.put_back, "store": store}
    output.say_either(as_json, summary, uninstall_text(outcomes, store))
    _raise_failures(outcomes)


@click.command("demo")
def demo_command() -> None:
    """Show what a session is told after another was killed.

    It plays an invented session through the real hooks in a throwaway home, and changes nothing of yours.

    \b
    Example:
      threadline demo
    """
    from threadline.demo.story import play

    play()


@click.command("fetch-model")
@click.argument("name", metavar="[NAME|FOLDER]", default=model.DEFAULT)
@click.option("--remove", is_flag=True, help="Delete the model, and search without one.")
def fetch_model_command(name: str, remove: bool) -> None:
    """Fetch a small model with which `search` finds by meaning.

    NAME is a sentence-embedding model in ONNX form on the Hugging Face hub. The default is for English, and 23 MB.
    It runs on this machine, and never in a hook. It needs threadline's `meaning` extra.

    \b
    Example:
      threadline fetch-model
    """
    if remove:
        model.remove()
        output.say("search now uses no model.")
        return
    size = model.fetch(name)
    output.say(
        f"{one_line(name)} ({size / 1e6:.0f} MB) is in {one_line(model.folder())}."
        " The next search reads your threads once."
    )


@click.command("doctor")
@click.option("--repair", is_flag=True, help="First rebuild caches, acknowledge damage and clear hook errors.")
@options.json_option
def doctor_command(repair: bool, as_json: bool) -> int:
    """Check the set-up, and say how to mend each fault.

    Runs every installed hook against a scratch store. Exits 1 if anything is wrong.

    \b
    Example:
      threadline doctor --repair
    """
    repaired = doctor.mend() if repair else []
    checks = doctor.examine()
    output.say_either(as_json, doctor_json(checks, repaired), doctor_text(checks, repaired, output.style()))
    return int(any(check.problems for check in checks))


@click.group("root", invoke_without_command=True)
@click.pass_context
def root_command(ctx: click.Context) -> None:
    """Keep the threads of some folders in a store of their own.

    \b
    Example:
      threadline root add work --for ~/work
      threadline root list --syncable
    """
    if ctx.invoked_subcommand is None:
        ctx.invoke(root_list)


@root_command.command("add")
@click.argument("name")
@click.argument("more_folders", nargs=-1, metavar="", type=click.Path())
@click.option("--for", "folders", multiple=True, required=True, metavar="FOLDER...", help="Where its work happens.")
@click.option("--path", metavar="DIR", help="Where to keep its threads.  [default: beside the others]")
@click.option("--sync", is_flag=True, help="It may be handed to a sync tool.")
@click.option("--move/--no-move", default=None, help="Move the threads bound to its folders, or not, without asking.")
@options.json_option
def root_add(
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
    added = add_root.add(name, [*folders, *more_folders], path, sync=sync)
    if not as_json:
        output.say(_line(added.root))
    for folder in added.missing_folders:
        output.warn(f"there is no folder {one_line(folder)} yet")
    try:
        install.allow_sandbox_writes(added.root)
    except ThreadlineError as failure:
        output.warn(f"the sandbox cannot write there yet: {one_line(failure.cause)}\n  {failure.hint}")
    threads = offer_to_move(added.root, move, quiet=as_json)
    if as_json:
        output.say_json(_as_json(added.root) | threads)


def offer_to_move(root: Root, move: bool | None = None, *, quiet: bool = False) -> dict[str, list[str]]:
    """Offer to move the threads that began in the root's folders. Returns the ids that `moved` and that were `left`."""
    say = (lambda text: None) if quiet else output.say
    if not (strays := add_root.strays(root)):
        return {"moved": [], "left": []}
    say(f"Other roots hold {count(len(strays), 'thread')} bound to its folders:")
    say("\n".join(f"  {one_line(each.id)}  {one_line(each.title)}" for each in strays))
    if move is None:
        move = output.has_terminal() and output.agrees(f"Move {count(len(strays), 'thread')} to {root.name}?")
    if not move:
        say("To move them:")
        say("\n".join(f"  threadline move {typed(each.id)} --root {root.name}" for each in strays))
        return {"moved": [], "left": [each.id for each in strays]}
    known, moved = Roots(), []
    for stray in strays:
        moved.append(move_root.move(known, stray.root, stray.id, known.named(root.name)))
        say(thread_moved(*moved[-1]))
    (output.warn if quiet else say)(COPIES_REMAIN)
    return {"moved": [each.thread for each in moved], "left": []}


@root_command.command("join")
@click.argument("url")
@click.option("--root", "name", metavar="NAME", help="Which root.  [default: personal]")
def root_join(url: str, name: str | None) -> None:
    """Share a root with your other machines, through a git repository.

    The root becomes a clone of it, with the threads of both. The repository may be empty. Nothing is pushed.

    \b
    Example:
      threadline root join git@example.com:me/threads.git
    """
    roots = Roots()
    root = roots.named(name) if name else roots.default
    if not root.syncable:
        raise ThreadlineError(f"root {root.name} is not syncable", f"set sync = true under [roots.{root.name}] first")
    root.require()
    root.create()
    before = len(os.listdir(root.threads))
    if shared_root.join(root.path, url):
        output.say(f"{count(len(os.listdir(root.threads)) - before, 'thread')} came from there.")
    else:
        output.say("That repository is empty, so the first pull will find no branch there.")
    output.say("To sync, now and later:")
    output.say(f"  cd {shell_word(root.path)} && {_SYNC}")


@root_command.command("list")
@click.option("--syncable", is_flag=True, help="Print only the paths that may be handed to a sync tool.")
@options.json_option
def root_list(syncable: bool = False, as_json: bool = False) -> None:
    """List this machine's roots.

    \b
    Example:
      threadline root list --syncable
    """
    roots = Roots()
    listed = [root for root in roots.all() if root.syncable or not syncable]
    if as_json:
        output.say_json({"roots": [_as_json(root) for root in listed]})
    elif syncable:
        output.say("\n".join(root.path for root in listed))
    else:
        for root in listed:
            output.say(_line(root))
            for folder in roots.outlying(root):
                output.say(f"  and, by a symlink or a move, {one_line(folder)}")


def _line(root: Root) -> str:
    folders = ", ".join([*root.folders, *(["everything else"] if root.is_default else [])]) or "no folder"
    missing = "" if root.is_default or os.path.isdir(root.path) else " (missing)"
    kind = "syncable" if root.syncable else "not syncable"
    return one_line(root.name) + "  " + "  ".join(map(one_line, (root.path + missing, kind, f"for {folders}")))


def _as_json(root: Root) -> dict[str, Any]:
    return {"name": root.name, "path": root.path, "folders": root.folders, "syncable": root.syncable}


@click.command("completion")
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@click.pass_context
def completion_command(ctx: click.Context, shell: str) -> None:
    """Print the script that completes commands and thread ids.

    \b
    Example:
      eval "$(threadline completion bash)"    # in ~/.bashrc; likewise for zsh
      threadline completion fish | source     # in config.fish
    """
    completer = get_completion_class(shell)
    assert completer  # click knows all three
    output.say(completer(ctx.find_root().command, {}, "threadline", "_THREADLINE_COMPLETE").source())


@click.command("help")
@click.argument("command", required=False)
@click.option("--all", "everything", is_flag=True, help="List every command.")
@click.pass_context
def help_command(ctx: click.Context, command: str | None, everything: bool) -> None:
    """List the commands of a normal day, or all; or explain one.

    \b
    Example:
      threadline help --all
    """
    top = ctx.find_root()
    top.meta["every command"] = everything
    if command and isinstance(top.command, click.Group) and (found := top.command.resolve_command(top, [command])[1]):
        top = click.Context(found, top, command)
    output.say(top.get_help())
