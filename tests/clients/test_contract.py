"""What holds for each reader. tests/e2e/test_handoff.py holds them to the same brief."""

import json

import pytest

from tests.support.checks import only_thread
from tests.support.other_transcripts import KINDS, Chat, Claude, Events, Rollout, Rows, Rows2, reader_of, told
from threadline.clients import cursors
from threadline.features.setup.transcript_check import transcript_problems

EVERY_KIND = pytest.mark.parametrize("kind", KINDS)


@EVERY_KIND
@pytest.mark.parametrize("through_a_log", [False, True])
def test_reading_in_pieces_tells_what_reading_at_once_does(machine, repo, kind, through_a_log):
    kept, cursor, pieces = kind(machine, repo), {}, []
    for act, given in [(kept.request, "Fix the café"), (kept.edit, repo / "a.py"), (kept.answer, "Fixed.")] * 2:
        act(given)
        steps, cursor = reader_of(kept).read(cursor)
        assert "café" not in str(cursor) and all(step.folder == str(repo) for step in steps)
        pieces += told(steps)
        cursor = cursors.from_bookmark(cursors.bookmark(cursor)) if through_a_log else cursor
    whole = [("UserMessage", "Fix the café"), ("FileEdit", f"{repo}/a.py"), ("AgentMessage", "Fixed.")] * 2
    assert pieces == told(reader_of(kept).read({})[0]) == whole


@EVERY_KIND
def test_backfill_adds_only_what_a_session_has_gained(machine, repo, kind):
    kept = kind(machine, repo).request("Make the importer resumable").edit(repo / "a.py").answer("Done.")
    machine.tl("backfill")
    kept.request("Add a progress line").edit(repo / "b.py")
    assert [machine.json("backfill")["sessions"] for _ in range(2)] == [1, 0]
    assert only_thread(machine)["evidence"]["said"] == ["Make the importer resumable", "Add a progress line"]


@pytest.mark.parametrize("kind", [Claude, Rollout, Chat, Events])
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
    assert told(reader_of(kept).read({})[0]) == [("UserMessage", "Fix it"), ("AgentMessage", "Fixed.")]


@EVERY_KIND
@pytest.mark.parametrize("request_text", ["Explain your reasoning", 'Rename "token_count"', "progress", "system"])
def test_a_request_is_never_taken_for_bookkeeping(machine, repo, kind, request_text):
    kept = kind(machine, repo).request(request_text)
    assert told(reader_of(kept).read({})[0]) == [("UserMessage", request_text)]


def three_turns(kept):
    for number in range(3):
        kept.request(f"Fix part {number}").edit(kept.cwd / "a.py").answer("Fixed.").begin_command("make")
    return kept


@EVERY_KIND
def test_an_ordinary_session_has_nothing_misread(machine, repo, kind):
    cursor = reader_of(three_turns(kind(machine, repo))).read({})[1]
    assert cursor["misread"] == 0 and cursor["records"] >= 12


@pytest.mark.parametrize(
    ("kind", "old", "new", "fault"),
    [
        (Claude, "", "", None),
        (Claude, '"content"', '"parts"', "not understood"),
        (Claude, '"type":"user"', '"type":"human"', "not understood"),
        (Claude, '"file_path"', '"target"', "not understood"),
        (Claude, '"tool_use"', '"tool_call"', "not understood"),
        (Claude, '"name"', '"tool"', "not understood"),
        (Rollout, '"changes"', '"files"', "not understood"),
        (Rollout, "UserMessage", "UserInput", "no request"),
        (Chat, '"args"', '"input"', "not understood"),
        (Chat, '"type":"gemini"', '"type":"model"', "no answer"),
        (Events, '"toolName"', '"tool"', "not understood"),
        (Events, "user.message", "user.prompt", "no request"),
        (Rows, '"state"', '"progress"', "not understood"),
        (Rows2, '"state"', '"progress"', "not understood"),
        (Rows2, '"content"', '"parts"', "no answer"),
    ],
)
def test_a_changed_format_is_noticed(machine, repo, kind, old, new, fault):
    kept = three_turns(kind(machine, repo))
    if kind is Rows:
        kept.sql("UPDATE part SET data = replace(data, ?, ?)", old, new).sql("UPDATE session SET time_updated = 9e12")
    elif kind is Rows2:
        kept.sql("UPDATE session_message SET data = replace(data, ?, ?)", old, new)
    else:
        kept.path.write_text(kept.path.read_text().replace(old, new))
    causes = [cause for cause, _ in transcript_problems()]
    assert [fault in cause and "Fix part" not in cause for cause in causes] == ([True] if fault else [])


def test_claude_codes_copies_of_its_requests_are_neither_messages_nor_a_changed_format(machine, repo):
    kept = three_turns(Claude(machine, repo))
    before = told(reader_of(kept).read({})[0])
    message = {"role": "user", "content": [{"type": "text", "text": "Fix part 0"}]}
    copy = json.dumps({"type": "api-request-blob", "sessionId": kept.id, "hash": "5a", "message": message})
    kept.path.write_text(kept.path.read_text() + f"{copy}\n" * 5)
    assert told(reader_of(kept).read({})[0]) == before
    assert list(transcript_problems()) == []


def test_doctor_names_the_client_whose_format_changed(machine, repo):
    kept = three_turns(Rollout(machine, repo))
    kept.path.write_text(kept.path.read_text().replace('"changes"', '"files"'))
    assert "Codex may have changed its format: 3 of " in machine.tl("doctor", code=1).stdout


@EVERY_KIND
@pytest.mark.parametrize("damage", ["{", "[7]", '{"needs":"x"}', '{"open":{"a":7}}', '{"open":{"a":{"made":"x"}}}'])
def test_a_damaged_bookmark_still_goes_on_from_its_position(machine, repo, kind, damage):
    kept = kind(machine, repo).request("Fix it").answer("Fixed.")
    position = cursors.bookmark(reader_of(kept).read({})[1]).split(" ")[:3]
    cursor = cursors.from_bookmark(" ".join([*position, damage]))
    assert told(reader_of(kept.request("Push it")).read(cursor)[0]) == [("UserMessage", "Push it")]
