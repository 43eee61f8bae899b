"""Stores as years of use leave them: 40 events a thread, nine in ten threads finished, 20 repositories."""

import itertools
import json
import random
import time
import uuid

from tests.support.repos import pushed_repo
from threadline.system import ids
from threadline.text import times

REPOSITORIES = 20
BRANCH = "fix/login"
NEXT = "verify the live login collisions"
_COMMON = "api cache retry queue login session index schema worker upload export billing search deploy token test"


class Words:
    """Seeded text: a few common words, and many rare ones."""

    def __init__(self):
        self.random = random.Random(1)
        syllables = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aiou"]
        self.rare = ["".join(self.random.choices(syllables, k=3)) for _ in range(3000)]

    def __call__(self, number):
        return " ".join(self.random.choice(self.rare if n % 2 else _COMMON.split()) for n in range(number))


def turns(words, session, worktree, branch):
    """Without end, the events of a session at work."""
    for number in itertools.count():
        git = {"branch": branch, "commit": f"{words.random.getrandbits(160):040x}", "dirty": number % 3, "unpushed": 1}
        beat = {"type": "heartbeat", "by": "tool", "session": session}
        yield beat | {
            "request": words(14),
            "requests": 1,
            "files": [f"src/{words.random.choice(words.rare)}.py"],
            "edits": 2,
        }
        yield beat | git | ({"worktree": worktree} if number == 0 else {})
        yield beat | {"last_words": words(16)}
        yield {"type": "set", "by": "agent", "session": session, "field": "next_action", "value": words(8)}
        yield beat | git | {"dirty": 0}
        yield {"type": "note", "by": "agent", "session": session, "text": words(12)}
        what = words.random.choice(("ruled out {} for {}", "chose {} over {}", "{} goes in {}")).format(
            words(2), words(2)
        )
        yield {"type": "decide", "by": "agent", "session": session, "what": what, "why": words(10)}


def write_thread(machine, words, name, repo, branch, *, size=40, days_ago=1.0, ending=()):
    session, began = str(uuid.UUID(int=words.random.getrandbits(128))), time.time() - days_ago * times.DAY - size
    bind = {"worktree": str(repo), "branch": branch, "repo": str(machine.home / ".remotes" / "src" / repo.name)}
    opening = [
        {"type": "open", "by": "agent", "title": words(4)},
        {"type": "bind", "by": "tool", **bind, **({"default": True} if branch == "main" else {})},
        {"type": "attach", "by": "tool", "session": session, "worktree": str(repo), "branch": branch},
    ]
    closing = [*ending, {"type": "detach", "by": "tool", "session": session}]
    work = itertools.islice(turns(words, session, str(repo), branch), size - len(opening) - len(closing))
    folder = machine.threads / name
    folder.mkdir(parents=True)
    with open(folder / "w0.jsonl", "w") as log:
        for number, draft in enumerate(itertools.chain(opening, work, closing)):
            envelope = {"v": 1, "id": ids.event_id(), "ts": times.stamp(began + number), "host": ids.host()}
            log.write(json.dumps(envelope | draft, separators=(",", ":")) + "\n")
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


def build(machine, count):
    """Returns the checkout in which the measured session works."""
    words, repo = Words(), working_repo(machine, "repo-0")
    repos = [repo, *(pushed_repo(machine, f"src/repo-{number}") for number in range(1, REPOSITORIES))]
    own_thread(machine, words, repo)
    closed = [{"type": "status", "by": "human", "value": "closed"}]
    merged = [
        {
            "type": "link",
            "by": "tool",
            "kind": "pr",
            "ref": "https://example.com/pull/1",
            "status": "merged",
            "own": True,
        }
    ]
    for number in range(1, count):
        unfinished = number % 10 == 0
        write_thread(
            machine,
            words,
            f"{words(2).replace(' ', '-')}-{number}",
            words.random.choice(repos),
            "main" if number % 3 == 0 else f"work/{number}",
            days_ago=words.random.uniform(0, 14) if unfinished else words.random.uniform(30, 1000),
            ending=[] if unfinished else (closed, merged)[number % 2],
        )
    assert len(machine.json("board", timeout=900)["threads"]) == count // 10
    return repo
