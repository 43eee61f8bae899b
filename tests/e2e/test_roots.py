"""`root add` and `root list`, and what is refused when the roots are in doubt."""

import json
import shutil

import pytest

from tests.support.checks import hook_errors
from tests.support.faults import listed, on_a_terminal


def roots(machine):
    return {root["name"]: root for root in machine.json("root", "list")["roots"]}


def test_a_new_root_is_not_syncable_unless_told(machine):
    assert "no folder" in machine.tl("root", "add", "work", "--for", "~/a", "b").stderr
    machine.tl("root", "add", "oss", "--for", "c", "--path", "Sync/my threads", "--sync")
    assert roots(machine)["work"]["folders"] == [str(machine.home / name) for name in "ab"]
    syncable = [str(machine.store / "personal"), str(machine.home / "Sync" / "my threads")]
    assert machine.tl("root", "list", "--syncable").stdout.splitlines() == syncable
    assert f"work  {machine.store}/work  not syncable" in machine.tl("root").stdout


@pytest.mark.parametrize(
    "before",
    [
        "# why\nnudge = false  # too noisy\n",
        "\ufeff# why\r\n[radar]\r\nignore = []  # too noisy",
        "# why\n[roots.work]\nfolders = [\n  '~/old',  # too noisy\n]\n[radar]\n",
        "# why\nroots.work.folders = ['~/old']  # too noisy\n",
        "# why\nroots = { other = { folders = ['~/old'] } }  # too noisy\n",
        "# why\n[roots]  # too noisy\n",
    ],
)
def test_root_add_keeps_what_the_person_wrote(machine, before):
    machine.store.mkdir()
    (real := machine.home / "dotfiles.toml").write_bytes(before.encode())
    (machine.store / "config.toml").symlink_to(real)
    (machine.store / "work").mkdir()
    odd = machine.home / 'a "b" \\ é'
    machine.tl("root", "add", "work", "--for", odd)
    after = real.read_bytes().decode()
    assert "# why" in after and "# too noisy" in after and after[0] == before[0]
    assert ("\n" not in after.replace("\r\n", "")) == ("\r\n" in before)
    assert roots(machine)["work"]["folders"][-1] == str(odd)
    assert ("~/old" in after) == ("~/old" in before)


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        ("work --for w --path .threadline/personal/w", "inside the syncable root personal"),
        ("work --for w --path link/w", "inside the syncable root personal"),
        ("work --for w --path . --sync", "inside the syncable root work"),
        ("work --for w --path documents", "holds other files"),
        ("work --for taken", "a folder of both"),
        ("work --for .gitconfig", "is not a folder"),
        ("../x --for w", "a root's name"),
        ("local --for w", "a root's name"),
        ("other --for w --sync", "is not syncable"),
        ("other --for w --path elsewhere", "already kept in"),
    ],
)
def test_a_root_that_could_leak_or_clash_is_refused(machine, args, cause):
    machine.configure(config := '[roots.other]\nfolders = ["~/taken"]\n')
    machine.threads.mkdir(parents=True)
    (machine.home / "link").symlink_to(machine.threads.parent)
    (machine.home / "documents" / "taxes").mkdir(parents=True)
    assert cause in machine.tl("root", "add", *args.split(), code=2).stderr
    assert (machine.store / "config.toml").read_text() == config


def test_root_add_lets_the_sandbox_write_there(machine):
    machine.tl("install")
    machine.tl("root", "add", "work", "--for", "w", "--path", "vault")
    settings = json.loads((machine.home / ".claude" / "settings.json").read_text())
    assert str(machine.home / "vault") in settings["sandbox"]["filesystem"]["allowWrite"]


def test_root_add_offers_to_move_the_threads_bound_to_its_folders(machine, repo):
    bound, other = machine.json("note", "acme", cwd=repo)["thread"], machine.json("note", "garden")["thread"]
    add = ["root", "add", "work", "--for", "src"]
    assert f"threadline move {bound} --root work" in machine.tl(*add).stdout
    on_a_terminal(machine, add, "n")
    assert listed(machine, "--root", "work") == []
    assert "Other machines" in on_a_terminal(machine, add, "y")[1]
    assert (listed(machine, cwd=repo), listed(machine)) == ([bound], [other])


def test_root_add_also_offers_threads_that_worked_there_and_are_bound_nowhere(machine, repo):
    parents = [machine.json("new", title, cwd=repo)["thread"] for title in ("Acme billing", "Acme invoices")]
    merged = machine.json("merge", *parents)["thread"]
    at = {"ts": "2026-07-31", "worktree": str(repo)}
    machine.write_log("research", at | {"type": "attach", "session": "s1"})
    elsewhere = at | {"type": "bind", "worktree": str(machine.home / "garden")}
    machine.write_log("went-on-elsewhere", at | {"type": "bind"}, at | {"type": "unbind"}, elsewhere)
    machine.tl("root", "add", "work", "--for", "src", "--move")
    assert machine.thread_ids() == ["went-on-elsewhere"]
    moved = machine.json("board", "--all", "--root", "work")["threads"]
    assert {each["id"] for each in moved} == {*parents, merged, "research"}


def break_the_config(machine):
    machine.configure("[roots.work]\nfolders = [")


def lose_the_config(machine):
    (machine.store / "config.toml").unlink()


def lose_the_config_and_the_caches(machine):
    lose_the_config(machine)
    shutil.rmtree(machine.store / "local")


def overwrite_the_config(machine):
    machine.configure("nudge = false\n")


def lose_the_folder(machine):
    shutil.rmtree(machine.store / "work")


@pytest.mark.parametrize(
    "fault", [break_the_config, lose_the_config, lose_the_config_and_the_caches, overwrite_the_config, lose_the_folder]
)
def test_a_write_never_falls_back_to_the_default_root(machine, repo, fault):
    machine.tl("root", "add", "work", "--for", repo)
    fault(machine)
    cause = "root work is missing" if fault is lose_the_folder else "config.toml"
    assert cause in machine.tl("note", "acme", cwd=repo, code=1).stderr
    session = machine.session(repo)
    session.start()
    session.edit("acme.py")
    assert cause in hook_errors(machine)[-1]
    assert list(machine.store.rglob("*.jsonl")) == []
