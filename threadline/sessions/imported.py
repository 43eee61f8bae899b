"""A colleague's thread is a stranger's text, so it is told only in the repositories that it is about."""

from threadline.git.place import Place
from threadline.text import resources
from threadline.threads.thread import Thread


def is_for_elsewhere(thread: Thread, place: Place) -> bool:
    """True for an imported copy that names only other repositories, and that nobody has taken up in this one."""
    named = _repositories_named(thread)
    if not named:
        return False
    for bind in thread.places.values():
        if bind["worktree"] == place.key[0] or bind.get("repo") in place.repos:
            return False
    here = [f"/{name.lower()}" for name in (*place.repos, place.clone)]
    return not any(own.endswith(f"/{name}") for own in here for name in named)


def _repositories_named(thread: Thread) -> list[str]:
    """Each as `host/owner/name`, or the end of that."""
    if "sender" not in thread.opening:
        return []
    links = [resources.resource(link["ref"]) for link in thread.links.values() if "sender" in link]
    return [*thread.opening.get("repos", ()), *(link.repo for link in links if link.repo)]
