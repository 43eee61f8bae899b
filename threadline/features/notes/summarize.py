"""One note: the budget, the call, and the event."""

import signal
import sys
from dataclasses import dataclass

from threadline.events.event import position
from threadline.events.schema import Draft, Event
from threadline.features.notes.account import account_of, said_in
from threadline.features.notes.prompt import prompt_for, without_echo
from threadline.features.notes.reply import note_from
from threadline.features.notes.unnoted import Part, unnoted_part
from threadline.services import model_command
from threadline.sessions.context import Context
from threadline.store import heads, logs, note_calls, threads
from threadline.store.roots import Root, Roots
from threadline.system import config, paths
from threadline.system.locks import Lock
from threadline.text import times
from threadline.text.errors import ThreadlineError
from threadline.text.strings import count, shell_word
from threadline.threads import replay


class NoNote(ThreadlineError):
    """Nothing was written, and the list of calls says why."""


@dataclass
class Summarized:
    thread: str
    note: Event
    dropped: int


def require_a_model(roots: Roots) -> None:
    if not roots.config.model_command.strip():
        mend = "threadline install   # on a terminal it proposes one; or set model_command in config.toml"
        raise ThreadlineError("notes need a model_command, and none is set", mend)


def _command_for(roots: Roots, root: Root) -> str:
    """The model's command. Raises ThreadlineError unless the root's sessions may be sent to it."""
    require_a_model(roots)
    refusal = f"nothing is sent from the root {root.name}"
    if not root.capture:
        raise ThreadlineError(f"{refusal}, which has capture = false", "threadline show")
    if not root.allows_a_model:
        mend = f"to allow it, set notes = true under [roots.{root.name}] in {config.path()}"
        raise ThreadlineError(f"{refusal}, which is not syncable", mend)
    return roots.model_command_for(root)


def _exit_on_signals() -> None:
    """By an exception, which ends the model's processes too."""
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda *_: sys.exit(1))


def summarize_latest(ctx: Context, thread_id: str) -> Summarized:
    """The last session that took part."""
    history = heads.history(ctx.root, thread_id)
    thread = replay.thread_from(thread_id, history)
    last = next((each["id"] for each in reversed(thread.sessions.values()) if "took_part" in each), "")
    if not (part := unnoted_part(thread_id, history, last, again=True)):
        if not thread.handoff:
            raise ThreadlineError(f"no session has worked on {thread_id}", f"threadline show {shell_word(thread_id)}")
        undo = f"threadline undo {shell_word(thread_id)} --event {shell_word(thread.handoff['id'])}"
        raise ThreadlineError(f"the last session of {thread_id} has its note", f"to write it again, first: {undo}")
    return summarize(ctx, part)


def summarize(ctx: Context, part: Part) -> Summarized:
    root, settings = ctx.root, ctx.roots.config
    command = _command_for(ctx.roots, root)
    _exit_on_signals()
    with Lock(paths.local("notes", "call.lock"), patience=10 * settings.notes_timeout + 60):
        if note_calls.made_today() >= settings.notes_per_day:
            note_calls.add(0, note_calls.OVER_BUDGET)
            cause = f"today's budget of {count(settings.notes_per_day, 'call')} for notes is spent"
            raise NoNote(cause, f"wait for tomorrow, or raise notes_per_day in {config.path()}")
        ctx.index.forget(part.thread)  # the wait for the lock may have been long
        redactions, history = _redactions(root, part.thread), heads.history(root, part.thread)
        if not (current := unnoted_part(part.thread, history, part.session, again=True)):
            raise NoNote(f"that session of {part.thread} got its note meanwhile", "threadline show")
        account = account_of(ctx, current)
        before = replay.thread_from(part.thread, [each for each in history if position(each) <= current.until])
        note_calls.add(len(prompt := prompt_for(before, account)), note_calls.UNFINISHED)
        try:
            reply = without_echo(model_command.answer(command, prompt, settings.notes_timeout))
            draft, dropped = note_from(reply, said_in(account))
            if not draft:
                raise model_command.Failed("its reply held no note")
            event = _append(ctx, current, draft, redactions)
        except ThreadlineError as failure:
            is_the_models = isinstance(failure, model_command.Failed)  # another cause may name the thread
            note_calls.settle(failure.cause if is_the_models else "the thread changed, or could not be written to")
            raise NoNote(f"no note was written: {failure.cause}", "threadline doctor") from None
        note_calls.settle(note_calls.WRITTEN)
    return Summarized(part.thread, event, dropped)


def _append(ctx: Context, part: Part, draft: Draft, redactions: logs.Signature) -> Event:
    """It is dated at the end of its session, so that whatever came later outranks it."""

    def unless_redacted(_: object) -> list[Draft]:
        if _redactions(ctx.root, part.thread) != redactions:
            raise ThreadlineError("text was redacted from the thread meanwhile")
        return [draft | {"by": "model", "session": part.session, "ts": times.shifted(part.until, 0.001)}]

    return threads.append(ctx.index, part.thread, unless_redacted)[0]


def _redactions(root: Root, thread_id: str) -> logs.Signature:
    return tuple(log for log in logs.signature(root.folder_of(thread_id)) if log[0].startswith("redacted-"))
