"""How to open Claude Code on a thread, attached."""

from __future__ import annotations

import os
import shlex
from dataclasses import dataclass
from typing import TYPE_CHECKING, NoReturn

from threadline.actions import lookup
from threadline.actions.call import Call
from threadline.actions.standing import ancestors
from threadline.clients.claude import cursors
from threadline.git import branches
from threadline.git.place import locate
from threadline.model.errors import Failure
from threadline.model.projection import places
from threadline.model.states import is_default_bind
from threadline.model.thread import Thread, place_key
from threadline.outside import environment
from threadline.store import sessions
from threadline.system import paths, process

if TYPE_CHECKING:
    from threadline.model.events import Event


@dataclass(frozen=True)
class Launch:
    thread: str
    folder: str
    argv: list[str]
    env: dict[str, str]  # to add to the environment
    session: str | None  # the one that is resumed

    def as_json(self) -> dict[str, object]:
        return {
            "thread": self.thread,
            "folder": self.folder,
            "argv": self.argv,
            "env": self.env,
            "session": self.session,
            "command": self.command,
        }

    @property
    def command(self) -> str:
        """The same for a shell."""
        settings = " ".join(f"{name}={shlex.quote(value)}" for name, value in self.env.items())
        return f"cd {shlex.quote(self.folder)} && {settings} {shlex.join(self.argv)}"

    def environment(self) -> dict[str, str]:
        return environment.without_session() | self.env

    def program(self) -> str:
        if path := process.find(self.argv[0]):
            return path
        raise Failure(f"{self.argv[0]} is not on the PATH", f"threadline resume {shlex.quote(self.thread)} --print")

    def take_over(self) -> NoReturn:
        """This process becomes the session."""
        program = self.program()
        os.chdir(self.folder)
        os.execve(program, self.argv, self.environment() | {"PWD": self.folder})


def launch_for(
    call: Call, thread_id: str, *, fresh: bool = False, version: int | None = None, here: bool = False
) -> Launch:
    """The last session while its transcript exists, otherwise a fresh one. Raises when the worktree needs restoring."""
    thread = lookup.head_of(call, thread_id)
    folder = call.cwd_place.folder if here else _folder(call, thread)
    if call.root_of(locate(folder)) is not call.root:
        if here:
            raise Failure(f"{folder} belongs to another root than {thread_id}", "threadline root list")
        folder = next(filter(os.path.isdir, call.root.folders), paths.user_home())
    session = None if fresh else _resumable(call, thread)
    # With THREADLINE_LAUNCHED, the thread is named for that session's start only: it can still attach to another.
    env = {"THREADLINE_THREAD": thread_id, "THREADLINE_LAUNCHED": session or "new"}
    env |= {"THREADLINE_VERSION": str(version)} if version else {}
    env |= {"THREADLINE_HOME": paths.store_home()} if os.environ.get("THREADLINE_HOME") else {}
    return Launch(thread_id, folder, ["claude", *(["--resume", session] if session else [])], env, session)


def resume_command(call: Call, thread: Thread) -> str | None:
    """What `show` offers for a thread that has had a session."""
    if not thread.sessions:
        return None
    try:
        return launch_for(call, thread.id).command
    except Failure:
        return f"threadline resume {shlex.quote(thread.id)}"  # which says what to restore


def _resumable(call: Call, thread: Thread) -> str | None:
    """The last session that took part in the work, unless it is still running or went on to other work."""
    stayed = [each for each in thread.sessions.values() if not each.get("left")]
    last = ([*filter(thread.took_part, stayed)] or stayed or [{}])[-1]
    session_id = last.get("id", "")
    if sessions.file_name(session_id) != session_id or session_id.startswith("-"):
        return None
    running = any(each.id == session_id for each in call.live_sessions)
    return session_id if not running and cursors.find(session_id, last.get("transcript", "")) else None


def _folder(call: Call, thread: Thread) -> str:
    binds = _binds(thread)
    if not binds:  # a conversation or a tangent: where it was held, or where its parent's work is
        known = [each.get("cwd") or each.get("worktree") for each in reversed(thread.sessions.values())]
        known += [bind["worktree"] for parent in ancestors(call.index, thread) for bind in _binds(parent)]
        return next((each for each in known if each and os.path.isdir(each)), call.cwd_place.folder)
    here = call.cwd_place
    for bind in [each for each in binds if each.get("repo") == binds[0].get("repo")]:
        place, branch = locate(bind["worktree"].replace("\0", "")), bind.get("branch")
        in_place = os.path.isdir(bind["worktree"]) and place.key[0] == os.path.realpath(bind["worktree"])
        if in_place and (branch in (None, place.branch) or branch in place.reflog.former_names):
            return place.folder
        if branch == here.branch and bind.get("repo") in here.repos:
            return here.folder
    raise _how_to_restore(call, thread, binds[0])


def _binds(thread: Thread) -> list[Event]:
    """Its places, the latest first, and feature branches before default ones."""
    keys = [place_key(place["worktree"], place["branch"]) for place in reversed(places(thread))]
    return sorted((thread.places[key] for key in keys if key in thread.places), key=is_default_bind)


def _how_to_restore(call: Call, thread: Thread, bind: Event) -> Failure:
    worktree, branch = bind["worktree"], bind.get("branch")
    anyway = f"or, to go on in the current folder: threadline resume {shlex.quote(thread.id)} --here"
    exists = os.path.isdir(worktree)
    clones = [locate(folder) for folder in (worktree, bind.get("clone", "")) if os.path.isdir(folder)]
    clones += [call.cwd_place] if bind.get("repo") in call.cwd_place.repos else []
    if not clones or not branch or branch.startswith("-"):
        repo = bind.get("repo", "commit:")
        again = f"restore {worktree}" if repo.startswith("commit:") else f"clone {repo} again, and run this there"
        return Failure(f"the worktree of {thread.id} is gone: {worktree}", f"{again}\n{anyway}")
    clone, git = clones[0], ["git", "-C", clones[0].folder]
    commit = thread.git.get(place_key(worktree, branch), {}).get("commit", "")
    known = clone.ask("for-each-ref", f"refs/heads/{branch}", f"refs/remotes/*/{branch}")
    start = [commit] if branches.has_commit(clone, commit) else []
    if exists:
        cause = f"{worktree} is on {clone.branch or 'no branch'}, and {thread.id} is on {branch}"
        mend = shlex.join([*git, "switch", *([branch] if known else ["-c", branch, *start])])
    else:
        cause = f"the worktree of {thread.id} is gone: {worktree}"
        target = [worktree, branch] if known else ["-b", branch, worktree, *start]
        mend = f"{shlex.join([*git, 'worktree', 'prune'])} && {shlex.join([*git, 'worktree', 'add', *target])}"
    return Failure(cause, f"{mend}\n{anyway}")
