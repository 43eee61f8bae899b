"""A log that cannot be read is never taken for an empty one."""

import os
import shutil

import pytest

from tests.support.checks import hook_errors
from tests.support.machine import BIN
from tests.support.transcripts import Transcript

pytestmark = pytest.mark.long

NEXT = "Verify the live login collisions"
AS_A_USER = ["unshare", "--user"] if os.geteuid() == 0 else []  # root reads anything


@pytest.fixture
def thread(machine, repo):
    thread = machine.json("set", "next", NEXT, cwd=repo)["thread"]
    machine.tl("export", "--obsidian", "vault")
    machine.tl("search", "collisions")
    for log in (machine.threads / thread).glob("*.jsonl"):
        log.chmod(0)
    return thread


def run(machine, *words, **options):
    return machine.run(*AS_A_USER, BIN / "threadline", *words, code=None, **options)


@pytest.mark.parametrize("cached", [True, False])
@pytest.mark.parametrize(
    "command",
    ["export --obsidian ~/vault", "export ID --share -o ~/page.html", "search collisions", "note more", "log ID"],
)
def test_a_command_that_needs_it_fails_and_changes_nothing(machine, repo, thread, command, cached):
    if not cached:
        shutil.rmtree(machine.store / "local")
    done = run(machine, *command.replace("ID", thread).replace("~", str(machine.home)).split(), cwd=repo)
    assert done.returncode == 1 and ".jsonl cannot be read: Permission denied" in done.stderr
    assert machine.thread_ids() == [thread] and not (machine.home / "page.html").exists()
    assert NEXT in (machine.home / "vault" / f"{thread}.md").read_text()


@pytest.mark.parametrize("command", ["board", "show", "brief"])
def test_a_view_says_so(machine, repo, thread, command):
    done = run(machine, command, cwd=repo)
    assert done.returncode == 0 and "cannot be read" in done.stderr


def test_other_places_go_on_and_all_is_back_once_it_can_be_read(machine, repo, thread):
    assert run(machine, "note", "elsewhere", cwd=machine.repo("src/billing")).returncode == 0
    run(machine, "search", "collisions")
    for log in (machine.threads / thread).glob("*.jsonl"):
        log.chmod(0o600)
    assert thread in run(machine, "search", "collisions").stdout
    assert machine.json("note", "more", cwd=repo)["thread"] == thread and hook_errors(machine) == []


def test_backfill_names_a_folder_of_transcripts_that_it_cannot_read(machine, repo):
    Transcript(machine, repo).ask("Fix the login").edit("a.py").path.parent.chmod(0)
    assert "Permission denied" in run(machine, "backfill").stdout
