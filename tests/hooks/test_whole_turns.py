"""The conversation reaches the log whole through the real hooks, and leaves it when a person says so."""

import json

from tests.support.checks import only_thread, working

PAD = "It keeps its position only in memory, so a crash starts it again. " * 15
REQUEST = f"Speed up the export. {PAD}\nNever touch the **ledger** table.\n{PAD}".strip()
ANSWER = f"{PAD}\n\n1. A file.\n2. The table `import_cursors`.\n\n{PAD}".strip()


def said(machine):
    return [turn["text"] for turn in machine.json("show", only_thread(machine)["id"], "--turns")["turns"]]


def stored(machine):
    return b"".join(path.read_bytes() for path in machine.store.rglob("*") if path.is_file())


def test_whole_texts_stand_once_are_shared_only_when_asked_and_can_be_redacted(machine, repo):
    session = working(machine, repo, REQUEST, "export.py")
    session.stop(ANSWER)
    session.end()
    thread = only_thread(machine)["id"]
    assert said(machine) == [REQUEST, ANSWER]
    log = json.dumps(machine.events(thread))
    assert (log.count("ledger"), log.count("import_cursors")) == (1, 1)
    shared = machine.json("export", thread, "--share")
    assert "Never touch the ledger table." in shared["resources"][-1]["summary"]
    assert "import_cursors" not in json.dumps(shared) and "turns" not in shared
    (turn,) = machine.json("export", thread, "--share", "--turns")["turns"]
    assert [*turn["messages"], turn["answer"]] == [REQUEST, ANSWER]
    machine.tl("show", thread, "--web", env={"BROWSER": "true"})
    machine.tl("redact", thread, "the ledger table", "--yes")
    assert b"ledger" not in stored(machine)


def test_refresh_gives_an_old_thread_its_whole_turns_once(machine, repo):
    session = working(machine, repo, REQUEST, "export.py")
    session.stop(ANSWER)
    session.end()
    for log in machine.threads.glob("*/*.jsonl"):
        events = [json.loads(line) for line in log.read_text().splitlines()]
        old = [{name: event[name] for name in event if name != "whole"} for event in events if event["type"] != "turn"]
        log.write_text("".join(json.dumps(event) + "\n" for event in old))
    assert [" … " in text for text in said(machine)] == [True, True]
    assert len(machine.json("backfill", "--refresh")["refreshed"]) == 1
    assert machine.json("backfill", "--refresh")["refreshed"] == []
    assert said(machine) == [REQUEST, ANSWER]
