"""How to open an agent on a thread, attached."""

from __future__ import annotations

import os
from dataclasses import dataclass
from typing import NoReturn

from threadline.clients import registry
from threadline.events.schema import Bind, Binding
from threadline.git import branches
from threadline.git.place import Place, locate
from threadline.render.style import one_line
from threadline.services import environment
from threadline.sessions import lookup, state_files
from threadline.sessions.context import Context
from threadline.sessions.derived_state import ancestors
from threadline.system import paths, process
from threadline.text.errors import ThreadlineError
from threadline.text.known_clients import DEFAULT_CLIENT, client_label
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
    warning: str = ""  # that an agent is on the thread already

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

    def exec_client(self) -> NoReturn:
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
    folder = ctx.cwd_place.folder if here else _folder_of_its_work(ctx, thread)
    if ctx.root_of(locate(folder)) is not ctx.root:
        if here:
            raise ThreadlineError(f"{folder} belongs to another root than {thread_id}", "threadline root list")
        folder = next(filter(os.path.isdir, ctx.root.folders), paths.user_home())

    last = _last_to_stay(thread)
    client = client or _usual_client(last)
    is_running = any(session.id == last.get("id") for session in ctx.running_sessions)
    transcript = None if fresh or is_running else _transcript_to_resume(last, client)
    session_id = last["id"] if transcript else None
    needed_folder = registry.client(client).folder_to_resume_in(transcript) if transcript else None
    if needed_folder and needed_folder != folder:
        if not here and _is_above_or_below(needed_folder, folder):
            folder = needed_folder
        else:
            session_id = None
    argv = registry.client(client).resume_command(session_id)
    variables = _variables(thread_id, session_id, version)
    return Launch(thread_id, folder, argv, variables, session_id, client, _already_running(ctx, thread_id))


def _already_running(ctx: Context, thread_id: str) -> str:
    """Two agents in one worktree undo each other's edits."""
    for session in ctx.sessions_on(thread_id):
        if session.id != ctx.session.id:
            client = client_label(session.process.client)
            return f"{client} is still running on this thread, in {one_line(session.where.cwd)}"
    return ""


def _is_above_or_below(other: str, folder: str) -> bool:
    return os.path.isdir(other) and (paths.contains(folder, other) or paths.contains(other, folder))


def _variables(thread_id: str, session_id: str | None, version: int | None) -> dict[str, str]:
    """With THREADLINE_LAUNCHED, the thread is named for that session's start only: it can still attach to another."""
    variables = {"THREADLINE_THREAD": thread_id, "THREADLINE_LAUNCHED": session_id or "new"}
    if version:
        variables["THREADLINE_VERSION"] = str(version)
    if os.environ.get("THREADLINE_HOME"):
        variables["THREADLINE_HOME"] = paths.store_home()
    return variables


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
    stayed = [record for record in thread.sessions.values() if not record.get("left")]
    took_part = [record for record in stayed if thread.took_part(record)]
    if took_part:
        return took_part[-1]
    return stayed[-1] if stayed else {}


def _usual_client(last: SessionRecord) -> str:
    """The client of that session; with none, the first that is installed."""
    if last and (client := last.get("client", DEFAULT_CLIENT)) in registry.INSTALLABLE:
        return client
    return next(filter(process.find, registry.INSTALLABLE), DEFAULT_CLIENT)


def _transcript_to_resume(session: SessionRecord, client: str) -> str | None:
    """The session's transcript, if it is this client's and still on the disk."""
    session_id = session.get("id", "")
    is_safe_as_an_argument = state_files.file_name(session_id) == session_id and not session_id.startswith("-")
    if not is_safe_as_an_argument or session.get("client", DEFAULT_CLIENT) != client:
        return None
    return registry.client(client).find_transcript(session_id, session.get("transcript", ""))


def _folder_of_its_work(ctx: Context, thread: Thread) -> str:
    """A worktree that is on the thread's branch. Raises, with the way to restore it, if there is none."""
    here = ctx.cwd_place
    binds = _binds(thread)
    if not binds:  # a conversation or a tangent: where it was held, or where its parent's work is
        folders = [record.get("cwd") or record.get("worktree", "") for record in reversed(thread.sessions.values())]
        folders += [bind["worktree"] for parent in ancestors(ctx.index, thread) for bind in _binds(parent)]
        return next(filter(os.path.isdir, folders), here.folder)
    for bind in binds:
        if bind.get("repo") != binds[0].get("repo"):
            continue
        if place := _checked_out(bind):
            return place.folder
        if bind.get("branch") == here.branch and bind.get("repo") in here.repos:
            return here.folder
    raise _how_to_restore(thread, binds[0], here)


def _checked_out(bind: Bind) -> Place | None:
    """The bind's place, if its worktree is still there and on that branch."""
    if not os.path.isdir(bind["worktree"]):
        return None
    place = locate(bind["worktree"])
    is_on_the_branch = bind.get("branch") in (None, place.branch, *place.reflog.former_names)
    return place if is_on_the_branch and place.key[0] == os.path.realpath(bind["worktree"]) else None


def _binds(thread: Thread) -> list[Bind]:
    """Its places, the latest first, and feature branches before default ones."""
    keys = [place_key(place["worktree"], place["branch"]) for place in reversed(places(thread))]
    return sorted((thread.places[key] for key in keys if key in thread.places), key=is_default_bind)


def _how_to_restore(thread: Thread, bind: Binding, here: Place) -> ThreadlineError:
    """The error for a worktree that is gone or on another branch, with the git commands that bring it back."""
    worktree, branch = bind["worktree"], bind.get("branch")
    cause = f"the worktree of {thread.id} is gone: {worktree}"
    anyway = f"or, to go on in the current folder: threadline resume {shell_word(thread.id)} --here"
    clones = [locate(folder) for folder in (worktree, bind.get("clone", "")) if os.path.isdir(folder)]
    if bind.get("repo") in here.repos:
        clones.append(here)
    if not clones or not branch or branch.startswith("-"):
        repo = bind.get("repo", "commit:")
        mend = f"restore {worktree}" if repo.startswith("commit:") else f"clone {repo} again, and run this there"
        return ThreadlineError(cause, f"{mend}\n{anyway}")

    clone = clones[0]
    git = ["git", "-C", clone.folder]
    has_the_branch = clone.ask("for-each-ref", f"refs/heads/{branch}", f"refs/remotes/*/{branch}")
    commit = thread.git.get(place_key(worktree, branch), {}).get("commit") or ""
    start = [commit] if branches.has_commit(clone, commit) else []
    if os.path.isdir(worktree):
        cause = f"{worktree} is on {clone.branch or 'no branch'}, and {thread.id} is on {branch}"
        target = [branch] if has_the_branch else ["-c", branch, *start]
        mend = _line([*git, "switch", *target])
    else:
        target = [worktree, branch] if has_the_branch else ["-b", branch, worktree, *start]
        mend = f"{_line([*git, 'worktree', 'prune'])} && {_line([*git, 'worktree', 'add', *target])}"
    return ThreadlineError(cause, f"{mend}\n{anyway}")


def _line(words: list[str]) -> str:
    return " ".join(map(shell_word, words))
