"""A thread's PRs and tickets, and whether they or git show that its work is done."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from threadline.events.event import position
from threadline.events.schema import Fields, GitFacts, Link, LinkFacts
from threadline.text import times
from threadline.threads.open_item import OpenItem
from threadline.threads.open_steps import outlives_a_merge
from threadline.threads.thread import Thread

_DONE_TICKET = ("done", "closed", "resolved", "completed", "complete", "fixed", "released", "shipped", "merged")
_DROPPED_TICKET = ("canceled", "cancelled", "duplicate", "won't do", "won't fix", "wontfix", "not planned")
_PR_STATES = {"": "unknown", "unknown": "unknown", "merged": "merged", "closed": "closed"}
_PR_STATES |= {"completed": "merged", "declined": "closed", "abandoned": "closed"}  # as other forges say it


class Completion(NamedTuple):
    reason: str
    at: str  # when the work was done
    noticed_at: str  # when the log came to say so


def links_of(thread: Thread, kind: str) -> list[Link]:
    """The latest link to each PR, or to each ticket."""
    return distinct(link for link in thread.links.values() if _kind_of(link) == kind)


def distinct_links(thread: Thread) -> list[Link]:
    return distinct(thread.links.values())


def distinct(links: Iterable[Link]) -> list[Link]:
    """The latest link to each thing: a ticket may have been linked by its key, and later by its address."""
    found = list(links)
    if len(found) < 2:
        return found
    from threadline.text.resources import identity

    return list({identity(link["ref"]): link for link in found}.values())


def link_to(links: Iterable[Link], ref: str) -> Link | None:
    """The latest of these links that names the same thing, however each is spelled."""
    from threadline.text.resources import identity

    wanted = identity(ref)
    return next((link for link in reversed(list(links)) if link["ref"] == ref or identity(link["ref"]) == wanted), None)


def _kind_of(link: LinkFacts) -> str:
    """A hand-writer may leave the kind out, or say "issue" or "pull request". Then the address tells."""
    if (kind := link.get("kind", "").lower()) in ("pr", "ticket", "page", "message", "file"):
        return str(kind)
    from threadline.text.resources import resource

    return resource(link["ref"]).kind


def pr_state(link: LinkFacts) -> str:
    """`merged`, `closed`, `open` or `unknown`. A draft, or a PR that is "in review", is open."""
    return _PR_STATES.get(_status_of(link), "open")


def is_done_ticket(link: LinkFacts) -> bool:
    return _status_of(link) in (*_DONE_TICKET, *_DROPPED_TICKET)


def is_default_bind(bind: Fields) -> bool:
    return bool(bind.get("default")) or bind.get("branch") in ("main", "master")


def is_dirty(thread: Thread) -> bool:
    return any(map(own_dirty, thread.git.values()))


def own_dirty(facts: Fields) -> int:
    """How many of a place's uncommitted files count as the thread's."""
    return int(facts.get("own_dirty", facts.get("dirty")) or 0)


def completion(thread: Thread, steps: list[OpenItem], last_activity: str) -> Completion | None:
    """When and why the work was done, if it is."""
    prs, tickets = links_of(thread, "pr"), links_of(thread, "ticket")
    # Threads are merged in order to go on, so what was over by then does not finish the new one.
    began = thread.opened["ts"] if thread.opened and thread.opened.get("source") == "merge" else ""
    earlier = [pr for pr in prs if began and pr_state(pr) in ("merged", "closed") and _over_at(pr) <= began]
    if began:
        prs = [pr for pr in prs if pr not in earlier]
        tickets = [ticket for ticket in tickets if not is_done_ticket(ticket) or ticket["ts"] > began]
    # A PR of unknown status may be open.
    all_over = bool(prs) and all(pr_state(pr) in ("merged", "closed") for pr in prs)
    if all_over and (done := _by_a_merged_pr(thread, prs, last_activity)):
        return done
    if is_dirty(thread):
        return None
    if all_over:
        return _shown_by(prs, "its PRs are all merged or closed")
    if tickets and all(map(is_done_ticket, tickets)):
        return _shown_by(tickets, "its ticket is done")
    return _by_the_default_branch(thread, steps, began, [pr["branch"] for pr in earlier if pr.get("branch")])


def _shown_by(evidence: Sequence[GitFacts | LinkFacts], reason: str) -> Completion:
    return Completion(reason, max(map(_over_at, evidence)), max(facts["ts"] for facts in evidence))


def _over_at(facts: GitFacts | LinkFacts) -> str:
    return times.read_logged(facts.get("merged_at")) or str(facts["ts"])


def _status_of(link: LinkFacts) -> str:
    return " ".join(str(link.get("status", "")).lower().replace("_", " ").replace("’", "'").split())


def _by_a_merged_pr(thread: Thread, prs: list[Link], last_activity: str) -> Completion | None:
    branches = [bind["branch"] for bind in thread.places.values() if bind.get("branch") and not is_default_bind(bind)]
    for pr in (pr for pr in reversed(prs) if pr_state(pr) == "merged"):
        if pr.get("own") or pr.get("branch") in branches:
            return _shown_by([pr], "its PR is merged")
        # Passing on a PR's status is an entry, but not something that happened after the merge.
        said_at = "" if pr.get("by") == "tool" else position(pr)
        if last_activity <= max(_over_at(pr), said_at):
            return _shown_by([pr], "a PR is merged, and nothing happened after it")
    return None


def _by_the_default_branch(
    thread: Thread, steps: list[OpenItem], began: str, earlier_branches: list[str]
) -> Completion | None:
    worked = [
        facts
        for facts in thread.git.values()
        if (_over_at(facts) > began if facts.get("merged") else facts.get("worked"))
        and facts.get("branch") not in earlier_branches
    ]
    if not worked or not all(facts.get("merged") for facts in worked):
        return None
    if branch := next((facts for facts in reversed(worked) if facts["merged"] != "commits"), None):
        how = {"squashed": "squash-merged"}.get(branch["merged"] or "", branch["merged"])
        return _shown_by(worked, f"its branch was {how} into the default branch")
    last = thread.last_session()
    was_killed_at_work = last.get("cut_off") and last.get("turn") != "answered"
    is_failing = thread.failing and "failing" in thread.set_by
    if thread.running or was_killed_at_work or is_failing:
        return None
    if any(step.source == "todo" or outlives_a_merge(step) for step in steps):
        return None
    return _shown_by(worked, "its commits are in the default branch, and nothing is noted as left")
