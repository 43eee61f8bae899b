"""Each kind of unsaved work in words, with its first move. A first move shows or copies work, and never changes it."""

from __future__ import annotations

import shlex

from threadline.features.radar.report import Finding
from threadline.text.strings import count

_FILES_NAMED = 3


def command(*words: str) -> str:
    """A line for a shell. Characters that a terminal would act on are spelled out, so it survives being printed."""
    return " ".join(shlex.quote(word) if word.isprintable() else _spelled_out(word) for word in words)


def uncommitted(path: str, branch: str | None, files: list[str], since: str | None) -> Finding:
    named = ", ".join(files[:_FILES_NAMED]) + (", …" if len(files) > _FILES_NAMED else "")
    by_agent = "/.claude/worktrees/" in path
    where = " in an agent's worktree" if by_agent else ""
    evidence = f"{count(len(files), 'uncommitted file')}{where}: {named}"
    move = _git(path, "status", "--short", "--branch", "--untracked-files")
    return Finding(path, branch, "agent_worktree" if by_agent else "uncommitted", evidence, since, move)


def paused(path: str, branch: str | None, operation: str, since: str | None) -> Finding:
    kind = "paused_rebase" if operation in ("rebase", "am") else "paused_merge"
    return Finding(path, branch, kind, f"a paused {operation}", since, _git(path, "status"))


def detached(path: str, tip: str, commits: int, since: str | None) -> Finding:
    evidence = f"{count(commits, 'commit')} on a detached HEAD, on no branch"
    return Finding(path, None, "detached", evidence, since, _git(path, "branch", f"rescue-{tip[:8]}", tip[:12]))


def stashes(path: str, branch: str | None, number: int, oldest: int, subject: str, since: str | None) -> Finding:
    evidence = f"a stash: {subject}" if number == 1 else f"{number} stashes, the oldest: {subject}"
    move = _git(path, "stash", "show", "--patch", "--include-untracked", f"stash@{{{oldest}}}")
    return Finding(path, branch, "stash", evidence, since, move)


def no_remote(path: str, branch: str | None, commits: str, bundle: str, since: str | None) -> Finding:
    evidence = f"no remote: the only copy of {commits} is on this disk"
    return Finding(path, branch, "no_remote", evidence, since, _git(path, "bundle", "create", bundle, "--all"))


def never_pushed(path: str, branch: str, commits: int, remote: str, since: str | None) -> Finding:
    evidence = f"never pushed: {count(commits, 'commit')} on no remote"
    return Finding(path, branch, "never_pushed", evidence, since, _push(path, branch, remote, branch, "-u"))


def unpushed(path: str, branch: str, commits: int, to: tuple[str, str], state: str, since: str | None) -> Finding:
    """`to` is the remote and its branch, whose `state` is "behind", "diverged" or "gone"."""
    evidence, theirs = count(commits, "unpushed commit"), "/".join(to)
    move = _push(path, branch, *to)
    if state == "diverged":  # a push would be refused, and only its owner can choose a side
        evidence += f"; {theirs} has others"
        sides = f"refs/remotes/{theirs}...refs/heads/{branch}"
        move = _git(path, "log", "--oneline", "--left-right", sides, "--")
    elif state == "gone":
        evidence += f"; {theirs} is gone, and the work is not shown to be merged"
    return Finding(path, branch, "unpushed", evidence, since, move)


def untracked_branch(commits: int, remote: str) -> str:
    return f"{count(commits, 'commit')} not known to be on {remote}: this clone keeps no record of pushes of the branch"


def _push(path: str, branch: str, remote: str, target: str, *options: str) -> str:
    # With one side alone, config could redirect or force the push. A leading "+" would force it too.
    source = f"refs/heads/{branch}" if branch[0] in "+-" else branch
    return _git(path, "push", *options, *(["--"] if remote.startswith("-") else []), remote, f"{source}:{target}")


def _git(path: str, *arguments: str) -> str:
    return command("git", "-C", path, *arguments)


def _spelled_out(word: str) -> str:
    data = word.encode("utf-8", "surrogateescape")
    return "$'" + "".join(chr(b) if 32 <= b < 127 and b not in b"'\\" else f"\\{b:03o}" for b in data) + "'"
