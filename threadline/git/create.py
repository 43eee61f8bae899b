"""Creates a repository. threadline writes to no other."""

import os

from threadline.git import run

# The first commit must not wait for a passphrase, nor be stopped by a hook meant for other work.
_UNATTENDED = ("-c", "commit.gpgSign=false", "-c", "core.hooksPath=/dev/null")
_STAND_IN = {"name": "threadline", "email": "threadline@localhost"}


def create(folder: str, message: str, *, with_ignored: bool = True) -> None:
    """Make the folder a repository whose first commit holds its files, and those that its .gitignore names if asked."""
    default = () if run.ask(folder, "config", "init.defaultBranch") else ("-c", "init.defaultBranch=main")
    _git(folder, *default, "init", "-q")
    force = ["--force"] if with_ignored else []
    _git(folder, "-c", "core.excludesFile=/dev/null", "add", "--all", *force)  # a global ignore file may name CLAUDE.md
    as_someone(folder, "commit", "-q", "-m", message)


def as_someone(folder: str, *arguments: str) -> None:
    """Run a command that commits, under the person's name, or a stand-in where git has none."""
    identity = []
    for part, stand_in in _STAND_IN.items():
        if not run.ask(folder, "config", f"user.{part}"):
            identity += ["-c", f"user.{part}={os.environ.get(f'GIT_AUTHOR_{part.upper()}') or stand_in}"]
    _git(folder, *identity, *arguments)


def _git(folder: str, *arguments: str) -> None:
    run.require(folder, *_UNATTENDED, *arguments)
