import pytest

PR = "https://github.com/acme/orders/pull/12"


def links(machine, repo, *names):
    return [tuple(link.get(name) for name in names) for link in machine.json("show", cwd=repo)["links"]]


def test_link_works_out_the_kind(machine, repo):
    for target in (
        f"{PR}/files",
        "ord-142",
        "README.md",
        "https://acme.slack.com/archives/D01/p1",
        "https://a.example",
    ):
        machine.tl("link", target, cwd=repo)
    assert links(machine, repo, "kind", "ref", "reach") == [
        ("pr", PR, "git"),
        ("ticket", "ORD-142", "mcp"),
        ("file", str(repo / "README.md"), "local"),
        ("message", "https://acme.slack.com/archives/D01/p1", "private"),
        ("page", "https://a.example", None),
    ]


def test_linking_again_keeps_the_facts_that_are_not_given(machine, repo):
    facts = (
        "--title",
        "Fix login",
        "--assignee",
        "dana",
        "--status",
        "open",
        "--reach",
        "public",
        "--summary",
        "Short",
    )
    machine.tl("link", PR, *facts, cwd=repo)
    machine.tl("link", "github.com/Acme/Orders/pull/12#top", "--status", "merged", "--assignee", "", cwd=repo)
    assert links(machine, repo, "ref", "title", "assignee", "status", "reach", "summary") == [
        (PR, "Fix login", None, "merged", "public", "Short")
    ]


def test_a_tickets_key_and_address_are_one_link(machine, repo):
    address = "https://acme.atlassian.net/browse/ORD-142"
    machine.tl("link", "ORD-142", "--title", "Login", cwd=repo)
    machine.tl("link", address, cwd=repo)
    machine.tl("link", "ORD-142", "--status", "Done", cwd=repo)
    assert links(machine, repo, "ref", "title", "status") == [(address, "Login", "Done")]
    assert machine.json("show", "ORD-142")["state"] == "complete"


def test_a_number_means_this_repository(machine):
    repo = machine.repo("orders", branch="fix", remote="git@github.com:acme/orders.git")
    machine.tl("link", "#12", "--kind", "pr", cwd=repo)
    assert links(machine, repo, "kind", "ref") == [("pr", PR)]


def test_a_file_named_like_a_key_is_a_file(machine, repo):
    (repo / "plan-2").write_text("x")
    machine.tl("link", "plan-2", cwd=repo)
    assert links(machine, repo, "kind") == [("file",)]


@pytest.mark.parametrize("words", [[""], ["nonsense"], ["javascript:alert(1)"], ["#12"], [PR, "--reach", "world"]])
def test_a_bad_link_writes_nothing(machine, repo, words):
    machine.tl("link", *words, cwd=repo, code=2)
    assert machine.thread_ids() == []


def test_a_brief_lists_a_ticket_once_however_it_was_linked(machine, repo):
    machine.tl("link", "ORD-142", cwd=repo)
    machine.tl("link", "https://acme.atlassian.net/browse/ORD-142", cwd=repo)
    lines = machine.session(repo).start().context.splitlines()
    assert [line for line in lines if "| link:" in line] == ["| link: https://acme.atlassian.net/browse/ORD-142"]


@pytest.mark.parametrize(("login", "told"), [("me:hunter2", True), ("ghp_" + "a1B2c3D4e5" * 4, True), ("me", False)])
def test_link_says_when_it_leaves_out_a_password(machine, repo, login, told):
    said = machine.tl("link", f"https://{login}@a.example/x:y@z", cwd=repo).stdout
    assert ("password or token in the address was left out" in said) == told
    assert links(machine, repo, "ref") == [("https://a.example/x:y@z",)]
