"""Stores as years of use leave them: 40 events a thread, nine in ten threads finished, 20 repositories."""

import itertools
import random
import time
import uuid
from functools import cache

import orjson

from tests.support.repos import pushed_repo
from threadline.system import ids
from threadline.text import times

REPOSITORIES = 20
BRANCH = "fix/login"
NEXT = "verify the live login collisions"
_COMMON = "api cache retry queue login session index schema worker upload export billing search deploy token test"
_TURNS_TO_A_CORRECTION = 13  # as in real sessions, where 55 of 724 messages were one
_CLOSED = {"type": "status", "by": "human", "value": "closed"}
_MERGED = {
    "type": "link",
    "by": "tool",
    "kind": "pr",
    "ref": "https://example.com/pull/1",
    "status": "merged",
    "own": True,
}
_host = cache(ids.host)


class Words:
    """Seeded text: a few common words, and many rare ones."""

    def __init__(self, seed=1):
        self.random = random.Random(1)
        syllables = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aiou"]
        self.common = _COMMON.split()
        self.rare = ["".join(self.random.choices(syllables, k=3)) for _ in range(3000)]
        self.random.seed(seed)  # every seed has the same rare words

    def __call__(self, number):
        chosen = self.random.choices(self.common, k=number)
        chosen[1::2] = self.random.choices(self.rare, k=number // 2)
        return " ".join(chosen)


def _turn(words, number, git):
    """The events of one turn, as hooks write them: a heartbeat and its texts after the first edit, and at the end."""
    request, question, remains = words(24), f"Shall I {words(5)}?", f"{words(7)}."
    if number % _TURNS_TO_A_CORRECTION == _TURNS_TO_A_CORRECTION - 1:
        request = f"No, do not {request}"
    commit, answer = f"{words.random.getrandbits(160):040x}", f"{words(45)}. Still to do: {remains} {question}"
    heartbeat = {"type": "heartbeat", "whole": True, "worked_at": "", "commit": commit} | git
    texts = {"type": "turn", "worked": True, "order": ""}

    begun = {"said": [request], "request": request, "requests": 1, "turn": "working", "unanswered": request}
    edited = {"files": [f"src/{words.random.choice(words.rare)}.py"], "edits": 2, "dirty": 2}
    yield heartbeat | begun | edited | ({"first_request": request} if number == 0 else {})
    yield texts | {"messages": [request]} | ({"names_thread": True} if number == 0 else {})

    ended = {"turn": "answered", "last_words": answer, "asked": question, "remains": [remains]}
    ended |= {"commits": [f"{commit[:7]} {words(6)}"], "dirty": 0}
    ran = {"commands": [f"grep -rn {words(1)} . | head", "pytest -q", f"git commit -am '{words(6)}'"]}
    if number % 3 == 1:
        ended["failing"] = ran["errors"] = [f"pytest -q\ntests/test_{words(1)}.py::test_{words(1)}"]
    elif number % 3 == 2:
        ended["failing"] = []
    yield heartbeat | ended
    yield texts | ran | {"answer": answer, "continues": True}


def turns(words, session, branch):
    """Without end, the events of a session at work: two turns, and then what its agent records."""
    git = {"branch": branch, "unpushed": 1, "worked": True}
    by_agent = {"by": "agent", "session": session}
    for number in itertools.count(step=2):
        for fields in (*_turn(words, number, git), *_turn(words, number + 1, git)):
            yield {"type": fields["type"], "by": "tool", "session": session} | fields
        form = words.random.choice(("ruled out {} for {}", "chose {} over {}", "{} goes in {}"))
        yield by_agent | {"type": "decide", "what": form.format(words(2), words(2)), "why": words(10)}
        yield by_agent | {"type": "set", "field": "next_action", "value": words(8)}
        yield by_agent | {"type": "note", "text": words(12)}


def write_thread(machine, words, name, repo, branch, *, size=40, days_ago=1.0, ending=()):
    session, began = str(uuid.UUID(int=words.random.getrandbits(128))), time.time() - days_ago * times.DAY - size
    by_tool = {"by": "tool", "session": session}
    place = {"worktree": str(repo), "branch": branch}
    bind = place | {"repo": str(machine.home / ".remotes" / "src" / repo.name)}
    if branch == "main":
        bind["default"] = True
    opening = [
        by_tool | {"type": "open", "title": words(4), "title_from": "work"},
        by_tool | {"type": "bind", **bind},
        by_tool | {"type": "attach", **place, "joined": "it started the thread", "client": "claude"},
    ]
    detach = {"type": "detach", "read_to": f"5937 5f9dc546 {times.stamp(began)}", "reason": "prompt_input_exit"}
    closing = [*ending, by_tool | detach]
    work = itertools.islice(turns(words, session, branch), size - len(opening) - len(closing))
    folder = machine.threads / name
    folder.mkdir(parents=True)
    with open(folder / "w0.jsonl", "wb") as log:
        for number, draft in enumerate(itertools.chain(opening, work, closing)):
            stamp = times.stamp(began + number)
            event = {"v": 1, "id": f"{words.random.getrandbits(40):010X}", "ts": stamp, "host": _host()} | draft
            event |= {name: stamp for name in ("worked_at", "order") if name in event}
            log.write(orjson.dumps(event) + b"\n")
    return folder / "w0.jsonl"


def working_repo(machine, name):
    """A checkout on a feature branch, with commits of its own and an uncommitted file."""
    repo = pushed_repo(machine, f"src/{name}")
    machine.git(repo, "checkout", "-q", "-b", BRANCH)
    machine.commit(repo)
    machine.commit(repo)
    (repo / "draft.py").write_text("draft\n")
    return repo


def own_thread(machine, words, repo, size=40):
    """The thread that the measured session is on."""
    commit = machine.git(repo, "rev-parse", "HEAD")
    ending = [
        {"type": "set", "by": "agent", "field": "next_action", "value": NEXT},
        {"type": "evidence", "by": "tool", "worktree": str(repo), "branch": BRANCH, "commit": commit, "worked": True},
    ]
    return write_thread(machine, words, f"own-{repo.name}", repo, BRANCH, size=size, ending=ending)


def build(machine, count, size=40, open_one_in=10):
    """Returns the checkout in which the measured session works."""
    words, repo = Words(), working_repo(machine, "repo-0")
    for number in range(1, REPOSITORIES):
        pushed_repo(machine, f"src/repo-{number}")
    own_thread(machine, words, repo)
    for number in range(1, count):
        add_thread(machine, words, number, is_finished=number % open_one_in != 0, size=size)
    assert len(machine.json("board", timeout=3600)["threads"]) == count // open_one_in
    return repo


def warm(machine):
    """Bring the index to where daily use leaves it: with the rulings taken in, and the folders' times noted."""
    machine.tl("search", "--decisions", "retry", "--limit", "1", timeout=3600)
    machine.tl("board", timeout=3600)


def add_thread(machine, words, number, *, is_finished, size=40):
    """In any of the repositories. One in three is on the default branch."""
    write_thread(
        machine,
        words,
        f"{words(2).replace(' ', '-')}-{number}",
        machine.home / f"src/repo-{words.random.randrange(REPOSITORIES)}",
        "main" if number % 3 == 0 else f"work/{number}",
        size=size,
        days_ago=words.random.uniform(30, 1000) if is_finished else words.random.uniform(0, 14),
        ending=[(_CLOSED, _MERGED)[number % 2]] if is_finished else [],
    )
