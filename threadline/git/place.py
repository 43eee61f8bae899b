"""Where am I? A place is found from files alone; git is started only for what they cannot tell."""

from __future__ import annotations

import os

from threadline.events.schema import PlaceKind
from threadline.git import run
from threadline.git.layout import DEFAULT_NAMES, Layout, layout, uses_jj
from threadline.git.reflog import Reflog
from threadline.system import files, paths
from threadline.text import names, remotes
from threadline.text.strings import valid_unicode

_HEADS = "refs/heads/"
_MOST_CHILDREN = 200
# By clone and config file: git is asked once while that stays the same, however often the place is located.
_settings: dict[tuple[str, str], list[tuple[str, str]]] = {}


class Place:
    """A worktree and its branch, or a folder outside git. `failure` says why git could not be asked."""

    is_lost = False  # the folder is gone, or git no longer knows its checkout
    repository_files = ""
    reached_by = ""  # its folder as the caller spelled it, where that goes through a symlink

    def __init__(self, folder: str, checkout: Layout | None) -> None:
        self.folder = folder
        self.checkout = checkout
        self.failure: run.GitUnavailable | None = None
        self._config_text = files.read_text(f"{checkout.common}/config") if checkout else ""
        self._default_names: set[str] | None = None
        self._repos: list[str] | None = None
        self._reflog: Reflog | None = None
        self.branch = self._read_branch(checkout) if checkout else None
        # The main checkout, or a bare clone: what all of a repository's linked worktrees share.
        linked = checkout and checkout.common != checkout.private
        self.clone = checkout.common.removesuffix("/.git") if checkout and linked else folder

    @property
    def anchors(self) -> tuple[str, ...]:
        """The folders that decide its root: its own by each name, its clone's, and where its git files are or were."""
        git_files = self.checkout.common if self.checkout else self.repository_files
        return self.folder, self.clone, *filter(None, [git_files, self.reached_by])

    @property
    def key(self) -> tuple[str, str]:
        """The worktree and branch as a log holds them."""
        return valid_unicode(self.folder), valid_unicode(self.branch or "")

    @property
    def name(self) -> str:
        """What a person calls it. A linked worktree goes by its repository's name, not its own folder's."""
        return valid_unicode(names.of_repository(self.clone))

    @property
    def kind(self) -> PlaceKind:
        if not self.branch:
            return "detached" if self.checkout else "folder"
        return "default" if self.branch in self.default_names else "feature"

    @property
    def is_shared(self) -> bool:
        """True where many pieces of work are done in turn, so that the place decides no thread."""
        return self.kind in ("default", "folder")

    @property
    def default_names(self) -> set[str]:
        self._default_names = self._default_names or self._read_default_names()
        return self._default_names

    def _read_default_names(self) -> set[str]:
        if not self.checkout:
            return set(DEFAULT_NAMES)
        common = self.checkout.common
        heads = [
            files.read_text(f"{common}/refs/remotes/{name}/HEAD") for name in files.names_in(f"{common}/refs/remotes")
        ]
        names = {head.strip().split("/", 3)[-1] for head in heads if head.startswith("ref: ")}
        if self._uses_reftable():
            listing = self.ask("for-each-ref", "--format=%(symref)", "refs/remotes/*/HEAD") or ""
            names |= {target.split("/", 3)[-1] for target in listing.split()}
        if "bare = true" in self._config_text:
            names.add(files.read_text(f"{common}/HEAD").strip().removeprefix(f"ref: {_HEADS}"))
        return {*DEFAULT_NAMES, *names}

    @property
    def repos(self) -> list[str]:
        """The repository's names, the main one first: its remotes, or with none its first commit."""
        self._repos = self._read_repos() if self._repos is None else self._repos
        return self._repos

    def _read_repos(self) -> list[str]:
        urls = {key[7:-4]: url for key, url in self._config if key.startswith("remote.") and key.endswith(".url")}
        if names := [name for key in sorted(urls, key="origin".__ne__) for name in self._names_of(urls[key])]:
            return list(dict.fromkeys(names))
        first = self.checkout and self.ask("rev-list", "--max-parents=0", "--first-parent", "HEAD", "--")
        return [f"commit:{first[:16]}"] if first else []

    @property
    def upstream(self) -> str | None:
        """The name that the branch has on its remote, unless that is a default branch's."""
        settings = dict(self._config)
        name = settings.get(f"branch.{self.branch}.merge", "").removeprefix(_HEADS)
        remote = settings.get(f"branch.{self.branch}.remote", ".") != "."
        return name if name and remote and name not in self.default_names else None

    @property
    def reflog(self) -> Reflog:
        self._reflog = self._reflog or Reflog(self.checkout.common if self.checkout else "", self.branch)
        return self._reflog

    @property
    def can_hold_threads(self) -> bool:
        """Outside git, only a folder that is not home, temporary or a parent of repositories identifies work."""
        if self.checkout:
            return True
        if paths.contains(self.folder, os.path.realpath(paths.user_home())) or paths.is_temporary(self.folder):
            return False
        children = _subfolders(self.folder)
        below = (each for child in children for each in (child, *_subfolders(child)[:20]))
        return os.path.isdir(self.folder) and not any(os.path.exists(f"{each}/.git") for each in below)

    @property
    def head_file(self) -> str | None:
        """A small file whose content changes when the branch does."""
        if not self.checkout:
            return None
        return f"{self.checkout.private}/{'reftable/tables.list' if self._uses_reftable() else 'HEAD'}"

    def take_names_from(self, other: Place) -> None:
        """Another checkout of the same clone has asked git already."""
        self._repos, self._default_names = other.repos, other.default_names

    def ask(self, *arguments: str) -> str | None:
        try:
            return run.ask(self.folder, *arguments)
        except run.GitUnavailable as failure:
            self.failure = failure
            return None

    def _uses_reftable(self) -> bool:
        return bool(self.checkout) and "reftable" in self._config_text.partition("[extensions]")[2].partition("[")[0]

    @property
    def _config(self) -> list[tuple[str, str]]:
        key = (self.clone, self._config_text)
        if key not in _settings and not self.failure and ("[remote" in key[1] or "[include" in key[1]):
            listing = self.ask("config", "-z", "--get-regexp", r"^(remote|branch|url)\.") or ""
            if not self.failure:
                _settings[key] = [entry.partition("\n")[::2] for entry in reversed(listing.split("\0"))]
        return _settings.get(key, [])

    def _names_of(self, url: str) -> list[str]:
        """Under an SSH alias a remote has two: its real host's, and the alias's, which older logs hold."""
        if "." not in url.partition("://")[2].partition("/")[0] + url.partition(":")[0]:  # a shorthand, as gh:me/repo
            rules = [(start, key[4:-10]) for key, start in self._config if key.endswith(".insteadof")]
            start, base = max((rule for rule in rules if url.startswith(rule[0])), default=("", ""))
            url = base + url.removeprefix(start)
        if remotes.is_local(url):
            url = os.path.realpath(os.path.join(self.clone, url.removeprefix("file://")))
        name = valid_unicode(remotes.remote_name(url))
        host, _, path = name.partition("/")
        if not remotes.may_name_an_alias(url, host) or not os.path.exists(f"{paths.user_home()}/.ssh/config"):
            return [name]
        from threadline.git.ssh_hosts import real_host

        return [remotes.remote_name(f"{real_host(host)}:{path}"), name]

    def _read_branch(self, checkout: Layout) -> str | None:
        head = files.read_text(f"{checkout.private}/HEAD").strip().removeprefix("ref: ")
        if head == f"{_HEADS}.invalid":  # the refs are in a reftable
            head = self.ask("symbolic-ref", "-q", "HEAD") or ""
        # A paused rebase or a bisection detaches HEAD, but the work is still the branch's.
        for paused in ("rebase-merge/head-name", "rebase-apply/head-name"):
            head = head if head.startswith(_HEADS) else files.read_text(f"{checkout.private}/{paused}").strip()
        branch = head.removeprefix(_HEADS) if head.startswith(_HEADS) else None
        # jj leaves HEAD on the default branch until it first has to move it.
        if branch in (None, *DEFAULT_NAMES) and uses_jj(self.folder):
            from threadline.git import jj

            try:
                return jj.bookmark(checkout) or branch
            except run.GitUnavailable as failure:
                self.failure = failure
        if branch:
            return branch
        start = files.read_text(f"{checkout.private}/BISECT_START").strip()
        return start if start and (len(start) < 40 or start.strip("0123456789abcdef")) else None


def locate(folder: str) -> Place:
    """The place that contains `folder`. A deleted folder is not taken for the repository around it."""
    real = os.path.realpath(folder)
    place = _place_around(real)
    if real != folder:
        place.reached_by = _spelling_of(place.folder, folder)
    return place


def _spelling_of(real: str, path: str) -> str:
    """The start of `path` that leads to the folder `real`, if any does."""
    while os.path.isabs(path) and path.strip("/"):
        if os.path.realpath(path) == real:
            return path
        path = os.path.dirname(path)
    return ""


def _place_around(real: str) -> Place:
    current = real
    outside = Place(real, None)
    outside.is_lost = not os.path.isdir(real)
    while not outside.is_lost:
        if (checkout := layout(current)) and os.path.exists(f"{checkout.private}/HEAD"):
            return Place(current, checkout)
        if os.path.isfile(f"{current}/.git"):  # a worktree that was pruned, or whose clone has gone
            outside.is_lost, outside.repository_files = True, checkout.private if checkout else ""
        if pointer := files.read_text(f"{current}/.jj/repo").replace("\0", ""):  # a second workspace of jj's
            outside.repository_files = os.path.realpath(os.path.join(current, ".jj", pointer))
        if current == "/":
            break
        current = os.path.dirname(current)
    return outside


def as_seen_from(folder: str, place: Place) -> Place:
    """To a session that began outside a submodule, work in it is part of the work on its parent."""
    while folder and not paths.contains(place.folder, folder) and (parent := _superproject(place)):
        place = parent
    return place


def _superproject(place: Place) -> Place | None:
    """The checkout of which this one is a submodule."""
    above = locate(os.path.dirname(place.folder)) if place.checkout and place.folder != "/" else None
    listed = files.read_text(f"{above.folder}/.gitmodules") + "\n" if above and above.checkout else ""
    return above if above and f"= {os.path.relpath(place.folder, above.folder)}\n" in listed.replace("\r", "") else None


def _subfolders(folder: str) -> list[str]:
    try:
        with os.scandir(folder) as entries:
            return [entry.path for entry in entries if entry.is_dir()][:_MOST_CHILDREN]
    except OSError:
        return []
