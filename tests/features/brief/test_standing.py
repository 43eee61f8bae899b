import re

import pytest

from tests.support.checks import working, worktree


def block(machine, folder, source="startup"):
    _, heading, rest = machine.session(folder).start(source).context.partition("Standing decisions")
    return heading + rest


def decide_elsewhere(machine, repo, *decisions, name="old", day=1):
    """In a closed thread of another branch."""
    repo_id = machine.git(repo, "remote", "get-url", "origin").removeprefix("https://")
    events = [{"type": "bind", "worktree": "/gone", "branch": name, "repo": repo_id}]
    events += [{"type": "decide", "what": what, "why": "a reason"} for what in decisions]
    machine.write_log(
        name, *({"ts": f"2026-01-{day:02}", **each} for each in (*events, {"type": "status", "value": "closed"}))
    )


@pytest.fixture
def repo(machine):
    return machine.repo("src/orders", branch="fix/login", remote="https://example.com/acme/orders")


def test_a_start_and_a_compaction_give_this_repositorys_decisions_and_how_to_read_why(machine, repo):
    decide_elsewhere(machine, repo, "Bazel: evaluated, not worth it")
    machine.tl("decide", "no Kafka", "too heavy", cwd=machine.repo("src/other"))
    told = block(machine, repo)
    assert "| Bazel: evaluated, not worth it" in told and "Kafka" not in told and "left out" not in told
    assert block(machine, repo, "compact") == told and told in machine.tl("brief", "--agent", cwd=repo).stdout
    reasons = machine.tl(*re.search(r"threadline (.*) \[", told)[1].split(), cwd=repo).stdout
    assert "why: a reason" in reasons and "Kafka" not in reasons
    machine.configure("standing_decisions = false")
    assert block(machine, repo) == ""


def test_a_withdrawn_one_goes_and_a_dead_end_tangent_comes(machine, repo):
    other = worktree(machine, repo, "fix/other", "main")
    machine.tl("decide", "no Kafka", "too heavy", "--rejects", "Redpanda", cwd=other)
    assert "(rejects Redpanda) no Kafka" in block(machine, repo)
    machine.tl("resolve", "Kafka", cwd=other)
    machine.tl("dead-end", machine.json("dive", "Move the queue to NATS", cwd=other)["thread"], "no persistence")
    assert block(machine, repo).splitlines()[1:-1] == ["| dead end: Move the queue to NATS"]


def test_it_never_crosses_roots(machine, repo):
    decide_elsewhere(machine, repo, "no Kafka")
    clone = machine.repo("work/orders", remote="https://example.com/acme/orders")
    machine.tl("root", "add", "work", "--for", clone.parent)
    assert block(machine, clone) == "" and machine.session(clone).prompt("Use Kafka").context == ""


def test_long_ones_are_shortened_before_any_is_dropped(machine, repo):
    decide_elsewhere(
        machine, repo, *(f"Option{n} for {'the nightly settlement job, ' * 5}ruled out" for n in range(20))
    )
    told = block(machine, repo)
    assert len(told) <= 1500 and "left out" not in told and len(re.findall(r"Option\d+ .*ruled out\n", told)) == 20


def test_of_too_many_the_nearest_stay_and_the_rest_are_counted(machine, repo):
    decide_elsewhere(machine, repo, "no Okta for single sign-on", name="oldest")
    for number in range(10):
        decide_elsewhere(
            machine,
            repo,
            *(f"ruled out library{number}x{n} for the reports" for n in range(40)),
            name=f"t{number}",
            day=2,
        )
    working(machine, repo, "Add single sign-on with Okta", "sso.py").end()
    told = block(machine, repo)
    assert len(told) <= 1500 and told.splitlines()[1] == "| no Okta for single sign-on"
    assert f"and {401 - told.count(chr(10) + '| ')} more left out" in told


def test_a_decision_is_worth_another_look_once_its_file_has_changed(machine, repo):
    def views(folder):
        session = machine.session(folder)
        told = [session.start().context, machine.session(folder).prompt("Upgrade to Rails 8").context]
        asked = (("show", thread), ("search", "--decisions"), ("search", "--file", "Gemfile.lock"))
        return [
            "worth another look: Gemfile.lock" in text
            for text in (*told, *(machine.tl(*each, cwd=folder).stdout for each in asked))
        ]

    machine.commit(repo, "Gemfile.lock", "payments (1.0)\n")
    (repo / "app").mkdir()
    decision = ("stay on Rails 7", "the payments gem pins it", "--rejects", "Rails 8")
    thread = machine.json("decide", *decision, "--while", "../Gemfile.lock", cwd=repo / "app")["thread"]
    (repo / "Gemfile.lock").write_bytes(b"payments (1.0)\r\n")
    assert not any(views(repo))
    other = worktree(machine, repo, "fix/other")
    machine.commit(other, "Gemfile.lock", "payments (2.0)\n")
    assert all(views(other)) and not any(views(repo))
    (repo / "Gemfile.lock").unlink()
    assert all(views(repo))
    assert "nope.lock is not a file" in machine.tl("decide", "a", "b", "--while", "nope.lock", cwd=repo, code=2).stderr


def test_a_secret_among_the_rejected_names_is_not_stored(machine, repo):
    thread = machine.json("decide", "no tokens", "they leak", "--rejects", "ghp_" + "a1B2" * 9, cwd=repo)["thread"]
    assert machine.events(thread, "decide")[0]["rejects"] == ["[secret]"]


def test_rules_lead_then_rejections_then_open_work_and_finished_choices_give_way(machine, repo):
    then = {"THREADLINE_NOW": "2025-12-01T10:00:00Z"}
    machine.tl("decide", "--always", "never add dependencies", "one file", cwd=repo, env=then)
    other = worktree(machine, repo, "fix/other", "main")
    machine.tl("decide", "no Kafka", "too heavy", "--rejects", "Kafka", cwd=other, env=then)
    machine.tl("close", cwd=other, env=then)
    machine.tl("decide", "tests can wait", "it is late", cwd=other)
    for number in range(110):
        decide_elsewhere(machine, repo, f"kept library{number} for the reports", name=f"t{number}", day=2)
    machine.tl("board")
    lines = block(machine, repo).splitlines()[1:]
    assert lines[:3] == ["| rule: never add dependencies", "| (rejects Kafka) no Kafka", "| tests can wait"]
    assert f"and {113 - len(lines[:-1])} more left out" in lines[-1]
