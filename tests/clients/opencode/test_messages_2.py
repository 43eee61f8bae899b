import json

import pytest

from tests.support.checks import only_thread
from tests.support.other_transcripts import Rows, Rows2, reader_of, told
from threadline.clients import registry
from threadline.clients.steps import FileEdit, PathSeen, RootSeen

GOAL = "A goal is now active for this session.\n\n<untrusted_objective>\np99 &lt; 2 s\n</untrusted_objective>\n\nStart."
REVIEW = "You are a code reviewer. Review.\n\n---\n\nInput: main\n\n---\n\n## Determining What to Review"


def read(rows, cursor=None):
    steps, cursor = reader_of(rows).read(cursor or {})
    return told(steps), cursor


@pytest.mark.parametrize(
    ("kind", "fields", "steps"),
    [
        ("user", {"text": "Fix it", "skills": [{"text": "Write a test first"}]}, [("UserMessage", "Fix it")]),
        ("user", {"text": '"Fix it"\n\n<file name="a">\nsecret\n</file>'}, [("UserMessage", "Fix it")]),
        ("user", {"text": 'Parse <file name="a"> and </file>'}, [("UserMessage", 'Parse <file name="a"> and </file>')]),
        ("user", {"text": REVIEW}, [("UserMessage", "/review main")]),
        ("user", {"text": "Check the build", "metadata": {"schedule": {}}}, [("Woken",)]),
        ("synthetic", {"text": GOAL, "metadata": {"source": "goal"}}, [("UserMessage", "p99 < 2 s")]),
        ("synthetic", {"text": "Continue working toward the goal", "metadata": {"source": "goal"}}, [("Woken",)]),
        ("synthetic", {"text": "The user selected lines 3 to 9"}, []),
        ("system", {"text": "The date has changed"}, []),
        ("skill", {"text": "Write a test first"}, []),
        ("shell", {"command": "ls", "status": "exited"}, []),
        ("compaction", {"status": "completed", "summary": "Half done"}, [("Compacted", "Half done")]),
        ("compaction", {"status": "failed"}, []),
        ("idle", {"outcome": "succeeded"}, []),
        ("idle", {"outcome": "interrupted"}, [("Interrupted",)]),
        ("idle", {"outcome": "failed", "error": {"type": "provider.quota"}}, [("CutShort", True)]),
    ],
)
def test_each_kind_of_message(machine, repo, kind, fields, steps):
    found, cursor = read(Rows2(machine, repo).message(kind, **fields))
    assert (found, cursor["misread"]) == (steps, 0)


def test_refusals_questions_patches_and_a_stop(machine, repo):
    rows = Rows2(machine, repo)
    for kind, message in [
        ("aborted", "The user declined this tool call"),
        ("permission.rejected", "those are mine"),
        ("permission.rejected", "Permission denied: edit"),
    ]:
        rows.call("edit", {"path": "a.py"}, "error", error={"type": kind, "message": message})
    rows.call("question", {"questions": [{"question": "Which store?"}]}, metadata={"answers": [["Postgres"]]})
    rows.call("patch", {"patchText": "…"}, metadata={"files": [{"file": "b.py"}]})
    rows.message("assistant", error={"type": "aborted"}).message("idle", outcome="interrupted")
    assert read(rows)[0] == [
        ("Rejected", "an edit of a.py", ""),
        ("Rejected", "an edit of a.py", "those are mine"),
        ("Answered", "Which store?", "Postgres"),
        ("FileEdit", f"{repo}/b.py"),
        ("Interrupted",),
    ]


def test_a_call_that_ends_in_a_row_of_its_own_is_told_once(machine, repo):
    rows = Rows2(machine, repo).request("Build it").begin_command("make")
    steps, cursor = read(rows)
    assert steps[-1] == ("InFlight", "make")
    state = {"status": "completed", "input": {"command": "make"}, "metadata": {"exit": 2}}
    part = {"type": "tool", "name": "shell", "state": state, "time": {}}
    rows.sql("INSERT INTO session_part VALUES (?, 0, ?)", rows.last, json.dumps(part))
    steps, cursor = read(rows, cursor)
    assert steps == [("Command", "make", 2)] and read(rows, cursor)[0] == []


def test_what_a_script_an_attachment_or_the_editor_points_at_is_seen(machine, repo):
    rows = Rows2(machine, repo).message("synthetic", text="The user opened /work/open.py")
    rows.request("Fix it", files=[{"source": {"type": "uri", "uri": "file:///work/attached.py?start=3"}}])
    rows.call("execute", {"code": "…"}, metadata={"toolCalls": [{"tool": "threadline.search", "input": {"root": "w"}}]})
    steps = reader_of(rows).read({})[0]
    assert [step.path for step in steps if isinstance(step, PathSeen)] == ["/work/open.py", "/work/attached.py"]
    assert [step.name for step in steps if isinstance(step, RootSeen)] == ["w"]


def test_an_edit_is_placed_where_the_session_was_then(machine, repo):
    rows = Rows2(machine, repo).edit("a.py")
    rows.message("location-switched", location={"directory": "/new"}, previous={"location": {"directory": str(repo)}})
    rows.edit("b.py").sql("UPDATE session_v2 SET directory = '/new'")
    edits = [step.path for step in reader_of(rows).read({})[0] if isinstance(step, FileEdit)]
    assert edits == [f"{repo}/a.py", "/new/b.py"]


def test_a_revert_rewinds_until_it_is_cleared(machine, repo):
    rows = Rows2(machine, repo).request("Add a lock").answer("Done.")
    reverted = rows.request("Drop the table").last
    cursor = read(rows)[1]
    steps, cursor = read(rows.sql("UPDATE session_v2 SET revert = ?", json.dumps({"messageID": reverted})), cursor)
    assert steps == [("Rewound",)]
    assert read(rows.sql("UPDATE session_v2 SET revert = NULL"), cursor)[0] == [("UserMessage", "Drop the table")]


def migrated(machine, repo):
    """A session of version 1, and version 2's copy of it, which has only the text of the command."""
    old = Rows(machine, repo)
    began = old.clock
    command = {"threadlineCommand": {"name": "ship", "arguments": "the importer"}}
    old.message("user", {"type": "text", "text": "A long template", "metadata": command}).edit(repo / "a.py")
    new = Rows2(machine, repo, old.id)
    new.clock = began
    new.sql("UPDATE session_v2 SET (time_created, time_updated) = (SELECT time_created, time_updated FROM session)")
    return old, new.request("A long template").call("write", {"filePath": str(repo / "a.py")})


@pytest.mark.parametrize("goes_on_in", [0, 1], ids=["version 1", "version 2"])
@pytest.mark.parametrize("was_read", [False, True])
def test_a_migrated_session_counts_once(machine, repo, goes_on_in, was_read):
    copies = migrated(machine, repo)
    if was_read:
        assert machine.json("backfill")["sessions"] == 1
    copies[goes_on_in].request("Add a lock").edit(repo / "b.py")
    assert [machine.json("backfill")["sessions"] for _ in range(2)] == [1, 0]
    thread = only_thread(machine)
    assert thread["evidence"]["said"] == ["/ship the importer", "Add a lock"] and len(thread["sessions"]) == 1


def test_a_subagent_is_tied_to_the_session_that_the_person_began(machine, repo):
    top, child, grandchild = (Rows2(machine, repo) for _ in range(3))
    made_later_by = "UPDATE session_v2 SET time_created = time_created + ?, parent_id = ? WHERE id = ?"
    top.sql(made_later_by, 10, top.id, child.id).sql(made_later_by, 20, child.id, grandchild.id)
    (past,) = registry.history("opencode").on_disk()
    assert (past.id, past.subagents) == (top.id, [child.id, grandchild.id])
    assert registry.session_in_call({"ai.opencode/sessionID": grandchild.id}) == ("opencode", top.id)


def test_search_reads_answers_and_tool_output(machine, repo):
    rows = Rows2(machine, repo).request("Build it").answer("It is the linker.")
    rows.call("shell", {"command": "make"}, content=[{"type": "text", "text": "undefined symbol"}])
    (past,), passages = registry.history("opencode").on_disk(), registry.passages("opencode")
    found = [passage for record in passages.records(past) for passage in passages.passages_in(json.loads(record), {})]
    assert [passage.text for passage in found] == ["It is the linker.", "bash\ncommand: make", "undefined symbol"]


def test_doctor_names_a_database_whose_tables_it_does_not_know(machine, repo):
    Rows2(machine, repo).request("Fix it").sql("ALTER TABLE session_v2 RENAME TO session_v3")
    assert "no table of sessions" in machine.tl("doctor", code=1).stdout
