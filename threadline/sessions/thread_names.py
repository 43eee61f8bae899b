"""What someone typed, as a thread's id."""

from threadline.render.style import clip
from threadline.sessions.context import Context
from threadline.store.cards import Card, key
from threadline.store.roots import Root
from threadline.text import names
from threadline.text.errors import ThreadlineError, UsageError
from threadline.text.strings import excerpt, shell_word, valid_unicode

MOST_CHOICES = 8


def named(ctx: Context, typed: str, *, by_words: bool = True) -> str:
    """The id for an id, a prefix or a ticket key, in the caller's root; failing those, for words or a PR's number."""
    found = _matching(ctx, typed := typed.strip())
    if by_words and not found and not _other_root_with(ctx, typed):
        found = with_words(ctx.index.check_all(), typed)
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
    return [" ".join(typed)] if with_words(ctx.index.check_all(), " ".join(typed)) else typed


def where_to_write(ctx: Context, typed: str | None = None) -> Context:
    """The context for a write to `typed`, or to the caller's own named thread. A whole id may be in another root."""
    ctx = ctx.naming(typed) if typed else ctx
    name = (ctx.caller.thread or "").strip()
    root = _other_root_with(ctx, name) if name and not _matching(ctx, name) else None
    return ctx.go_to(ctx.place, root) if root else ctx


def _matching(ctx: Context, typed: str) -> list[str]:
    if "\0" not in typed and ctx.index.head(typed):
        return [typed]
    found = [each for each in names.matching(typed, ctx.index.folder_names()) if ctx.index.card(each)]
    return found if len(found) == 1 else _with_ticket(ctx, typed) or found


def _other_root_with(ctx: Context, thread_id: str) -> Root | None:
    for root in ctx.roots.all() if not ctx.caller.root and not ctx.caller.hook else ():
        try:
            if thread_id in ctx.workspace.index(root).folder_names():
                return root
        except ThreadlineError:
            continue
    return None


def _with_ticket(ctx: Context, typed: str) -> list[str]:
    if "-" not in typed or not typed[-1:].isdigit():
        return []
    ctx.index.check_all()
    found = ctx.index.having(key("ticket", typed.upper()))
    return sorted([each for each, card in found.items() if card.unfinished] or found)


def with_words(cards: dict[str, Card], typed: str) -> list[str]:
    """Those whose title, id or branch has them all. Threads on the board hide the others."""
    from threadline.text.words import words

    wanted = set(words(typed))
    number = typed.rstrip("/").rpartition("/pull/")[2].lower().removeprefix("pr").lstrip(" #")
    found = [each for each, card in cards.items() if key("pr", number) in card.keys] if number.isdecimal() else []
    for each, card in () if found or not wanted else cards.items():
        branches = (place.rpartition("\x1f")[2] for place in card.named("place"))
        found += [each] if wanted <= set(words(" ".join((each, *card.named("title"), *branches)))) else []
    return sorted([each for each in found if cards[each].listed] or found)
