import pytest

from tests.support.repos import pushed_repo, snapshot, squash, tripwire
from threadline.git import merged as merged_module
from threadline.git.merged import default_refs, merged

BRANCH = "fix/login"


def lines(**changed):
    return "".join(f"{changed.get(f'l{number}', number)}\n" for number in range(20))


@pytest.fixture
def forked(machine):
    """Two commits on the branch, and one on main two lines away. main is checked out."""
    repo = machine.repo("orders")
    machine.commit(repo, "app.py", lines())
    machine.git(repo, "checkout", "-q", "-b", BRANCH)
    machine.commit(repo, "app.py", lines(l10="ours"))
    machine.commit(repo, 'new "é" [file].txt')
    machine.git(repo, "checkout", "-q", "main")
    machine.commit(repo, "app.py", lines(l0="more\nlines", l8="theirs"))
    return repo


def test_default_refs(machine):
    repo = pushed_repo(machine, "orders")
    machine.git(repo, "push", "-q", "origin", "main:release/live", "main:feature/main")
    machine.git(repo, "remote", "set-head", "origin", "release/live")
    for name in ("develop", "release/live", "feature/main"):
        machine.git(repo, "branch", name)
    remote = [f"refs/remotes/origin/{name}" for name in ("release/live", "main")]
    assert default_refs(str(repo)) == remote + [f"refs/heads/{name}" for name in ("release/live", "main", "develop")]


def test_unmerged_unknown_and_with_no_default(forked):
    assert [merged(str(forked), rev) for rev in (BRANCH, "nonsense", "--all")] == [None] * 3
    assert merged(str(forked), "main", []) is None


def test_an_ancestor(machine, forked):
    machine.git(forked, "merge", "-q", "--no-edit", BRANCH)
    assert merged(str(forked), BRANCH) == "merged"


def test_rebased_only_once_every_commit_is_there(machine, forked):
    machine.git(forked, "cherry-pick", f"{BRANCH}~")
    assert merged(str(forked), BRANCH) is None
    machine.git(forked, "cherry-pick", BRANCH)
    assert merged(str(forked), BRANCH) == "rebased"


def test_squashed_though_main_moved_before_and_after(machine, forked):
    squash(machine, forked, BRANCH)
    machine.commit(forked, "app.py", "rewritten\n")
    assert merged(str(forked), BRANCH) == "squashed"
    machine.git(forked, "checkout", "-q", BRANCH)
    machine.commit(forked)
    assert merged(str(forked), BRANCH) is None


@pytest.mark.parametrize("squash_first", [False, True])
def test_squashed_with_main_merged_into_the_branch(machine, forked, squash_first):
    if squash_first:
        squash(machine, forked, BRANCH)
    machine.git(forked, "checkout", "-q", BRANCH)
    machine.git(forked, "merge", "-q", "--no-edit", "main")
    if not squash_first:
        assert merged(str(forked), BRANCH) is None
        squash(machine, forked, BRANCH)
    assert merged(str(forked), BRANCH) == "squashed"


def test_work_added_in_a_merge_commit_is_not_merged(machine, forked):
    machine.git(forked, "checkout", "-q", BRANCH)
    machine.git(forked, "merge", "-q", "--no-commit", "main")
    machine.commit(forked, "only-in-the-merge.txt")
    machine.git(forked, "checkout", "-q", "main")
    machine.commit(forked)
    machine.git(forked, "cherry-pick", f"{BRANCH}~2", f"{BRANCH}~")
    assert merged(str(forked), BRANCH) is None


@pytest.mark.parametrize(("ours", "theirs"), [("if a:\n  b\n", "if a:\nb\n"), ("\0one", "\0two")])
def test_a_near_copy_is_not_merged(machine, repo, ours, theirs):
    machine.commit(repo, "file", ours)
    machine.git(repo, "checkout", "-q", "main")
    machine.commit(repo, "file", theirs)
    assert merged(str(repo), BRANCH) is None


def test_empty_commits_and_unrelated_history_are_not_merged(machine, repo):
    machine.git(repo, "commit", "-q", "--allow-empty", "-m", "A plan")
    assert merged(str(repo), BRANCH) is None
    machine.git(repo, "checkout", "-q", "--orphan", "pages")
    machine.commit(repo)
    assert merged(str(repo), "pages") is None


def test_past_its_limits_it_still_finds_a_squash_near_the_fork(machine, forked, monkeypatch):
    for name, value in {"_MOST_OWN_COMMITS": 1, "_MOST_PATHS": 1, "_OLDEST": 2, "_NEWEST": 1}.items():
        monkeypatch.setattr(merged_module, name, value)
    squash(machine, forked, BRANCH)
    for _ in range(4):
        machine.commit(forked, "app.py")
    assert merged(str(forked), BRANCH) == "squashed"


def test_it_writes_nothing_and_runs_no_diff_program(machine, forked):
    program, mark = tripwire(machine)
    squash(machine, forked, BRANCH)
    machine.commit(forked, ".gitattributes", "* diff=x\n")
    for key in ("diff.x.textconv", "diff.x.command", "diff.external", "core.fsmonitor"):
        machine.git(forked, "config", key, program)
    before = snapshot(forked / ".git")
    assert merged(str(forked), BRANCH) == "squashed"
    assert not mark.exists() and snapshot(forked / ".git") == before
