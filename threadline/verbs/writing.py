"""The verbs that write to a thread. `decide` is timed, so the others import what only they need when they run."""

from collections.abc import Sequence

from threadline.events.event import FIELDS
from threadline.events.schema import RemarkType
from threadline.features.record import entries, lifecycle, view
from threadline.features.record.writing import Written
from threadline.render import phrases
from threadline.render.rows import row_json
from threadline.render.style import clip
from threadline.sessions import lookup, thread_names
from threadline.sessions.context import Locked, enter
from threadline.sessions.derived_state import derived_state_of
from threadline.sessions.routing_facts import choose_thread
from threadline.text.errors import UsageError
from threadline.text.kinds import KINDS, REACHES
from threadline.verbs.verb import THREAD_ID, Answer, Argument, Call, Option, Verb, verb


def _report(call: Call, written: Written, did: str = "") -> Answer:
    if call.as_json:
        return Answer(data=written.as_json(), warnings=view.notices(written))
    return Answer(view.report(written, did or view.what_was_done(written), call.style))


@verb(
    Argument("field", "FIELD", is_text=False, suggestions=FIELDS),
    Argument("value", "VALUE", takes_the_rest=True),
    writes=True,
    in_record={"text": "value", "field": "field"},
)
def set_field(call: Call, field: str, value: str) -> Answer:
    """Set the next action, or another field.

    FIELD is next_action (or next), title, goal, problem, summary, about, boundary, thinking or resume_pack.
    The last value wins, and an empty one clears. A VALUE of - is read from standard input.

    \b
    Example:
      threadline set next_action 'verify the live login collisions'
    """
    with Locked(call.caller) as ctx:
        written = entries.set_field(ctx, field, value)
    return _report(call, written)


@verb(
    Argument("text", "[TEXT]", takes_the_rest=True, is_required=False),
    Option("add", "--add", "Queue it behind the steps that are there.", kind="flag"),
    writes=True,
    in_record={"text": "text"},
)
def next_step(call: Call, text: str | None = None, add: bool = False) -> Answer:
    """Set the next step, queue one, or print it.

    An empty TEXT clears it. Once it is cleared, or ticked off with resolve, the first queued step moves up.

    \b
    Example:
      threadline next 'verify the live login collisions'
      threadline next --add 'migrate the staff accounts'
      threadline next --thread login
    """
    if add:
        with Locked(call.caller) as ctx:
            written = entries.say(ctx, "step", text or "")
        return _report(call, written)
    if text is None:
        return _present_step(call)
    answer = set_field.run(call, "next_action", text)
    if _names_another_thread(call, text):
        mend = f"if you meant that thread's step: threadline undo; threadline next --thread {text}"
        return answer._replace(warnings=[*answer.warnings, mend])
    return answer


def _present_step(call: Call) -> Answer:
    ctx = enter(call.caller)
    derived = derived_state_of(ctx, lookup.head_of(ctx, lookup.current(ctx)))
    step = phrases.next_action(derived, phrases.WHOLE)
    warnings = [] if step else [f"{clip(derived.thread.id, 100)} has no next step"]
    return Answer(step, row_json(derived, ctx.root.name), warnings)


def _names_another_thread(call: Call, text: str) -> bool:
    """`next sso` looks like `show sso`."""
    if not text.replace("-", "").isalnum() or (call.caller.thread and call.caller.said_where):
        return False
    ctx = enter(call.caller)
    return bool(set(thread_names.with_words(ctx.index.open_threads(), text)) - {choose_thread(ctx, "read").thread})


@verb(Argument("title", "[ID] TITLE", takes_the_rest=True), writes=True)
def rename(call: Call, title: str) -> Answer:
    """Set a thread's title. Its id stays.

    To name another thread than this place's, put the title in quotes, or use --thread.

    \b
    Example:
      threadline rename 'Single sign-on for staff'
      threadline rename sso 'Single sign-on for staff'
    """
    return set_field.run(call, "title", title)


@verb(
    Argument("what", "WHAT"),
    Argument("why", "WHY"),
    Option("always", "--always", "A rule of the repository, which outlasts this work.", kind="flag"),
    Option("replaces", "--replaces", "The decision that this one replaces: its id or text.", "ITEM"),
    Option("rejects", "--rejects", "What is refused. Repeat it for the thing's other names.", "NAME", "list"),
    Option("rests_on", "--while", "The file that the reason rests on. A change to it flags this.", "FILE"),
    writes=True,
    in_record={"text": "what", "why": "why"},
)
def decide(
    call: Call,
    what: str,
    why: str,
    replaces: str | None = None,
    rejects: Sequence[str] = (),
    rests_on: str | None = None,
    always: bool = False,
) -> Answer:
    """Record what was chosen or ruled out, and why.

    Either text can be -, for standard input.

    \b
    Example:
      threadline decide 'no Redis for sessions' 'ops will not run it' --rejects Redis --rejects Valkey
      threadline decide 'stay on Rails 7' 'the payments gem pins it' --while Gemfile.lock
      threadline decide --always 'never add dependencies' 'it ships as one file'
    """
    with Locked(call.caller) as ctx:
        written = entries.decide(ctx, what, why, replaces, rejects, rests_on, always)
    return _report(call, written)


@verb(
    Argument("text", "[KIND] TEXT", takes_the_rest=True, is_required=False),
    Option("until", "--until", "When it ends or is due: 3d, friday, 2027-01-31 18:00.", "WHEN"),
    Option("ref", "--ref", "The URL or thread that is waited for, when TEXT describes it.", "REF"),
    writes=True,
    in_record={"text": "text", "kind": "kind"},
)
def wait(call: Call, text: str, kind: str = "", until: str | None = None, ref: str | None = None) -> Answer:
    """Record a wait for something outside this machine.

    KIND is human, pr, ci, time, thread or any other word. Waits for a pr, ci, a time or a thread end by themselves.

    \b
    Example:
      threadline wait 'a reply from the client'
      threadline wait pr https://github.com/acme/orders/pull/12
      threadline wait time --until friday
    """
    with Locked(call.caller) as ctx:
        written = entries.wait(ctx, kind, text, until, ref)
    return _report(call, written)


def _remark(kind: RemarkType, summary: str, example: str) -> Verb:
    @verb(Argument("text", "TEXT", takes_the_rest=True), writes=True, in_record={"text": "text"})
    def remark(call: Call, text: str) -> Answer:
        with Locked(call.caller) as ctx:
            written = entries.say(ctx, kind, text)
        return _report(call, written)

    usage = f"A TEXT of - is read from standard input.\n\n\b\nExample:\n  threadline {kind} '{example}'"
    return remark._replace(help=f"{summary}\n\n{usage}")


block = _remark("block", "Record what blocks the work on this machine.", "the migration fails on a fresh database")
ask = _remark("ask", "Record an open question for the owner.", "may we drop the v1 endpoint?")
note = _remark("note", "Record anything else worth keeping.", "staging is refreshed on Mondays")


@verb(
    Argument("item", "ITEM"),
    Argument("remark", "[NOTE]", is_required=False),
    Option("note", "--note", "How it ended; the same as NOTE.", kind="text"),
    writes=True,
    in_record={"text": "item", "why": "note"},
)
def resolve(call: Call, item: str, remark: str = "", note: str = "") -> Answer:
    """Tick off a step, wait, block or question, or withdraw a decision, rule or correction.

    ITEM is its id, its text, or a part of the text that no other has. A correction is found in any thread.

    \b
    Example:
      threadline resolve 'wire up logout'
      threadline resolve 'reply from the client' 'they said yes'
    """
    with Locked(call.caller) as ctx:
        how = " ".join(filter(None, (remark, note))) or None
        try:
            written = entries.resolve(ctx, item, how)
        except UsageError as error:
            from threadline.features.recall.withdrawing import withdraw

            if entries.may_mean_an_entry(ctx, item, error):
                raise
            withdrawn = withdraw(ctx, item, how)
            if not withdrawn:
                raise
            written, what = withdrawn
            return _report(call, written, f"withdrew the {what.kind}: {clip(what.text, 120)}")
    return _report(call, written)


@verb(
    Argument("target", "URL|KEY|PATH", is_text=False),
    Option("status", "--status", "Its status where it lives: open, merged, In Review, Done, …"),
    Option("assignee", "--assignee", "Whom it is assigned to.", "NAME"),
    Option("title", "--title", "Its title."),
    Option("reach", "--reach", "Who can open it, for sharing.", choices=REACHES),
    Option(
        "summary", "--summary", "What it says, for a reader who cannot open it; - reads standard input.", kind="text"
    ),
    Option("kind", "--kind", "What it is, if that is guessed wrong.", choices=KINDS),
    writes=True,
    in_record={"text": "target"},
)
def link(call: Call, target: str, **facts: str) -> Answer:
    """Link a PR, ticket, page, message or file.

    Linking it again changes the facts that are given and keeps the rest.

    \b
    Example:
      threadline link https://github.com/acme/orders/pull/12
      threadline link ORD-142 --status 'In Review' --assignee dana
    """
    from threadline.features.links.link import link

    with Locked(call.caller) as ctx:
        written = link(ctx, target, **facts)
    return _report(call, written)


@verb(Argument("title", "TITLE", takes_the_rest=True), writes=True, is_of_a_thread=False)
def new(call: Call, title: str) -> Answer:
    """Start a thread here, and attach this session to it.

    \b
    Example:
      threadline new 'Orders API upgrade'
    """
    with Locked(call.caller) as ctx:
        written = lifecycle.new(ctx, title)
    return _report(call, written)


@verb(THREAD_ID, writes=True)
def attach(call: Call) -> Answer:
    """Attach this session to a thread, and print its brief.

    The attachment holds until it is changed. Outside a session, it binds this worktree and branch to the thread.

    \b
    Example:
      threadline attach orders-api
    """
    from threadline.features.brief.agent_brief import agent_brief
    from threadline.features.brief.gather import of_thread
    from threadline.features.brief.human_brief import brief

    with Locked(call.caller) as ctx:
        ctx, thread_id = lookup.to_change(ctx)
        briefing, _ = of_thread(ctx, thread_id, "attached", [])  # first: attaching marks the news as seen
        written = lifecycle.attach(ctx, thread_id)
    answer = _report(call, written, "attached" if call.caller.session_id else "bound to this place")
    told = agent_brief(briefing) if call.caller.by == "agent" else brief(briefing, call.style)
    return answer._replace(text=f"{answer.text}\n{told}".rstrip("\n"))
