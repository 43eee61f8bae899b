"""How the checkout that a session finds differs from the one in which a thread's last session worked."""

import os

from threadline.events.schema import GitFacts
from threadline.git import branches
from threadline.git.place import Place
from threadline.sessions import binding
from threadline.sessions.git_facts import is_path
from threadline.system import files, ids
from threadline.text import times
from threadline.text.strings import valid_unicode
from threadline.threads.thread import FILES_NAMED, Thread, place_key

_CLOCK_SLACK = 0.01


def missing_work(thread: Thread, place: Place) -> str:
    """Says where the thread's last commit or edits are, if they are not in this checkout."""
    in_this_repository = [key for key in thread.git if thread.repo_at(key) in place.repos]
    if not in_this_repository or binding.relocation(thread, place):
        return ""
    last_key = in_this_repository[-1]
    facts = thread.git[last_key]
    worktree, _, branch = last_key.rpartition("\t")
    is_this_machine = facts.get("host") == ids.host()
    if is_this_machine and last_key == place_key(*place.key):
        return ""
    missing = []
    commit = facts.get("commit")
    if commit and not facts.get("merged") and not branches.head_contains(place, commit):
        missing.append(f"commit {commit[:7]}")
    if facts.get("dirty") and not (is_this_machine and worktree == place.key[0]):
        missing.append("uncommitted edits")
    if not missing:
        return ""
    where = f"{worktree} ({branch})" if branch else worktree
    host = facts.get("host", "another machine")
    return valid_unicode(f"not in this checkout: {' and '.join(missing)}, in {where} on {host}")


def changed_since(thread: Thread) -> tuple[list[str], str]:
    """Its latest files that have changed since a session last worked on it; and if its branch has moved, from where."""
    session = next((record for record in reversed(thread.sessions.values()) if "took_part" in record), None)
    worktree = session.get("worktree", "") if session else ""
    if not session or session.get("host") != ids.host() or not is_path(worktree):
        return [], ""
    facts = _latest_facts_in(thread, worktree)
    then = session.get("commit") or ""
    tip = facts.get("commit") or ""
    has_moved = bool(then and tip) and then[:7] != tip[:7] and not thread.made(tip)
    if then and not (has_moved or facts.get("dirty") or session.get("dirty")):
        return [], ""  # switching branches touches files without changing them
    since = times.seconds(session["last"]) + _CLOCK_SLACK
    latest = [name for name in list(thread.files)[::-1][:FILES_NAMED] if "\0" not in name]
    changed = [name for name in latest if _last_change(os.path.join(worktree, name)) > since]
    return changed, then[:7] if has_moved else ""


def _latest_facts_in(thread: Thread, worktree: str) -> GitFacts:
    for key, facts in reversed(thread.git.items()):
        if key.startswith(f"{worktree}\t"):
            return facts
    return {}


def _last_change(path: str) -> float:
    """When a file was last written. One that is gone last changed with its folder."""
    return files.modified(path) or files.modified(os.path.dirname(path))
