"""Words that people type."""

import pytest


@pytest.fixture
def sso(machine):
    repo = machine.repo("src/portal", branch="feat/okta-login")
    thread = machine.json("new", "Add SSO for staff", cwd=repo)["thread"]
    machine.tl("link", "https://github.com/acme/portal/pull/412", cwd=repo)
    machine.tl("new", "Add invoices for staff", cwd=machine.repo("src/billing", branch="feat/pdf"))
    return thread


@pytest.mark.parametrize("typed", ["sso", "SSO", "okta", "feat/okta-login", "staff sso", "412", "#412", "PR 412"])
def test_a_thread_answers_to_a_word_of_its_title_or_branch_and_to_its_pull_request(machine, sso, typed):
    assert machine.json("show", typed)["id"] == sso


def test_several_matches_list_the_choices_and_nothing_is_written(machine, sso):
    error = machine.tl("done", "staff", code=2).stderr
    assert "could mean 2 threads" in error and "Add SSO for staff" in error and "Add invoices for staff" in error
    assert len(machine.json("list")["threads"]) == 2


def test_next_status_rename_done_and_list(machine, repo):
    machine.tl("next", "verify", "the", "collisions", cwd=repo)
    assert machine.tl("next", cwd=repo).stdout == "verify the collisions\n"
    assert machine.tl("status", cwd=repo).stdout == machine.tl("brief", cwd=repo).stdout
    machine.tl("rename", "Login", "collisions", cwd=repo)
    machine.tl("rename", "collisions", "Duplicate accounts")
    assert [row["title"] for row in machine.json("list")["threads"]] == ["Duplicate accounts"]
    machine.tl("done", "duplicate")
    assert machine.json("list")["threads"] == []


@pytest.mark.parametrize(
    ("typed", "kind", "text"),
    [
        (["CI to go green"], None, "CI to go green"),
        (["for", "the", "review"], None, "the review"),
        (["human", "a reply"], "human", "a reply"),
        (["vendor", "the quote"], "vendor", "the quote"),
        (["https://github.com/a/b/pull/1"], "pr", "https://github.com/a/b/pull/1"),
    ],
)
def test_a_wait_needs_no_kind(machine, repo, typed, kind, text):
    (event,) = machine.events(machine.json("wait", *typed, cwd=repo)["thread"], "wait")
    assert (event.get("kind"), event["text"]) == (kind, text)


def test_bare_help_fits_a_screen_and_all_has_the_rest(machine):
    short = machine.tl("--help").stdout
    assert len(short.splitlines()) <= 24 and len(short.split("Every day:\n")[1].split("\n\n")[0].splitlines()) == 8
    assert "backfill" not in short and "backfill" in machine.tl("help", "--all").stdout
    assert machine.tl("help", "wait").stdout == machine.tl("wait", "--help").stdout
