"""The commands under Record: what a person or an agent says about the work."""

from __future__ import annotations

from typing import Any

import click

from threadline.cli import options, output
from threadline.events.event import FIELDS, field_name
from threadline.events.schema import RemarkType
from threadline.features.record import entries, view
from threadline.render import phrases
from threadline.render.rows import row_json
from threadline.render.style import clip
from threadline.sessions import lookup, thread_names
from threadline.sessions.derived_state import derived_state_of
from threadline.sessions.routing_facts import choose_thread
from threadline.text.resources import KINDS, REACHES


@click.command("set", context_settings=options.FREE_TEXT)
@click.argument("field", shell_complete=lambda _, __, typed: [name for name in FIELDS if name.startswith(typed)])
@click.argument("value", nargs=-1, required=True, metavar="VALUE")
@options.writing
def set_command(field: str, value: tuple[str, ...], as_json: bool, **shared: Any) -> None:
    """Set the next action, or another field.

    FIELD is next_action (or next), title, goal, problem, summary, about, boundary, thinking or resume_pack.
    The last value wins, and an empty one clears. A VALUE of - is read from standard input.

    \b
    Example:
      threadline set next_action 'verify the live login collisions'
    """
    _set(field, value, as_json, shared)


def _set(field: str, value: tuple[str, ...], as_json: bool, shared: dict[str, Any]) -> None:
    text = options.text_from(*value)
    with options.writing_context(shared) as ctx:
        written = entries.set_field(ctx, field, text)
    did = "set" if text.strip() else "cleared"
    output.say_written(written, f"{field_name(field)} {did}", as_json)


@click.command("next", context_settings=options.FREE_TEXT)
@click.argument("text", nargs=-1, metavar="[TEXT]")
@options.writing
def next_command(text: tuple[str, ...], as_json: bool, **shared: Any) -> None:
    """Set the next step, or print it.

    An empty TEXT clears it.

    \b
    Example:
      threadline next 'verify the live login collisions'
      threadline next --thread login
    """
    if text:
        _set("next_action", text, as_json, shared)
        _warn_if_a_name(text, shared)
        return
    ctx = options.reading_context(shared)
    derived = derived_state_of(ctx, lookup.head_of(ctx, lookup.current(ctx)))
    if not (step := phrases.next_action(derived, phrases.WHOLE)):
        output.warn(f"{clip(derived.thread.id, 100)} has no next step")
    output.say_either(as_json, row_json(derived, ctx.root.name), step)


def _warn_if_a_name(text: tuple[str, ...], shared: dict[str, Any]) -> None:
    """`next sso` looks like `show sso`."""
    if len(text) == 1 and text[0].replace("-", "").isalnum() and not shared["thread"]:
        ctx = options.reading_context(shared)
        if set(thread_names.with_words(ctx.index.open_threads(), text[0])) - {choose_thread(ctx, "read").thread}:
            output.warn(f"if you meant that thread's step: threadline undo; threadline next --thread {text[0]}")


@click.command("rename", context_settings=options.FREE_TEXT)
@click.argument("words", nargs=-1, required=True, metavar="[ID] TITLE")
@options.writing
def rename_command(words: tuple[str, ...], as_json: bool, **shared: Any) -> None:
    """Set a thread's title. Its id stays.

    To name another thread than this place's, put the title in quotes, or use --thread.

    \b
    Example:
      threadline rename 'Single sign-on for staff'
      threadline rename sso 'Single sign-on for staff'
    """
    names_a_thread = len(words) == 2 and " " in words[1] and not shared["thread"]
    shared["thread"] = words[0] if names_a_thread else shared["thread"]
    _set("title", words[names_a_thread:], as_json, shared)


@click.command("decide", context_settings=options.FREE_TEXT)
@click.argument("what")
@click.argument("why")
@click.option("--replaces", metavar="ITEM", help="The decision that this one replaces: its id or text.")
@click.option(
    "--rejects", metavar="NAME", multiple=True, help="What is refused. Repeat it for the thing's other names."
)
@click.option(
    "--while", "rests_on", metavar="FILE", help="The file that the reason rests on. A change to it flags this."
)
@options.writing
def decide_command(
    what: str,
    why: str,
    replaces: str | None,
    rejects: tuple[str, ...],
    rests_on: str | None,
    as_json: bool,
    **shared: Any,
) -> None:
    """Record what was chosen or ruled out, and why.

    Either text can be -, for standard input.

    \b
    Example:
      threadline decide 'no Redis for sessions' 'ops will not run it' --rejects Redis --rejects Valkey
      threadline decide 'stay on Rails 7' 'the payments gem pins it' --while Gemfile.lock
    """
    what, why = options.text_from(what), options.text_from(why)
    with options.writing_context(shared) as ctx:
        written = entries.decide(ctx, what, why, replaces, rejects, rests_on)
    output.say_written(written, "decision recorded", as_json)


@click.command("wait", context_settings=options.FREE_TEXT)
@click.argument("words", nargs=-1, metavar="[KIND] TEXT")
@click.option("--until", metavar="WHEN", help="When it ends or is due: 3d, friday, 2027-01-31 18:00.")
@click.option("--ref", metavar="REF", help="The URL or thread that is waited for, when TEXT describes it.")
@options.writing
def wait_command(words: tuple[str, ...], until: str | None, ref: str | None, as_json: bool, **shared: Any) -> None:
    """Record a wait for something outside this machine.

    KIND is human, pr, ci, time, thread or any other word. Waits for a pr, ci, a time or a thread end by themselves.

    \b
    Example:
      threadline wait 'a reply from the client'
      threadline wait pr https://github.com/acme/orders/pull/12
      threadline wait time --until friday
    """
    options.text_from("", *words)  # refuses an option that it does not know
    kind, text = entries.kind_and_text(words, until, ref)
    text = options.text_from(text)
    with options.writing_context(shared) as ctx:
        written = entries.wait(ctx, kind, text, until, ref)
    output.say_written(written, view.wait_recorded(written), as_json)


def _text_command(kind: RemarkType, noun: str, summary: str, example: str) -> click.Command:
    help_text = (
        f"{summary}\n\nA TEXT of - is read from standard input.\n\n\b\nExample:\n  threadline {kind} '{example}'"
    )

    @click.command(kind, help=help_text, context_settings=options.FREE_TEXT)
    @click.argument("text", nargs=-1, required=True, metavar="TEXT")
    @options.writing
    def command(text: tuple[str, ...], as_json: bool, **shared: Any) -> None:
        words = options.text_from(*text)
        with options.writing_context(shared) as ctx:
            written = entries.say(ctx, kind, words)
        output.say_written(written, f"{noun} recorded", as_json)

    return command


block_command = _text_command(
    "block", "block", "Record what blocks the work on this machine.", "the migration fails on a fresh database"
)
ask_command = _text_command("ask", "question", "Record an open question for the owner.", "may we drop the v1 endpoint?")
note_command = _text_command("note", "note", "Record anything else worth keeping.", "staging is refreshed on Mondays")


@click.command("resolve", context_settings=options.FREE_TEXT)
@click.argument("item")
@click.argument("remark", metavar="[NOTE]", required=False)
@click.option("--note", help="How it ended; the same as NOTE.")
@options.writing
def resolve_command(item: str, remark: str | None, note: str | None, as_json: bool, **shared: Any) -> None:
    """End a wait, block or question, or withdraw a decision.

    ITEM is its id, its text, or a part of the text that no other has.

    \b
    Example:
      threadline resolve 'reply from the client' 'they said yes'
    """
    item, note = options.text_from(item), options.text_from(*filter(None, (remark, note)))
    with options.writing_context(shared) as ctx:
        written = entries.resolve(ctx, item, note or None)
    output.say_written(written, "resolved", as_json)


@click.command("link")
@click.argument("target", metavar="URL|KEY|PATH")
@click.option("--status", help="Its status where it lives: open, merged, In Review, Done, …")
@click.option("--assignee", metavar="NAME", help="Whom it is assigned to.")
@click.option("--title", help="Its title.")
@click.option("--reach", type=click.Choice(REACHES, case_sensitive=False), help="Who can open it, for sharing.")
@click.option("--summary", help="What it says, for a reader who cannot open it; - reads standard input.")
@click.option("--kind", type=click.Choice(KINDS, case_sensitive=False), help="What it is, if that is guessed wrong.")
@options.writing
def link_command(target: str, summary: str | None, as_json: bool, **shared: Any) -> None:
    """Link a PR, ticket, page, message or file.

    Linking it again changes the facts that are given and keeps the rest.

    \b
    Example:
      threadline link https://github.com/acme/orders/pull/12
      threadline link ORD-142 --status 'In Review' --assignee dana
    """
    from threadline.features.links.link import link

    facts = {name: shared[name] for name in ("status", "assignee", "title", "reach", "kind")}
    summary = summary and options.text_from(summary)
    with options.writing_context(shared) as ctx:
        written = link(ctx, target, summary=summary, **facts)
    output.say_written(written, f"linked {written.event['kind']} {clip(written.event['ref'], 200)}", as_json)
