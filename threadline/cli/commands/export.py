import sys
from typing import Any

import click

from threadline.actions import export, lookup, share
from threadline.cli import options, output, sharing
from threadline.model.errors import WrongCall
from threadline.views import page
from threadline.views.style import one_line


@click.command("export")
@options.thread_argument
@click.option("-o", "--output", "path", metavar="FILE", help="A file, a folder, or - to print. Default: ~/Downloads.")
@click.option("--version", type=int, metavar="N", help="The thread as it was at this version.")
@click.option("--share", "to_share", is_flag=True, help="Make the copy to send, with nothing local or private in it.")
@click.option("--ask", metavar="TEXT", help="With --share: what you need from the reader.")
@click.option("--edit", is_flag=True, help="With --share: edit the core and the summaries in $EDITOR.")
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
@click.option("--preview", is_flag=True, help="With --share: print the preview, and write nothing.")
@click.option("-y", "--yes", is_flag=True, help="With --share: write without asking.")
@click.option("--obsidian", metavar="DIR", help="Write every thread of the root as a Markdown note in this folder.")
@options.reading
def command(path: str | None, version: int | None, to_share: bool, as_json: bool, **given: Any) -> None:
    """Write a thread as one page, to keep or to send.

    threadline never sends the file. With --json and no -o, it prints the page's data alone.

    \b
    Example:
      threadline export orders-api -o thread.html
      threadline export orders-api --share --ask 'Can you review the fix?' --drop 3
      threadline export --obsidian ~/vault/threads
    """
    for_sharing = [name for name in ("ask", "edit", "drop", "summaries", "preview") if given[name]]
    if for_sharing and not to_share:
        raise WrongCall(f"--{for_sharing[0].replace('ies', 'y')} is for a shared copy", "add --share")
    call = options.call_from(given)
    if given["obsidian"] is not None:
        if to_share or path or version is not None or given["thread_id"] or given["thread"]:
            raise WrongCall("--obsidian writes every thread as it is now", "threadline export --obsidian DIR")
        from threadline.actions.obsidian import export_notes
        from threadline.views.obsidian import exported_text

        notes = export_notes(call, given["obsidian"]).as_json()
        return output.say_json(notes) if as_json else output.say(exported_text(notes))
    thread_id = lookup.current(call)
    prints = path in ("-", "/dev/stdout") or (as_json and not path)
    if to_share:
        summaries = dict(given["summaries"])
        copy = share.prepare(
            call, thread_id, version=version, ask=given["ask"], drop=given["drop"], summaries=summaries
        )
        if not (prints or given["preview"]):
            export.destination(copy.document, path)  # a refusal after the edits would lose them
        copy = sharing.edited(copy) if given["edit"] else copy
        if given["preview"]:
            return output.say(share.preview(copy))
        if sys.stdin.isatty() and sys.stderr.isatty() and not (given["yes"] or prints):
            copy = sharing.confirmed(copy)
        elif not (as_json and prints):
            print(share.preview(copy), end="\n\n", file=sys.stderr)
        document = copy.document
    else:
        document = export.local_document(call, thread_id, version)
    if prints:
        return output.say_json(document) if as_json else output.say(page.as_html(document))
    saved = export.save(document, path)
    return output.say_json({"thread": thread_id, "path": saved}) if as_json else output.say(one_line(saved))
