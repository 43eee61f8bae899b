"""What someone typed, as a thread's id."""

from threadline.render.style import clip
from threadline.sessions.context import Context
from threadline.store.cards import Card
from threadline.store.roots import Root
from threadline.text.errors import ThreadlineError, UsageError
from threadline.text.strings import excerpt, shell_word, valid_unicode

MOST_CHOICES = 8


def named(ctx: Context, typed: str, *, by_words: bool = True) -> str:
    """The id for an id, a prefix or a ticket key, in the caller's root; failing those, for words or a PR's number."""
    found = _matching(ctx, typed := typed.strip())
    if by_words and not found and not _other_root_with(ctx, typed):
        found = with_words(ctx.index.all_threads(), typed)
    if len(found) == 1:
        return found[0]
    if found:
        listing = ", ".join(found[:MOST_CHOICES]) + (", …" if len(found) > MOST_CHOICES else "")
        titled = (f"{shell_word(each.id)}   {clip(each.title, 60)}" for each in ctx.index.heads(found[:MOST_CHOICES]))
        raise UsageError(f"{typed} could mean {len(found)} threads: {listing}", "\n".join(("name one:", *titled)))
    if root := _other_root_with(ctx, typed):
        raise UsageError(f"{typed} is in another root", f"add --root {root.name}")
    raise UsageError(f"no thread matches {excerpt(valid_unicode(typed), 80)!r}", "threadline board --all")


def one_or_several(ctx: Context, typed: list[str]) -> list[str]:
    """Words that together name one thread are one name, unless each is an id."""
    if len(typed) < 2 or all(len(_matching(ctx, each.strip())) == 1 for each in typed):
        return typed
    return [" ".join(typed)] if with_words(ctx.index.all_threads(), " ".join(typed)) else typed


def where_to_write(ctx: Context, typed: str | None = None) -> Context:
    """The context for a write to `typed`, or to the caller's own named thread. A whole id may be in another root."""
    ctx = ctx.naming(typed) if typed else ctx
    name = (ctx.caller.thread or "").strip()
    root = _other_root_with(ctx, name) if name and not _matching(ctx, name) else None
    return ctx.go_to(ctx.place, root) if root else ctx


def _matching(ctx: Context, typed: str) -> list[str]:
    if "\0" not in typed and ctx.index.head(typed):
        return [typed]
    found = ctx.index.ids_matching(typed)
    return found if len(found) == 1 else _with_ticket(ctx, typed) or found


def _other_root_with(ctx: Context, thread_id: str) -> Root | None:
    for root in ctx.roots.all() if not ctx.caller.root and not ctx.caller.hook else ():
        try:
            if ctx.workspace.index(root).card(thread_id):
                return root
        except ThreadlineError:
            continue
    return None


def _with_ticket(ctx: Context, typed: str) -> list[str]:
    if "-" not in typed or not typed[-1:].isdigit():
        return []
    found = ctx.index.threads_with_tickets([typed.upper()])
    return sorted([each for each, card in found.items() if card.unfinished] or found)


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
