import os
import shutil

import pytest

from tests.support.repos import make_stat_dirty, pushed_repo, snapshot, tripwire
from threadline.git.run import GitUnavailable
from threadline.git.status import status, unpushed

LFS_CLEAN = """#!/bin/sh
cat > .git/lfs-scratch
echo version https://git-lfs.github.com/spec/v1
echo oid sha256:$(python -c "
import hashlib; print(hashlib.sha256(open('.git/lfs-scratch', 'rb').read()).hexdigest())")
echo size $(wc -c < .git/lfs-scratch)
"""


def test_branch_upstream_and_distance(machine):
    repo = pushed_repo(machine, "orders")
    machine.commit(repo)
    machine.git(repo, "push", "-q")
    machine.git(repo, "reset", "-q", "--hard", "HEAD~")
    machine.commit(repo)
    tip = machine.commit(repo)
    found = status(str(repo))
    assert (found.commit, found.branch, found.upstream) == (tip, "main", "origin/main")
    assert (found.ahead, found.behind, found.changed) == (2, 1, [])


def test_every_kind_of_change_is_listed_by_its_real_name(machine, repo):
    for name in ("moved", "deleted", "uncached"):
        machine.commit(repo, name)
    machine.git(repo, "mv", "moved", "new name")
    machine.git(repo, "rm", "-q", "--cached", "uncached")
    machine.git(repo, "config", "status.showUntrackedFiles", "no")
    (repo / "deleted").unlink()
    (repo / "README.md").write_text("edited")
    (repo / "new").mkdir()
    (repo / "new" / 'é "q"\nx').write_text("x")
    expected = ["README.md", "deleted", "moved", "new name", 'new/é "q"\nx', "uncached"]
    assert sorted(status(str(repo)).changed) == expected


def test_before_the_first_commit_and_on_a_detached_head(machine, repo):
    machine.git(machine.home, "init", "-q", "empty")
    empty = status(str(machine.home / "empty"))
    assert (empty.commit, empty.branch, unpushed(str(machine.home / "empty"))) == (None, "main", 0)
    machine.git(repo, "checkout", "-q", "--detach")
    assert status(str(repo)).branch is None


def test_what_is_not_a_readable_checkout(machine, repo):
    inner = machine.repo("src/orders/inner")
    (inner / ".git" / "HEAD").write_text("junk")
    assert [status(str(path)) for path in (machine.home, machine.home / "gone", inner)] == [None] * 3


def test_missing_git_passes_through(machine, repo, monkeypatch):
    monkeypatch.setenv("PATH", str(machine.home))
    with pytest.raises(GitUnavailable):
        status(str(repo))


def test_a_home_of_dotfiles_is_not_listed_whole(machine):
    machine.git(machine.home, "init", "-q")
    machine.git(machine.home, "config", "status.showUntrackedFiles", "no")
    assert status(str(machine.home)).changed == []


def test_unpushed_counts_commits_on_no_remote(machine):
    repo = pushed_repo(machine, "orders")
    machine.commit(repo)
    machine.git(repo, "checkout", "-q", "-b", "fix")
    machine.commit(repo)
    assert (unpushed(str(repo)), unpushed(str(repo), "main")) == (2, 1)
    machine.git(repo, "push", "-q", "origin", "fix:other-name")
    assert unpushed(str(repo)) == 0


def test_unpushed_with_no_remote_counts_commits_on_no_default_branch(machine, repo):
    machine.commit(repo)
    assert (unpushed(str(repo)), unpushed(str(repo), "main")) == (1, 0)


@pytest.mark.parametrize(
    ("name", "setting", "where"),
    [
        ("x", "clean", "--local"),
        ("x", "process", "--local"),
        ("a=b.C", "clean", "--local"),
        ("lfs", "process", "--global"),
        ("x", "clean", "--global"),
        ("x", "clean", "--worktree"),
        ("x", "clean", "--file=.git/included"),
    ],
)
def test_no_configured_program_runs_and_nothing_is_written(machine, repo, name, setting, where):
    program, mark = tripwire(machine)
    machine.commit(repo, ".gitattributes", f"* filter={name}\n")
    machine.git(repo, "config", "extensions.worktreeConfig", "true")
    if "included" in where:
        machine.git(repo, "config", "include.path", "included")
    machine.git(repo, "config", where, f"filter.{name}.{setting}", f"{program} </dev/null")
    machine.git(repo, "config", where, f"filter.{name}.required", "true")
    machine.git(repo, "config", "core.fsmonitor", f"{program} </dev/null")
    make_stat_dirty(repo / "README.md")
    before = snapshot(repo / ".git")
    assert status(str(repo)).changed == []
    assert not mark.exists() and snapshot(repo / ".git") == before
    machine.git(repo, "-c", "core.fsmonitor=false", "status", code=None)
    assert mark.exists()


def test_a_dirty_submodule_is_seen_without_running_its_filter(machine, repo):
    program, mark = tripwire(machine)
    library = machine.repo("library")
    machine.commit(library, ".gitattributes", "* filter=inner\n")
    machine.git(repo, "submodule", "add", "-q", str(library), "the lib")
    machine.git(repo, "commit", "-q", "-m", "Add the library")
    machine.git(repo / "the lib", "config", "filter.inner.clean", program)
    make_stat_dirty(repo / "the lib" / "README.md")
    before = snapshot(repo / ".git")
    assert status(str(repo)).changed == []
    (repo / "the lib" / "README.md").write_text("LIBRARY\n")
    assert status(str(repo)).changed == ["the lib"]
    assert not mark.exists() and snapshot(repo / ".git") == before


def test_a_touched_lfs_file_is_not_changed_but_an_edited_one_is(machine, repo):
    (machine.home / "lfs-clean").write_text(LFS_CLEAN)
    machine.git(repo, "config", "filter.lfs.clean", f"sh {machine.home}/lfs-clean")
    machine.commit(repo, ".gitattributes", "*.bin filter=lfs\n")
    for name in ("touched.bin", "edited.bin"):
        machine.commit(repo, name, "weights")
    (repo / "edited.bin").write_text("WEIGHTS")
    make_stat_dirty(repo / "touched.bin")
    assert status(str(repo)).changed == ["edited.bin"]


def test_a_copied_checkout_is_clean_under_any_filter(machine, repo):
    machine.git(repo, "config", "filter.upper.clean", "tr a-z A-Z")
    machine.commit(repo, ".gitattributes", "*.txt filter=upper\n")
    for name in ("kept.txt", "edited.txt"):
        machine.commit(repo, name, "secret")
    copy = shutil.copytree(repo, machine.home / "copy")
    (copy / "edited.txt").write_text("public")
    os.utime(copy / ".git" / "index", (1, 1))  # every entry is now racy, so git compares contents
    assert status(str(copy)).changed == ["edited.txt"]
