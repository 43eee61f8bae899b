import shutil

from tests.support.pool import add_thread, field, logs_of, status
from tests.support.repos import squash


def proposed(machine):
    return [(each["action"], *sorted(each["threads"])) for each in machine.json("review")["proposals"]]


def test_it_proposes_with_reasons_changes_nothing_and_its_commands_work(machine):
    add_thread(machine, "shipped", "Billing export", {"type": "link", "kind": "pr", "ref": "#1", "status": "merged"})
    add_thread(machine, "-it's quiet", "Garden sensors", field("next_action", "order parts"), days=15)
    add_thread(machine, "forgotten", "Piano practice", days=40)
    add_thread(machine, "cache-a", "Cache the search index")
    add_thread(machine, "cache-b", "Search index caching")
    for thread, title in (("ticket-a", "Slow checkout"), ("ticket-b", "Payment timeouts")):
        add_thread(machine, thread, title, {"type": "link", "kind": "ticket", "ref": "ABC-12"})
    before = logs_of(machine)
    assert sorted(proposed(machine)) == [
        ("close", "shipped"),
        ("merge", "cache-a", "cache-b"),
        ("merge", "ticket-a", "ticket-b"),
        ("park", "-it's quiet"),
        ("park", "forgotten"),
    ]
    printed = machine.tl("review").stdout
    assert "quiet for 15 days" in printed and "both have the ticket ABC-12" in printed and "PR" in printed
    assert logs_of(machine) == before
    machine.run("sh", "-e", input="\n".join(line for line in printed.splitlines() if line.startswith("  threadline")))
    assert machine.tl("review").stdout == "Nothing to park, merge or close.\n"


def test_it_leaves_alone_what_is_fresh_awaited_different_or_not_active(machine):
    add_thread(machine, "login", "Add rate limiting to login")
    add_thread(machine, "search", "Add rate limiting to search", days=13)
    add_thread(machine, "waiting", "Contract", {"type": "wait", "kind": "human", "text": "a signature"}, days=60)
    add_thread(machine, "draft", "Add rate limiting to login", status("draft"), days=60)
    assert proposed(machine) == []


def test_it_sees_a_branch_that_was_merged_since(machine, repo):
    thread = machine.json("set", "next_action", "open the PR", cwd=repo)["thread"]
    machine.commit(repo)
    assert proposed(machine) == []
    squash(machine, repo, "fix/login")
    assert proposed(machine) == [("close", thread)]


def test_git_is_asked_once_about_a_checkout_that_many_threads_share(machine, repo, tmp_path):
    machine.git(repo, "checkout", "-q", "main")
    for number in range(12):
        branch = "main" if number % 2 else f"deleted-{number}"
        bind = {"type": "bind", "worktree": str(repo.resolve()), "branch": branch}
        add_thread(machine, f"t{number}", f"Work{number}", bind, {"type": "note", "text": "begun"})
    (tmp_path / "git").write_text(f'#!/bin/sh\necho "$*" >> {tmp_path}/asked\nexec {shutil.which("git")} "$@"\n')
    (tmp_path / "git").chmod(0o755)
    machine.tl("review", env={"PATH": f"{tmp_path}:{machine.env['PATH']}"})
    asked = (tmp_path / "asked").read_text().splitlines()
    assert any(" status " in question for question in asked)
    assert len(asked) == len(set(asked)) < 6
