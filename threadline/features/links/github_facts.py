"""What can be asked of GitHub, and what its answers mean for a thread."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from threadline.events import make
from threadline.events.event import content
from threadline.events.schema import Bind, Binding, Draft, LinkFacts, Wait
from threadline.text import resources, times
from threadline.text.resources import Resource
from threadline.threads import waits
from threadline.threads.completion import distinct, is_default_bind, link_to
from threadline.threads.thread import Thread, place_key


class Question(NamedTuple):
    repo: str  # host/owner/name
    about: str  # number, branch, commit or run
    which: str

    @property
    def host(self) -> str:
        return self.repo.partition("/")[0]


@dataclass(frozen=True)
class Item:
    """A PR, an issue, a commit or a run."""

    kind: str
    url: str = ""
    title: str | None = None
    status: str | None = None
    checks: str | None = None
    review: str | None = None
    assignee: str | None = None
    merged_at: str | None = None
    closed_at: str | None = None
    branch: str = ""
    head: str = ""
    head_repo: str = ""
    by_viewer: bool = False


Answers = Mapping[Question, list[Item]]


def questions(thread: Thread) -> list[Question]:
    """A merged PR never changes again, so it is asked about only for a wait."""
    links = (link for link in thread.links.values() if not (link.get("by") == "tool" and "merged_at" in link))
    asked = [about_link(link) for link in links]
    asked += [_about(waits.awaited(thread, wait)) for wait in thread.waits.values()]
    asked += [question for question, _ in _branches(thread)]
    return [question for question in dict.fromkeys(asked) if question]


def link_drafts(thread: Thread, answers: Answers) -> list[Draft]:
    """A whole `link` for each linked PR or issue that was answered, and for each PR of the thread's own branches."""
    drafts: dict[str, Draft] = {}
    for link in distinct(thread.links.values()):
        if (question := about_link(link)) and answers.get(question):
            drafts[link["ref"]] = _with_facts(link, answers[question][0])
    for question, bind in _branches(thread):
        for pr in reversed(answers.get(question, [])):
            if _is_own(thread, bind, question.repo, pr):
                known: LinkFacts = link_to(thread.links.values(), pr.url) or {"ref": pr.url}
                drafts[known["ref"]] = _with_facts(known, pr) | {"own": True, "branch": pr.branch}
    return list(drafts.values())


def why_wait_ended(thread: Thread, wait: Wait, answers: Answers) -> str | None:
    question = _about(waits.awaited(thread, wait))
    if not question or not answers.get(question):
        return None
    item = answers[question][0]
    over = f"the {'PR' if item.kind == 'pr' else 'issue'} is {item.status}"
    if waits.kind_of(wait) == "pr":
        return over if item.status in ("merged", "closed") else None
    if item.checks in ("passed", "failed"):
        return f"the run ended: {item.status}" if item.kind == "run" else f"checks {item.checks}"
    # The checks of a merged PR may still finish.
    return over if item.status == "closed" or (item.status == "merged" and not item.checks) else None


def about_link(link: LinkFacts) -> Question | None:
    found = resources.resource(link["ref"])
    return _about(found) if found.number and link.get("kind", "pr").lower() in ("pr", "ticket") else None


def _about(found: Resource | None) -> Question | None:
    if found is None or found.service != "github" or not (repo := _on_github(found.repo or "")):
        return None
    about = "number" if found.number else "run" if found.run else "commit"
    return Question(repo, about, str(found.number or found.run or found.commit))


def _on_github(repo: str) -> str | None:
    """The repository's name, if it can be one of GitHub's. Only plain names are ever handed to gh."""
    host, *path = repo.split("/")
    if len(path) != 2 or not all(part.strip(".") and part.isascii() for part in (host, *path)):
        return None
    if not repo.translate(dict.fromkeys(map(ord, "/._-"))).isalnum() or not host[0].isalnum():
        return None
    # With two accounts, a remote goes through an alias in the SSH config, such as github-work.
    is_alias = host.startswith("github.com-") or host.endswith(".github.com") or ("github" in host and "." not in host)
    return "/".join(("github.com" if is_alias else host, *path))


def _branches(thread: Thread) -> list[tuple[Question, Bind]]:
    return [
        (Question(repo, "branch", name), bind)
        for bind in thread.places.values()
        if not is_default_bind(bind) and (repo := _on_github(bind.get("repo", "")))
        for name in (bind.get("branch"), bind.get("upstream"))
        if name
    ]


def _is_own(thread: Thread, bind: Binding, repo: str, pr: Item) -> bool:
    """Not a stranger's from a fork's branch of the same name, nor one that was over before this work began."""
    tip = thread.git.get(place_key(bind["worktree"], bind.get("branch")), {}).get("commit")
    if not (pr.head_repo == repo or pr.by_viewer or pr.head == tip):
        return False
    if not pr.closed_at or any(commit[:7] == pr.head[:7] for commit in thread.commits):
        return True
    began = min((thread.opened or bind)["ts"], bind["ts"])
    # GitHub counts in whole seconds.
    return times.shifted(pr.closed_at, 1) > max(began, times.read_logged(bind.get("born")) or "")


def _with_facts(link: LinkFacts, item: Item) -> Draft:
    """The latest event for a ref wins whole, so what a person or an agent said of it is carried over."""
    found = resources.resource(link["ref"])
    draft = make.link(link["ref"], reach="git" if item.kind == "pr" else "mcp") | {"service": "github"} | content(link)
    draft |= {"kind": item.kind, "key": found.key if item.kind == "ticket" else None, "moved_from": None}
    draft |= {name: getattr(item, name) for name in ("status", "checks", "review", "assignee", "merged_at")}
    if not link.get("title") or link.get("title_from"):
        draft |= {"title": item.title, "title_from": "github"}
    return draft
