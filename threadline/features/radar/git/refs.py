"""A repository's branches and remotes. Read from its files where they are plain, since a sweep asks hundreds."""

import os
import re

from threadline.git import run
from threadline.git.layout import Layout
from threadline.git.merged import defaults_among
from threadline.system import files

_OBJECT = re.compile(r"[0-9a-f]{40}(?:[0-9a-f]{24})?")
_SECTION = re.compile(r'\[([a-z]+)(?: "([^"\\]*)")?\]')
_SETTING = re.compile(r'([A-Za-z][\w-]*) = ([^"\\#;]*)')
_LONGEST_REF = 4096
_WANTED = ("refs/heads", "refs/remotes", "refs/stash")


class Refs:
    def __init__(self, checkout: Layout) -> None:
        listed = _from_files(checkout.common) or _from_git(checkout.worktree)
        self.commits = {name: value for name, value in listed.items() if not value.startswith("ref: ")}
        heads = [value.removeprefix("ref: ") for name, value in listed.items() if name.endswith("/HEAD")]
        self.defaults = defaults_among(list(self.commits), [head for head in heads if head in self.commits])
        self.branches = self._under("refs/heads/")
        self.remote_branches = self._under("refs/remotes/")  # as `origin/main`
        self.settings = _settings(checkout)
        keys = (key for key in self.settings if key.startswith("remote.") and key.endswith(".url"))
        self.remotes = sorted((key[len("remote.") : -len(".url")] for key in keys), key=lambda name: name != "origin")

    def is_default(self, branch: str) -> bool:
        return f"refs/heads/{branch}" in self.defaults

    def push_remote(self, branch: str) -> str:
        keys = (f"branch.{branch}.pushremote", "remote.pushdefault", f"branch.{branch}.remote")
        return next((self.settings[key] for key in keys if self.settings.get(key) in self.remotes), self.remotes[0])

    def tracks(self, remote: str, branch: str) -> bool:
        """Whether a push would leave a remote-tracking ref. In a bare, shallow or single-branch clone it may not."""
        source, _, target = self.settings.get(f"remote.{remote}.fetch", "").partition(":")
        if target.startswith("refs/remotes/"):
            return "*" in source or source.endswith(f"refs/heads/{branch}")
        return bool(target) and self.settings.get("core.bare") != "true"

    def pushed_to(self, branch: str) -> tuple[str, str] | None:
        """The remote and branch that this branch has been pushed to, though that may be gone by now."""
        for remote in self.remotes and (self.push_remote(branch), *self.remotes):
            if f"{remote}/{branch}" in self.remote_branches:
                return remote, branch
        remote = self.settings.get(f"branch.{branch}.remote", "")
        name = self.settings.get(f"branch.{branch}.merge", "").removeprefix("refs/heads/")
        # `git switch -c fix origin/main` tracks the branch that it started from, which is no place to push it.
        started_from = name != branch and (f"refs/remotes/{remote}/{name}" in self.defaults or name in self.branches)
        return (remote, name) if remote in self.remotes and name and not started_from else None

    def _under(self, prefix: str) -> dict[str, str]:
        return {name.removeprefix(prefix): commit for name, commit in self.commits.items() if name.startswith(prefix)}


def _from_files(common: str) -> dict[str, str] | None:
    """Each ref's commit or `ref: TARGET`; None when git must say, as for a reftable or a damaged ref."""
    if os.path.exists(os.path.join(common, "reftable")):
        return None
    names = [*_loose(common, "refs/heads"), *_loose(common, "refs/remotes")]
    names += ["refs/stash"] if os.path.lexists(f"{common}/refs/stash") else []
    found = {name: files.read_text(f"{common}/{name}", _LONGEST_REF).strip() for name in names}
    if not all(_OBJECT.fullmatch(value) or value.startswith("ref: ") for value in found.values()):
        return None
    for line in files.read_text(os.path.join(common, "packed-refs"), -1).split("\n"):
        commit, _, name = line.partition(" ")
        if name.startswith(_WANTED):
            found.setdefault(name, commit)
    return dict(sorted(found.items()))


def _loose(common: str, folder: str) -> list[str]:
    try:
        with os.scandir(f"{common}/{folder}") as listing:
            entries = [entry for entry in listing if entry.name[0] != "." and not entry.name.endswith(".lock")]
    except FileNotFoundError:
        return []
    names = []
    for entry in entries:
        name = f"{folder}/{entry.name}"
        names += _loose(common, name) if entry.is_dir(follow_symlinks=False) else [name]
    return names


def _from_git(worktree: str) -> dict[str, str]:
    listing = run.require(worktree, "for-each-ref", "--format=%(refname) %(objectname) %(symref)", *_WANTED)
    rows = (line.split(" ") for line in listing.split("\n") if line)
    return {name: f"ref: {target}" if target else commit for name, commit, target in rows}


def _settings(checkout: Layout) -> dict[str, str]:
    """The repository's config. git reads it unless every line is as git itself writes them."""
    settings, section = {}, ""
    for line in map(str.strip, files.read_text(os.path.join(checkout.common, "config"), -1).split("\n")):
        if (header := _SECTION.fullmatch(line)) and header[1] != "include":
            section = ".".join(filter(None, header.groups()))
        elif setting := _SETTING.fullmatch(line):
            settings[f"{section}.{setting[1].lower()}"] = setting[2]
        elif line:
            listing = run.require(checkout.worktree, "config", "-z", "--local", "--includes", "--list")
            return dict(entry.partition("\n")[::2] for entry in listing.split("\0"))
    return settings
