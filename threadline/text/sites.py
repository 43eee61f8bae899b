"""The sites whose addresses say what they hold and who can open them."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Literal

    LinkKind = Literal["pr", "ticket", "page", "message", "file"]
    Reach = Literal["local", "git", "mcp", "restricted", "public", "private"]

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
    "slack.com": ("slack", "message", None),
    "discord.com": ("discord", "message", None),
    "teams.microsoft.com": ("teams", "message", None),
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


def service_at(host: str, path: list[str]) -> tuple[str | None, LinkKind, Reach | None]:
    """The service, kind and reach of a page, from its host and the parts of its path."""
    domains = [".".join(host.split(".")[-labels:]) for labels in (3, 2)]
    known = next((_SERVICES[each] for each in domains if each in _SERVICES), None)
    kind: LinkKind
    service, kind, reach = known or (None, "page", None)
    if service == "slack" and kind == "message":
        # Only a channel's id starts with C. The rest are direct and group messages.
        talks = [part for part in path[1:3] if part.isupper() and part[0] not in "TE"]
        return service, kind, "mcp" if talks and talks[0][0] == "C" else "private"
    if service == "discord" and "@me" in path:
        return service, kind, "private"
    if service == "claude" and {"artifact", "artifacts"} & set(path):
        return service, kind, "restricted"
    if (service == "jira" and path[:1] == ["wiki"]) or host.startswith("confluence."):
        return "confluence", kind, "mcp"
    if host.startswith("jira."):
        return "jira", kind, "mcp"
    if service in ("zendesk", "sentry") and {"tickets", "issues"} & set(path):
        return service, "ticket", reach
    return service, kind, "public" if not service and set(domains) & set(_PUBLIC.split()) else reach
