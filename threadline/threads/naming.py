"""What a thread is called. Folding notes each clue to a name, and `best_title` takes the best so far."""

from __future__ import annotations

import zlib
from collections.abc import Iterator

from threadline.events import schema
from threadline.threads.thread import FROM_AN_AGENT, Clue, Thread
from threadline.threads.turns import StoredTurn

_MOST_CLUES = 5  # of one kind: the first few tell what the work set out to do
_CLUE_LENGTH = 1000
_LONGEST_HEADING = 100
_ECHO_LENGTH = 30  # of a title's start, by which its source is recognised
_PLACEHOLDERS = ("Session in ", "Session about ")


def best_title(thread: Thread) -> str:
    """The best name short of one that `rename` or `new` gave. Empty when nothing names the work."""
    if not thread.clues and not thread.links:
        return ""
    return next(filter(None, _titles(thread)), "")


def _titles(thread: Thread) -> Iterator[str]:
    """Best first. Each is made only when those before it have failed, since scrubbing is slow."""
    from threadline.text import titles
    from threadline.text.requests import title_in

    def clues(kind: Clue) -> list[str]:
        return thread.clues.get(kind, [])

    yield from map(titles.from_line, clues("user"))
    summaries = [*_titles_of_own_prs(thread), *clues("pr"), *(clues("client") or clues("unmarked"))]
    yield from map(titles.from_summary, summaries)
    yield from map(titles.from_heading, clues("plan"))
    yield from map(titles.from_commit, clues("commit"))
    yield from clues("entry")
    yield from map(titles.from_branch, clues("branch"))
    if thread.work_request:
        yield title_in(thread.work_request.removeprefix(FROM_AN_AGENT))
    yield from map(title_in, clues("request"))
    yield from map(titles.from_branch, clues("worktree"))
    yield from map(titles.from_line, summaries)  # "Fix lint errors" says more than nothing


def _titles_of_own_prs(thread: Thread) -> list[str]:
    """As the forge has them now. A PR that was only linked may be anyone's."""
    own = [link for link in thread.links_of("pr") if link.get("own") or link["ref"] in thread.prs]
    own.sort(key=lambda link: (len(link["ref"]), link["ref"]))  # by number, so that a refresh does not reorder them
    return [link.get("title", "") for link in own if link.get("reach") != "private"]


def name(thread: Thread) -> None:
    """Bring the title up to date, once events are folded. It is made again only when its sources have changed."""
    sources = (sorted(thread.clues.items()), bool(thread.links), _titles_of_own_prs(thread), thread.work_request)
    checksum = zlib.crc32(ascii((thread.has_given_title, sources)).encode())
    if checksum != thread.named_from:
        thread.captured_title = "" if thread.has_given_title else best_title(thread)
        thread.named_from = checksum


def take_name_of(thread: Thread, earlier: Thread) -> None:
    """Start a replay with the title of an earlier one. It stays if the replay comes to the same sources."""
    thread.captured_title = earlier.captured_title
    thread.named_from = earlier.named_from


# Noting the clues


def note_opening(thread: Thread, event: schema.Open) -> None:
    title = event.get("title", "")
    if event.get("title_from") == "entry":
        _add(thread, "entry", title)
    elif event.get("by") == "tool" and "title_from" not in event and not title.startswith(_PLACEHOLDERS):
        _add(thread, "unmarked", title)


def note_bind(thread: Thread, event: schema.Bind) -> None:
    branch = event.get("branch", "")
    if not branch or event.get("default") or branch in ("main", "master"):
        return
    # Clients give a new worktree and its branch one random name, such as `brave-otter`.
    folder = event["worktree"].rpartition("/")[2]
    may_be_random = "worktrees/" in event["worktree"] and branch.endswith(folder)
    _add(thread, "worktree" if may_be_random else "branch", branch)
    if thread.clues.get("unmarked") == [branch]:
        del thread.clues["unmarked"]


def note_captured(thread: Thread, event: schema.Heartbeat | schema.Detach) -> None:
    """A later session's title names only its own part, such as the fixes after a review."""
    if event.get("title") and thread.was_opened_by(event["session"]):
        source = event.get("title_from")
        kind: Clue = source if source in ("user", "client") else "unmarked"
        thread.clues[kind] = [event["title"]]
    if "pr_title" in event:
        _add(thread, "pr", event["pr_title"])
    for commit in event.get("commits", ())[:_MOST_CLUES]:
        _add(thread, "commit", commit.partition(" ")[2])
    if "unmarked" in thread.clues and _echoes(thread.clues["unmarked"][0], event):
        thread.clues["request"] = thread.clues.pop("unmarked")
        if "plan" in event and not event["plan"].startswith("# "):
            _add(thread, "plan", _as_a_heading(event.get("first_request", "")))


def _echoes(title: str, event: schema.Heartbeat | schema.Detach) -> bool:
    """Older logs do not say whose a title is. It is not the client's if the event has the words it was made of."""
    if any(title.endswith(f": {file}") for file in event.get("files", ())):
        return True
    start = title.partition("[")[0].removesuffix("…")[:_ECHO_LENGTH].casefold()
    texts = [event.get("first_request", ""), event.get("request", ""), *event.get("said", ())]
    return any(start in text.casefold() for text in (*texts, *event.get("commits", ())) if text)


def note_turn(thread: Thread, event: schema.TurnEvent, turn: StoredTurn) -> None:
    if event.get("names_thread") and turn["messages"]:
        thread.clues["request"] = [turn["messages"][0].removeprefix(FROM_AN_AGENT)[:_CLUE_LENGTH]]
        if "title_from" not in thread.opening:  # such a log marks a request only when its title was made of it
            thread.clues.pop("unmarked", None)
    if event.get("plans"):
        _note_plans(thread, turn)


def note_turns_taken_back(thread: Thread) -> None:
    thread.clues.pop("plan", None)
    for turn in thread.turns:
        _note_plans(thread, turn)


def _note_plans(thread: Thread, turn: StoredTurn) -> None:
    """A plan that is handed to a new session has its heading for a request."""
    for plan in turn["plans"]:
        first_line = plan.lstrip().partition("\n")[0]
        if first_line.startswith("# "):
            _add(thread, "plan", first_line.removeprefix("# "))
        elif turn["messages"]:
            _add(thread, "plan", _as_a_heading(turn["messages"][0]))


def _as_a_heading(request: str) -> str:
    could_be_one = len(request) <= _LONGEST_HEADING and "\n" not in request and "?" not in request
    return request if could_be_one else ""


def _add(thread: Thread, kind: Clue, text: str) -> None:
    known = thread.clues.get(kind, [])
    text = text.strip()[:_CLUE_LENGTH]
    if text and text not in known and len(known) < _MOST_CLUES:
        thread.clues[kind] = [*known, text]
