import sys

import click

from threadline.actions.backfill import backfill
from threadline.actions.call import Call
from threadline.cli import options, output
from threadline.system.when import typed_time
from threadline.views.backfill import backfill_text


@click.command("backfill")
@click.option("--since", metavar="WHEN", help="Only sessions active since then: 14d, monday, 2026-07-01.")
@click.option("--dry-run", is_flag=True, help="Say what would be added, and write nothing.")
@click.option("--refresh", is_flag=True, help="Also read again the sessions of which an earlier release kept less.")
@options.json_option
def command(since: str | None, dry_run: bool, refresh: bool, as_json: bool) -> None:
    """Build threads from the transcripts already on disk.

    Sessions join by ticket, feature branch, edited files or title. It is safe to run again.

    \b
    Example:
      threadline backfill --dry-run
      threadline backfill --since 14d
      threadline backfill --refresh
    """
    run(typed_time(since, past=True) if since is not None else "", dry_run, as_json, refresh)


def run(since: str = "", dry_run: bool = False, as_json: bool = False, refresh: bool = False) -> None:
    """With a progress bar on a terminal."""
    with click.progressbar(length=100, label="reading", file=sys.stderr, hidden=not sys.stderr.isatty()) as bar:

        def progress(done: int, total: int) -> None:
            bar.update(100 * done // max(total, 1) - bar.pos)

        outcome = backfill(Call(), since=since, dry_run=dry_run, refresh=refresh, progress=progress)
    if as_json:
        output.say_json(outcome.as_json())
    else:
        output.say(backfill_text(outcome.as_json(), output.style()))
