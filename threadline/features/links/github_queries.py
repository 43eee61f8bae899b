"""Asks GitHub about PRs, issues, commits and runs: many questions to a request, through `gh api`."""

from typing import Any

from threadline.features.links.github_facts import Item, Question
from threadline.services import gh
from threadline.text import times
from threadline.text.errors import ThreadlineError
from threadline.text.strings import excerpt

_BATCH = 20
_PAGE, _MOST_PAGES = 30, 10  # newest first: `patch-1` is the branch of thousands of PRs in a large repository
_COMMON = "__typename url title assignees(first: 10) { nodes { login } }"
# The two kinds of state are two types, so they may not share a name in one answer.
_ISSUE = f"... on Issue {{ {_COMMON} issueState: state }}"
_PR = f"""... on PullRequest {{ {_COMMON} state isDraft mergedAt closedAt reviewDecision viewerDidAuthor
  headRefName headRefOid headRepository {{ nameWithOwner }}
  commits(last: 1) {{ nodes {{ commit {{ statusCheckRollup {{ state }} }} }} }} }}"""
# For each kind of question: the type of what it names, and what is asked of the repository.
_ASKED = {
    "number": ("Int!", f"found: issueOrPullRequest(number: $WHICH) {{ {_ISSUE} {_PR} }}"),
    "commit": (
        "String!",
        "found: object(expression: $WHICH) { __typename ... on Commit { statusCheckRollup { state } } }",
    ),
    "branch": (
        "String!",
        f"""parent {{ nameWithOwner }} found: pullRequests(headRefName: $WHICH, first: {_PAGE}, after: $AFTER,
  orderBy: {{field: CREATED_AT, direction: DESC}}) {{ pageInfo {{ hasNextPage endCursor }} nodes {{ {_PR} }} }}""",
    ),
}
_CHECKS = {"SUCCESS": "passed", "FAILURE": "failed", "ERROR": "failed", "PENDING": "pending", "EXPECTED": "pending"}
_REVIEWS = {"APPROVED": "approved", "CHANGES_REQUESTED": "changes requested", "REVIEW_REQUIRED": "pending"}

# A question, the repository to put it to (a fork's PRs are in its parent), the page's cursor and its number.
_Part = tuple[Question, str, str | None, int]


class Inquiry:
    """A question is answered in full or not at all. One about a host that gh does not know is `skipped`.

    One is `missing` when GitHub answered that it has no such thing, or none that this login may see.
    """

    def __init__(self, questions: list[Question]) -> None:
        self.answers: dict[Question, list[Item]] = {}
        self.skipped: set[Question] = set()
        self.missing: set[Question] = set()
        self.problems: list[ThreadlineError] = []
        for host in dict.fromkeys(question.host for question in questions):
            asked = [question for question in dict.fromkeys(questions) if question.host == host]
            if not gh.knows(host):
                self.skipped.update(asked)
                continue
            try:
                self._ask_in_batches(host, [question for question in asked if question.about != "run"])
                for question in (question for question in asked if question.about == "run"):
                    self._ask_run(question)
            except gh.Unavailable as failure:
                self.problems.append(failure)
            except (AttributeError, LookupError, TypeError):
                self.problems.append(ThreadlineError(f"{host} gave an answer of an unknown shape", "gh auth status"))

    def _ask_in_batches(self, host: str, questions: list[Question]) -> None:
        waiting: list[_Part] = [(question, question.repo, None, 1) for question in questions]
        gathered: dict[Question, list[Item]] = {question: [] for question in questions}
        while waiting:
            batch, waiting = waiting[:_BATCH], waiting[_BATCH:]
            _, answer = gh.api(host, "graphql", _request(batch))
            errors = {str((error.get("path") or [""])[0]): error["message"] for error in answer.get("errors") or ()}
            if not answer.get("data"):
                said = excerpt(next(iter(errors.values()), answer.get("message", "no reason given")), 200)
                raise gh.Unavailable(f"{host} refused the request: {said}", "gh auth status")
            for number, part in enumerate(batch):
                question, repository = part[0], answer["data"].get(f"q{number}") or {}
                if not repository.get("found"):
                    gathered.pop(question, None)
                    self._missing(question, errors.get(f"q{number}", "not found"))
                elif question in gathered:
                    nodes = repository["found"].get("nodes", [repository["found"]])
                    gathered[question] += [_item(host, node) for node in nodes if node]
                    waiting += _next_parts(part, repository)
            unfinished = {part[0] for part in waiting}
            self.answers |= {part[0]: gathered[part[0]] for part in batch if part[0] in gathered.keys() - unfinished}

    def _ask_run(self, question: Question) -> None:
        code, run = gh.api(question.host, f"repos/{question.repo.partition('/')[2]}/actions/runs/{question.which}")
        if code != 200:
            self._missing(question, run.get("message", f"HTTP {code}"))
            return
        result = "passed" if run.get("conclusion") in ("success", "neutral", "skipped") else "failed"
        checks = result if run["status"] == "completed" else "pending"
        self.answers[question] = [Item("run", status=(run.get("conclusion") or "").replace("_", " "), checks=checks)]

    def _missing(self, question: Question, said: str) -> None:
        self.missing.add(question)
        what = f"#{question.which}" if question.about == "number" else f" {question.about} {question.which}"
        self.problems.append(ThreadlineError(f"{question.repo}{what}: {excerpt(said, 160)}", "gh auth status"))


def _request(batch: list[_Part]) -> dict[str, Any]:
    """Names come from logs, so they travel as variables and never as part of the query."""
    declared, fields, variables = [], [], dict[str, object]()
    for n, (question, repo, cursor, _) in enumerate(batch):
        which_type, asked = _ASKED[question.about]
        _host, owner, name = repo.split("/")
        which = min(int(question.which), 2**31 - 1) if which_type == "Int!" else question.which
        declared.append(f"$owner{n}: String!, $name{n}: String!, $which{n}: {which_type}")
        variables |= {f"owner{n}": owner, f"name{n}": name, f"which{n}": which}
        if "$AFTER" in asked:
            declared.append(f"$after{n}: String")
            variables[f"after{n}"] = cursor
        asked = asked.replace("$WHICH", f"$which{n}").replace("$AFTER", f"$after{n}")
        fields.append(f"q{n}: repository(owner: $owner{n}, name: $name{n}) {{ {asked} }}")
    return {"query": f"query Refresh({', '.join(declared)}) {{ {' '.join(fields)} }}", "variables": variables}


def _next_parts(part: _Part, repository: dict[str, Any]) -> list[_Part]:
    question, repo, _, page = part
    paging, parts = repository["found"].get("pageInfo", {}), list[_Part]()
    if paging.get("hasNextPage") and page < _MOST_PAGES:
        parts.append((question, repo, paging["endCursor"], page + 1))
    if repository.get("parent") and (repo, page) == (question.repo, 1):
        parts.append((question, f"{question.host}/{repository['parent']['nameWithOwner']}", None, 1))
    return parts


def _item(host: str, node: dict[str, Any]) -> Item:
    if node["__typename"] not in ("Issue", "PullRequest"):
        return Item("commit", checks=_checks(node))
    logins = ", ".join(each["login"] for each in node["assignees"]["nodes"] if each) or None
    if node["__typename"] == "Issue":
        return Item("ticket", node["url"], node["title"], node["issueState"].lower(), assignee=logins)
    return Item(
        "pr",
        node["url"],
        node["title"],
        status="draft" if node["isDraft"] and node["state"] == "OPEN" else node["state"].lower(),
        checks=next((_checks(each["commit"]) for each in node["commits"]["nodes"] if each), None),
        review=_REVIEWS.get(node["reviewDecision"]),
        assignee=logins,
        merged_at=times.read_logged(node["mergedAt"]),
        closed_at=times.read_logged(node["closedAt"]),
        branch=node["headRefName"],
        head=node["headRefOid"],
        head_repo=f"{host}/{(node['headRepository'] or {}).get('nameWithOwner')}".lower(),
        by_viewer=node["viewerDidAuthor"],
    )


def _checks(commit: dict[str, Any]) -> str | None:
    return _CHECKS.get((commit.get("statusCheckRollup") or {}).get("state", ""))
