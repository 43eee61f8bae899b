"""A place in a root, and the one check of whether something may be written there. Both are pure."""

import os
from typing import NamedTuple

from threadline.git.place import Place
from threadline.store.roots import Root, Roots
from threadline.text.errors import ThreadlineError

NOWHERE = os.devnull  # the folder of a caller whose real place belongs to another root


class Location(NamedTuple):
    root: Root
    place: Place


def write_refusal(
    roots: Roots, location: Location, *, said_where: bool, folder: str, been_in_private: bool | None, has_thread: bool
) -> ThreadlineError | None:
    """Why nothing may be written here unless the caller says where, if that is so.

    `folder` is the caller's own, when that lies in the place's checkout. `been_in_private` is None for a lone command:
    it has no past, and the refusals for sessions do not hold for it.
    """
    root, place = location
    if not root.syncable or said_where:
        return None
    folders_root = roots.containing(folder) if folder else root
    if not folders_root.syncable:
        cause = f"this folder is {folders_root.name}'s, but its repository is {root.name}'s"
    elif place.is_lost and root.is_default and roots.config.roots and not has_thread:
        cause = f"{place.folder} is gone, or git no longer knows its checkout, so the root is unclear"
    elif been_in_private:
        cause = f"this session has been in a root that is not syncable, and {root.name} is"
    elif been_in_private is not None and not has_thread and (below := roots.private_below(place.folder)):
        cause = f"{place.folder} contains a folder of the root {below.name}, so the root is unclear"
    else:
        return None
    return ThreadlineError(cause, f"say where it belongs: add --root NAME ({', '.join(roots.by_name)}) or --thread ID")
