import os
import shutil
import signal
import threading
import time

import pytest

from tests.support.repos import make_stat_dirty, pushed_repo, squash, tripwire
from threadline.features.radar.git import survey as survey_module
from threadline.features.radar.git.discover import checkouts_under
from threadline.features.radar.git.refs import Refs, _from_files, _from_git
from threadline.features.radar.git.survey import survey
from threadline.git.layout import layout
from threadline.git.status import unpushed


def surveyed(*paths):
    return survey([str(path) for path in paths], lambda _: True, lambda _: False)


def findings(*paths):
    result = surveyed(*paths)
    assert not result.skipped
    return [finding for repository in result.repositories.values() for finding in repository.findings]


def kinds(*paths):
    return sorted((finding.kind, finding.branch) for finding in findings(*paths))


@pytest.fixture
def clone(machine):
    return pushed_repo(machine, "src/orders")


def branch_with_work(machine, repo, name):
    machine.git(repo, "checkout", "-q", "-b", name, "origin/main")
    machine.commit(repo, f"{name}.txt")
    machine.commit(repo, f"{name}.txt")


def test_pushed_work_and_empty_branches_are_safe(machine, clone):
    machine.git(clone, "branch", "nothing-yet")
    branch_with_work(machine, clone, "fix")
    machine.git(clone, "push", "-q", "origin", "fix")
    machine.git(clone, "branch", "earlier", "fix~")
    machine.git(clone, "checkout", "-q", "--detach")
    assert kinds(clone) == []


@pytest.mark.parametrize("packed", [False, True])
def test_unpushed_and_never_pushed_on_any_branch(machine, clone, packed):
    machine.commit(clone)
    branch_with_work(machine, clone, "spike")
    if packed:
        machine.git(clone, "pack-refs", "--all")
    assert [(f.kind, f.branch, f.evidence) for f in findings(clone)] == [
        ("unpushed", "main", "1 unpushed commit"),
        ("never_pushed", "spike", "never pushed: 2 commits on no remote"),
    ]


def test_a_branch_whose_remote_is_gone_is_at_risk_unless_squashed(machine, clone):
    for name in ("landed", "lost"):
        branch_with_work(machine, clone, name)
        machine.git(clone, "push", "-q", "-u", "origin", name)
        machine.git(clone, "push", "-q", "origin", "--delete", name)
    squash(machine, clone, "landed")
    assert kinds(clone) == [("unpushed", "lost"), ("unpushed", "main")]
    machine.git(clone, "push", "-q")
    (found,) = findings(clone)
    assert found.branch == "lost" and "origin/lost is gone" in found.evidence


def test_with_no_time_to_compare_patches_a_branch_stays_at_risk(machine, clone, monkeypatch):
    branch_with_work(machine, clone, "landed")
    squash(machine, clone, "landed")
    machine.git(clone, "push", "-q")
    monkeypatch.setattr("threadline.features.radar.git.unsaved._SECONDS_KEPT_BACK", 99)
    assert kinds(clone) == [("never_pushed", "landed")]


@pytest.mark.parametrize("junk", ["", "a damaged line\n"])
def test_stashes_are_as_old_as_the_oldest(machine, clone, junk):
    for date in ("2020-01-01T00:00:00Z", "2021-01-01T00:00:00Z"):
        (clone / "README.md").write_text(date)
        machine.git(clone, "stash", "push", "-m", date[:4], env={"GIT_COMMITTER_DATE": date})
    with (clone / ".git/logs/refs/stash").open("a") as log:
        log.write(junk)
    (found,) = findings(clone)
    assert (found.evidence, found.since[:4]) == ("2 stashes, the oldest: On main: 2020", "2020")


def test_no_remote_is_one_finding_and_needs_a_commit(machine, repo):
    machine.commit(repo)
    machine.git(machine.home, "init", "-q", "empty")
    assert kinds(repo, machine.home / "empty") == [("no_remote", "fix/login")]


def test_commits_on_a_detached_head(machine, clone):
    machine.git(clone, "checkout", "-q", "--detach")
    machine.commit(clone)
    assert kinds(clone) == [("detached", None)]


@pytest.mark.parametrize(
    ("command", "kind"),
    [("rebase", "paused_rebase"), ("rebase --apply", "paused_rebase"), ("merge", "paused_merge")],
)
def test_paused_operations_keep_their_branch(machine, clone, command, kind):
    machine.commit(clone, "fix.txt")
    machine.git(clone, "checkout", "-q", "-b", "fix", "HEAD~")
    machine.commit(clone, "fix.txt")
    machine.git(clone, "push", "-q", "--all")
    machine.git(clone, *command.split(), "main", code=1)
    assert kinds(clone) == [(kind, "fix"), ("uncommitted", "fix")]


def test_every_linked_worktree_once_wherever_it_is(machine, clone):
    agent, far, gone = clone / ".claude/worktrees/a1", machine.home / "far away", machine.home / "gone"
    for path, branch in ((agent, "agent"), (far, "far"), (gone, "gone")):
        machine.git(clone, "worktree", "add", "-q", "-b", branch, path)
    shutil.rmtree(gone)
    (agent / "draft.py").write_text("x")
    machine.commit(far)
    for start in ([clone], [far, agent, clone]):
        assert sorted((f.kind, f.path) for f in findings(*start)) == [
            ("agent_worktree", str(agent)),
            ("never_pushed", str(far)),
        ]


@pytest.mark.parametrize("name", [".git", ".bare"])
def test_a_bare_clone_is_surveyed_through_its_worktrees(machine, clone, name):
    folder = machine.home / "trees"
    machine.git(machine.home, "clone", "-q", "--bare", clone, folder / name)
    if name != ".git":
        (folder / ".git").write_text(f"gitdir: ./{name}\n")
    machine.git(folder, "fetch", "-q", "origin", "main:refs/remotes/origin/main")
    machine.git(folder, "worktree", "add", "-q", "fix")
    machine.commit(folder / "fix")
    assert kinds(folder) == kinds(folder / "fix") == [("never_pushed", "fix")]


def test_build_output_is_not_work_but_source_with_such_a_name_is(machine, clone):
    machine.commit(clone, "build/release.sh")
    machine.git(clone, "push", "-q")
    noise = ["node_modules/a/b.js", "web/dist/a.js", "target/a", "a/__pycache__/b.pyc", ".DS_Store", "vendor/a.go"]
    for name in [*noise, "src/build/plan.py", "build/release.sh"]:
        (clone / name).parent.mkdir(parents=True, exist_ok=True)
        (clone / name).write_text("x")
    machine.repo("src/orders/third_party/zlib")
    machine.repo("src/orders/src/vendor/yaml")
    assert [f.evidence for f in findings(clone)] == ["2 uncommitted files: build/release.sh, src/build/plan.py"]


def test_a_repository_deep_inside_another_is_its_own_finding(machine, clone):
    inner = machine.repo("src/orders/a/b/c/d/inner")
    assert [(f.kind, f.path) for f in findings(clone)] == [("no_remote", str(inner))]


@pytest.mark.parametrize("damaged", ["HEAD", "index", "config", "refs/heads/other"])
def test_a_damaged_repository_is_skipped(machine, clone, damaged):
    (clone / ".git" / damaged).write_text("1" * 40 if "refs" in damaged else "[junk")
    assert list(surveyed(clone).skipped) == [str(clone)]


@pytest.mark.real_time
def test_a_repository_that_hangs_is_skipped_and_the_rest_are_not(machine, clone, repo_without_remote, monkeypatch):
    monkeypatch.setattr(survey_module, "SECONDS_EACH", 2)
    (clone / ".git/index").unlink()
    os.mkfifo(clone / ".git/index")
    result = surveyed(clone, repo_without_remote)
    assert result.skipped == {str(clone): "no answer in 2 seconds"}
    assert len(result.repositories[f"{repo_without_remote}/.git"].findings) == 1


def survey_with(examine, number, machine, monkeypatch):
    """The reasons, in order, from a survey in which `examine` takes each checkout's number in place of git."""
    monkeypatch.setattr(survey_module, "_examine", lambda each, *_, **__: examine(int(os.path.basename(each.worktree))))
    return list(surveyed(*(machine.home / str(each) for each in range(number))).skipped.items())


def test_each_checkout_gets_its_own_outcome_in_order(machine, monkeypatch):
    assert survey_with(str, 200, machine, monkeypatch) == [(f"{machine.home}/{n}", str(n)) for n in range(200)]
    assert survey_with(str, 0, machine, monkeypatch) == []


def test_stalled_checkouts_do_not_hold_up_the_rest(machine, monkeypatch):
    last_ran = threading.Event()
    outcomes = survey_with(lambda n: str(last_ran.wait(30) if n < 5 else last_ran.set()), 6, machine, monkeypatch)
    assert [reason for _, reason in outcomes] == ["True"] * 5 + ["None"]


def test_an_unexpected_error_reaches_the_caller(machine, monkeypatch):
    with pytest.raises(ZeroDivisionError):
        survey_with(lambda n: str(1 / (n - 1)), 3, machine, monkeypatch)


def test_after_ctrl_c_no_more_checkouts_are_begun(machine, monkeypatch):
    begun = []

    def examine(number):
        begun.append(number)
        time.sleep(0.2)
        if number == 0:
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        return ""

    previous = signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it
    try:
        with pytest.raises(KeyboardInterrupt):
            survey_with(examine, 200, machine, monkeypatch)
    finally:
        signal.signal(signal.SIGINT, previous)
    assert len(begun) < 100


@pytest.fixture
def repo_without_remote(machine):
    return machine.repo("notes")


def test_files_and_git_agree_on_refs_and_remotes(machine, clone):
    machine.git(clone, "remote", "set-head", "origin", "main")
    machine.git(clone, "branch", "a/b/é")
    machine.git(clone, "pack-refs", "--all")
    machine.commit(clone)
    assert _from_files(str(clone / ".git")) == _from_git(str(clone))
    (clone / ".git/more").write_text('[remote "backup"]\nurl = /x\n')
    machine.git(clone, "config", "include.path", "more")
    assert Refs(layout(str(clone))).remotes == ["origin", "backup"]


def test_discovery(machine):
    found = ["code/a", "code/a/ignored/inner", "code/build", "code/.dotfiles", "code/1/2/3/4/5/deep"]
    for name in [*found, "code/a/vendor/lib", "code/a/build/dep", "code/node_modules/x", "code/third_party/y", "out"]:
        (machine.home / name / ".git").mkdir(parents=True)
    (machine.home / "code/link").symlink_to(machine.home / "out")
    (machine.home / "code/loop").symlink_to(machine.home / "code")
    (machine.home / "code/knot").symlink_to("knot")
    listed = checkouts_under(str(machine.home / "code"), float("inf"), lambda _: False, {})
    assert sorted(listed) == sorted(str(machine.home / name) for name in [*found, "out"])


@pytest.mark.parametrize("packed", [False, True])
def test_a_bare_clone_that_tracks_nothing_shows_only_what_was_made_in_it(machine, clone, packed):
    branch_with_work(machine, clone, "theirs")
    branch_with_work(machine, clone, "mine")
    bare = machine.home / "trees.git"
    machine.git(machine.home, "clone", "-q", "--bare", clone, bare)
    tree = machine.home / "mine"
    machine.git(bare, "worktree", "add", "-q", tree, "mine")
    assert kinds(tree) == []
    machine.commit(clone)
    machine.git(tree, "pull", "-q", "origin", "mine")
    assert kinds(tree) == []
    machine.commit(tree)
    machine.git(bare, "branch", "copy", "mine")
    if packed:
        machine.git(bare, "gc", "-q")
    said = "1 commit not known to be on origin: this clone keeps no record of pushes of the branch"
    assert sorted((f.branch, f.evidence) for f in findings(tree)) == [("copy", said), ("mine", said)]
    assert unpushed(str(tree)) == 1
    machine.git(tree, "reflog", "expire", "--expire=now", "--all")
    machine.git(bare, "branch", "-D", "copy")
    assert kinds(tree) == [("never_pushed", "mine")]


def test_a_single_branch_clone_does_not_call_a_pushed_branch_gone(machine, clone):
    narrow = machine.home / "narrow"
    machine.git(machine.home, "clone", "-q", "--single-branch", clone, narrow)
    branch_with_work(machine, narrow, "fix")
    machine.git(narrow, "push", "-q", "-u", "origin", "fix")
    assert [f.evidence.partition(":")[0] for f in findings(narrow)] == ["2 commits not known to be on origin"]


def test_a_pr_that_was_fetched_for_review_is_at_risk_only_for_what_was_added(machine, clone):
    branch_with_work(machine, clone, "theirs")
    machine.git(clone, "push", "-q", "origin", "theirs:refs/pull/1/head")
    machine.git(clone, "fetch", "-q", "origin", "refs/pull/1/head:review")
    machine.git(clone, "checkout", "-q", "review")
    machine.git(clone, "branch", "-D", "theirs")
    assert kinds(clone) == []
    machine.commit(clone)
    assert [f.evidence for f in findings(clone)] == ["never pushed: 1 commit on no remote"]


def test_a_filter_does_not_run_wherever_this_build_of_git_keeps_its_system_config(machine, clone, monkeypatch):
    machine.commit(clone, ".gitattributes", "* filter=crypt\n")
    program, mark = tripwire(machine)
    prefix = machine.home / "brew"
    prefix.mkdir()
    (prefix / "gitconfig").write_text(f'[filter "crypt"]\nclean = {program}\n')
    build = f'GIT_CONFIG_NOSYSTEM=0 GIT_CONFIG_SYSTEM="{prefix}/gitconfig" exec "{shutil.which("git")}" "$@"'
    (prefix / "git").write_text(f"#!/bin/sh\n{build}\n")
    (prefix / "git").chmod(0o755)
    monkeypatch.setenv("PATH", f"{prefix}:{os.environ['PATH']}")
    make_stat_dirty(clone / "README.md")
    assert kinds(clone) == [("unpushed", "main")]
    assert not mark.exists()
    machine.run(prefix / "git", "status", cwd=clone)
    assert mark.exists()


def test_work_fast_forwarded_into_an_unpushed_main_is_reported_once(machine, clone):
    branch_with_work(machine, clone, "fix")
    machine.git(clone, "checkout", "-q", "main")
    machine.git(clone, "merge", "-q", "--ff-only", "fix")
    assert kinds(clone) == [("unpushed", "main")]
