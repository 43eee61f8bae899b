"""Proposes which active threads to close, merge or park, each in one proposal at most. It writes to no log."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

from threadline.git import run
from threadline.render.phrases import typed
from threadline.render.style import Style, clip, one_line
from threadline.sessions.context import Context
from threadline.sessions.derived_state import check_git, derived_state_of
from threadline.text import times, urls
from threadline.text.likeness import titles_match
from threadline.text.strings import count, excerpt
from threadline.text.words import terms
from threadline.threads.completion import is_default_bind
from threadline.threads.states import DerivedState
from threadline.threads.thread import Thread

_PARK_AFTER = 14 * times.DAY
_PARK_BLOCKED_AFTER = 30 * times.DAY
_PAIRS_TRIED = 5  # for each title
_HOLDERS_COUNTED = 30  # of each term, the latest; or a common term would make the time quadratic


class Proposal(NamedTuple):
    action: Literal["park", "merge", "close"]
    threads: list[str]
    reason: str


def review(ctx: Context) -> list[Proposal]:
    cards = ctx.index.all_threads()
    active = ctx.index.heads(each for each, card in cards.items() if card.active)
    with run.asking_once():
        for thread in active:
            if cards[thread.id].unfinished:  # its branch may have been merged since anyone looked
                check_git(ctx, thread)
    return _proposals([derived_state_of(ctx, thread) for thread in active])


def _proposals(active: list[DerivedState]) -> list[Proposal]:
    active = sorted(active, key=lambda each: (each.last_activity or "", each.thread.id))
    found = [Proposal("close", [each.thread.id], why) for each in active if (why := _why_close(each))]
    taken = {each.threads[0] for each in found}
    for first, second, why in _alike([each.thread for each in active if each.thread.id not in taken]):
        if not {first.id, second.id} & taken:
            found.append(Proposal("merge", [first.id, second.id], why))
            taken |= {first.id, second.id}
    left = [each for each in active if each.thread.id not in taken]
    return found + [Proposal("park", [each.thread.id], why) for each in left if (why := _why_park(each))]


def _why_close(derived: DerivedState) -> str | None:
    thread = derived.thread
    if derived.running or thread.damage:  # a damaged line may be what says that work is left
        return None
    if derived.state == "complete":
        noted = f"; still noted: {excerpt(derived.still_noted.text, 100)}" if derived.still_noted else ""
        return f"complete: {derived.reason}{noted}"
    nothing_kept = not (thread.recorded or thread.files or thread.commits or thread.links)
    return derived.reason if derived.state == "forgotten" and nothing_kept else None


def _why_park(derived: DerivedState) -> str | None:
    """Parking takes a thread off the board, so never one with something to come back for."""
    thread, quiet = derived.thread, derived.quiet_for or 0
    unsaved = any(facts.get("own_dirty", facts.get("dirty")) for facts in thread.git.values())
    in_review = any(str(link.get("status")).lower() in ("open", "draft") for link in thread.links_of("pr"))
    if derived.running or derived.waits or derived.wait_ended or unsaved or in_review or thread.damage:
        return None
    if derived.state == "forgotten":
        return f"forgotten: {derived.reason}"
    stuck = "blocked" if thread.blocks else "a question is open" if thread.questions else ""
    if quiet < (_PARK_BLOCKED_AFTER if stuck else _PARK_AFTER):
        return None
    return f"{stuck or 'not done'}, and quiet for {int(quiet // times.DAY)} days"


def _alike(threads: list[Thread]) -> Iterator[tuple[Thread, Thread, str]]:
    holders: dict[str, list[Thread]] = defaultdict(list)
    for thread in threads:
        for shared in _ties(thread):
            holders[shared].append(thread)
    for shared, found in holders.items():
        # What many threads share is an epic or a manual. A child shares its parent's ticket on purpose.
        if len(found) == 2 and not _are_kin(*found):
            yield found[0], found[1], f"both have {shared}"
    by_term: dict[str, list[int]] = defaultdict(list)
    for at, thread in enumerate(threads):
        own = list(dict.fromkeys(terms(thread.title[:200])))
        if len(own) > 1:
            own.append(" ".join(sorted(own)))  # finds the same title, however common each of its terms is
        shared_terms = Counter(earlier for term in own for earlier in by_term[term][-_HOLDERS_COUNTED:])
        for other, _ in shared_terms.most_common(_PAIRS_TRIED):
            if titles_match(threads[other].title, thread.title):
                titles = " and ".join(f"“{excerpt(each.title, 80)}”" for each in (threads[other], thread))
                yield threads[other], thread, f"their titles match: {titles}"
        for term in own:
            by_term[term].append(at)


def _ties(thread: Thread) -> list[str]:
    ties = [f"the ticket {ticket}" for ticket in thread.ticket_keys()]
    ties += [f"the link {urls.page_key(ref).rstrip('/?')}" for ref in thread.links if urls.is_web(ref)]
    binds = [bind for bind in thread.places.values() if bind.get("branch") and not is_default_bind(bind)]
    ties += [f"the branch {bind['branch']} of {bind.get('clone', bind['worktree'])}" for bind in binds]
    return list(dict.fromkeys(ties))


def _are_kin(first: Thread, second: Thread) -> bool:
    return first.id in second.parents or second.id in first.parents


def review_text(proposals: list[Proposal], root: str | None, style: Style) -> str:
    """`root` is the one that the commands must name."""
    if not proposals:
        return "Nothing to park, merge or close."
    lines = [f"{count(len(proposals), 'proposal')}; nothing was changed"]
    for each in proposals:
        heading = f"{style.paint(each.action, 'cyan')} {style.paint(one_line(' + '.join(each.threads)), 'bold')}"
        lines += ["", f"{heading}: {clip(each.reason, 300)}", f"  {_command(each, root)}"]
    return "\n".join(lines)


def review_json(proposals: list[Proposal], root: str | None) -> dict[str, Any]:
    return {
        "proposals": [
            {"action": each.action, "threads": each.threads, "reason": each.reason, "command": _command(each, root)}
            for each in proposals
        ]
    }


def _command(proposal: Proposal, root: str | None) -> str:
    words = ["--root", root] if root else []
    words += ["--"] if any(each.startswith("-") for each in proposal.threads) else []
    return " ".join(["threadline", proposal.action, *words, *map(typed, proposal.threads)])
