"""The commands under Tangents: the pool of ideas beside the work.

`dive` is timed, so what it does not need is imported when it is run.
"""

from typing import Any

import click

from threadline.cli import options, output
from threadline.cli.typed import text_from
from threadline.features.record import lifecycle
from threadline.features.tangents.dive import dive, dived
from threadline.features.tangents.suggest import Suggester, suggestions_json, suggestions_text
from threadline.render.style import one_line
from threadline.sessions import lookup, thread_names
from threadline.sessions.context import Context
from threadline.system import config
from threadline.text.errors import ThreadlineError, UsageError


@click.command("dive", context_settings=options.FREE_TEXT)
@click.argument("text", nargs=-1, metavar="TEXT")
@click.option(
    "--parent",
    "--thread",
    metavar="ID",
    shell_complete=options.complete_thread,
    help="Its parent, if not the current thread.",
)
@click.option("--open", "opens", is_flag=True, help="Also open a fresh session on it, in tmux or the launcher.")
@click.option(
    "--resume", metavar="ID", shell_complete=options.complete_thread, help="Record nothing; open one on this thread."
)
@options.writing_root
def dive_command(
    text: tuple[str, ...], parent: str | None, opens: bool, resume: str | None, as_json: bool, **shared: Any
) -> None:
    """Catch a half-thought or a URL, and stay where you are.

    It becomes a child of the current thread. TEXT can be -, for standard input.

    \b
    Example:
      threadline dive 'could the importer stream its rows?'
    """
    if resume is not None:
        ctx = options.reading_context(shared)
        if text or parent:
            raise UsageError("--resume takes no text and no parent; nothing was written", "threadline dive --help")
        thread_id = thread_names.named(ctx, resume)
        _finish(ctx, {"thread": thread_id}, opens=True, as_json=as_json)
        return
    words = text_from(*text)
    with options.writing_context(shared) as ctx:
        ctx = ctx if parent == "" else thread_names.where_to_write(ctx, parent)
        written = dive(ctx, words, parent)
    parents = written.event.get("parents", [])
    if not as_json:
        output.say_written(written, dived(parents), as_json=False)
    close = Suggester(ctx).suggest(words, leave_out=written.thread)
    if not as_json:
        output.say(suggestions_text(close, output.style()))
    _finish(ctx, written.as_json() | {"parents": parents, "suggestions": suggestions_json(close)}, opens, as_json)


def _finish(ctx: Context, data: dict[str, Any], opens: bool, as_json: bool) -> None:
    """The JSON is printed even when opening fails, since the thread is recorded by then."""

    failure = None
    if opens:
        from threadline.features.tangents.open_beside import open_beside, opened_text

        try:
            opened = open_beside(ctx, data["thread"])
        except ThreadlineError as error:
            failure = error
        else:
            data |= {"opened": opened.through, "command": opened.command}
            output.say("" if as_json else opened_text(data["thread"], *opened))
    if as_json:
        output.say_json(data)
    if failure:
        raise failure


@click.command("suggest", context_settings=options.FREE_TEXT)
@click.argument("text", nargs=-1, required=True, metavar="TEXT")
@click.option("--limit", type=click.IntRange(min=1), default=3, show_default=True, help="How many at most.")
@options.reading_root
def suggest_command(text: tuple[str, ...], limit: int, as_json: bool, **shared: Any) -> None:
    """List the threads that a thought may belong to, dead ends first.

    \b
    Example:
      threadline suggest 'keep the sessions in Redis'
    """
    if not (words := text_from(*text)).strip():
        raise UsageError("the text is empty", "threadline suggest 'half a thought or a URL'")
    close = Suggester(options.reading_context(shared)).suggest(words, limit)
    output.say_either(as_json, {"threads": suggestions_json(close)}, suggestions_text(close, output.style()))


@click.command("park")
@click.argument("thread_id", metavar="[ID]", required=False, shell_complete=options.complete_thread)
@click.argument("why", required=False, metavar="[REASON]")
@click.option("--reason", help="Why it is put aside, or until when.")
@options.writing
def park_command(why: str | None, reason: str | None, as_json: bool, **shared: Any) -> None:
    """Put a thread aside. It leaves the board until it is reopened.

    \b
    Example:
      threadline park solar-srec --reason 'after the audit'
    """
    reason = text_from(*filter(None, (why, reason))) or None
    with options.writing_context(shared) as ctx:
        written = lifecycle.set_status(*lookup.to_change(ctx), "parked", reason)
    output.say_written(written, "parked", as_json)


@click.command("dead-end", context_settings=options.FREE_TEXT)
@click.argument("words", nargs=-1, metavar="ID REASON", shell_complete=options.complete_thread)
@click.option("--reason", help="The reason, as an option.")
@options.writing
def dead_end_command(words: tuple[str, ...], reason: str | None, as_json: bool, **shared: Any) -> None:
    """Record that a thread leads nowhere, and why.

    The reason is shown to whoever has the idea again. It can be -, for standard input.

    \b
    Example:
      threadline dead-end redis-sessions 'ops will not run a second datastore'
    """
    typed, *rest = (shared["thread"], *words) if shared["thread"] else words or ("",)
    why = text_from(*rest, *([reason] if reason else []))
    with options.writing_context(shared) as ctx:
        written = lifecycle.dead_end(ctx, typed, why)
    output.say_written(written, "marked as a dead end", as_json)


@click.command("merge")
@click.argument("ids", nargs=-1, required=True, metavar="ID ID...", shell_complete=options.complete_thread)
@click.option("--title", help="The new thread's title. Without it, the parents' titles joined.")
@options.writing_root
def merge_command(ids: tuple[str, ...], title: str | None, as_json: bool, **shared: Any) -> None:
    """Make one thread of two, with their decisions and open items.

    Both become its parents, and are closed as merged. Nothing is deleted.

    \b
    Example:
      threadline merge search-cache faster-search --title 'Search speed'
    """
    from threadline.features.tangents.merge import merge

    with options.writing_context(shared) as ctx:
        written = merge(ctx, list(ids), title)
    output.say_written(written, f"merged from {one_line(' and '.join(written.event['parents']))}", as_json)


@click.command("graduate")
@click.argument("typed", metavar="ID", shell_complete=options.complete_thread)
@click.argument("path", type=click.Path(readable=False))
@options.writing_root
def graduate_command(typed: str, path: str, as_json: bool, **shared: Any) -> None:
    """Turn a thread into a new repository, and mark it landed.

    PATH must be a new or empty folder. It gets CLAUDE.md and PLAN.md, written from the thread.

    \b
    Example:
      threadline graduate solar-srec ~/src/srec-tracker
    """
    from threadline.features.tangents.graduate import graduate

    with options.writing_context(shared) as ctx:
        written, project, notices = graduate(ctx, typed, path)
    if as_json:
        output.say_json(written.as_json() | {"project": project})
    else:
        output.say_written(written, f"landed in {one_line(project)}", as_json=False)
    for notice in notices:
        output.warn(one_line(notice))


@click.command("scout")
@click.option("--dry-run", is_flag=True, help="Print the digest, and add nothing.")
@options.reading_root
def scout_command(dry_run: bool, as_json: bool, **shared: Any) -> None:
    """Read the configured sources, and add at most five drafts.

    The sources and the rubric are under [scout] in config.toml.

    \b
    Example:
      threadline scout --dry-run
    """
    from threadline.features.tangents.scout import view
    from threadline.features.tangents.scout.scout import scout

    digest = scout(options.reading_context(shared), dry_run=dry_run)
    output.say_either(as_json, view.digest_json(digest), view.digest_text(digest, output.style()))
    if len(digest.failures) == digest.sources:
        raise ThreadlineError("no source could be read", f"check the network, or: $EDITOR {config.path()}")


@click.command("review")
@options.reading_root
def review_command(as_json: bool, **shared: Any) -> None:
    """Propose which active threads to park, merge or close.

    Each comes with its reason and its command. Nothing is changed.

    \b
    Example:
      threadline review
    """
    from threadline.features.tangents.review import review, review_json, review_text

    proposals = review(options.reading_context(shared))
    if as_json:
        output.say_json(review_json(proposals, shared["root"]))
    else:
        output.say(review_text(proposals, shared["root"], output.style()))
