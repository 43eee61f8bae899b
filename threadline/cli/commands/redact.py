import click

from threadline.actions import redact
from threadline.cli import asking, options, output
from threadline.model.errors import Failure, WrongCall
from threadline.model.text import count
from threadline.views import removed
from threadline.views.style import one_line


@click.command("redact", context_settings=options.FREE_TEXT)
@click.argument("words", nargs=-1, metavar="ID [TEXT]", shell_complete=options.complete_thread)
@click.option("--rename", is_flag=True, help="Give the thread a new id if its own shows the text.")
@click.option("--copies", is_flag=True, help="Clean the copies of redacted text that sync brought back.")
@click.option("--yes", is_flag=True, help="Do not ask. Needed when there is no terminal.")
@options.reading
def command(
    words: tuple[str, ...], rename: bool, copies: bool, yes: bool, thread: str | None, root: str | None, as_json: bool
) -> None:
    """Remove text, or a whole thread, from this machine for good.

    TEXT becomes [redacted] in the thread's logs and in every cache; give - to read it from standard input.
    With no TEXT the whole thread goes. Other machines and git history keep their copies.

    \b
    Example:
      threadline redact orders-api 'hunter2'
      threadline redact orders-api
    """
    if thread is None and not words:
        raise click.UsageError("Name the thread.")
    thread, words = (words[0], words[1:]) if thread is None else (thread, words)
    if (copies and words) or (rename and not words):
        raise click.UsageError("--rename needs a TEXT, and --copies takes none.")
    call = options.call_from({"thread": thread, "root": root})
    thread_id = redact.find(call)
    name = f"{one_line(thread_id)} (root {call.root.name})"
    if words or copies:
        text = options.text_from(*words) if words else None
        found = redact.look_for_text(call.root, thread_id, text)
        _ask(f"remove the text from {count(found.events, 'event')} in {count(found.logs, 'log')} of {name}", yes)
        done = redact.text(call, thread_id, text, rename=rename)
        said = removed.text_removed(*done)
    else:
        entries = redact.entries_in(call.root, thread_id)
        _ask(f"remove all of {name}, with its {count(len(entries), 'item')}", yes)
        done = redact.whole_thread(call, thread_id, entries)
        said = removed.thread_removed(done.thread, done.events, done.other_threads, done.other_roots)
    if as_json:
        output.say_json(done.as_json())
        output.warn(removed.COPIES_REMAIN)
    else:
        output.say(said)


def _ask(job: str, yes: bool) -> None:
    if yes:
        return
    if not asking.has_terminal():
        raise WrongCall(f"this would {job}, and there is no terminal to ask on", "if that is right, add --yes")
    if not asking.agrees(f"This will {job}, and cannot be undone. Go on?"):
        raise Failure("nothing was changed")
