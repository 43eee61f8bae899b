"""A thread's links, where one thing may be linked under several spellings."""

from __future__ import annotations

from threadline.text.resources import identity

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from threadline.events.schema import Link


def link_to(links: Iterable[Link], ref: str) -> Link | None:
    """The latest of these links that names the same thing, however each is spelled."""
    wanted = identity(ref)
    return next((link for link in reversed(list(links)) if link["ref"] == ref or identity(link["ref"]) == wanted), None)


def distinct(links: Iterable[Link]) -> list[Link]:
    """The latest link to each thing: a ticket may have been linked by its key, and later by its address."""
    found = list(links)
    if len(found) < 2:
        return found
    return list({identity(link["ref"]): link for link in found}.values())
