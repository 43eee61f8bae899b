"""The sender's say over a shared copy, at a terminal."""

import click

from threadline.cli import output
from threadline.features.share import share
from threadline.features.share.pensieve.writing import SHARED_REACHES
from threadline.features.share.share import SharedCopy
from threadline.features.share.view import edit_form, read_form
from threadline.render.style import one_line
from threadline.text.errors import ThreadlineError

_QUESTION = "Write this copy? [y]es, [n]o, [a]sk the reader something, [e]dit, [d]rop something"


def edited(copy: SharedCopy) -> SharedCopy:
    with_summary = {
        number: each
        for number, each in copy.numbered.items()
        if number not in copy.dropped and SHARED_REACHES[each["reach"]][1] and each["kind"] != "message"
    }
    texts = copy.core | {"ask": copy.document.get("ask", "")}
    quotes = {n: quote for n, quote in copy.numbered_quotes.items() if n not in copy.quotes_in_the_core.values()}
    try:
        form = click.edit(edit_form(texts, quotes, with_summary), require_save=False, extension=".md")
    except click.ClickException as error:
        raise ThreadlineError(
            f"{error.format_message()}; nothing was written", "set $EDITOR, or leave out --edit"
        ) from None
    core, reworded, summaries = read_form(form or "", texts)
    known = {number: text for number, text in summaries.items() if number in with_summary}
    reworded = {number: text for number, text in reworded.items() if number in quotes}
    return share.revise(copy, ask=core.pop("ask", None), core=core, summaries=known, quotes=reworded)


def confirmed(copy: SharedCopy) -> SharedCopy:
    """Preview and revise, until the sender says yes."""
    shown = None
    while True:
        if copy is not shown:
            output.say_aside(f"{share.preview(copy)}\n")
            shown = copy
        answer = click.prompt(_QUESTION, default="y", err=True).strip().lower()[:1]
        if answer == "y":
            return copy
        if answer in ("n", "q"):
            raise ThreadlineError("nothing was written")
        try:
            copy = _revised(copy, answer)
        except ThreadlineError as error:  # what was typed before it is kept
            output.say_aside(one_line(error.cause))


def _revised(copy: SharedCopy, answer: str) -> SharedCopy:
    if answer == "a":
        return share.revise(
            copy, ask=click.prompt("What do you need from the reader?", default="", show_default=False, err=True)
        )
    if answer == "d":
        numbers = click.prompt("Their numbers, such as 3 or q2", default="", show_default=False, err=True)
        return share.revise(copy, drop=numbers.replace(",", " ").split())
    return edited(copy) if answer == "e" else copy
