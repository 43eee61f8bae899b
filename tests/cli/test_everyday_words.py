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
        (["Dana", "--until", "monday"], None, "Dana"),
        (["Bob", "to", "review", "it"], None, "Bob to review it"),
        (["CI", "to", "go", "green"], "ci", "CI to go green"),
        (["CI", "--until", "friday"], "ci", "CI"),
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


def test_several_words_are_one_name_unless_they_fit_no_one_thread(machine, sso):
    assert machine.json("show", "PR", "412")["id"] == machine.json("show", "staff", "okta")["id"] == sso
    assert [each["thread"] for each in machine.json("done", "sso", "staff")["threads"]] == [sso]
    machine.tl("reopen", "sso")
    assert len(machine.json("done", "sso", "invoices")["threads"]) == 2


@pytest.mark.parametrize("subject", ["okta", "the SSO login", "PR 412"])
def test_an_agent_is_asked_about_a_thread_by_the_same_words(machine, sso, repo, subject):
    assert sso in machine.session(repo).prompt(f"where did I leave off on {subject}?").context


def test_a_next_step_that_is_another_threads_name_says_so(machine, sso, repo):
    assert "next --thread sso" in machine.tl("next", "sso", cwd=repo).stderr
    assert machine.tl("next", "deploy", cwd=repo).stderr == ""


def test_a_standing_decision_is_replaced_from_a_later_thread(machine, repo):
    first = machine.json("decide", "ruled out Redis", "ops will not run it", cwd=repo)["thread"]
    machine.tl("done", first)
    machine.git(repo, "checkout", "-q", "-b", "feat/lock")
    assert machine.json("decide", "use Redis", "ops agreed", "--replaces", "out Redis", cwd=repo)["thread"] != first
    assert [each["what"] for each in machine.json("search", "--decisions", cwd=repo)["decisions"]] == ["use Redis"]
    machine.tl("decide", "use Kafka", "why not", "--replaces", "Pulsar", cwd=repo, code=2)


def test_a_question_that_is_resolved_with_no_answer_says_so(machine, repo):
    machine.tl("ask", "Pin everything, or use ranges?", cwd=repo)
    assert "no answer" in machine.tl("resolve", "ranges", cwd=repo).stdout
