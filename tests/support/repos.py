"""Repositories with a real remote, and ways to see that a reader left one alone."""

import os


def pushed_repo(machine, name):
    """A repository whose main is on a bare remote."""
    remote = machine.home / ".remotes" / f"{name}.git"
    remote.mkdir(parents=True)
    machine.git(remote, "init", "-q", "--bare")
    repo = machine.repo(name, remote=str(remote))
    machine.git(repo, "push", "-q", "-u", "origin", "main")
    return repo


def squash(machine, repo, branch):
    machine.git(repo, "checkout", "-q", "main")
    machine.git(repo, "merge", "-q", "--squash", branch)
    machine.git(repo, "commit", "-q", "-m", f"Squash {branch}")


def snapshot(folder):
    """Every file's bytes and every entry's modification time. A lock taken and dropped changes its folder's."""
    entries = [folder, *folder.rglob("*")]
    return {path: (path.lstat().st_mtime_ns, path.is_file() and path.read_bytes()) for path in entries}


def tripwire(machine):
    """A program that passes its input on, and the file that appears once it has run."""
    program, mark = machine.home / "tripwire", machine.home / "tripped"
    program.write_text(f'#!/bin/sh\necho "$PWD $*" >> "{mark}"\ncat\n')
    program.chmod(0o755)
    return str(program), mark


def make_stat_dirty(path):
    os.utime(path, (1_700_000_000, 1_700_000_000))
