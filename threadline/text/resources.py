"""What a URL, a ticket key or a path refers to. Hooks import this, so URLs are taken apart without urllib."""

from __future__ import annotations

from threadline.text.kinds import LinkKind, Reach

_FORGES = {"github.com": "github", "gitlab.com": "gitlab", "bitbucket.org": "bitbucket", "codeberg.org": "gitea"}
# The word before a number in a path: the service that spells it so, and what the number names.
_NUMBERED: dict[str, tuple[str, LinkKind]] = {
    "pull": ("github", "pr"),
    "pulls": ("gitea", "pr"),
    "merge_requests": ("gitlab", "pr"),
    "pull-requests": ("bitbucket", "pr"),
    "pullrequest": ("azure", "pr"),
    "issues": ("github", "ticket"),
}
# domain: (service, kind, reach). A domain covers its subdomains; a longer one comes before its parent.
_SERVICES: dict[str, tuple[str, LinkKind, Reach | None]] = {
    "atlassian.net": ("jira", "page", "mcp"),
    "linear.app": ("linear", "page", "mcp"),
    "app.asana.com": ("asana", "ticket", "mcp"),
    "app.shortcut.com": ("shortcut", "ticket", "mcp"),
    "app.clickup.com": ("clickup", "ticket", "mcp"),
    "trello.com": ("trello", "ticket", "mcp"),
    "monday.com": ("monday", "ticket", "mcp"),
    "youtrack.cloud": ("youtrack", "page", "mcp"),
    "zendesk.com": ("zendesk", "page", "mcp"),
    "sentry.io": ("sentry", "page", "mcp"),
    "notion.so": ("notion", "page", "mcp"),
    "notion.com": ("notion", "page", "mcp"),
    "docs.google.com": ("google-docs", "page", "mcp"),
    "drive.google.com": ("google-drive", "page", "mcp"),
    "sharepoint.com": ("sharepoint", "page", "mcp"),
    "figma.com": ("figma", "page", "mcp"),
    "miro.com": ("miro", "page", "mcp"),
    "coda.io": ("coda", "page", "mcp"),
    "airtable.com": ("airtable", "page", "mcp"),
    "api.slack.com": ("slack", "page", "public"),
    # A private channel's address looks like a public one's.
    "slack.com": ("slack", "message", "private"),
    "slack-gov.com": ("slack", "message", "private"),
    "slack-files.com": ("slack", "message", "private"),
    "discord.com": ("discord", "message", "private"),
    "teams.microsoft.com": ("teams", "message", "private"),
    "mail.google.com": ("gmail", "message", "private"),
    "outlook.office.com": ("outlook", "message", "private"),
    "claude.ai": ("claude", "page", None),
    "claude.site": ("claude", "page", "restricted"),
    "gist.github.com": ("github", "page", None),
}
_PUBLIC = """
wikipedia.org stackoverflow.com stackexchange.com serverfault.com superuser.com news.ycombinator.com lwn.net
arxiv.org doi.org rfc-editor.org ietf.org w3.org whatwg.org developer.mozilla.org man7.org gnu.org kernel.org
python.org pypi.org npmjs.com nodejs.org typescriptlang.org react.dev crates.io docs.rs rust-lang.org go.dev
rubygems.org php.net cppreference.com readthedocs.io git-scm.com postgresql.org sqlite.org kubernetes.io
docs.docker.com docs.github.com cli.github.com docs.gitlab.com docs.anthropic.com docs.claude.com code.claude.com
docs.aws.amazon.com learn.microsoft.com developer.apple.com developer.android.com docs.djangoproject.com
"""


class Resource:
    """`ref` is the canonical spelling. `reach` is None when the address does not tell who can open it."""

    def __init__(self, kind: LinkKind, ref: str, service: str | None = None, reach: Reach | None = None) -> None:
        self.kind = kind
        self.ref = ref
        self.service = service
        self.reach = reach
        self.key: str | None = None  # a ticket's: ABC-123, or acme/orders#12
        # On a forge: `host/owner/name` as remotes.py spells it, and which thing in it.
        self.repo: str | None = None
        self.number: int | None = None  # a PR's or an issue's
        self.run: int | None = None  # an Actions run's
        self.commit: str | None = None

    @property
    def identity(self) -> str:
        """Equal for any two spellings of one thing. On GitHub, PRs and issues share their numbers."""
        if self.number is not None:
            return f"{self.repo}{'!' if self.service == 'gitlab' and self.kind == 'pr' else '#'}{self.number}"
        return self.key or self.ref


def resource(target: str) -> Resource:
    """Total: what is neither an address nor a key is taken for a path."""
    text = target.strip()
    text = text[1:-1] if text[:1] + text[-1:] == "<>" else text
    scheme, is_url, rest = text.partition("://")
    if is_url and scheme.lower() in ("http", "https"):
        return _page(scheme.lower(), rest)
    if is_url and scheme.isalnum():
        return Resource("file", rest, reach="local") if scheme.lower() == "file" else Resource("page", text)
    if is_key(text):
        return _ticket(text.upper(), text.upper(), None)
    repo, _, number = text.partition("#")
    if repo.count("/") == 1 and all(repo.split("/")) and repo[0] not in ".~" and _is_number(number):
        return _page("https", f"github.com/{repo}/issues/{number}")
    host, slash, _ = text.partition("/")
    if slash and (host.startswith("www.") or host.endswith((".com", ".org", ".net", ".io", ".app", ".so", ".dev"))):
        return _page("https", text)
    return Resource("file", text, reach="local")


def may_be_a_channel(url: str) -> bool:
    """False for what its address shows to be mail, or a direct or group message."""
    service, path = resource(url).service, url.partition("?")[0].split("/")[3:]
    if service == "slack":
        talks = [part for part in path[1:3] if part.isupper() and part[0] not in "TE"]  # T and E name workspaces
        return bool(talks) and talks[0].startswith("C")
    return service == "teams" or (service == "discord" and "@me" not in path)


def is_key(text: str) -> bool:
    project, _, number = text.partition("-")
    return project.isascii() and project[:1].isalpha() and project.replace("_", "").isalnum() and _is_number(number)


def identity(ref: str) -> str:
    return resource(ref).identity


def _is_number(text: str) -> bool:
    return text.isascii() and text.isdigit() and len(text) < 19


def _ticket(ref: str, key: str, service: str | None) -> Resource:
    found = Resource("ticket", ref, service, "mcp")
    found.key = key
    return found


def _page(scheme: str, rest: str) -> Resource:
    address, _, fragment = rest.partition("#")
    address, _, query = address.partition("?")
    authority, slash, path = address.partition("/")
    authority = authority.rpartition("@")[2].lower()  # a name and password are no part of the address
    host, parts = authority.partition(":")[0].removeprefix("www."), [part for part in path.split("/") if part]
    service, kind, reach = _service_at(host, parts)
    if not service and reach is None and (found := _on_a_forge(scheme, authority, host, parts)):
        return found
    settings = [each for each in query.split("&") if each and not each.startswith(("utm_", "fbclid=", "gclid="))]
    if kind != "message" and (named := _key_in(service, parts, settings)):
        return _ticket(f"{scheme}://{authority}/{named[1]}", named[0], service or "jira")
    ref = f"{scheme}://{authority}{slash}{path}" + (f"?{'&'.join(settings)}" if settings else "")
    found = Resource(kind, ref + (f"#{fragment}" if fragment else ""), service, reach)
    if not service and reach is None and len(parts) >= 2:
        _in_a_repository(found, host, parts)
    return found


def _key_in(service: str | None, parts: list[str], settings: list[str]) -> tuple[str, str] | None:
    """A ticket's key, and the shortest path that opens it."""
    for at, part in enumerate(parts[1:], 1):
        if is_key(part) and (parts[at - 1] == "browse" or (service and parts[at - 1] == "issue")):
            return part.upper(), "/".join((*parts[:at], part.upper()))
    shown = [*(each.removeprefix("selectedIssue=") for each in settings), *parts[-1:]] if service == "jira" else []
    return next(((key.upper(), f"browse/{key.upper()}") for key in shown if is_key(key)), None)


def _on_a_forge(scheme: str, authority: str, host: str, parts: list[str]) -> Resource | None:
    """A PR or an issue. A company's own forge is known by the shape of its paths."""
    at = next((at for at in range(2, len(parts) - 1) if parts[at] in _NUMBERED), None)
    if at is None or not _is_number(number := parts[at + 1].removesuffix(".diff").removesuffix(".patch")):
        return None
    service, kind = _NUMBERED[parts[at]]
    service = "gitlab" if parts[at - 1] == "-" else _FORGES.get(host, service)
    if service in ("github", "gitea") and at != 2:
        return None
    origin = f"https://{host}" if host in _FORGES else f"{scheme}://{authority}"
    ref = "/".join((origin, *parts[: at + 1], str(int(number))))
    found = Resource(kind, ref, service, "git" if kind == "pr" else "mcp")
    name = "/".join(part for part in parts[:at] if part not in ("-", "_git"))
    found.repo, found.number = f"{host}/{name.lower()}", int(number)
    found.key = f"{name}#{found.number}" if kind == "ticket" else None
    return found


def _in_a_repository(found: Resource, host: str, parts: list[str]) -> None:
    """Files, commits and runs go wherever their repository does."""
    what, which, *rest = [part for part in parts[2:] if part != "-"] + [""] * 3
    if (what, which) == ("actions", "runs") and _is_number(rest[0]):
        found.run = int(rest[0])
    elif what == "commit" and len(which) >= 7 and not which.lower().strip("0123456789abcdef"):
        found.commit = which.lower()
    elif host not in _FORGES:
        return
    found.service, found.repo = _FORGES.get(host, "github"), f"{host}/{parts[0]}/{parts[1]}".lower()
    if host in _FORGES and what in ("", "blob", "tree", "src", "commit", "compare", "actions", "releases"):
        found.kind, found.reach = "file" if what == "blob" else "page", "git"


def _service_at(host: str, path: list[str]) -> tuple[str | None, LinkKind, Reach | None]:
    """The service, kind and reach of a page, from its host and the parts of its path."""
    domains = [".".join(host.split(".")[-labels:]) for labels in (3, 2)]
    known = next((_SERVICES[each] for each in domains if each in _SERVICES), None)
    kind: LinkKind
    service, kind, reach = known or (None, "page", None)
    if service == "claude" and {"artifact", "artifacts"} & set(path):
        return service, kind, "restricted"
    if (service == "jira" and path[:1] == ["wiki"]) or host.startswith("confluence."):
        return "confluence", kind, "mcp"
    if host.startswith("jira."):
        return "jira", kind, "mcp"
    if service in ("zendesk", "sentry") and {"tickets", "issues"} & set(path):
        return service, "ticket", reach
    return service, kind, "public" if not service and set(domains) & set(_PUBLIC.split()) else reach
