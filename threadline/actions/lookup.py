"""Which thread a command is about."""

from __future__ import annotations

from threadline.actions.routing import Route
from threadline.model import names
from threadline.model.errors import Failure, WrongCall
from threadline.model.text import excerpt, shell_word, valid_unicode
from threadline.store.cards import key

TYPE_CHECKING = False
if TYPE_CHECKING:
    from threadline.actions.call import Call
    from threadline.model.thread import Thread

_MOST_CHOICES = 8


class Ambiguous(WrongCall):
    """A front end that knows the whole command can offer it once for each of the `choices`."""

    def __init__(self, cause: str, choices: list[str]) -> None:
        self.choices = choices[:_MOST_CHOICES]
        super().__init__(cause, "\n".join(f"add --thread {shell_word(each)}" for each in self.choices))


def named(call: Call, typed: str, *, to_write: bool = False) -> str:
    """The id for an id, a unique prefix or a ticket key, in the call's root.

    A whole id may take a write to another root. A read is told to name that root instead.
    """
    index, typed = call.index, typed.strip()
    if "\0" not in typed and index.head(typed):
        return typed
    found = [each for each in names.matching(typed, index.folder_names()) if index.card(each)]
    if len(found) != 1 and (by_ticket := _with_ticket(call, typed)):
        found = by_ticket
    if len(found) == 1:
        return found[0]
    if found:
        listing = ", ".join(found[:_MOST_CHOICES]) + (", …" if len(found) > _MOST_CHOICES else "")
        raise WrongCall(
            f"{typed} could mean {len(found)} threads: {listing}", f"threadline show {shell_word(found[0])}"
        )
    for root in call.roots.all() if not call.named_root and not call.hook else ():
        if typed in _names_in(call, root.name):
            if not to_write:
                raise WrongCall(f"{typed} is in another root", f"add --root {root.name}")
            call.use_root(root)
            return typed
    raise WrongCall(f"no thread matches {excerpt(valid_unicode(typed), 80)!r}", "threadline board --all")


def _names_in(call: Call, root_name: str) -> list[str]:
    try:
        return call.index_of(call.roots.named(root_name)).folder_names()
    except Failure:
        return []


def _with_ticket(call: Call, typed: str) -> list[str]:
    if "-" not in typed or not typed[-1:].isdigit():
        return []
    call.index.check_all()
    found = call.index.having(key("ticket", typed.upper()))
    return sorted([each for each, card in found.items() if card.unfinished] or found)


def current(call: Call, typed: str | None = None, *, to_write: bool = False, any_status: bool = True) -> str:
    """The thread that was named, or else the one for this session or place. It never starts or joins one."""
    if typed := typed or call.named_thread:
        return named(call, typed, to_write=to_write)
    choice = Route(call, "read").choice
    if to_write and choice.others and not call.session_id and choice.action != "use" and choice.thread:
        raise several_here([choice.thread, *choice.others])
    if choice.thread and not (to_write and choice.action == "show"):
        return choice.thread
    if any_status and not choice.thread:
        if call.attached and call.index.head(call.attached):
            return call.attached
        if here := call.index.having(key("place", *call.place.key)):
            return max(here, key=lambda each: here[each].rank[1])
    raise WrongCall("no thread belongs to this session or place; name one", "threadline board --all")


def several_here(choices: list[str]) -> Ambiguous:
    return Ambiguous(f"{len(choices)} threads belong to this place; nothing was written", choices)


def head_of(call: Call, thread_id: str) -> Thread:
    thread = call.index.head(thread_id)
    if thread is None:
        raise Failure(f"the thread {thread_id} is gone", "threadline board --all")
    return thread


def to_change(call: Call, typed: str | None = None) -> str:
    """As `current`, for a command that appends. Naming a thread is saying where."""
    call.said_where |= bool(typed)
    thread_id = current(call, typed, to_write=True)
    if refusal := call.refusal():
        raise refusal
    return thread_id
