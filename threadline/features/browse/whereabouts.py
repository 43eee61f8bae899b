"""The repository and branch of a thread, as a person names them."""

from __future__ import annotations

from threadline.events.schema import Fields
from threadline.git.place import Place
from threadline.store.index import Index
from threadline.system import paths
from threadline.text import names
from threadline.threads.completion import is_default_bind
from threadline.threads.thread import Thread


class Where:
    """A conversation is where it was held, and a tangent where its parent is."""

    def __init__(self, index: Index, thread: Thread) -> None:
        own: list[Fields] = [*thread.places.values()] or [
            each for each in thread.sessions.values() if "worktree" in each
        ]
        parents = [] if own else index.heads(thread.parents)
        self._binds = own or [bind for parent in parents for bind in parent.places.values()]
        latest = min(reversed(self._binds), key=is_default_bind, default={})
        self.repo = _name_of(latest) if latest else ""
        self.branch: str = latest.get("branch", "") if own else ""

    def __str__(self) -> str:
        return " · ".join(filter(None, (self.repo, self.branch)))

    def passes(self, place: Place | None, repo: str) -> bool:
        """The filters `--here` and `--repo`."""
        return (not place or self._is_in(place)) and (not repo or self._is_named(repo))

    def _is_named(self, typed: str) -> bool:
        """By its name, its folder's, or any end of its address."""
        wanted = "/" + typed.casefold().strip("/").removesuffix(".git")
        names = (f"/{bind.get(key, '')}".casefold() for bind in self._binds for key in ("repo", "clone", "worktree"))
        return any(name.removesuffix(".git").endswith(wanted) for name in names)

    def _is_in(self, place: Place) -> bool:
        """The same repository; or, of a folder that is none, under it."""
        return any(
            bind.get("repo") in place.repos or paths.contains(place.folder, bind["worktree"]) for bind in self._binds
        )


def _name_of(bind: Fields) -> str:
    repo = bind.get("repo", "")
    named = repo if repo and not repo.startswith("commit:") else bind.get("clone") or bind["worktree"]
    return names.of_repository(named)
