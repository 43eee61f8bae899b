"""Which thread a command is about."""

from threadline.sessions.context import Context
from threadline.sessions.routing_facts import choose_thread
from threadline.sessions.thread_names import MOST_CHOICES, where_to_write
from threadline.text.errors import ThreadlineError, UsageError
from threadline.text.strings import shell_word, valid_unicode
from threadline.threads.thread import Thread


class Ambiguous(UsageError):
    """A front end that knows the whole command can offer it once for each of the `choices`."""

    def __init__(self, cause: str, choices: list[str]) -> None:
        self.choices = choices[:MOST_CHOICES]
        super().__init__(cause, "\n".join(f"add --thread {shell_word(choice)}" for choice in self.choices))


def current(ctx: Context, *, to_write: bool = False, any_status: bool = True) -> str:
    """The thread that was named, or else the one for this session or place. It never starts or joins one."""
    choice = choose_thread(ctx, "read")
    if choice.thread:
        is_one_of_several = choice.others and choice.action != "use"
        if to_write and is_one_of_several and not ctx.caller.session_id:
            raise several_here([choice.thread, *choice.others])
        is_another_sessions = choice.action == "show"
        if not (to_write and is_another_sessions):
            return choice.thread
    elif any_status:
        if ctx.attached and ctx.index.head(ctx.attached):
            return ctx.attached
        if cards := ctx.index.threads_at(*ctx.place.key):
            return max(cards, key=lambda thread_id: cards[thread_id].rank[1])
    raise UsageError("no thread belongs to this session or place; name one", "threadline board --all")


def several_here(choices: list[str]) -> Ambiguous:
    return Ambiguous(f"{len(choices)} threads belong to this place; nothing was written", choices)


def head_of(ctx: Context, thread_id: str) -> Thread:
    thread = ctx.index.head(thread_id)
    if thread is None:
        raise ThreadlineError(f"the thread {thread_id} is gone", "threadline board --all")
    return thread


def threads_of_rules(ctx: Context) -> list[str]:
    """Those that hold this repository's rules: one, unless two machines each started one before they synced."""
    return sorted(ctx.index.threads_of_rules([valid_unicode(ctx.place.clone)], list(ctx.place.repos)))


def to_change(ctx: Context, typed: str | None = None) -> tuple[Context, str]:
    """As `current`, for a command that appends, with the context in which it may."""
    ctx = where_to_write(ctx, typed)
    thread_id = current(ctx, to_write=True)
    ctx.require_writable()
    return ctx, thread_id
