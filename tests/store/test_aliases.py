"""A checkout stays in its root when it is reached through a symlink or moved out, until the person says otherwise."""

import shutil

import pytest

from tests.support.checks import working, worktree
from threadline.store.roots import Roots


@pytest.fixture
def work(machine):
    """The folder of the private root. ~/oss is a syncable root's."""
    for name, *flags in (("work",), ("oss", "--sync")):
        (machine.home / name).mkdir()
        machine.tl("root", "add", name, "--for", machine.home / name, *flags)
    return machine.home / "work"


@pytest.fixture
def root_of():
    return lambda path: Roots().containing(str(path)).name


def link(path, target):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.symlink_to(target)
    return path


@pytest.mark.parametrize(
    ("path", "target"), [("payroll", "big/payroll"), ("clients/acme/payroll", "big/payroll"), ("disk", "big")]
)
def test_what_a_symlink_leads_to_is_the_roots_by_its_real_path_too(machine, work, root_of, path, target):
    payroll = machine.repo("big/payroll")
    way = link(work / path, machine.home / target)
    assert root_of(payroll / "src/new.py") == "work"
    assert root_of(machine.repo("blog")) == "personal"
    way.unlink()
    assert root_of(payroll) == "work"


def test_a_symlink_inside_a_checkout_counts_once_it_is_used(machine, work, root_of):
    library = machine.repo("big/library", branch="fix")
    way = link(machine.repo("work/app") / "vendor/library", library)
    machine.tl("note", "Initech pays late", cwd=way)
    assert (machine.thread_ids(), root_of(library)) == ([], "work")


def test_a_shortcut_to_the_home_or_a_loop_claims_nothing(machine, work, root_of):
    link(work / "home", machine.home)
    link(work / "loop", work / "loop")
    assert root_of(machine.repo("blog")) == "personal"


def test_a_symlink_takes_nothing_out_of_a_private_root(machine, work, root_of):
    assert root_of(link(machine.home / "oss/app", machine.repo("work/app"))) == "work"


@pytest.mark.parametrize("how", ["renamed", "to another disk", "reflog trimmed", "into a syncable root", "twice"])
def test_a_checkout_that_was_moved_out_stays(machine, work, root_of, how):
    old, new = machine.repo("work/deep/app"), machine.home / ("oss/app" if "syncable" in how else "app")
    root_of(machine.home)  # nobody has worked in it yet
    shutil.rmtree(machine.store / "local")
    if how == "to another disk":
        shutil.copytree(old, new)
        shutil.rmtree(old)
    else:
        old.rename(new)
    if how == "reflog trimmed":
        machine.git(new, "reflog", "expire", "--expire=now", "--all")
    if how == "twice":
        root_of(new)
        new = new.rename(machine.home / "oss/later")
    assert root_of(new / "README.md") == root_of(new) == "work"


def test_another_checkout_is_not_taken_for_one_that_has_gone(machine, work, root_of):
    old = machine.repo("work/app")
    root_of(old)
    shutil.rmtree(old)
    assert root_of(machine.repo("app")) == "personal"


def test_a_folder_that_leaves_the_config_leaves_the_root(machine, work, root_of):
    app = machine.repo("work/app")
    assert root_of(app) == "work"
    machine.configure('[roots.work]\nfolders = ["~/job"]\n')
    assert root_of(app) == "personal"


@pytest.mark.parametrize("how", ["moved", "linked"])
def test_sessions_there_are_the_roots_until_the_person_says_otherwise(machine, work, how):
    if how == "moved":
        old = machine.repo("work/payroll", branch="fix")
        working(machine, old, "List the Initech layoffs", "a.py").end()
        payroll = old.rename(machine.home / "payroll")
    else:
        payroll = machine.repo("payroll", branch="fix")
        link(work / "payroll", payroll)
    for place in (payroll, worktree(machine, payroll, "sums")):
        working(machine, place, "Fix the Initech layoff list", "b.py").end()
    held = machine.thread_ids(machine.store / "work/threads")
    assert (machine.thread_ids(), len(held)) == ([], 2)

    assert str(payroll) in machine.json("radar", "--root", "work")["folders"]
    assert f"and, by a symlink or a move, {payroll}" in machine.tl("root", "list").stdout

    machine.tl("root", "add", "personal", "--for", payroll, "--move")
    machine.tl("note", "It is my own now", cwd=payroll)
    assert (machine.thread_ids(), machine.thread_ids(machine.store / "work/threads")) == (held, [])
