"""`refresh` with real git and the real gh, against a stand-in for GitHub."""

import shutil
import time

import pytest

from tests.support.github import HOST, ORDERS, github, url  # noqa: F401
from threadline.text import times

pytestmark = pytest.mark.usefixtures("github")
# ruff: noqa: F811


def later(days):
    return {"THREADLINE_NOW": times.stamp(time.time() + days * times.DAY)}


class Work:
    """A thread on the branch fix/login of a repository that is on the stand-in."""

    def __init__(self, machine):
        self.machine = machine
        self.repo = machine.repo("src/orders", branch="fix/login", remote=f"git@{HOST}:{ORDERS}.git")
        self.id = machine.json("new", "Fix login", cwd=self.repo)["thread"]

    def tl(self, *args, **options):
        return self.machine.tl(*args, cwd=self.repo, **options)

    def refreshed(self, **options):
        assert self.tl("refresh", **options).stderr == ""
        return self.machine.json("show", self.id, **options)

    def links(self, *names):
        return [tuple(link.get(name) for name in names) for link in self.refreshed()["links"]]


@pytest.fixture
def work(machine, github):
    return Work(machine)


def test_a_pr_is_found_by_branch_and_a_second_run_appends_nothing(machine, github, work):
    github.pr(12, "fix/login", checks="FAILURE", reviewDecision="CHANGES_REQUESTED", assignees=["dana", "lee"])
    before = machine.json("show", work.id)["last_activity"]
    assert work.links("ref", "status", "checks", "review", "assignee", "title", "own", "by", "session") == [
        (url("pull/12"), "open", "failed", "changes requested", "dana, lee", "A title", True, "tool", None)
    ]
    log = machine.events(work.id)
    assert "1 thread checked, nothing changed" in work.tl("refresh").stdout
    assert machine.events(work.id) == log
    assert machine.json("show", work.id)["last_activity"] == before


def test_its_own_merged_pr_completes_the_thread_and_the_brief_begins_with_it(machine, github, work):
    github.merge(12, "fix/login")
    (work.repo / "scratch.txt").write_text("uncommitted")
    assert "now complete" in work.tl("refresh", "--all").stdout
    shown = machine.json("show", work.id)
    assert (shown["state_reason"], shown["links"][0]["merged_at"]) == ("its PR is merged", "2099-01-01T00:00:00.000Z")
    assert machine.json("board") == {"threads": [], "hidden": {"complete": 1}, "waiting_sessions": []}
    assert f"{url('pull/12')} is merged" in machine.session(work.repo).start().context.splitlines()[2]


def test_old_prs_and_strangers_prs_of_the_same_branch_name_are_not_its_own(github, work):
    github.merge(1, "fix/login", at="2020-01-01T00:00:00Z")
    github.pr(2, "fix/login", source="stranger/orders")
    github.pr(3, "fix/login", source=None)
    github.pr(4, "fix/login", source="me/orders", viewerDidAuthor=True, isDraft=True)
    assert work.links("ref", "status") == [(url("pull/4"), "draft")]


def test_a_pr_is_found_on_a_later_page_and_in_a_forks_parent(github, work):
    github.parents[ORDERS] = "upstream/orders"
    github.pr(1, "fix/login", repo="upstream/orders")
    for number in range(2, 70):
        github.pr(number, "fix/login", repo="upstream/orders", source="stranger/orders")
    assert work.links("ref") == [(url("pull/1", "upstream/orders"),)]
    assert len(github.requests) == 4


def test_linked_prs_and_issues_keep_what_was_said_of_them(github, work):
    github.pr(12, checks="PENDING")
    github.pr(13)
    github.issue(3, assignees=["dana"])
    work.tl("link", url("pull/12/files"), "--title", "My title", "--summary", "Why", "--reach", "public")
    work.tl("link", url("issues/13"))
    work.tl("link", url("issues/3"))
    assert work.links("kind", "title", "summary", "reach", "checks", "assignee", "own") == [
        ("pr", "My title", "Why", "public", "pending", None, None),
        ("pr", "A title", None, "mcp", None, None, None),
        ("ticket", "A title", None, "mcp", None, "dana", None),
    ]
    github.pr(13, title="Renamed")
    github.issue(3, "CLOSED")
    assert work.links("title", "status", "assignee")[1:] == [("Renamed", "open", None), ("A title", "closed", None)]


def test_a_secret_in_a_title_is_not_stored_and_is_no_change(machine, github, work):
    github.pr(12, "fix/login", title="Rotate ghp_" + "a1B2c3D4e5F6" * 3)
    assert work.links("title") == work.links("title") == [("Rotate [secret]",)]
    assert len(machine.events(work.id, "link")) == 1


def test_a_wait_for_a_pr_ends_and_the_thread_rises_until_it_is_seen(machine, github, work):
    github.pr(12)
    work.tl("wait", "pr", f"the API change, {url('pull/12/files#top')}.")
    machine.tl("new", "Newer work")
    assert f"not checked yet: threadline refresh {work.id}" in work.tl("brief", "--json").stdout
    assert len(work.refreshed()["waits"]) == 1
    assert f"checked 2d ago: threadline refresh {work.id}" in work.tl("show", env=later(2.1)).stdout

    github.merge(12)
    shown = work.refreshed()
    assert (shown["waits"], shown["links"], shown["state"]) == ([], [], "open")
    assert [(each["by"], each["note"]) for each in machine.events(work.id, "resolve")] == [("tool", "the PR is merged")]
    assert machine.json("board")["threads"][0]["id"] == work.id
    assert "ended: the PR is merged" in machine.session(work.repo).start().context.splitlines()[2]
    assert machine.json("board")["threads"][0]["id"] != work.id


def test_waits_for_ci_end_with_a_prs_checks_a_run_or_a_commit(machine, github, work):
    github.pr(12, checks="PENDING")
    github.runs["99"] = {"status": "in_progress", "conclusion": None}
    github.commits |= {"0a1b2c3": "EXPECTED", "4d5e6f7": "PENDING"}
    for subject in (url("pull/12/checks"), url("actions/runs/99/job/1"), url("commit/0a1b2c3"), "4d5e6f7", "#12"):
        work.tl("wait", "ci", subject)
    assert len(work.refreshed()["waits"]) == 5
    github.pr(12, checks="SUCCESS")
    github.runs["99"] = {"status": "completed", "conclusion": "timed_out"}
    github.commits |= {"0a1b2c3": "ERROR", "4d5e6f7": "SUCCESS"}
    assert work.refreshed()["waits"] == []
    notes = ["checks passed", "the run ended: timed out", "checks failed", "checks passed", "checks passed"]
    assert [each["note"] for each in machine.events(work.id, "resolve")] == notes


def test_a_wait_for_a_thread_ends_when_its_pr_merges_and_stays_ended(machine, github, work):
    github.merge(12, "fix/login")
    waiter = machine.json("new", "Release")["thread"]
    machine.tl("wait", "thread", work.id, "--thread", waiter)
    machine.tl("refresh", waiter)
    machine.tl("state", "open", work.id)
    shown = machine.json("show", waiter)
    assert (shown["waits"], shown["wait_ended"]) == ([], True)


def test_an_end_that_was_seen_is_not_news_again(machine, work):
    other = machine.json("new", "Release")["thread"]
    work.tl("wait", "thread", other)
    machine.tl("close", other)
    work.tl("note", "seen it")
    assert not work.refreshed()["wait_ended"]
    assert len(machine.events(work.id, "resolve")) == 1


@pytest.mark.parametrize(
    ("trouble", "says"),
    [
        ((401, {"message": "Bad credentials"}), "not logged in"),
        ((403, {"message": "You have exceeded a secondary rate limit."}), "rate limit of"),
        ((429, {"message": "Slow down"}), "rate limit of"),
        ((200, {"errors": [{"type": "RATE_LIMITED", "message": "API rate limit exceeded"}]}), "rate limit of"),
        ((403, {"message": "Resource protected by SAML"}), "refused the request: Resource protected"),
        ((502, "<html>Bad gateway</html>"), "HTTP 502"),
        ((200, "<html>Sign in to the hotel's network</html>"), "no usable answer"),
        ((200, {"data": {"q0": {"found": {"title": 1}}}}), "unknown shape"),
        ((None, None), "cannot be reached"),
        ("no login", "not logged in"),
        ("no gh", "gh is not installed"),
    ],
)
def test_trouble_is_named_and_the_last_facts_are_kept_with_their_age(machine, github, work, trouble, says):
    github.pr(12, "fix/login")
    work.tl("refresh")
    github.merge(12, "fix/login")
    commit, env = machine.commit(work.repo), later(2.1)
    if trouble == "no login":
        env["GH_TOKEN"] = ""
    elif trouble == "no gh":
        env["PATH"] = str(machine.home / "only-git")
        (machine.home / "only-git").mkdir()
        (machine.home / "only-git" / "git").symlink_to(shutil.which("git"))
    else:
        github.trouble = [trouble] * 5
    done = work.tl("refresh", env=env)
    assert says in done.stderr
    assert "keeps the last facts, checked 2d ago" in done.stdout
    assert [link["status"] for link in machine.events(work.id, "link")] == ["open"]
    assert machine.events(work.id, "evidence")[-1]["commit"] == commit
    assert len(github.requests) <= 2


def test_one_missing_pr_does_not_cost_the_others(machine, github, work):
    github.pr(12)
    for target in (url("pull/404"), url("pull/1", "gone/away"), url("pull/12")):
        work.tl("link", target)
    work.tl("wait", "ci", url("actions/runs/5"))
    assert len(machine.json("refresh", work.id)["problems"]) == 3
    assert [link.get("status") for link in machine.json("show", work.id)["links"]] == [None, None, "open"]


def test_many_links_share_requests_and_those_before_a_rate_limit_are_kept(machine, github, work):
    for number in range(1, 31):
        github.pr(number)
    machine.write_log(
        work.id, *({"ts": "2026-01-01", "type": "link", "kind": "pr", "ref": url(f"pull/{n}")} for n in range(1, 31))
    )
    github.trouble = [None, (429, {})]
    work.tl("refresh")
    assert sum("status" in link for link in machine.events(work.id, "link")) == 20
    assert work.links("status") == [("open",)] * 30


def test_a_host_that_gh_does_not_know_is_never_asked(machine, github):
    repo = machine.repo("other", branch="fix", remote="git@forge.localhost:acme/orders.git")
    machine.tl("new", "Elsewhere", cwd=repo)
    assert machine.tl("refresh", cwd=repo).stderr == ""
    machine.tl("link", "https://forge.localhost/acme/orders/pull/1", cwd=repo)
    done = machine.tl("refresh", cwd=repo, env={"GH_ENTERPRISE_TOKEN": "stand-in"})
    assert "gh auth login --hostname forge.localhost" in done.stderr
    assert github.requests == []


def test_a_host_that_gh_is_logged_in_to_is_asked(machine, github, work):
    github.pr(12, "fix/login")
    settings = machine.home / ".config" / "gh"
    settings.mkdir(parents=True)
    (settings / "config.yml").write_text("version: '1'\n")
    (settings / "hosts.yml").write_text(f"{HOST}:\n  user: dev\n  oauth_token: stand-in\n")
    assert len(work.refreshed(env={"GH_HOST": "", "GH_TOKEN": ""})["links"]) == 1


def test_what_is_written_while_github_is_asked_is_not_overwritten(machine, github, work):
    github.pr(12)
    work.tl("link", url("pull/12"))
    session = machine.session(work.repo)
    session.start()
    github.trouble = [lambda: session.tl("link", url("pull/12"), "--summary", "Meanwhile", timeout=10) and None]
    session.tl("refresh")
    assert work.links("summary", "status") == [("Meanwhile", "open")]


def test_refresh_all_leaves_finished_threads_and_other_roots_alone(machine, github, work):
    github.pr(12, state="CLOSED")
    work.tl("link", url("pull/12"))
    assert work.refreshed()["state"] == "complete"
    (machine.store / "client").mkdir()
    machine.configure("[roots.client]\nfolders = ['~/client']\n")
    private = machine.json("link", url("pull/12"), "--root", "client")["thread"]
    github.pr(12)
    github.requests.clear()
    assert machine.json("refresh", "--all")["threads"] == []
    assert github.requests == []
    assert [each["id"] for each in machine.json("refresh", "--root", "client")["threads"]] == [private]
    assert work.refreshed()["state"] == "open"


def test_a_session_that_was_in_a_private_root_must_name_the_root(machine, work):
    (machine.store / "client").mkdir()
    machine.configure("[roots.client]\nfolders = ['~/client']\n")
    session = machine.session(machine.repo("client/shop"))
    session.start()
    assert "--root" in session.tl("refresh", "--all", cwd=work.repo, code=1).stderr
    session.tl("refresh", "--all", "--root", "personal", cwd=work.repo)
    assert [each.get("session") for each in machine.events(work.id, "evidence")] == [None]


def test_a_thread_that_was_lately_forgotten_gets_one_last_look(machine, github, work):
    assert machine.json("refresh", "--all", env=later(90))["threads"] == []
    assert [each["state"] for each in machine.json("refresh", "--all", env=later(22))["threads"]] == ["forgotten"]
    assert machine.json("refresh", "--all", env=later(23))["threads"] == []
    shutil.rmtree(machine.store / "local")
    github.pr(12, "fix/login")
    assert [each["state"] for each in machine.json("refresh", "--all", env=later(23))["threads"]] == ["loose_ends"]


def test_a_dead_link_keeps_its_own_age_and_does_not_stop_the_threads_last_check(github, work):
    for number in (12, 13):
        github.pr(number)
        work.tl("link", url(f"pull/{number}"))
    work.tl("wait", "pr", url("pull/12"))
    work.refreshed()
    del github.items[ORDERS][13]
    assert "#13" in work.tl("refresh", env=later(2.5)).stderr
    shown = work.tl("show", env=later(2.5)).stdout
    assert "checked just now" in shown
    assert "pull/12 A title (open)  [tool, as of just now]" in shown
    assert "pull/13 A title (open) · not found on GitHub  [tool, as of 2d ago]" in shown
    github.pr(13)
    work.tl("refresh")
    assert "not found" not in work.tl("show").stdout


def test_undo_of_a_link_takes_back_what_refresh_made_of_it(github, work):
    github.merge(12)
    work.tl("link", url("pull/12"), "--title", "Right")
    work.tl("link", url("pull/12"), "--title", "Wrong")
    assert work.links("title", "status") == [("Wrong", "merged")]
    work.tl("undo")
    assert work.links("title", "status") == [("Right", "merged")]
    work.tl("undo")
    shown = work.refreshed()
    assert (shown["links"], shown["state"]) == ([], "open")


def test_the_branchs_own_pr_is_found_again_after_its_link_is_undone(github, work):
    github.pr(12, "fix/login")
    work.tl("link", url("pull/12"), "--title", "Wrong")
    work.refreshed()
    work.tl("undo")
    assert work.links("title", "own") == [("A title", True)]


def test_a_merged_thread_is_completed_only_by_what_ends_after_the_merge(machine, github, work):
    github.merge(12, "fix/login", at=times.stamp(time.time()))
    assert work.refreshed()["state"] == "complete"
    merged = machine.json("merge", work.id, machine.json("new", "Audit the logins")["thread"])["thread"]
    machine.tl("refresh", merged)
    assert machine.json("show", merged)["state"] == "open"
    github.merge(13, "fix/login")
    machine.tl("refresh", merged)
    assert machine.json("show", merged)["state"] == "complete"


def test_a_wait_that_refresh_cannot_settle_says_so_when_it_is_recorded(work):
    assert "will not end by itself" in work.tl("wait", "pr", "the review").stdout
    assert "will not end by itself" not in work.tl("wait", "pr", "#12").stdout
