"""What holds for each of the later readers. tests/e2e/test_handoff.py holds all four to the same brief."""

import pytest

from tests.support.checks import only_thread
from tests.support.other_transcripts import Chat, Rollout, Rows, told
from threadline.clients import cursors, registry

KINDS = pytest.mark.parametrize("kind", [Rollout, Chat, Rows])


def reader(kept):
    return registry.client(kept.client).transcript(str(kept.path), kept.id)


@KINDS
@pytest.mark.parametrize("through_a_log", [False, True])
def test_reading_in_pieces_tells_what_reading_at_once_does(machine, repo, kind, through_a_log):
    kept, cursor, pieces = kind(machine, repo), {}, []
    for act, given in [(kept.request, "Fix the café"), (kept.edit, repo / "a.py"), (kept.answer, "Fixed.")] * 2:
        act(given)
        steps, cursor = reader(kept).read(cursor)
        assert "café" not in str(cursor) and all(step.folder == str(repo) for step in steps)
        pieces += told(steps)
        cursor = cursors.from_bookmark(cursors.bookmark(cursor)) if through_a_log else cursor
    whole = [("UserMessage", "Fix the café"), ("FileEdit", f"{repo}/a.py"), ("AgentMessage", "Fixed.")] * 2
    assert pieces == told(reader(kept).read({})[0]) == whole


@KINDS
def test_backfill_adds_only_what_a_session_has_gained(machine, repo, kind):
    kept = kind(machine, repo).request("Make the importer resumable").edit(repo / "a.py").answer("Done.")
    machine.tl("backfill")
    kept.request("Add a progress line").edit(repo / "b.py")
    assert [machine.json("backfill")["sessions"] for _ in range(2)] == [1, 0]
    assert only_thread(machine)["evidence"]["said"] == ["Make the importer resumable", "Add a progress line"]


@pytest.mark.parametrize("kind", [Rollout, Chat])
def test_damaged_lines_and_unknown_records_stop_nothing(machine, repo, kind):
    kept = kind(machine, repo).request("Fix it")
    for record in (
        [],
        {"type": 7, "payload": 7, "id": 7},
        {"type": "event_msg", "payload": {"type": "item_completed", "item": {}}},
    ):
        kept.append(record)
    kept.path.write_bytes(b"\xef\xbb\xbf" + kept.path.read_bytes().replace(b"\n", b"\r\n") + b'\xff{"half\n')
    kept.answer("Fixed.")
    assert told(reader(kept).read({})[0]) == [("UserMessage", "Fix it"), ("AgentMessage", "Fixed.")]
