"""A fork that names its original is read after it, whatever the times of their files, and in whichever process."""

import os
import time

import pytest

from tests.support.checks import only_thread
from tests.support.context import context
from tests.support.other_transcripts import Rollout
from threadline.features.backfill import past_sessions
from threadline.features.backfill.backfill import backfill
from threadline.text import times


@pytest.fixture(params=["original first", "fork first", "original older than --since", "read ahead"])
def run(request, monkeypatch):
    def read_ahead(read, sessions):
        """As workers do: each session is read before the caller has taken any."""
        return iter([read(past) for past in sessions])

    if request.param == "read ahead":
        monkeypatch.setattr(past_sessions, "_WORTH_PROCESSES", 0)
        monkeypatch.setattr(past_sessions, "read_ahead", read_ahead)

    def run(*sessions):
        now = time.time()
        for number, session in enumerate(sessions[::-1] if request.param == "fork first" else sessions):
            os.utime(session.path, (now, now - 5000 + 2000 * number))
        return backfill(context(), since=times.stamp(now - 4000) if "--since" in request.param else "")

    return run


def fork_of(original):
    fork = Rollout(original.machine, original.cwd, forked_from_id=original.id)
    fork.clock = original.clock + 10
    return fork


def words_in(folder):
    return "".join(path.read_text() for path in folder.rglob("*.jsonl"))


def test_what_the_original_had_seen_of_a_private_root_keeps_its_forks_there(machine, repo, run):
    (machine.store / "work").mkdir(parents=True)
    machine.configure('[roots.work]\nfolders = ["~/src/acme"]\n')
    billing = machine.repo("src/acme/billing")
    original = Rollout(machine, repo).request("How does billing do it?")
    original.call("exec_command", {"cmd": f"cat {billing}/README.md"}, "a banner").answer("With a banner.")
    fork = fork_of(original).request("Copy the GLOBEX banner").edit(repo / "a.css").answer("Copied.")
    its_fork = fork_of(fork).request("And the INITECH footer").edit(repo / "b.css").answer("Copied.")
    run(original, fork, its_fork)
    for word in ("GLOBEX", "INITECH"):
        assert word not in words_in(machine.store / "personal") and word in words_in(machine.store / "work")


def test_the_original_keeps_the_records_that_its_fork_copied(machine, repo):
    original = Rollout(machine, repo).request("Make the importer resumable").edit(repo / "a.py").answer("Done.")
    original.request("Use Redis for the lock").answer("It uses Redis.").event("thread_rolled_back", num_turns=1)
    fork = fork_of(original)
    fork.path.write_text(fork.path.read_text() + original.path.read_text())
    fork.request("Add a progress line").edit(repo / "b.py").answer("Added.")
    os.utime(fork.path, (0, time.time() - 60))
    machine.tl("backfill")
    beats = machine.events(only_thread(machine)["id"], "heartbeat")
    assert [(beat["session"], beat["said"]) for beat in beats] == [
        (original.id, ["Make the importer resumable"]),
        (fork.id, ["Add a progress line"]),
    ]
    assert machine.json("backfill")["sessions"] == 0


def test_sessions_that_name_each_other_are_both_read(machine, repo):
    for own, other in (("one", "two"), ("two", "one")):
        Rollout(machine, repo, own, forked_from_id=other).request(f"Fix bug {own}").edit(repo / f"{own}.py")
    assert machine.json("backfill")["sessions"] == 2
