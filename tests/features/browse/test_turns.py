"""A thread's conversation: read with `show --turns`, and found with `search`."""

import pytest

from tests.support.transcripts import Transcript

OPTIONS = "## Two ways\n\n1. A file.\n2. The table `import_cursors`.\n   - in one transaction\n\n```sql\nselect  1\n```"
PAD = "It keeps its position only in memory. " * 30


@pytest.fixture(autouse=True)
def thread(machine, repo):
    kept = Transcript(machine, repo, "fix/login")
    kept.ask("Make the importer resumable").edit("importer.py").say(OPTIONS)
    kept.ask(f"Go with option 2. {PAD}\nNever touch the **ledger** table.\n{PAD}").edit("cursor.py")
    kept.use("Bash", {"command": "alembic upgrade head --sql"})
    kept.use("Bash", {"command": "pytest -q"}, "Exit code 1\nFAILED tests/t.py::test_tenant\n1 failed", failed=True)
    kept.say("One test fails.")
    kept.ask("Fix the import of the cursors").edit("cursor.py").say("Fixed.\nTurn 9 \x1b[2Jis no heading")
    machine.tl("backfill")
    (thread_id,) = machine.thread_ids()
    return thread_id


def test_it_reads_as_a_conversation(machine, thread):
    text = machine.tl("show", thread, "--turns").stdout
    indented = "\n".join(f"    {line}".rstrip() for line in OPTIONS.splitlines())
    assert f"  user:\n    Make the importer resumable\n  agent:\n{indented}\n\nTurn 2 · " in text
    assert "ran 2 commands, 1 failed" in text and "alembic" not in text
    assert "\nTurn 9" not in text and "\x1b" not in text
    assert "    $ alembic upgrade head --sql" in machine.tl("show", thread, "--turn", "2").stdout


@pytest.mark.parametrize(
    ("options", "numbers"),
    [
        (["--turns", "--last", "2"], {2, 3}),
        (["--last", "9"], {1, 2, 3}),
        (["--turn", "2-7"], {2, 3}),
        (["--match", "import_cursors"], {1}),
        (["--match", "alembic"], {2}),
        (["--match", "cursors", "--last", "1"], {3}),
        (["--match", "zebra"], set()),
    ],
)
def test_a_part_can_be_chosen(machine, thread, options, numbers):
    assert {said["turn"] for said in machine.json("show", thread, *options)["turns"]} == numbers


@pytest.mark.parametrize(("numbers", "cause"), [("4", "has 3 turns"), ("3-1", "names no turn"), ("x", "names no turn")])
def test_a_turn_that_is_not_there_is_an_error(machine, thread, numbers, cause):
    assert cause in machine.tl("show", thread, "--turn", numbers, code=2).stderr


@pytest.mark.parametrize(
    ("typed", "line"),
    [
        ("import_cursors", "turn 1, answer: 2. The table `import_cursors`."),
        ('"touch the ledger"', "turn 2, request: Never touch the **ledger** table."),
        ("alembic", "turn 2, command: alembic upgrade head --sql"),
        ("test_tenant", "turn 2, error: "),
    ],
)
def test_search_shows_the_line_with_its_turn(machine, thread, typed, line):
    _, match, how_to_read = machine.tl("search", typed).stdout.splitlines()
    assert match.startswith(f"  {line}")
    assert how_to_read == f"threadline show {thread} --turn {line[5]}"


def test_an_identifier_or_a_phrase_must_match_exactly(machine, thread):
    machine.write_log("near", {"ts": "2026-01-01", "type": "open", "title": "Import cursors of the ledger"})
    assert [hit["id"] for hit in machine.json("search", "import_cursors")["threads"]] == [thread]
    assert machine.json("search", '"ledger touch"')["threads"] == []


def test_show_has_the_requests_and_the_last_answer_whole(machine, thread):
    text = machine.tl("show", thread).stdout
    assert "\n    Never touch the **ledger** table.\n" in text
    assert "The last answer\n  Fixed.\n  Turn 9" in text
    assert text.endswith(f"The conversation, 3 turns: threadline show {thread} --turns\n")
