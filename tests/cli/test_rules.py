import pytest

from tests.support.checks import working, worktree

RULE = ("never add dependencies", "it ships as one file")
LINE = f"| rule: {RULE[0]}"


@pytest.fixture
def repo(machine):
    return machine.repo("src/orders", branch="fix/login", remote="https://example.com/acme/orders")


def told(machine, folder):
    return machine.session(folder).start().context


def standing(machine, folder):
    return machine.json("search", "--decisions", cwd=folder)["decisions"]


def rules(machine, folder):
    return [decision["what"] for decision in standing(machine, folder) if decision["rule"]]


def test_a_rule_starts_no_work_and_outlives_its_worktree(machine, repo):
    other = worktree(machine, repo, "fix/other", "main")
    said = machine.tl("decide", "--always", *RULE, cwd=other).stdout
    assert said.startswith("rules-of-orders") and "rule recorded [" in said
    assert machine.json("board")["threads"] == []
    machine.git(repo, "worktree", "remove", other)
    assert LINE in told(machine, repo) and "rules-of" not in told(machine, repo)
    assert not machine.json("next", "check the login", cwd=repo)["thread"].startswith("rules-of")
    assert "closed" not in machine.tl("recap").stdout


def test_it_holds_in_another_clone_and_in_no_other_repository(machine, repo):
    machine.tl("decide", "--always", "never use Bazel", "too slow", cwd=repo)
    clone = machine.repo("elsewhere/copy", remote="https://example.com/acme/orders")
    assert "a rule of this repository: never use Bazel" in machine.session(clone).prompt("Set up Bazel").context
    other = machine.repo("src/other", remote="https://example.com/acme/other")
    assert "Bazel" not in told(machine, other) + machine.session(other).prompt("Set up Bazel").context


def test_it_holds_after_the_repository_gets_another_remote(machine, repo):
    machine.tl("decide", "--always", *RULE, cwd=repo)
    machine.git(repo, "remote", "set-url", "origin", "https://example.com/new/orders")
    assert LINE in told(machine, worktree(machine, repo, "fix/other", "main"))
    machine.tl("decide", "--always", "squash every merge", "one commit a change", cwd=repo)
    assert LINE in told(machine, machine.repo("elsewhere/copy", remote="https://example.com/new/orders"))


def test_a_session_that_records_one_stays_on_its_thread(machine, repo):
    session = working(machine, repo, "Fix the login", "login.py")
    session.tl("next", "check the login")
    (work,) = machine.thread_ids()
    session.tl("decide", "--always", *RULE)
    assert session.tl("note", "staging is slow").stdout.startswith(work)
    assert machine.events(work, "decide") == []


def test_giving_it_again_keeps_one(machine, repo):
    machine.tl("decide", "--always", *RULE, cwd=repo)
    assert "already recorded" in machine.tl("decide", "--always", *RULE, cwd=repo).stdout
    machine.tl("decide", "--always", RULE[0], "a better reason", cwd=repo)
    assert [decision["why"] for decision in standing(machine, repo)] == ["a better reason"]


@pytest.mark.parametrize(
    ("has_work", "command", "left"),
    [
        (False, ["resolve", "add dependencies"], []),
        (True, ["resolve", "add dependencies"], []),
        (False, ["undo"], []),
        (True, ["undo"], []),
        (False, ["decide", "--always", "only pure Python", "zipapp", "--replaces", "never add"], ["only pure Python"]),
        (True, ["decide", "only pure Python", "zipapp", "--replaces", "never add"], ["only pure Python"]),
    ],
)
def test_it_can_be_withdrawn_or_replaced(machine, repo, has_work, command, left):
    if has_work:
        machine.tl("next", "check the login", cwd=repo)
    machine.tl("decide", "--always", *RULE, cwd=repo)
    machine.tl(*command, cwd=repo)
    assert rules(machine, repo) == left
    assert RULE[0] not in told(machine, repo)
    assert ("check the login" in machine.tl("board").stdout) == has_work


def test_undo_leaves_a_rule_that_is_older_than_the_last_entry(machine, repo):
    machine.tl("decide", "--always", *RULE, cwd=repo)
    machine.tl("next", "check the login", cwd=repo)
    machine.tl("undo", cwd=repo)
    assert rules(machine, repo) == [RULE[0]]


def test_a_plain_decision_becomes_a_rule(machine, repo):
    machine.tl("decide", *RULE, cwd=repo)
    machine.tl("decide", "--always", *RULE, "--replaces", RULE[0], cwd=repo)
    assert [decision["rule"] for decision in standing(machine, repo)] == [True]


def test_withdrawing_it_also_withdraws_the_correction_that_it_came_from(machine, repo):
    said = ["No, never use Bazel"]
    machine.write_log(
        "old", {"ts": "2026-01-01", "type": "heartbeat", "session": "s", "turn": "answered", "said": said}
    )
    machine.tl("decide", "--always", "never use Bazel", "too slow", cwd=repo)
    assert "withdrew the rule" in machine.tl("resolve", "Bazel", cwd=repo).stdout
    assert "never use" not in machine.session(repo).prompt("Set up Bazel").context


def test_a_bad_one_writes_nothing(machine, repo):
    assert "inside the repository" in machine.tl("decide", "--always", *RULE, cwd=machine.home, code=2).stderr
    machine.tl("decide", "--always", " ", "why", cwd=repo, code=2)
    machine.tl("decide", "--always", *RULE, "--replaces", "no such thing", cwd=repo, code=2)
    assert machine.thread_ids() == []


def test_it_stays_in_its_root_and_holds_no_secret(machine, repo):
    clone = machine.repo("work/orders", remote="https://example.com/acme/orders")
    machine.tl("root", "add", "work", "--for", clone.parent)
    machine.tl("decide", "--always", "never log ghp_" + "a1B2" * 9, "it leaks", cwd=clone)
    assert machine.thread_ids() == [] and "never log" not in told(machine, repo)
    assert "| rule: never log [secret]" in told(machine, clone)
