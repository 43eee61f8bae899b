import os
import shlex
import sys

import click

from threadline.actions import install, roots
from threadline.actions.backfill import transcripts_on_disk
from threadline.cli import asking, options, output
from threadline.cli.commands import backfill
from threadline.cli.commands.root import offer_to_move
from threadline.model.errors import Failure
from threadline.model.text import count
from threadline.store.roots import Roots
from threadline.system import paths
from threadline.views.install import install_text
from threadline.views.style import one_line


@click.command("install")
@click.option("--no-input", is_flag=True, help="Ask nothing, even on a terminal.")
@options.json_option
def command(no_input: bool, as_json: bool) -> None:
    """Set threadline up in Claude Code.

    Adds the hooks, the allow rules, the sandbox's write paths, the MCP server and two skills, after a backup.
    On a terminal it then asks which folders are work, and offers a backfill. It is safe to run again.

    \b
    Example:
      threadline install
    """
    outcome = install.install()
    if as_json:
        output.say_json(outcome.as_json())
        return
    output.say(install_text(outcome))
    if no_input or not (asking.has_terminal() and sys.stdout.isatty()):
        return
    # Roots come first, so that backfill files each session in the right one.
    if len(Roots().all()) == 1:
        _ask_for_work_folders()
    sessions = transcripts_on_disk()
    if sessions and asking.agrees(f"\nBuild threads from the {count(sessions, 'session')} already on disk?"):
        backfill.run()


def _ask_for_work_folders() -> None:
    output.say("\nThreads from work folders can have a root of their own, which is never synced.")
    while True:
        answer = click.prompt("Which folders are work? (such as ~/work; Enter for none)", "", show_default=False)
        if answer.strip().lower() in ("", "n", "no", "none"):
            output.say("To add some later: threadline root add work --for FOLDER")
            return
        try:
            root = roots.add("work", _folders_in(answer.strip())).root
            break
        except Failure as failure:
            output.warn(one_line(failure.cause))
    install.allow_sandbox_writes([root.path])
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
    raise Failure(f"there is no folder {missing[0]}")
