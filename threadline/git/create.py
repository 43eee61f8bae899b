"""Creates a repository. It is the only git that writes, and only in a folder that was empty."""

import os

from threadline.git import run

# The first commit must not wait for a passphrase, nor be stopped by a hook meant for other work.
_UNATTENDED = ("-c", "commit.gpgSign=false", "-c", "core.hooksPath=/dev/null")
_STAND_IN = {"name": "threadline", "email": "threadline@localhost"}


def create(folder: str, message: str) -> None:
    """Make the folder a repository whose first commit holds its files."""
    default = () if run.ask(folder, "config", "init.defaultBranch") else ("-c", "init.defaultBranch=main")
    _git(folder, *default, "init", "-q")
    _git(folder, "add", "--force", "--all")  # a global ignore file may name CLAUDE.md
    identity = [
        word
        for part, value in _STAND_IN.items()
        if not run.ask(folder, "config", f"user.{part}")
        for word in ("-c", f"user.{part}={os.environ.get(f'GIT_AUTHOR_{part.upper()}') or value}")
    ]
    _git(folder, *identity, "commit", "-q", "-m", message)


def _git(folder: str, *arguments: str) -> None:
    run.require(folder, *_UNATTENDED, *arguments)
