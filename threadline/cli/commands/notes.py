"""The commands under Notes, and what `backfill` and `install` do about notes."""

import sys
from typing import Any

import click

from threadline.cli import options, output
from threadline.features.notes import offer
from threadline.features.notes.summarize import NoNote, require_a_model, summarize, summarize_latest
from threadline.features.notes.unnoted import past_sessions
from threadline.render import phrases
from threadline.render.style import one_line
from threadline.sessions import lookup
from threadline.store import note_calls
from threadline.store.roots import Roots
from threadline.system import config
from threadline.text.strings import count
from threadline.threads.projection import note_json

_FAILURES_IN_A_ROW = 3


@click.command("summarize")
@options.thread_argument
@options.reading
def summarize_command(as_json: bool, **shared: Any) -> None:
    """Have a model write the note on a thread's last session.

    It sends that session's steps to `model_command`, once. `undo` takes the note back.

    \b
    Example:
      threadline summarize sso
    """
    done = summarize_latest(*lookup.to_change(options.reading_context(shared)))
    lines = [f"{one_line(done.thread)}: a model wrote this note [{done.note['id']}]"]
    lines += [f"  {line}" for line in phrases.note_lines(done.note)]
    lines += (
        [f"  {count(done.dropped, 'decision')} dropped, for want of a quote from the session"] if done.dropped else []
    )
    data = {"thread": done.thread, "event": done.note["id"], "note": note_json(done.note), "dropped": done.dropped}
    output.say_either(as_json, data, "\n".join(lines))


def notes_for_past_sessions(since: str, dry_run: bool, yes: bool) -> dict[str, int]:
    """Once any root has `notes = true`, only those do."""
    ctx = options.reading_context({})
    require_a_model(ctx.roots)
    turned_on = [root for root in ctx.roots.all() if root.notes]
    undecided = [root for root in ctx.roots.all() if root.notes is None and root.allows_a_model]
    roots = turned_on or undecided
    found = [(root, part) for root in roots if root.capture for part in past_sessions(ctx, root, since)]
    found.sort(key=lambda each: each[1].until, reverse=True)
    allowed = found[: max(0, ctx.roots.config.notes_per_day - note_calls.made_today())]
    where = (
        f" in {', '.join(dict.fromkeys(root.name for root, _ in found))}" if found and ctx.roots.config.roots else ""
    )
    budget = f"; notes_per_day allows {len(allowed)} more today" if len(allowed) < len(found) else ""
    output.warn(f"{count(len(found), 'session')}{where} would get a note, with one call each{budget}")
    counts, in_a_row = {"sessions": len(found), "written": 0, "failed": 0}, 0
    is_asked = output.has_terminal() and not yes
    if dry_run or not allowed or (is_asked and not output.agrees("Send them to model_command?")):
        return counts
    oldest_first = allowed[::-1]  # each is given the note before it
    with click.progressbar(oldest_first, label="notes", file=sys.stderr, hidden=not sys.stderr.isatty()) as bar:
        for root, part in bar:
            try:
                summarize(options.reading_context({"root": root.name}), part)
                counts["written"], in_a_row = counts["written"] + 1, 0
            except NoNote as failure:
                output.warn(one_line(f"{part.thread}: {failure.cause}"))
                counts["failed"] += 1
                if (in_a_row := in_a_row + 1) == _FAILURES_IN_A_ROW:
                    break
    return counts


def offer_notes(*, asks: bool) -> None:
    if not (proposed := offer.offer(roots := Roots())):
        return
    output.say(f"\n{proposed.text}")
    if not asks:
        output.say(f"It is off. To turn it on, set that as model_command, and notes = true, in {config.path()}")
    elif output.agrees("Turn notes on?"):
        offer.turn_on(roots, proposed.command)
        output.say(f"Notes are on, in {config.path()}. For past sessions: threadline backfill --notes")
