"""The commands under Exchange: threads from and to elsewhere."""

import os
import sys
from typing import Any

import click

from threadline.cli import options, output, sharing
from threadline.cli.commands.notes import notes_for_past_sessions
from threadline.features.backfill.backfill import backfill
from threadline.features.backfill.view import NOTES_HINT, backfill_text
from threadline.features.obsidian.export_notes import export_notes
from threadline.features.obsidian.import_notes import import_notes
from threadline.features.obsidian.view import exported_text, imported_text
from threadline.features.share import export, page, share
from threadline.features.share.import_threads import Imported, import_file, import_stream
from threadline.features.tracking.salvage import salvage_every_session
from threadline.render import phrases
from threadline.render.style import clip, one_line
from threadline.sessions import lookup
from threadline.system.when import typed_time
from threadline.text.errors import ThreadlineError, UsageError
from threadline.text.strings import count, shell_word


@click.command("export")
@options.thread_argument
@click.option("-o", "--output", "path", metavar="FILE", help="A file (.html, .md, .json), a folder, or - to print.")
@click.option("--version", type=int, metavar="N", help="The thread as it was at this version.")
@click.option("--share", "to_share", is_flag=True, help="Make the copy to send, with nothing local or private in it.")
@click.option("--ask", metavar="TEXT", help="With --share: what you need from the reader.")
@click.option("--edit", is_flag=True, help="With --share: edit the core, quotes and summaries in $EDITOR.")
@click.option(
    "--drop", metavar="RESOURCE", multiple=True, help="With --share: leave out this number, address or title."
)
@click.option(
    "--summary",
    "summaries",
    type=(str, str),
    metavar="RESOURCE TEXT",
    multiple=True,
    help="With --share: use this summary.",
)
@click.option("--turns", is_flag=True, help="With --share: add the conversation, whole.")
@click.option("--preview", is_flag=True, help="With --share: print the preview, and write nothing.")
@click.option("-y", "--yes", is_flag=True, help="With --share: write without asking.")
@click.option("--obsidian", metavar="DIR", help="Write every thread of the root as a Markdown note in this folder.")
@options.reading
def export_command(path: str | None, version: int | None, to_share: bool, as_json: bool, **given: Any) -> None:
    """Write a thread as one page, to keep or to send.

    threadline never sends the file, which goes to ~/Downloads unless -o says otherwise.
    With --json and no -o, it prints the page's data alone.

    \b
    Example:
      threadline export orders-api -o thread.html
      threadline export orders-api -o HANDOFF.md
      threadline export orders-api --share --ask 'Can you review the fix?' --drop 3
      threadline export --obsidian ~/vault/threads
    """
    for_sharing = [name for name in ("ask", "edit", "drop", "summaries", "turns", "preview") if given[name]]
    if for_sharing and not to_share:
        raise UsageError(f"--{for_sharing[0].replace('ies', 'y')} is for a shared copy", "add --share")
    ctx = options.reading_context(given)
    if given["obsidian"] is not None:
        if to_share or path or version is not None or given["thread_id"] or given["thread"]:
            raise UsageError("--obsidian writes every thread as it is now", "threadline export --obsidian DIR")
        notes = export_notes(ctx, given["obsidian"]).as_json()
        return output.say_json(notes) if as_json else output.say(exported_text(notes))
    thread_id = lookup.current(ctx)
    prints = path in ("-", "/dev/stdout") or (as_json and not path)
    if to_share:
        summaries = dict(given["summaries"])
        copy = share.prepare(
            ctx,
            thread_id,
            version=version,
            ask=given["ask"],
            drop=given["drop"],
            summaries=summaries,
            with_turns=given["turns"],
        )
        if not (prints or given["preview"]):
            export.destination(copy.document, path)  # a refusal after the edits would lose them
        copy = sharing.edited(copy) if given["edit"] else copy
        if given["preview"]:
            return output.say(share.preview(copy))
        if sys.stdin.isatty() and sys.stderr.isatty() and not (given["yes"] or prints):
            copy = sharing.confirmed(copy)
        elif not (as_json and prints):
            output.say_aside(f"{share.preview(copy)}\n")
        document = copy.document
    else:
        document = export.local_document(ctx, thread_id, version)
    if prints:
        return output.say_json(document) if as_json else output.say(page.as_html(document))
    saved = export.save(document, path)
    return output.say_json({"thread": thread_id, "path": saved}) if as_json else output.say(one_line(saved))


@click.command("import")
@click.argument("path", metavar="FILE|DIR")
@options.reading_root
def import_command(path: str, as_json: bool, **shared: Any) -> None:
    """Bring in a thread from a page or a JSON file, or a folder of Markdown notes.

    It reads threadline's pages, and those of Pensieve, another tool that uses the same format.
    FILE can be -, for standard input. Importing again adds only what is new.

    \b
    Example:
      threadline import ~/Downloads/orders-api-upgrade.html
      threadline import HANDOFF.md
      threadline import ~/vault/ideas
    """
    if os.path.isdir(os.path.expanduser(path)) or path.lower().endswith((".md", ".markdown")):
        return _import_notes(path, as_json, shared)
    with options.writing_context(shared) as ctx:
        found = import_stream(ctx, sys.stdin.buffer, "the input") if path == "-" else import_file(ctx, path)
    if as_json:
        return output.say_json(
            {"thread": found[0].thread, "threads": [{"id": each.thread} | each.as_json() for each in found]}
        )
    return output.say("\n".join(line for each in found for line in _lines(each)))


def _import_notes(folder: str, as_json: bool, shared: dict[str, Any]) -> None:
    with options.writing_context(shared) as ctx:
        notes = import_notes(ctx, folder).as_json()
    output.say_either(as_json, notes, imported_text(notes))
    if not notes["threads"]:
        raise ThreadlineError("no note could be imported", f"mend them, then: threadline import {shell_word(folder)}")


def _lines(found: Imported) -> list[str]:
    name, entries = phrases.typed(found.thread), f"{found.added:,} {'entry' if found.added == 1 else 'entries'}"
    if found.started:
        did = f"imported {clip(found.title, 80)!r}, {entries}"
    else:
        did = "a newer copy is already here" if found.older else f"added {entries}" if found.added else "nothing new"
    kept = [f"  your {field} stays; the copy's is in a note: threadline show {name}" for field in found.kept]
    return [f"{name}: {did}", *kept]


@click.command("backfill")
@click.option("--since", metavar="WHEN", help="Only sessions active since then: 14d, monday, 2026-07-01.")
@click.option("--dry-run", is_flag=True, help="Say what would be added, and write nothing.")
@click.option("--refresh", is_flag=True, help="Also read again the sessions of which an earlier release kept less.")
@click.option("--notes", is_flag=True, help="Then have a model write a note on each session that has none.")
@click.option("-y", "--yes", is_flag=True, help="With --notes: do not ask after showing the count.")
@options.json_option
def backfill_command(since: str | None, dry_run: bool, refresh: bool, notes: bool, yes: bool, as_json: bool) -> int:
    """Build threads from the transcripts already on disk.

    Sessions join by feature branch, conversation, ticket or request. It is safe to run again.
    No model is called, unless you ask for its handoff notes with --notes.

    \b
    Example:
      threadline backfill --dry-run
      threadline backfill --since 14d
      threadline backfill --refresh
      threadline backfill --notes
    """
    start = typed_time(since, past=True) if since is not None else ""
    outcome = run_backfill(start, dry_run, as_json, refresh)
    if outcome["threads"] and not (notes or as_json):
        output.say(output.style().paint(f"  {NOTES_HINT}", "dim"))
    counts = notes_for_past_sessions(start, dry_run, yes) if notes else {}
    written = f"{count(counts['written'], 'note')} written." if notes and not dry_run else ""
    output.say_either(as_json, outcome | ({"notes": counts} if notes else {}), written)
    return int(bool(counts.get("failed")))


def run_backfill(since: str = "", dry_run: bool = False, quiet: bool = False, refresh: bool = False) -> dict[str, Any]:
    """With a progress bar on a terminal."""
    if not dry_run:
        salvage_every_session()
    with click.progressbar(length=100, label="reading", file=sys.stderr, hidden=not sys.stderr.isatty()) as bar:

        def progress(done: int, total: int) -> None:
            bar.update(100 * done // max(total, 1) - bar.pos)

        outcome = backfill(
            options.reading_context({}), since=since, dry_run=dry_run, refresh=refresh, progress=progress
        )
    output.say("" if quiet else backfill_text(outcome.as_json(), output.style()))
    return outcome.as_json()


@click.command("mcp")
def mcp_command() -> None:
    """Serve threads to any agent, over MCP on stdio.

    `threadline install` registers it with each client.

    \b
    Example:
      codex mcp add threadline -- threadline mcp
    """
    from threadline.mcp.server import serve  # the SDK is slow to import, and --help loads every command

    serve()
