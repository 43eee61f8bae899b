"""Ties a root to the repository through which a person syncs it. It fetches and merges, and never pushes."""

import os
import shutil
import subprocess

from threadline.git import create, run
from threadline.text.errors import ThreadlineError
from threadline.text.strings import shell_word


def join(folder: str, url: str) -> bool:
    """Make the folder a clone of `url` that still has its own files. False if that repository is empty.

    The folder must be no repository yet. If this fails, it is none afterwards either.
    """
    if os.path.lexists(os.path.join(folder, ".git")):
        pull = f"git -C {shell_word(folder)} pull --no-rebase --allow-unrelated-histories {shell_word(url)} BRANCH"
        raise ThreadlineError(f"{folder} is a git repository already", f"commit there, then: {pull}")
    try:
        create.create(folder, "Add this machine's threads", with_ignored=False)
        run.require(folder, "remote", "add", "--", "origin", os.path.abspath(url) if os.path.exists(url) else url)
        _ask_the_remote(folder, "fetch", "--quiet", "origin")
        branch = _shared_branch(folder)
        run.require(folder, "branch", "--move", "--force", branch or "main")  # so that all machines agree on one
        if branch:
            _merge(folder, branch, url)
        _follow(folder)
        return bool(branch)
    except BaseException:
        shutil.rmtree(os.path.join(folder, ".git"), ignore_errors=True)
        raise


def _ask_the_remote(folder: str, *arguments: str) -> str:
    """Run git with the person's own environment and terminal, since it may have to ask for a passphrase."""
    own = [f"--git-dir={folder}/.git", f"--work-tree={folder}"]
    finished = subprocess.run(["git", *own, *arguments], capture_output=True, text=True, errors="replace")
    if finished.returncode != 0:
        cause = finished.stderr.strip().partition("\n")[0].removeprefix("fatal: ")
        raise ThreadlineError(f"the repository cannot be read: {cause}", "check its address, and your access to it")
    return finished.stdout


def _shared_branch(folder: str) -> str:
    """The remote's default branch, or its first where it names none. Empty for an empty repository."""
    listing = run.require(folder, "for-each-ref", "--format=%(refname:lstrip=3)", "refs/remotes/origin")
    branches = [name for name in listing.splitlines() if name != "HEAD"]
    head = _ask_the_remote(folder, "ls-remote", "--symref", "origin", "HEAD").partition("\t")[0]
    default = head.removeprefix("ref: refs/heads/")
    if default in branches:
        return default
    return next(iter(branches), "")


def _merge(folder: str, branch: str, url: str) -> None:
    """Logs are merged by union, as the root's .gitattributes says. Where the guides differ, the remote's stay."""
    theirs = f"origin/{branch}"
    names = set(run.require(folder, "ls-tree", "--name-only", theirs).splitlines())
    holds_only_a_hosts_files = names <= {"README.md", "LICENSE", ".gitignore"}
    if names.isdisjoint({"FORMAT.md", "threads"}) and not holds_only_a_hosts_files:
        raise ThreadlineError(f"{url} holds no threads, but other files", "give a repository that is only for threads")
    side = "ours" if holds_only_a_hosts_files else "theirs"
    create.as_someone(
        folder, "merge", "--quiet", "--no-edit", "--ff", "--allow-unrelated-histories", f"-X{side}", theirs
    )


def _follow(folder: str) -> None:
    """Set the branch up so that a plain `git pull` and `git push` work."""
    branch = run.require(folder, "branch", "--show-current")
    run.require(folder, "config", f"branch.{branch}.remote", "origin")
    run.require(folder, "config", f"branch.{branch}.merge", f"refs/heads/{branch}")
    run.require(folder, "config", "pull.rebase", "false")
    # Another machine may join the empty repository too, and push first.
    run.require(folder, "config", f"branch.{branch}.mergeOptions", "--allow-unrelated-histories")
