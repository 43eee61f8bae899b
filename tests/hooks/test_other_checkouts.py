"""The right thread in a monorepo, a submodule, an aliased or moved clone, a reftable, jj and a rebuilt container."""

import time

import pytest

from tests.support.checks import brief_at_go_on, next_brief, only_thread, working
from threadline.features.tracking import salvage
from threadline.sessions import state_files
from threadline.system import liveness
from threadline.text import times

BILLING, MAPS = "Add VAT to the invoices", "Cache the route tiles"


def work(machine, folder, request, *files):
    session = working(machine, folder, request, *files)
    session.stop()
    session.end()


@pytest.mark.parametrize("in_git", [True, False])
@pytest.mark.parametrize("from_the_top", [True, False])
def test_the_folder_where_a_session_starts_is_evidence(machine, in_git, from_the_top):
    top = machine.repo("src/mono") if in_git else machine.home / "src" / "mono"
    for name, request in (("billing", BILLING), ("maps", MAPS)):
        (top / name).mkdir(parents=True)
        work(machine, top if from_the_top else top / name, request, top / name / "main.py")
    (top / "docs").mkdir()
    assert "goal" not in brief_at_go_on(machine, top / "docs")
    assert f"goal: {BILLING}" in brief_at_go_on(machine, top / "billing")
    work(machine, top / "billing", "continue", "vat.py")
    sessions = {
        row["title"]: len(machine.json("show", row["id"])["sessions"]) for row in machine.json("board")["threads"]
    }
    assert sessions == {BILLING: 2, MAPS: 1}


def test_one_edit_next_door_does_not_claim_that_folder(machine):
    top = machine.repo("src/mono")
    work(machine, top, BILLING, "billing/vat.py")
    work(machine, top, MAPS, "maps/a.py", "maps/b.py", "billing/package.json")
    assert f"goal: {BILLING}" in brief_at_go_on(machine, top / "billing")


@pytest.mark.parametrize("walks_in", [False, True])
def test_work_in_a_submodule_is_its_parents(machine, repo, walks_in):
    machine.git(repo, "submodule", "add", "-q", machine.repo("oss/lib"), "vendor/lib")
    session = working(machine, repo, BILLING)
    if walks_in:
        session.cd(repo / "vendor/lib")
    session.edit(repo / "vendor/lib/vat.py")
    session.stop()
    session.end()
    assert "files edited: vendor/lib/vat.py" in next_brief(machine, repo)


def test_a_clone_under_an_ssh_alias_is_the_same_repository(machine):
    (ssh := machine.home / ".ssh").mkdir()
    (ssh / "config").write_text("Include extra/*\nHost other\n  HostName example.org\n")
    (ssh / "extra").mkdir()
    (ssh / "extra" / "work").write_text("Host gh-* !gh-old  # mine\n\tHostName=github.com\n")
    work(machine, machine.repo("a", "vat", "https://github.com/acme/shop.git"), BILLING, "vat.py")
    assert BILLING in next_brief(machine, machine.repo("b", "vat", "git@gh-work:acme/shop.git"))
    assert "goal" not in next_brief(machine, machine.repo("c", "vat", "git@other:acme/shop.git"))


@pytest.mark.parametrize("branch", [None, "vat"])
def test_a_checkout_that_has_moved_is_not_gone(machine, branch):
    work(machine, before := machine.repo("src/shop", branch), BILLING, "vat.py")
    after = before.rename(before.with_name("store"))
    for _ in range(2):
        brief = brief_at_go_on(machine, after)
        assert BILLING in brief and "dirty" in brief and "gone" not in brief and "not in this checkout" not in brief


@pytest.fixture
def reftable(machine, conda):
    machine.git(machine.home, "config", "--global", "init.defaultRefFormat", "reftable")
    repo = machine.repo("src/shop", "vat")
    assert (repo / ".git" / "reftable").is_dir()
    work(machine, repo, BILLING, "vat.py")
    machine.commit(repo, "vat.py")
    return repo


def test_with_a_reftable_a_renamed_branch_keeps_its_thread(machine, reftable):
    machine.git(reftable, "branch", "-m", "tax")
    assert f"goal: {BILLING}" in next_brief(machine, reftable)


def test_with_a_reftable_a_name_that_is_used_again_inherits_none(machine, reftable):
    machine.run("sh", "-ec", "git switch -q main; git branch -qD vat", cwd=reftable)
    machine.git(reftable, "switch", "-qc", "vat", env={"GIT_COMMITTER_DATE": f"{int(time.time()) + 5} +0000"})
    assert "goal" not in next_brief(machine, reftable)


@pytest.fixture
def jj(machine, conda):
    repo = machine.repo("src/shop")
    machine.env |= {"JJ_USER": "Dev", "JJ_EMAIL": "dev@example.com"}
    machine.run("jj", "git", "init", "--colocate", cwd=repo)
    return repo, lambda line: machine.run("sh", "-ec", line, cwd=repo)


@pytest.mark.parametrize("then", ["jj describe -m Work", "jj commit -m Work"])
def test_with_jj_each_bookmark_has_its_own_thread(machine, jj, then):
    repo, run = jj
    for name, request in (("vat", BILLING), ("tiles", MAPS)):
        run(f"jj new main; jj bookmark create {name} -r @")
        work(machine, repo, request, f"{name}.py")
        run(then)
    run("jj new vat")
    assert f"goal: {BILLING}" in next_brief(machine, repo) and len(machine.thread_ids()) == 2


def test_with_jj_a_bookmark_that_is_made_later_or_renamed_finds_its_thread(machine, jj):
    repo, run = jj
    for name, request in (("vat", BILLING), ("tiles", MAPS)):
        run("jj new main")
        work(machine, repo, request, f"{name}.py")
        run(f"jj bookmark create {name} -r @")
    for step in ("jj edit vat", "jj bookmark rename vat tax"):
        run(step)
        assert f"goal: {BILLING}" in next_brief(machine, repo)


def test_with_jj_the_radar_reports_work_under_its_bookmark(machine, jj):
    repo, run = jj
    run("echo a > a; jj bookmark create vat -r @; jj describe -m One")
    assert "uncommitted" not in machine.tl("radar", repo).stdout
    run("jj new; echo b > b; jj commit -m Two")
    report = machine.tl("radar", repo, env={"THREADLINE_NOW": times.stamp(time.time() + 9 * times.DAY)}).stdout
    assert "detached" not in report and "1 commit on no bookmark" in report


@pytest.mark.parametrize(("silence", "is_salvaged"), [(-30, False), (30, True)])
def test_a_session_from_before_its_container_was_rebuilt_is_salvaged(machine, repo, monkeypatch, silence, is_salvaged):
    session = working(machine, repo, BILLING, "vat.py")
    stored = state_files.load(session.id)
    stored.process.id = (7, "1234", "pid:[1]")
    stored.process.seen = times.stamp(time.time() - 100 - silence)
    state_files.save(stored)
    monkeypatch.setattr(liveness, "age_of_namespace", lambda: 100)
    salvage.salvage_at_a_start(str(repo), "a-new-session", "")
    assert only_thread(machine)["sessions"][0]["cut_off"] == is_salvaged


def test_without_proc_a_process_id_that_is_used_again_is_another_process(machine, monkeypatch):
    exists = liveness.os.path.exists
    monkeypatch.setattr(liveness.os.path, "exists", lambda path: not str(path).startswith("/proc") and exists(path))
    pid, start, namespace = liveness.identify(machine.session(machine.home).process.pid)
    assert liveness.is_alive((pid, start, namespace))
    assert not liveness.is_alive((pid, "Thu Jan 1 00:00:00 2026", namespace))
