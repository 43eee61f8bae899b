"""What someone typed, as a thread's id."""

from threadline.render.style import clip
from threadline.sessions.context import Context
from threadline.store.cards import Card
from threadline.store.index import Index
from threadline.store.roots import Root
from threadline.text.errors import ThreadlineError, UsageError
from threadline.text.strings import excerpt, shell_word, valid_unicode

MOST_CHOICES = 8


def named(ctx: Context, typed: str, *, by_words: bool = True) -> str:
    """The id for an id, a prefix or a ticket key, in the caller's root; failing those, for words or a PR's number."""
    typed = typed.strip()
    matches = _matching(ctx.index, typed)
    if not matches and (root := _other_root_with(ctx, typed)):
        raise UsageError(f"{typed} is in another root", f"add --root {root.name}")
    if not matches and by_words:
        matches = with_words(ctx.index.all_threads(), typed)
    if not matches:
        raise UsageError(f"no thread matches {excerpt(valid_unicode(typed), 80)!r}", "threadline board --all")
    if len(matches) > 1:
        raise _ambiguous(ctx.index, typed, matches)
    return matches[0]


def _ambiguous(index: Index, typed: str, matches: list[str]) -> UsageError:
    shown = matches[:MOST_CHOICES]
    listing = ", ".join(shown)
    if len(matches) > len(shown):
        listing += ", …"
    titled = [f"{shell_word(thread.id)}   {clip(thread.title, 60)}" for thread in index.heads(shown)]
    return UsageError(f"{typed} could mean {len(matches)} threads: {listing}", "\n".join(["name one:", *titled]))


def one_or_several(ctx: Context, typed: list[str]) -> list[str]:
    """The names in these arguments. Words that together name one thread are one name, unless each is an id."""
    if len(typed) < 2 or all(len(_matching(ctx.index, word.strip())) == 1 for word in typed):
        return typed
    together = " ".join(typed)
    return [together] if with_words(ctx.index.all_threads(), together) else typed


def where_to_write(ctx: Context, typed: str | None = None) -> Context:
    """The context for a write to `typed`, or to the caller's own named thread. A whole id may be in another root."""
    if typed:
        ctx = ctx.naming(typed)
    name = (ctx.caller.thread or "").strip()
    if name and not _matching(ctx.index, name) and (root := _other_root_with(ctx, name)):
        return ctx.go_to(ctx.place, root)
    return ctx


def _matching(index: Index, typed: str) -> list[str]:
    """The threads with this id, with this start of an id, or with this ticket key."""
    if "\0" not in typed and index.head(typed):
        return [typed]
    by_prefix = index.ids_matching(typed)
    if len(by_prefix) == 1:
        return by_prefix
    return _with_ticket(index, typed) or by_prefix


def _other_root_with(ctx: Context, thread_id: str) -> Root | None:
    """The root that has a thread of this very id. A hook, and a caller that named its root, look in no other."""
    if ctx.caller.root or ctx.caller.hook:
        return None
    for root in ctx.roots.all():
        try:
            if ctx.workspace.index(root).card(thread_id):
                return root
        except ThreadlineError:
            continue
    return None


def _with_ticket(index: Index, typed: str) -> list[str]:
    """The threads with this ticket key. Unfinished ones hide the others."""
    if "-" not in typed or not typed[-1:].isdigit():
        return []
    cards = index.threads_with_tickets([typed.upper()])
    unfinished = [thread_id for thread_id, card in cards.items() if card.unfinished]
    return sorted(unfinished or cards)


def with_words(cards: dict[str, Card], typed: str) -> list[str]:
    """Those whose title, id or branch has them all. Threads on the board hide the others."""
    from threadline.text.words import words

    wanted = set(words(typed))
    number = typed.rstrip("/").rpartition("/pull/")[2].lower().removeprefix("pr").lstrip(" #")
    matches = []
    if number.isdecimal():
        matches = [thread_id for thread_id, card in cards.items() if number in card.pull_numbers.split()]
    if wanted and not matches:
        for thread_id, card in cards.items():
            if wanted <= set(words(f"{thread_id} {card.title} {card.branches}")):
                matches.append(thread_id)
    on_the_board = [thread_id for thread_id in matches if cards[thread_id].listed]
    return sorted(on_the_board or matches)
