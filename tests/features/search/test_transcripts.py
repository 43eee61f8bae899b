"""Search falls back on the clients' transcripts, and shows nothing from them that the store would have refused."""

import pytest

from tests.support.checks import only_thread, working
from tests.support.context import context
from tests.support.other_transcripts import Chat, Claude, Rollout, Rows
from threadline.features.search import in_transcripts
from threadline.features.search.search import search
from threadline.features.search.view import search_text
from threadline.render.style import Style

NAME = "ERR_LEDGER_LOCKED"
OUTPUT = f"connecting\n{NAME}: another writer holds the ledger\nretrying"
TOKEN = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"


def printed(session, output=OUTPUT, command="./import.sh"):
    session.use_tool("Bash", {"command": command}, output)
    session.stop()
    return session


def importing(machine, repo):
    return working(machine, repo, "Speed up the import", "importer.py")


def from_transcripts(machine, *words, **options):
    hits = machine.json("search", *(words or [NAME]), **options)["threads"]
    return [hit["match"] for hit in hits if hit["found_by"] == "transcript"]


def stored(machine):
    return b"".join(path.read_bytes() for path in machine.store.rglob("*") if path.is_file())


def test_tool_output_is_found_with_its_turn_and_is_not_stored(machine, repo):
    session = importing(machine, repo)
    session.stop()
    session.prompt("Now run it against the staging data")
    printed(session).end()
    assert machine.tl("search", NAME).stdout.splitlines()[::2] == [
        "In the transcripts on this machine:",
        f"  turn 2, tool output: {NAME}: another writer holds the ledger",
    ]
    assert b"ledger" not in stored(machine).lower()
    session.transcript.unlink()
    assert from_transcripts(machine) == []


@pytest.mark.parametrize(
    ("kind", "run"),
    [
        (Claude, lambda kept: kept.use("Bash", {"command": "./import.sh"}, OUTPUT)),
        (Claude, lambda kept: kept.subagent().ask("Try it").use("Bash", {"command": "./import.sh"}, OUTPUT)),
        (Rollout, lambda kept: kept.call("exec_command", {"cmd": "./import.sh"}, OUTPUT)),
        (Chat, lambda kept: kept.call("run_shell_command", {"command": "./import.sh"}, OUTPUT)),
        (Rows, lambda kept: kept.call("bash", {"command": "./import.sh"}, output=OUTPUT)),
    ],
)
def test_every_clients_transcript_is_searched(machine, repo, kind, run):
    kept = kind(machine, repo).request("Speed up the import").edit(repo / "importer.py")
    run(kept)
    kept.answer("It is faster.")
    machine.tl("backfill", env={"THREADLINE_NOW": "2099-01-01T00:00:00.000Z"})
    assert from_transcripts(machine) == [f"{NAME}: another writer holds the ledger"]


def test_a_session_that_a_head_leaves_out_is_searched(machine, repo):
    printed(importing(machine, repo)).end()
    later = [{"ts": "2099-01-01", "type": "attach", "session": f"later-{number}"} for number in range(30)]
    machine.write_log(only_thread(machine)["id"], *later)
    assert len(from_transcripts(machine)) == 1


def test_an_exact_match_in_the_store_settles_it(machine, repo):
    printed(importing(machine, repo)).end()
    machine.write_log("noted", {"ts": "2026-01-01", "type": "open", "title": f"Fix {NAME}"})
    assert [hit["id"] for hit in machine.json("search", NAME)["threads"]] == ["noted"]


def test_no_secret_is_shown_or_confirmed(machine, repo):
    printed(importing(machine, repo), f"{NAME} with {TOKEN}\nDB_PASSWORD=tr0ub4dor_horse").end()
    assert from_transcripts(machine) == [f"{NAME} with [secret]"]
    assert from_transcripts(machine, TOKEN) == from_transcripts(machine, "tr0ub4dor_horse") == []


def test_a_secret_is_seen_whole_in_a_long_output(machine, repo):
    lines = "".join(f"row {number} is fine\n" for number in range(3000))
    printed(importing(machine, repo), f"{lines}{NAME} with {TOKEN}\n{lines}").end()
    assert from_transcripts(machine) == [f"{NAME} with [secret]"]


def test_what_threadline_itself_printed_is_left_out(machine, repo):
    printed(importing(machine, repo), command="threadline show another").end()
    assert from_transcripts(machine) == []


def test_a_transcript_of_no_thread_is_left_out(machine, repo):
    importing(machine, repo).end()
    Claude(machine, repo).request("Try it").use("Bash", {"command": "./import.sh"}, OUTPUT)
    assert from_transcripts(machine) == []


def was_off(machine, session):
    resumed = machine.session(session.cwd, id=session.id, env={"THREADLINE_OFF": "1"})
    resumed.start("resume")
    resumed.end()


def was_uncaptured(machine, session):
    machine.configure("capture = false\n")
    resumed = machine.session(session.cwd, id=session.id)
    resumed.start("resume")
    resumed.prompt("Try the other account")
    resumed.end()
    machine.configure("")


def is_uncaptured(machine, session):
    machine.configure("capture = false\n")


def lost_a_text(machine, session):
    machine.tl("redact", only_thread(machine)["id"], "Speed up", "--yes")


def lost_a_text_on_another_machine(machine, session):
    lost_a_text(machine, session)
    for record in (machine.store / "privacy/sessions").iterdir():
        record.unlink()


def lost_its_turns(machine, session):
    machine.tl("close", only_thread(machine)["id"])
    machine.tl("redact", "--older-than", "1d", "--yes", env={"THREADLINE_NOW": "2099-01-01T00:00:00.000Z"})


def read_a_private_file(machine, session):
    work = machine.repo("work/payroll")
    machine.tl("root", "add", "work", "--for", work.parent)
    session.use_tool("Read", {"file_path": str(work / "README.md")})


def had_a_subagent_in_another_root(machine, session):
    work = machine.repo("work/payroll")
    machine.tl("root", "add", "work", "--for", work.parent)
    subagent = Claude(machine, work)
    subagent.path, subagent.sidechain = session.transcript.with_suffix("") / "subagents/agent-1.jsonl", True
    subagent.request("Look at it").use("Bash", {"command": "ls"})


@pytest.mark.parametrize(
    "withhold",
    [
        was_off,
        was_uncaptured,
        is_uncaptured,
        lost_a_text,
        lost_a_text_on_another_machine,
        lost_its_turns,
        read_a_private_file,
        had_a_subagent_in_another_root,
    ],
)
def test_a_restricted_session_is_skipped_whole(machine, repo, withhold):
    session = printed(importing(machine, repo))
    session.end()
    assert len(from_transcripts(machine)) == 1
    withhold(machine, session)
    assert from_transcripts(machine) == []


def test_a_private_roots_transcripts_are_searched_only_from_that_root(machine):
    work = machine.repo("work/payroll", branch="fix/import")
    machine.tl("root", "add", "work", "--for", work.parent)
    printed(importing(machine, work)).end()
    assert from_transcripts(machine) == []
    assert len(from_transcripts(machine, cwd=work)) == 1


def test_it_says_when_time_ran_out(machine, repo, monkeypatch):
    printed(importing(machine, repo)).end()
    monkeypatch.setattr(in_transcripts, "TRANSCRIPT_SECONDS", -1)
    results = search(context(), NAME)
    assert "the oldest were not reached" in search_text(results, Style())
