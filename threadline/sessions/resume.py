"""How to open an agent on a thread, attached."""

from __future__ import annotations

import os
from dataclasses import dataclass
from typing import NoReturn

from threadline.clients import registry
from threadline.events.schema import Bind, Binding
from threadline.git import branches
from threadline.git.place import locate
from threadline.services import environment
from threadline.sessions import lookup, state_files
from threadline.sessions.context import Context
from threadline.sessions.derived_state import ancestors
from threadline.system import paths, process
from threadline.text.errors import ThreadlineError
from threadline.text.strings import shell_word
from threadline.threads.completion import is_default_bind
from threadline.threads.projection import places
from threadline.threads.thread import SessionRecord, Thread, place_key


@dataclass(frozen=True)
class Launch:
    thread: str
    folder: str
    argv: list[str]
    env: dict[str, str]  # to add to the environment
    session: str | None  # the one that is resumed
    client: str

    def as_json(self) -> dict[str, object]:
        return {
            "thread": self.thread,
            "folder": self.folder,
            "argv": self.argv,
            "env": self.env,
            "session": self.session,
            "client": self.client,
            "command": self.command,
        }

    @property
    def command(self) -> str:
        """The same for a shell."""
        settings = " ".join(f"{name}={shell_word(value)}" for name, value in self.env.items())
        return f"cd {shell_word(self.folder)} && {settings} {_line(self.argv)}"

    def environment(self) -> dict[str, str]:
        return environment.without_session() | self.env

    def program(self) -> str:
        if path := process.find(self.argv[0]):
            return path
        raise ThreadlineError(
            f"{self.argv[0]} is not on the PATH", f"threadline resume {shell_word(self.thread)} --print"
        )

    def take_over(self) -> NoReturn:
        """This process becomes the session."""
        program = self.program()
        os.chdir(self.folder)
        os.execve(program, self.argv, self.environment() | {"PWD": self.folder})


def launch_for(
    ctx: Context,
    thread_id: str,
    *,
    fresh: bool = False,
    version: int | None = None,
    here: bool = False,
    client: str = "",
) -> Launch:
    """The last session while its transcript exists, otherwise a fresh one, as in any other `client`.

    Raises when the worktree needs restoring.
    """
    thread = lookup.head_of(ctx, thread_id)
    folder = ctx.cwd_place.folder if here else _folder(ctx, thread)
    if ctx.root_of(locate(folder)) is not ctx.root:
        if here:
            raise ThreadlineError(f"{folder} belongs to another root than {thread_id}", "threadline root list")
        folder = next(filter(os.path.isdir, ctx.root.folders), paths.user_home())
    last = _last_to_stay(thread)
    client = client or _usual_client(last)
    session, only_in = (None, None) if fresh else _resumable(ctx, last, client)
    if only_in and only_in != folder:
        is_the_same_place = (
            not here and os.path.isdir(only_in) and (paths.contains(folder, only_in) or paths.contains(only_in, folder))
        )
        session, folder = (session, only_in) if is_the_same_place else (None, folder)
    # With THREADLINE_LAUNCHED, the thread is named for that session's start only: it can still attach to another.
    env = {"THREADLINE_THREAD": thread_id, "THREADLINE_LAUNCHED": session or "new"}
    env |= {"THREADLINE_VERSION": str(version)} if version else {}
    env |= {"THREADLINE_HOME": paths.store_home()} if os.environ.get("THREADLINE_HOME") else {}
    return Launch(thread_id, folder, registry.client(client).resume_command(session), env, session, client)


def resume_command(ctx: Context, thread: Thread) -> str | None:
    """What `show` offers for a thread that has had a session."""
    if not thread.sessions:
        return None
    try:
        return launch_for(ctx, thread.id).command
    except ThreadlineError:
        return f"threadline resume {shell_word(thread.id)}"  # which says what to restore


def _last_to_stay(thread: Thread) -> SessionRecord:
    """The last session that took part in the work, and did not go on to other work."""
    stayed = [each for each in thread.sessions.values() if not each.get("left")]
    return ([*filter(thread.took_part, stayed)] or stayed or [{}])[-1]


def _usual_client(last: SessionRecord) -> str:
    """That session's; with none, the first that is installed."""
    if last and (client := last.get("client", registry.FIRST)) in registry.NAMES:
        return client
    return next(filter(process.find, registry.NAMES), registry.FIRST)


def _resumable(ctx: Context, last: SessionRecord, client: str) -> tuple[str | None, str | None]:
    """Its id, unless it is another client's, is still running or has no transcript; and any folder that it needs."""
    session_id = last.get("id", "")
    is_plain = state_files.file_name(session_id) == session_id and not session_id.startswith("-")
    if (
        not is_plain
        or last.get("client", registry.FIRST) != client
        or any(each.id == session_id for each in ctx.running_sessions)
    ):
        return None, None
    path = registry.client(client).find_transcript(session_id, last.get("transcript", ""))
    return (session_id, registry.client(client).folder_to_resume_in(path)) if path else (None, None)


def _folder(ctx: Context, thread: Thread) -> str:
    binds = _binds(thread)
    if not binds:  # a conversation or a tangent: where it was held, or where its parent's work is
        known = [each.get("cwd") or each.get("worktree") for each in reversed(thread.sessions.values())]
        known += [bind["worktree"] for parent in ancestors(ctx.index, thread) for bind in _binds(parent)]
        return next((each for each in known if each and os.path.isdir(each)), ctx.cwd_place.folder)
    here = ctx.cwd_place
    for bind in [each for each in binds if each.get("repo") == binds[0].get("repo")]:
        place, branch = locate(bind["worktree"].replace("\0", "")), bind.get("branch")
        in_place = os.path.isdir(bind["worktree"]) and place.key[0] == os.path.realpath(bind["worktree"])
        if in_place and (branch in (None, place.branch) or branch in place.reflog.former_names):
            return place.folder
        if branch == here.branch and bind.get("repo") in here.repos:
            return here.folder
    raise _how_to_restore(ctx, thread, binds[0])


def _binds(thread: Thread) -> list[Bind]:
    """Its places, the latest first, and feature branches before default ones."""
    keys = [place_key(place["worktree"], place["branch"]) for place in reversed(places(thread))]
    return sorted((thread.places[key] for key in keys if key in thread.places), key=is_default_bind)


def _how_to_restore(ctx: Context, thread: Thread, bind: Binding) -> ThreadlineError:
    worktree, branch = bind["worktree"], bind.get("branch")
    anyway = f"or, to go on in the current folder: threadline resume {shell_word(thread.id)} --here"
    exists = os.path.isdir(worktree)
    clones = [locate(folder) for folder in (worktree, bind.get("clone", "")) if os.path.isdir(folder)]
    clones += [ctx.cwd_place] if bind.get("repo") in ctx.cwd_place.repos else []
    if not clones or not branch or branch.startswith("-"):
        repo = bind.get("repo", "commit:")
        again = f"restore {worktree}" if repo.startswith("commit:") else f"clone {repo} again, and run this there"
        return ThreadlineError(f"the worktree of {thread.id} is gone: {worktree}", f"{again}\n{anyway}")
    clone, git = clones[0], ["git", "-C", clones[0].folder]
    commit = thread.git.get(place_key(worktree, branch), {}).get("commit") or ""
    known = clone.ask("for-each-ref", f"refs/heads/{branch}", f"refs/remotes/*/{branch}")
    start = [commit] if branches.has_commit(clone, commit) else []
    if exists:
        cause = f"{worktree} is on {clone.branch or 'no branch'}, and {thread.id} is on {branch}"
        mend = _line([*git, "switch", *([branch] if known else ["-c", branch, *start])])
    else:
        cause = f"the worktree of {thread.id} is gone: {worktree}"
        target = [worktree, branch] if known else ["-b", branch, worktree, *start]
        mend = f"{_line([*git, 'worktree', 'prune'])} && {_line([*git, 'worktree', 'add', *target])}"
    return ThreadlineError(cause, f"{mend}\n{anyway}")


def _line(words: list[str]) -> str:
    return " ".join(map(shell_word, words))
