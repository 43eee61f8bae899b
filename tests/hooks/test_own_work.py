"""A session is told its own work, and little else."""

import time

import pytest

from tests.support.checks import only_thread, record_in, working, worktree
from tests.support.repos import squash
from threadline.text import times

OPTIONS = (
    "There are two ways:\n1. Keep a file beside the import.\n2. Keep a row in `import_cursors`.\nWhich do you want?"
)


@pytest.fixture
def trunk(machine):
    return machine.repo("src/shop")


def finished(machine, repo, request, file):
    session = working(machine, repo, request, file)
    session.bash(f"git add -A && git commit -m '{request}'")
    session.stop("It is committed.")
    session.end()


def unfinished(machine, repo, request="Show totals on the invoice page"):
    session = working(machine, repo, request, "totals.py")
    session.stop("The totals are in.\n\nStill to do:\n- round the totals to cents")
    session.end()


def is_a_brief(text):
    return "\n| goal" in text


def test_a_start_on_main_gets_one_row_and_the_person_the_short_view(machine, trunk):
    unfinished(machine, trunk)
    told = machine.session(trunk).start()
    (row,) = record_in(told.context)
    assert row.startswith(machine.thread_ids()[0]) and "round the totals to cents" in row
    assert "goal" in told.message


@pytest.mark.parametrize(("verb", "label"), [("wait", "waits for"), ("block", "blocked by")])
def test_a_row_with_no_next_step_names_what_holds_the_work_up(machine, trunk, verb, label):
    session = working(machine, trunk, "Show totals on the invoice page", "totals.py")
    session.stop("The totals are in.")
    session.end()
    machine.tl(verb, "the tax rates from finance", "--thread", machine.thread_ids()[0])
    (row,) = record_in(machine.session(trunk).start().context)
    assert f"{label}: the tax rates from finance" in row


@pytest.mark.parametrize(("hours", "is_briefed"), [(2, True), (30, False)])
def test_a_session_that_was_cut_off_within_a_day_is_told_at_once(machine, trunk, hours, is_briefed):
    at = {"THREADLINE_NOW": "2026-07-01T00:00:00.000Z"}
    working(machine, trunk, "Show totals on the invoice page", "totals.py", env=at).kill()
    later = {"THREADLINE_NOW": f"2026-07-0{1 + hours // 24}T{hours % 24:02}:00:00.000Z"}
    assert is_a_brief(machine.session(trunk, env=later).start().context) == is_briefed


@pytest.mark.parametrize("request_", ["go on", "mach weiter", "finish the invoice totals"])
def test_a_request_that_continues_gets_the_brief_once_and_joins(machine, trunk, request_):
    unfinished(machine, trunk)
    session = machine.session(trunk)
    session.start()
    assert session.prompt("hello").context == ""
    assert is_a_brief(session.prompt(request_).context)
    assert session.edit("rounding.py").context == ""
    assert len(only_thread(machine)["sessions"]) == 2


def test_go_on_means_the_latest_work_even_if_it_is_finished(machine, trunk):
    unfinished(machine, trunk)
    machine.git(trunk, "stash", "-u")
    finished(machine, trunk, "Add a dark theme with a toggle", "theme.py")
    session = machine.session(trunk)
    session.start()
    assert "goal: Add a dark theme" in session.prompt("now push it").context


def test_a_follow_up_is_pointed_to_finished_work_in_any_worktree_and_new_work_to_nothing(machine, trunk):
    finished(machine, worktree(machine, trunk, "theme"), "Add a dark theme with a toggle", "theme.py")
    machine.git(trunk, "merge", "theme")
    finished(machine, trunk, "Put the logo in the footer", "footer.py")
    follow_up, new = machine.session(trunk), machine.session(trunk)
    assert record_in(follow_up.start().context) == record_in(new.start().context) == []
    (row,) = record_in(follow_up.prompt("The dark theme toggle forgets its state after a reload").context)
    assert "Add a dark theme with a toggle · merged" in row and row.endswith("ended: It is committed.")
    assert follow_up.prompt("The dark theme toggle also flickers").context == ""
    assert new.prompt("Send a weekly digest of new comments by mail").context == ""


@pytest.mark.parametrize("branch", [None, "importer"])
def test_a_session_that_only_talked_is_told_and_binds_nothing_until_work_follows(machine, branch):
    repo = machine.repo("src/shop", branch=branch)
    talk = working(machine, repo, "How could we make the importer resumable?")
    talk.stop(OPTIONS)
    talk.kill()
    session = machine.session(repo)
    assert "import_cursors" in session.start().context + session.prompt("go with option 2").context
    session.stop(OPTIONS.replace("two ways", "two ways to do that"))
    assert only_thread(machine)["places"] == []
    session.prompt("yes")
    session.edit("cursor.py")
    assert len(only_thread(machine)["places"]) == 1


@pytest.mark.parametrize("branch", [None, "reviewer"])
def test_a_plan_accepted_with_a_cleared_context_keeps_its_thread(machine, branch):
    repo = machine.repo("src/shop", branch=branch)
    first = working(machine, repo, "I cannot see whether the background reviewer is running. Never block the turn.")
    plan = "# Status notifications\n\nPrint a system message when a review starts, and another when it ends."
    refusal = "The user doesn't want to proceed with this tool use."
    first.use_tool("ExitPlanMode", {"plan": plan}, refusal, failed=True)
    first.record("user", [{"type": "text", "text": "[Request interrupted by user for tool use]"}])
    first.end("clear")
    second = machine.session(repo, process=first.process)
    told = second.start("clear").context
    pointer = (
        f"If you need specific details from before exiting plan mode, read the full transcript at: {first.transcript}"
    )
    told += second.prompt(f"Implement the following plan:\n\n{plan}\n\n{pointer}").context
    assert "Never block the turn" in told and "interrupted" not in told
    second.edit("notify.py")
    assert len(only_thread(machine)["sessions"]) == 2


@pytest.mark.parametrize("how", ["files", "commits"])
def test_work_that_was_branched_by_hand_is_the_new_branchs(machine, trunk, how):
    session = working(machine, trunk, "Chain existing git hooks", "hooks.py")
    if how == "commits":
        session.bash("git add -A && git commit -m 'Chain hooks'")
    session.stop("Still to do:\n- document the chaining")
    session.end()
    machine.git(trunk, "switch", "-c", "better-hooks")
    if how == "commits":
        machine.git(trunk, "branch", "-f", "main", "HEAD~")
    else:
        machine.commit(trunk, "hooks.py", "chained\n")
    successor = machine.session(trunk)
    assert is_a_brief(successor.start().context)
    assert only_thread(machine)["sessions"][-1]["joined"] == f"the branch has its {how}"
    successor.end()
    working(machine, trunk, "go on", "chaining.md").stop()
    assert sorted(only_thread(machine)["evidence"]["files"]) == ["chaining.md", "hooks.py"]


@pytest.mark.parametrize(("request_", "threads"), [("review the changes", 1), ("Send a weekly digest by mail", 2)])
def test_where_leftovers_came_along_to_a_branch_days_later_the_request_decides(machine, trunk, request_, threads):
    days_ago = {"THREADLINE_NOW": times.stamp(time.time() - 2 * times.DAY)}
    earlier = working(machine, trunk, "Chain existing git hooks", "hooks.py", env=days_ago)
    earlier.stop()
    earlier.end()
    machine.git(trunk, "switch", "-c", "later")
    machine.commit(trunk, "hooks.py", "chained\n")
    session = machine.session(trunk)
    (row,) = record_in(session.start().context)
    assert "Chain existing git hooks" in row
    assert is_a_brief(session.prompt(request_).context) == (threads == 1)
    session.edit("more.py")
    assert len(machine.thread_ids()) == threads


def test_work_that_git_shows_to_be_finished_is_not_the_row_at_a_start(machine, trunk):
    session = working(machine, trunk, "Put the logo in the footer", "footer.py")
    session.stop("It is there.")
    session.end()
    machine.commit(trunk, "footer.py", "by hand\n")
    assert record_in(machine.session(trunk).start().context) == []


def test_a_later_branch_that_changes_the_same_file_is_other_work(machine, trunk):
    unfinished(machine, trunk)
    machine.commit(trunk, "totals.py", "by hand\n")
    machine.git(trunk, "switch", "-c", "discounts")
    machine.commit(trunk, "totals.py", "with discounts\n")
    assert not is_a_brief(machine.session(trunk).start().context)


def test_after_a_commit_an_unrelated_request_is_a_new_thread_and_a_follow_up_is_not(machine, trunk):
    session = machine.session(trunk)
    session.start()
    for request, file in (("Fix the typo in the pricing footer", "p.html"), ("Now add a cookie banner", "b.js")):
        session.prompt(request)
        session.edit(file)
        session.bash(f"git add -A && git commit -m '{request}'")
        session.stop("It is committed.")
    session.prompt("Make its button bigger")
    session.edit("b.css")
    session.stop()
    session.end()
    files = sorted(machine.json("show", thread)["evidence"]["files"] for thread in machine.thread_ids())
    assert sorted(map(sorted, files)) == [["b.css", "b.js"], ["p.html"]]


@pytest.mark.parametrize(("is_committed", "threads"), [(True, 2), (False, 1)])
def test_a_commit_by_hand_ends_a_task_too(machine, trunk, is_committed, threads):
    session = working(machine, trunk, "Fix the typo in the pricing footer", "p.html")
    session.stop()
    if is_committed:
        machine.git(trunk, "add", "-A")
        machine.git(trunk, "commit", "-m", "Fix the footer")
    session.prompt("Now add a cookie banner")
    session.edit("b.js")
    session.stop()
    assert len(machine.thread_ids()) == threads


@pytest.mark.parametrize("request_", ["go on", "remove the single-fix endpoint"])
def test_a_step_for_after_the_merge_reaches_the_next_session_on_main(machine, repo, request_):
    session = working(machine, repo, "Batch the GPS fixes", "batch.go")
    session.bash("git add -A && git commit -m 'Batch the GPS fixes'")
    session.tl("next", "--add", "after the merge, remove the single-fix endpoint")
    session.stop()
    session.end()
    squash(machine, repo, "fix/login")
    session = machine.session(repo)
    session.start()
    assert "after the merge, remove the single-fix endpoint" in session.prompt(request_).context
    session.edit("api.go")
    assert "no step is left" in session.tl("resolve", "single-fix endpoint").stdout
    assert len(only_thread(machine)["sessions"]) == 2


@pytest.mark.parametrize("request_", ["go on", "finish the rename"])
def test_going_on_with_a_request_that_was_cut_off_leaves_the_other_steps(machine, repo, request_):
    session = working(machine, repo, "Mail the stock report every Monday", "stock.py")
    session.stop("The job is written.\n\nStill to do:\n- add the crontab line")
    session.prompt("Rename the Customer model to Client")
    session.edit("client.py")
    session.kill()
    session = working(machine, repo, request_, "order.py")
    session.stop("It is renamed everywhere.")
    assert "add the crontab line" in machine.tl("next", cwd=repo).stdout


def test_resolve_names_the_thread_that_has_the_step_and_leaves_the_request_in_hand(machine, trunk):
    other = machine.json("next", "--add", "delete the 41 duplicate subscribers", cwd=trunk)["thread"]
    request = "I ran the migration on staging, and it is fine. Now get rid of the duplicate subscribers"
    session = machine.session(trunk)
    session.start()
    session.tl("new", "Clean up staging")
    session.prompt(request)
    session.edit("dedupe.py")
    assert f"--thread {other}" in session.tl("resolve", "duplicate subscribers", code=2).stderr


def test_a_step_that_was_ticked_off_is_due_again_after_more_work(machine, repo):
    answer = "It is added.\n\nNext steps:\n- run the migration on staging"
    session = working(machine, repo, "Add a column for the tax rate", "0042.sql")
    session.stop(answer)
    machine.tl("resolve", "migration on staging", cwd=repo)
    session.prompt("What is left?")
    session.stop(answer)
    assert "run the migration" not in machine.tl("next", cwd=repo, code=None).stdout
    session.end()
    working(machine, repo, "Add a column for the VAT id", "0043.sql").stop(answer)
    assert "run the migration" in machine.tl("next", cwd=repo).stdout


def resumed(machine, session):
    again = machine.session(session.cwd, id=session.id)
    told = again.start("resume").context
    again.end()
    return told


def test_a_resume_is_told_only_what_has_changed(machine, repo):
    session = working(machine, repo, "Add invoice retries", "retry.py")
    session.stop()
    session.end()
    assert resumed(machine, session) == ""
    machine.tl("decide", "three tries at most", "the provider bans us", cwd=repo)
    assert record_in(resumed(machine, session)) == ["decided: three tries at most: the provider bans us"]
    assert resumed(machine, session) == ""
    other = working(machine, repo, "Back off between the retries", "backoff.py")
    other.stop()
    other.end()
    assert is_a_brief(resumed(machine, session))


def test_a_resumed_session_with_no_thread_is_not_pointed_anywhere_again(machine, trunk):
    unfinished(machine, trunk)
    session = working(machine, trunk, "What is a mutex?")
    session.stop("A lock.")
    session.end()
    again = machine.session(trunk, id=session.id)
    assert again.start("resume").context == again.prompt("go on").context == ""
