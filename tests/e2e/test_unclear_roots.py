"""However a work folder is named, and whatever becomes of its checkout, nothing of it reaches the default root."""

import shutil

import pytest

from tests.support.checks import worktree
from tests.support.client import UNSHARE
from tests.support.machine import BIN


@pytest.fixture
def app(machine):
    configure(machine, "~/work")
    return machine.repo("work/acme/app")


def configure(machine, folder, more=""):
    (machine.store / "work").mkdir(parents=True, exist_ok=True)
    machine.configure(f'[roots.work]\nfolders = ["{folder}"]\n{more}')


def counts(machine):
    """How many threads are in `work`, and how many in `personal`."""
    return len(machine.thread_ids(machine.store / "work" / "threads")), len(machine.thread_ids())


def note_after(machine, folder, mishap, env=None):
    return machine.run("sh", "-c", f"{mishap}; threadline note 'the client is Acme'", cwd=folder, env=env, code=None)


@pytest.mark.parametrize("pattern", ["~/work/*", "~/w*/ac?e/", "~/work/**", "~/**/app", "~/work/[a-c]*"])
def test_a_root_takes_a_glob(machine, app, pattern):
    configure(machine, pattern)
    machine.tl("note", "work", cwd=app)
    machine.tl("note", "home", cwd=machine.repo("oss/lib"))
    assert counts(machine) == (1, 1)


@pytest.mark.parametrize("folder", ["~/wrok", "~/clients/*"])
def test_doctor_names_a_folder_that_matches_nothing(machine, app, folder):
    configure(machine, folder)
    assert f"{machine.home}{folder[1:]}, a folder of the root work," in machine.tl("doctor", code=1).stdout


@pytest.mark.long
def test_a_folder_is_known_under_another_name(machine, app):
    """A bind mount gives it two names that no symlink joins, as a disk that ignores case does."""
    (machine.home / "Work").mkdir()
    mounted = [*(each for each in UNSHARE if each != "--net"), "--mount"]
    if machine.run(*mounted, "mount", "--bind", "work", "Work", code=None).returncode:
        pytest.skip("this machine cannot make a mount namespace")
    machine.run(*mounted, "sh", "-ec", f"mount --bind work Work; cd Work/acme/app; {BIN}/threadline note work")
    assert counts(machine) == (1, 0)


MISHAPS = {
    "removed": 'git worktree remove --force "$PWD"',
    "pruned": 'rm -r "$(git rev-parse --git-dir)"',
    "its clone is moved": "mv ~/work/acme ~/work/old",
    "its .git is deleted": "rm .git",
    "its .git is garbled": "echo junk > .git",
}


@pytest.mark.parametrize("mishap", MISHAPS)
@pytest.mark.parametrize("syncs", [False, True])
def test_a_lost_worktree_keeps_its_last_known_root(machine, app, mishap, syncs):
    configure(machine, "~/work/acme/app", f"sync = {str(syncs).lower()}")
    outside = worktree(machine, app, "fix/vat")
    session = machine.session(outside)
    session.start()
    assert note_after(machine, outside, MISHAPS[mishap], session.env).returncode == 0
    assert counts(machine) == (1, 0)


@pytest.mark.parametrize("mishap", ["removed", "its .git is garbled"])
def test_one_that_was_never_seen_is_refused(machine, app, mishap):
    configure(machine, "~/work/acme/app")
    done = note_after(machine, worktree(machine, app, "fix/vat"), MISHAPS[mishap])
    assert (done.returncode, counts(machine)) == (1, (0, 0)) and "the root is unclear" in done.stderr


def test_a_submodule_of_an_outside_worktree_goes_with_the_clone(machine, app):
    configure(machine, "~/work/acme/app")
    outside = worktree(machine, app, "fix/vat")
    machine.git(outside, "submodule", "add", "-q", machine.repo("oss/lib"), "lib")
    machine.tl("note", "work", cwd=outside / "lib")
    assert counts(machine) == (1, 0)


def test_a_new_repository_at_a_lost_worktrees_path_is_its_own(machine, app):
    configure(machine, "~/work/acme/app")
    machine.tl("board", cwd=(outside := worktree(machine, app, "fix/vat")))
    shutil.rmtree(outside)
    machine.tl("note", "home", cwd=machine.repo(outside))
    assert counts(machine) == (0, 1)


def test_a_jj_workspace_goes_with_its_repository(machine, app, conda):
    machine.run("sh", "-ec", "jj git init --colocate; jj workspace add ~/second", cwd=app)
    machine.tl("note", "work", cwd=machine.home / "second")
    assert counts(machine) == (1, 0)
