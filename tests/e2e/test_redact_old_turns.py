"""`redact --older-than` removes what was said in finished threads, for good, and nothing else."""

import shutil

import pytest

from tests.support.faults import holding, on_a_terminal
from tests.support.transcripts import NOW, Transcript, days_ago

SAID, ANSWERED = "zanzibar", "quetzal"


@pytest.fixture(autouse=True)
def pinned(machine):
    machine.env["THREADLINE_NOW"] = NOW


def thread_from(machine, repo, branch, ago, status="closed"):
    """A thread of two turns and a decision, which has had this status since then."""
    session = Transcript(machine, repo, branch, ago=ago).ask(f"Stream the {branch} export").edit(f"{branch}.py")
    session.say("It streams.").ask(f"Now use {SAID} for {branch}").edit(f"{branch}.md").say(f"It uses {ANSWERED}.")
    [thread] = machine.json("backfill")["threads"]
    then = {"ts": days_ago(ago - 1), "by": "human"}
    decision = then | {"type": "decide", "what": "No temporary files", "why": "the pods have no disk"}
    machine.write_log(thread["id"], decision, then | {"type": "status", "value": status})
    return thread["id"], session


def words_in(folder):
    return holding(folder, SAID) + holding(folder, ANSWERED)


def test_the_turns_go_from_logs_and_caches_and_all_else_stays(machine, repo):
    thread_id, _ = thread_from(machine, repo, "csv", 100, "dead-end")
    assert machine.json("search", SAID)["threads"]
    before = machine.json("show", thread_id)
    said = machine.tl("redact", "--older-than", "90d", "--yes").stdout
    assert "removed 2 stored turns of 1 finished thread" in said
    assert words_in(machine.store) == [] and machine.json("search", SAID)["threads"] == []
    after = machine.json("show", thread_id)
    for kept in ("title", "status", "state", "decisions", "last_activity"):
        assert after[kept] == before[kept]
    assert after["evidence"]["files"] == ["csv.py", "csv.md"] and after["evidence"]["said"] == []
    assert machine.json("search", "pods")["threads"]
    assert "[redacted]" not in machine.tl("show", thread_id, "--turns").stdout
    assert machine.json("redact", "--older-than", "90d")["threads"] == []


@pytest.mark.parametrize("how", [["--older-than", "90d"], [SAID]], ids=["by age", "by text"])
def test_plans_commands_and_their_errors_go_too_and_do_not_come_back(machine, repo, how):
    filler = "The rows are read in batches.\n" * 60  # an excerpt would not reach what stands between
    session = Transcript(machine, repo, "csv", ago=100).ask(f"Stream the export\n{filler}Ask {SAID}\n{filler}")
    session.use("ExitPlanMode", {"plan": f"# Stream it\n{filler}Call {SAID}\n{filler}"}, "User has approved your plan.")
    session.edit("csv.py").use("Bash", {"command": f"./export --to {SAID}"})
    session.use("Bash", {"command": "pytest -q"}, f"Exit code 1\nFAILED test_{SAID} - Error: no {SAID}", failed=True)
    session.say(f"It streams.\n{filler}It asks {SAID}.\n{filler}")
    thread_id = machine.json("backfill")["threads"][0]["id"]
    machine.write_log(thread_id, {"ts": days_ago(99), "by": "human", "type": "status", "value": "closed"})
    [turn] = machine.events(thread_id, "turn")
    assert all(SAID in str(turn[field]) for field in ("messages", "plans", "commands", "errors", "answer"))
    machine.tl("search", SAID)  # so that the index has the words

    machine.tl("redact", thread_id, *how, "--yes")
    machine.tl("backfill", "--refresh")
    assert words_in(machine.store) == [] and machine.json("search", SAID)["threads"] == []


def test_recent_parked_and_unfinished_threads_keep_their_turns(machine, repo):
    old, _ = thread_from(machine, repo, "csv", 100)
    kept = [thread_from(machine, repo, *how)[0] for how in (("xml", 4), ("pdf", 100, "parked"), ("ods", 10, "active"))]
    done = machine.json("redact", "--older-than", "5d", "--yes")
    assert done["threads"] == [{"thread": old, "turns": 2}]
    assert all(words_in(machine.threads / thread_id) for thread_id in kept)


def test_it_shows_the_count_first_and_can_be_held_to_one_thread(machine, repo):
    first, _ = thread_from(machine, repo, "csv", 100)
    second, _ = thread_from(machine, repo, "xml", 120)
    assert "4 stored turns of 2 finished threads" in machine.tl("redact", "--older-than", "90d", code=2).stderr
    on_a_terminal(machine, ["redact", "--older-than", "90d"], "n")
    machine.tl("redact", first, "--older-than", "90d", "--yes")
    assert not words_in(machine.threads / first) and words_in(machine.threads / second)


@pytest.mark.parametrize("record", ["kept", "on another machine"])
def test_the_excerpts_of_an_earlier_release_go_and_no_backfill_brings_them_back(machine, repo, record):
    session = Transcript(machine, repo, "csv", ago=100).ask(f"Use {SAID}").edit("a.py").say(f"It uses {ANSWERED}.")
    then = {"ts": days_ago(99), "by": "tool", "session": session.id}
    machine.write_log(
        "export-k3f9",
        then | {"type": "open", "title": "Export"},
        then | {"type": "attach"},
        then | {"type": "heartbeat", "first_request": f"Use {SAID}", "request": f"Use {SAID}"},
        then | {"type": "detach", "last_words": f"It uses {ANSWERED}."},
        {"ts": days_ago(98), "type": "status", "value": "closed"},
    )
    machine.tl("redact", "--older-than", "90d", "--yes")
    if record != "kept":
        shutil.rmtree(machine.store / "privacy")
    machine.tl("backfill", "--refresh")
    assert words_in(machine.store) == [] and machine.thread_ids() == ["export-k3f9"]


def test_a_fork_that_is_backfilled_later_does_not_bring_them_back(machine, repo):
    _, session = thread_from(machine, repo, "csv", 100)
    machine.tl("redact", "--older-than", "90d", "--yes")
    session.fork().ask("Try it with tabs instead").edit("tabs.py")
    session.path.unlink()
    machine.tl("backfill")
    assert words_in(machine.store) == [] and holding(machine.threads, "with tabs")


def test_a_copy_that_sync_brings_back_stays_hidden_also_after_a_text_was_redacted(machine, repo):
    thread_id, _ = thread_from(machine, repo, "csv", 100)
    folder = machine.threads / thread_id
    log = next(log for log in folder.glob("*.jsonl") if SAID in log.read_text())
    copy = log.read_bytes()
    machine.tl("redact", "--older-than", "90d", "--yes")
    machine.tl("redact", thread_id, "csv.md", "--yes")
    (folder / "copy.sync-conflict.jsonl").write_bytes(copy)
    shown = machine.tl("show", thread_id, "--json").stdout + machine.tl("log", thread_id, "--json").stdout
    assert SAID not in shown and "csv.md" not in shown
    machine.tl("redact", thread_id, "--copies", "--yes")
    assert words_in(machine.store) == []


@pytest.mark.parametrize("arguments", [["soon"], ["90"], ["3m"], [""], ["90d", "a", "text"], ["90d", "--copies"]])
def test_unclear_input_changes_nothing(machine, repo, arguments):
    thread_from(machine, repo, "csv", 100)
    machine.tl("redact", "--yes", "--older-than", *arguments, code=2)
    assert words_in(machine.threads)


@pytest.mark.parametrize("word", ["delete", "forget"])
def test_other_words_for_it_name_redact(machine, word):
    assert "threadline redact ID" in machine.tl(word, "orders", code=2).stderr
