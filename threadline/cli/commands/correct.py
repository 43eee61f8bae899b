"""The commands under Correct: taking back, moving and removing what was recorded."""

import re
from typing import Any

import click

from threadline.cli import options, output
from threadline.cli.typed import text_from
from threadline.features.browse.history import summary
from threadline.features.privacy import move_root, old_turns, redact
from threadline.features.privacy.view import (
    COPIES_REMAIN,
    text_removed,
    thread_moved,
    thread_removed,
    turns_in_threads,
    turns_removed,
)
from threadline.features.record import corrections
from threadline.render.style import one_line
from threadline.sessions.context import Context
from threadline.system.when import typed_time
from threadline.text.errors import ThreadlineError, UsageError
from threadline.text.strings import count


@click.command("undo")
@click.argument("which", metavar="[ID]", required=False, shell_complete=options.complete_thread)
@click.option("--event", metavar="EVENT", help="The entry to take back: its id or text.")
@options.writing
def undo_command(which: str | None, event: str | None, as_json: bool, **shared: Any) -> None:
    """Take back the last entry, so that the value before it returns.

    A session undoes only its own entries unless it names one. ID is a thread or an entry. The log keeps both.

    \b
    Example:
      threadline undo
    """
    with options.writing_context(shared) as ctx:
        written, undone = corrections.undo(ctx, which, event)
    output.say_written(written, f"took back {undone['type']} {summary(undone, 80)}", as_json)


@click.command("move")
@click.argument("words", nargs=-1, metavar="[ENTRY] [TARGET]")
@click.option("--to", metavar="ID", shell_complete=options.complete_thread, help="The thread to move to; or TARGET.")
@click.option("--session", metavar="[ID]", is_flag=False, flag_value="", help="Move all that this session wrote.")
@click.option("--from", "source", metavar="NAME", help="With --root: the root that the thread is in now.")
@options.writing
def move_command(
    words: tuple[str, ...], to: str | None, session: str | None, source: str | None, as_json: bool, **shared: Any
) -> None:
    """Move an entry to another thread, or a thread to another root.

    ENTRY is an id or text from `threadline log`; --session moves all that one session wrote. --thread names the
    thread to move from. With --root and no thread to move to, the whole thread goes to that root.

    \b
    Example:
      threadline move 7KQ2M9X4TD --to orders-api
      threadline move --session 5b45d64d --to orders-api
      threadline move orders-api --root work
    """
    if shared["root"] and to is None and session is None and len(words) < 2:
        ctx = options.reading_context(shared | {"thread_id": next(iter(words), None), "root": source})
        _move_thread(ctx, shared["root"], as_json)
        return
    if source:
        raise click.UsageError("--from goes with a thread and --root.")
    given = [*words, *([to] if to else [])]
    if len(given) != (2 if session is None else 1):
        raise click.UsageError("Name an entry or a --session, and the thread to move --to.")
    with options.writing_context(shared) as ctx:
        if session is None:
            written, moved = corrections.move_entry(ctx, *given)
        else:
            written, moved = corrections.move_session(ctx, session, given[0])
    output.say_written(written, f"{count(moved, 'item')} moved here", as_json)


def _move_thread(ctx: Context, root: str, as_json: bool) -> None:
    target = ctx.roots.named(root)
    source, thread_id = move_root.find(ctx, target)
    for parent in move_root.merged_into_it(source, thread_id):  # first, so that a killed run can be repeated
        move_root.move(ctx.roots, source, parent, target)
        output.warn(f"{one_line(parent)}: moved too, since it was merged into this thread")
    staying = redact.sources_of_entries(source, thread_id)
    moved = move_root.move(ctx.roots, source, thread_id, target)
    for other in staying:
        output.warn(f"some of its entries came from {one_line(other)}, whose log in {source.name} still has them")
    if as_json:
        output.say_json(moved.as_json())
        output.warn(COPIES_REMAIN)
    else:
        output.say(f"{thread_moved(*moved)}\n{COPIES_REMAIN}")


@click.command("redact", context_settings=options.FREE_TEXT)
@click.argument("words", nargs=-1, metavar="ID [TEXT]", shell_complete=options.complete_thread)
@click.option("--rename", is_flag=True, help="Give the thread a new id if its own shows the text.")
@click.option("--copies", is_flag=True, help="Clean the copies of redacted text that sync brought back.")
@click.option("--older-than", metavar="AGE", help="Remove the turns of finished threads that are this old: 90d.")
@click.option("--yes", is_flag=True, help="Do not ask. Needed when there is no terminal.")
@options.reading
def redact_command(
    words: tuple[str, ...],
    rename: bool,
    copies: bool,
    older_than: str | None,
    yes: bool,
    thread: str | None,
    root: str | None,
    as_json: bool,
) -> None:
    """Remove text, or a whole thread, from this machine for good.

    TEXT becomes [redacted] in the thread's logs and in every cache; give - to read it from standard input.
    With no TEXT the whole thread goes. Other machines and git history keep their copies.
    --older-than removes only what was said in finished threads: their entries, decisions and dead ends stay.

    \b
    Example:
      threadline redact orders-api 'hunter2'
      threadline redact orders-api
      threadline redact --older-than 90d
    """
    if older_than is not None:
        if rename or copies or len(words) > (0 if thread else 1):
            raise click.UsageError("--older-than takes no TEXT, --rename or --copies.")
        _remove_old_turns(older_than, words[0] if words else thread, root, yes, as_json)
        return
    if thread is None and not words:
        raise click.UsageError("Name the thread.")
    thread, words = (words[0], words[1:]) if thread is None else (thread, words)
    if (copies and words) or (rename and not words):
        raise click.UsageError("--rename needs a TEXT, and --copies takes none.")
    ctx = options.reading_context({"thread": thread, "root": root})
    ctx, thread_id = redact.find(ctx)
    name = f"{one_line(thread_id)} (root {ctx.root.name})"
    if words or copies:
        text = text_from(*words) if words else None
        found = redact.look_for_text(ctx.root, thread_id, text)
        _ask(f"remove the text from {count(found.events, 'event')} in {count(found.logs, 'log')} of {name}", yes)
        done = redact.text(ctx, thread_id, text, rename=rename)
        said = text_removed(*done)
    else:
        entries = redact.entries_in(ctx.root, thread_id)
        _ask(f"remove all of {name}, with its {count(len(entries), 'item')}", yes)
        done = redact.whole_thread(ctx, thread_id, entries)
        said = thread_removed(done.thread, done.events, done.other_threads, done.other_roots)
    if as_json:
        output.say_json(done.as_json())
        output.warn(COPIES_REMAIN)
    else:
        output.say(said)


def _remove_old_turns(age: str, thread: str | None, root: str | None, yes: bool, as_json: bool) -> None:
    if re.fullmatch(r"\s*[\d.]+\s*m\s*", age, re.IGNORECASE):
        raise UsageError(f"{age!r} could be minutes or months; nothing was changed", "write it as 6mo or 180d")
    before = typed_time(age, past=True)
    ctx = options.reading_context({"thread": thread, "root": root})
    only = None
    if thread is not None:
        ctx, only = redact.find(ctx)
    old = old_turns.find(ctx, before, only)
    if old:
        _ask(f"remove {turns_in_threads(old)} last active before {before[:10]} (root {ctx.root.name})", yes)
        old = old_turns.remove(ctx.root, old, before)
    if as_json:
        threads = [{"thread": removed.thread, "turns": removed.turns} for removed in old]
        output.say_json({"root": ctx.root.name, "before": before, "threads": threads})
    else:
        output.say(turns_removed(old, ctx.root.name, before))


def _ask(job: str, yes: bool) -> None:
    if yes:
        return
    if not output.has_terminal():
        raise UsageError(f"this would {job}, and there is no terminal to ask on", "if that is right, add --yes")
    if not output.agrees(f"This will {job}, and cannot be undone. Go on?"):
        raise ThreadlineError("nothing was changed")
