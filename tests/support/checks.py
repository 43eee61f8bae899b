"""What many tests ask of a scratch store."""

import json
import uuid


def hook_errors(machine):
    log = machine.store / "local" / "hook-errors.log"
    return [json.loads(line)["cause"] for line in log.read_text().splitlines()] if log.exists() else []


def begin(machine, folder, next_action):
    """A session that has recorded its next action, and that thread's id."""
    session = machine.session(folder)
    session.start()
    return session, session.json("set", "next_action", next_action)["thread"]


def thread_of(session):
    """Where the session's next entry goes."""
    return session.json("note", str(uuid.uuid4()))["thread"]


def worktree(machine, repo, branch, *start):
    path = repo.parent / f"{repo.name}-{branch.replace('/', '-')}"
    machine.git(repo, "worktree", "add", "-q", "-b", branch, path, *start)
    return path


def working(machine, folder, request, *files, **options):
    session = machine.session(folder, **options)
    session.start()
    session.prompt(request)
    for file in files:
        session.edit(file)
    return session


def only_thread(machine):
    (thread,) = machine.thread_ids()
    return machine.json("show", thread)


def record_in(brief):
    """The lines of an agent's brief that are a record of earlier work."""
    return [line[2:] for line in brief.splitlines() if line.startswith("| ")]


def next_brief(machine, folder):
    """The record that the next session there is given."""
    session = machine.session(folder)
    told = session.start()
    session.end()
    return "\n".join(record_in(told.context))


def brief_at_go_on(machine, folder):
    """The record that the next session there is given by the time that it is told to go on."""
    session = machine.session(folder)
    told = [session.start(), session.hook("prompt", "UserPromptSubmit", prompt="go on")]
    session.end()
    return "\n".join(line for reply in told for line in record_in(reply.context))
