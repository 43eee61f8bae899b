"""The verbs that only look. Each imports its feature when it runs, so that no command pays for another's."""

from threadline.events.event import STATES, STATUSES
from threadline.render.style import Style, one_line
from threadline.sessions.context import Context, enter
from threadline.store.roots import Root
from threadline.text.errors import ThreadlineError
from threadline.verbs.verb import THREAD_ID, Answer, Argument, Call, Option, verb

HERE = Option("here", "--here", "Only this repository's threads, or those under this folder.", kind="flag")
REPO = Option("repo", "--repo", "Only this repository's threads.", "NAME")


@verb(
    Option("everything", "--all", "Show finished, parked and closed threads too.", kind="flag"),
    Option(
        "status",
        "--status",
        "Only threads with this status or state: draft, parked, dead-end, landed, complete, …",
        "WORD",
        choices=(*STATUSES, *STATES),
    ),
    HERE,
    REPO,
    Option("all_roots", "--all-roots", "Show every root's board.", kind="flag"),
    Option("plain", "--plain", "One tab-separated line a thread, for fzf and scripts.", kind="flag"),
    is_of_a_thread=False,
)
def board(
    call: Call,
    everything: bool = False,
    status: str | None = None,
    here: bool = False,
    repo: str = "",
    all_roots: bool = False,
    plain: bool = False,
) -> Answer:
    """List the open threads, with what needs you first.

    `threadline` alone does the same, as does `threadline list`.

    \b
    Example:
      threadline board --all
      threadline board --plain | fzf | cut -f1
    """
    from threadline.features.browse.board import board
    from threadline.features.browse.board_view import board_json, board_plain, board_text

    ctx = enter(call.caller)
    roots, warnings = roots_on_the_board(ctx, all_roots)
    boards = [board(ctx, root, everything=everything, status=status, here=here, repo=repo) for root in roots]
    if call.as_json:
        return Answer(data=board_json(boards), warnings=warnings)
    if plain:
        return Answer("\n".join(filter(None, map(board_plain, boards))), warnings=warnings)
    style = call.style
    if style.height and boards:
        style = Style(style.colour, style.width, style.height // len(boards))
    text = "\n\n".join(board_text(shown, style, titled=len(boards) > 1) for shown in boards)
    has_threads = any(shown.rows or shown.repos or shown.hidden for shown in boards)
    return Answer(text, warnings=warnings, is_blank=not (has_threads or status))


def roots_on_the_board(ctx: Context, all_roots: bool) -> tuple[list[Root], list[str]]:
    """The roots to show, and a warning for each disk that is not mounted, which does not hide the others."""
    if not all_roots:
        return [ctx.root], []
    present, warnings = [], []
    for root in ctx.roots.all():
        try:
            root.require()
            present.append(root)
        except ThreadlineError as error:
            warnings.append(error.cause)
    return present, warnings


@verb(THREAD_ID, Option("for_agent", "--agent/--human", "Whose brief. The default is the caller's.", kind="flag"))
def brief(call: Call, for_agent: bool | None = None) -> Answer:
    """Print what a new session here would be told.

    \b
    Example:
      threadline brief --agent
    """
    from threadline.features.brief.gather import on_request
    from threadline.features.brief.human_brief import brief
    from threadline.features.brief.telling import tell

    ctx = enter(call.caller)
    briefing = tell(ctx, on_request(ctx), at_a_start=True)
    if call.as_json:
        thread = briefing.derived and briefing.derived.thread.id
        texts = {"context": briefing.text, "standing": briefing.standing, "message": brief(briefing, Style())}
        return Answer(data={"thread": thread, "relation": thread and briefing.relation, **texts})
    if for_agent is None:
        for_agent = call.caller.by == "agent"
    if not for_agent:
        return Answer(brief(briefing, call.style))
    standing = "" if call.caller.said_where else briefing.standing  # those of this place, not of a named thread
    return Answer(f"{briefing.text}\n\n{standing}".strip())


@verb(
    THREAD_ID,
    Option("related", "--related", "Add coworkers' commits in the same folders, and related threads.", kind="flag"),
    Option("version", "--version", "Show it as it was at this version; see threadline versions.", "N", "number"),
    Option("turns", "--turns", "Print the conversation: what the user and the agents said.", kind="flag"),
    Option("last", "--last", "Only the last N turns.", "N", "count"),
    Option("match", "--match", "Only the turns that have these words, as search takes them.", "WORDS"),
    Option("numbers", "--turn", "Only this turn, with its commands; or a range, such as 3-9.", "N"),
    Option("web", "--web", "Open its story as a page in the browser.", kind="flag", needs_libraries=True),
)
def show(
    call: Call,
    related: bool = False,
    version: int | None = None,
    turns: bool = False,
    last: int | None = None,
    match: str = "",
    numbers: str = "",
    web: bool = False,
) -> Answer:
    """Show one thread in full, or its conversation.

    \b
    Example:
      threadline show orders-api
      threadline show orders-api --web
      threadline show orders-api --related
      threadline show orders-api --turns --last 3
      threadline show orders-api --turns --match ledger
    """
    from threadline.features.browse.show import show
    from threadline.features.browse.show_view import show_json, show_text
    from threadline.features.browse.turns import conversation
    from threadline.features.browse.turns_view import turns_json, turns_text

    ctx = enter(call.caller)
    if web:
        return _open_page(ctx, version)
    if turns or last or match or numbers:
        chosen = conversation(ctx, version, numbers=numbers, match=match, last=last)
        if call.as_json:
            return Answer(data=turns_json(chosen))
        return Answer(turns_text(chosen, call.style))
    detail = show(ctx, version, related)
    if call.as_json:
        return Answer(data=show_json(detail))
    return Answer(show_text(detail, call.style))


def _open_page(ctx: Context, version: int | None) -> Answer:
    import webbrowser
    from pathlib import Path

    from threadline.features.share.export import page_to_open
    from threadline.sessions import lookup

    thread_id = lookup.current(ctx)
    path = page_to_open(ctx, thread_id, version)
    was_opened = webbrowser.open(Path(path).absolute().as_uri())
    warnings = [] if was_opened else ["no browser could be started; open the file yourself, or set $BROWSER"]
    return Answer(one_line(path), {"thread": thread_id, "path": path}, warnings)


@verb(
    Argument("query", "[WORDS]...", takes_the_rest=True, is_required=False),
    Option("file", "--file", "The threads that changed this file, with their decisions.", "PATH"),
    Option("commit", "--commit", "The threads that made this commit, with their decisions.", "SHA"),
    Option("decisions", "--decisions", "List this repository's decisions, with their reasons.", kind="flag"),
    Option("limit", "--limit", "How many to list: 20 threads, or 100 decisions.", kind="count"),
    is_of_a_thread=False,
)
def search(
    call: Call, query: str = "", file: str = "", commit: str = "", decisions: bool = False, limit: int | None = None
) -> Answer:
    """Find threads, closed ones too, by their words or their code.

    It lists those with all of the words, each with its matching line and turn. An identifier, or a phrase in double
    quotes, must match exactly. Without an exact match it looks through this machine's transcripts, tool output
    included, for up to 5 seconds, and then lists the threads that are most alike.

    \b
    Example:
      threadline search login collision
      threadline search import_cursors
      threadline search '"never touch the ledger"'
      threadline search -- --force-with-lease
      threadline search --file src/lock.py
      threadline search --decisions redis
    """
    from threadline.features.search.search import search
    from threadline.features.search.view import search_json, search_text

    ctx = enter(call.caller)
    if decisions and not (file or commit):  # those list decisions anyway
        from threadline.features.recall import listing

        rulings, limit = listing.decisions(ctx, query), limit or listing.MOST
        return Answer(listing.decisions_text(ctx, rulings, limit), listing.decisions_json(ctx, rulings, limit))
    results = search(ctx, query, limit or 20, file=file, commit=commit)
    warnings = [one_line(results.warning)] if results.warning else []
    if call.as_json:
        return Answer(data=search_json(results, ctx.root.name), warnings=warnings)
    root_option = f" --root {ctx.root.name}" if call.caller.root else ""
    return Answer(search_text(results, call.style, root_option), warnings=warnings)
