import pytest
from hypothesis import given
from hypothesis import strategies as st

from threadline.text.kinds import KINDS, REACHES
from threadline.text.resources import identity, resource
from threadline.threads.completion import distinct

PR = "https://github.com/acme/orders/pull/12"


@pytest.mark.parametrize(
    ("target", "kind", "service", "reach"),
    [
        (PR, "pr", "github", "git"),
        ("https://git.acme.example/acme/orders/pull/12", "pr", "github", "git"),
        ("https://gitlab.com/acme/shop/orders/-/merge_requests/7", "pr", "gitlab", "git"),
        ("https://bitbucket.org/acme/orders/pull-requests/7", "pr", "bitbucket", "git"),
        ("https://dev.azure.com/acme/shop/_git/orders/pullrequest/7", "pr", "azure", "git"),
        ("https://github.com/acme/orders/issues/3", "ticket", "github", "mcp"),
        ("https://gitlab.com/acme/orders/-/issues/3", "ticket", "gitlab", "mcp"),
        ("https://github.com/acme/orders/blob/main/pull/12", "file", "github", "git"),
        ("https://github.com/acme/orders/actions/runs/99", "page", "github", "git"),
        ("https://github.com/acme/orders/security/advisories/1", "page", "github", None),
        ("https://gist.github.com/dana/0a1b2c", "page", "github", None),
        ("ORD-142", "ticket", None, "mcp"),
        ("https://acme.atlassian.net/browse/ORD-142", "ticket", "jira", "mcp"),
        ("https://linear.app/acme/issue/ORD-142/fix-login", "ticket", "linear", "mcp"),
        ("https://acme.atlassian.net/wiki/spaces/ENG/pages/1/Plan-2", "page", "confluence", "mcp"),
        ("https://www.notion.so/acme/Plan-0a1b", "page", "notion", "mcp"),
        ("https://docs.google.com/document/d/1a/edit", "page", "google-docs", "mcp"),
        ("https://acme.slack.com/archives/C012AB/p1700", "message", "slack", "private"),
        ("https://acme.slack.com/archives/D012AB/p1700", "message", "slack", "private"),
        ("https://acme.slack.com/archives/G012AB/p1700", "message", "slack", "private"),
        ("https://app.slack.com/client/T01/D012AB", "message", "slack", "private"),
        ("https://discord.com/channels/@me/1/2", "message", "discord", "private"),
        ("https://discord.com/channels/1/2/3", "message", "discord", "private"),
        ("https://claude.ai/code/artifact/0a1b", "page", "claude", "restricted"),
        ("https://claude.ai/chat/0a1b", "page", "claude", None),
        ("https://en.wikipedia.org/wiki/Git", "page", None, "public"),
        ("https://wikipedia.org.acme.example/wiki/Git", "page", None, None),
        ("https://wiki.acme.example/plan", "page", None, None),
        ("docs/plan.md", "file", None, "local"),
        ("file:///srv/plan.md", "file", None, "local"),
    ],
)
def test_kind_service_and_reach(target, kind, service, reach):
    found = resource(target)
    assert (found.kind, found.service, found.reach) == (kind, service, reach)


@pytest.mark.parametrize(
    ("target", "ref", "key"),
    [
        (f"{PR}/files?w=1#diff-0a", PR, None),
        ("http://WWW.GitHub.com/acme/orders/pull/12.diff", PR, None),
        ("<github.com/acme/orders/pull/12/>", PR, None),
        ("https://dana:hunter2@github.com/acme/orders/pull/12", PR, None),
        ("acme/orders#3", "https://github.com/acme/orders/issues/3", "acme/orders#3"),
        ("ord-142", "ORD-142", "ORD-142"),
        ("https://linear.app/acme/issue/ord-142/fix", "https://linear.app/acme/issue/ORD-142", "ORD-142"),
        ("https://a.atlassian.net/boards/1?selectedIssue=ORD-1", "https://a.atlassian.net/browse/ORD-1", "ORD-1"),
        ("https://a.example/p?id=1&utm_source=x#top", "https://a.example/p?id=1#top", None),
    ],
)
def test_the_canonical_ref_and_the_key(target, ref, key):
    assert (resource(target).ref, resource(target).key) == (ref, key)


def test_spellings_of_one_thing_share_an_identity():
    assert identity(PR) == identity("https://github.com/Acme/Orders/issues/12") != identity(f"{PR}3")
    assert identity("https://gitlab.com/a/b/-/issues/1") != identity("https://gitlab.com/a/b/-/merge_requests/1")
    links = [{"ref": "ORD-1"}, {"ref": PR}, {"ref": "https://a.atlassian.net/browse/ORD-1"}]
    assert distinct(links) == [links[2], links[1]]


def test_runs_and_commits_name_their_repository():
    run = resource("https://github.com/Acme/orders/actions/runs/99/job/5")
    assert (run.repo, run.run) == ("github.com/acme/orders", 99)
    assert resource("https://github.com/acme/orders/commit/0A1B2C3").commit == "0a1b2c3"


PIECES = ["https://", "github.com", "a.slack.com", "/", "pull", "-", "1", "²", "#", "?", "@", ":", "browse", "A-1", "."]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=14).map("".join))
def test_any_text_is_some_resource(text):
    found = resource(text)
    assert found.kind in KINDS
    assert found.reach in (*REACHES, None)
