"""Whether a thread's work is done, by its PRs, its tickets and git."""

from __future__ import annotations

from threadline.model import events, times

TYPE_CHECKING = False
if TYPE_CHECKING:
    from threadline.model.events import Event
    from threadline.model.thread import Thread

_DONE_TICKET = ("done", "closed", "resolved", "completed", "complete", "fixed", "released", "shipped", "merged")
_DROPPED_TICKET = ("canceled", "cancelled", "duplicate", "won't do", "won't fix", "wontfix", "not planned")
_PR_STATES = {"": "unknown", "unknown": "unknown", "merged": "merged", "closed": "closed"}
_PR_STATES |= {"completed": "merged", "declined": "closed", "abandoned": "closed"}  # as other forges say it


def links_of(thread: Thread, kind: str) -> list[Event]:
    """The latest link to each PR, or to each ticket."""
    if len(links := thread.links_of(kind)) < 2:
        return links
    from threadline.model.resources import distinct

    return distinct(links)


def pr_state(link: Event) -> str:
    """`merged`, `closed`, `open` or `unknown`. A draft, or a PR that is "in review", is open."""
    return _PR_STATES.get(_status_of(link), "open")


def is_done_ticket(link: Event) -> bool:
    return _status_of(link) in (*_DONE_TICKET, *_DROPPED_TICKET)


def is_default_bind(bind: Event) -> bool:
    return bool(bind.get("default")) or bind.get("branch") in ("main", "master")


def is_dirty(thread: Thread) -> bool:
    return any(facts.get("own_dirty", facts.get("dirty")) for facts in thread.git.values())


def completion(thread: Thread, last_activity: str) -> tuple[str, str] | None:
    """When and why the work was done, if it is."""
    prs, tickets = links_of(thread, "pr"), links_of(thread, "ticket")
    # A PR of unknown status may be open.
    all_over = bool(prs) and all(pr_state(pr) in ("merged", "closed") for pr in prs)
    if all_over and (done := _by_a_merged_pr(thread, prs, last_activity)):
        return done
    if is_dirty(thread):
        return None
    if all_over:
        return max(pr["ts"] for pr in prs), "its PRs are all merged or closed"
    if tickets and all(map(is_done_ticket, tickets)):
        return max(ticket["ts"] for ticket in tickets), "its ticket is done"
    return _by_the_default_branch(thread)


def _status_of(link: Event) -> str:
    return " ".join(str(link.get("status", "")).lower().replace("_", " ").replace("’", "'").split())


def _by_a_merged_pr(thread: Thread, prs: list[Event], last_activity: str) -> tuple[str, str] | None:
    branches = [bind["branch"] for bind in thread.places.values() if bind.get("branch") and not is_default_bind(bind)]
    for pr in (pr for pr in reversed(prs) if pr_state(pr) == "merged"):
        if pr.get("own") or pr.get("branch") in branches:
            return pr["ts"], "its PR is merged"
        # Passing on a PR's status is an entry, but not something that happened after the merge.
        said_at = "" if pr.get("by") == "tool" else events.position(pr)
        if last_activity <= max(times.read_logged(pr.get("merged_at")) or pr["ts"], said_at):
            return pr["ts"], "a PR is merged, and nothing happened after it"
    return None


def _by_the_default_branch(thread: Thread) -> tuple[str, str] | None:
    worked = [facts for facts in thread.git.values() if facts.get("worked") or facts.get("merged")]
    if not worked or not all(facts.get("merged") for facts in worked):
        return None
    if branch := next((facts for facts in reversed(worked) if facts["merged"] != "commits"), None):
        how = {"squashed": "squash-merged"}.get(branch["merged"], branch["merged"])
        return branch["ts"], f"its branch was {how} into the default branch"
    left = "next_action" in thread.fields or thread.todos or thread.last_session().get("cut_off")
    return None if left else (worked[-1]["ts"], "its commits are in the default branch, and nothing is noted as left")
