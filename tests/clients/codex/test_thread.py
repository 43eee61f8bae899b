import uuid

import pytest
import zstandard

from tests.support.checks import next_brief, only_thread
from tests.support.other_transcripts import Rollout, reader_of, told
from threadline.clients import cursors, registry

DROPPED = "Dropped.\n\nNext steps:\n- Drop the old orders table"


def revert(rollout, kept_to):
    """Go on in a new file, on a later day. With no offset, every turn is taken back."""
    base = {"thread_id": rollout.path.stem[-36:], "end_byte_offset": kept_to} if kept_to else None
    name = f"rollout-2026-08-02T10-00-00-{rollout.id}_{uuid.uuid4()}.jsonl"
    rollout.path = rollout.machine.home / ".codex/sessions/2999/01/01" / name
    return rollout.record("session_meta", id=rollout.id, cwd=str(rollout.cwd), history_base=base)


def with_a_turn_to_withdraw(machine, repo):
    rollout = Rollout(machine, repo).request("Make the importer resumable").edit(repo / "a.py")
    kept_to = rollout.answer("Done.\n\nNext steps:\n- Backfill the cursor").path.stat().st_size
    return rollout.request("Clear out the old orders").edit(repo / "b.py").answer(DROPPED), kept_to


@pytest.mark.parametrize("was_backfilled", [False, True])
@pytest.mark.parametrize("goes_on", [False, True])
def test_a_reverted_turn_leaves_only_its_edits(machine, repo, was_backfilled, goes_on):
    rollout, kept_to = with_a_turn_to_withdraw(machine, repo)
    if was_backfilled:
        machine.tl("backfill")
    revert(rollout, kept_to)
    if goes_on:
        rollout.request("Where is the cursor kept?").answer("In Postgres.")
    machine.tl("backfill")
    assert machine.json("backfill")["sessions"] == 0
    assert only_thread(machine)["evidence"]["files"] == ["a.py", "b.py"]
    brief = next_brief(machine, repo)
    assert "old orders" not in brief and "Make the importer resumable" in brief
    assert goes_on or "Backfill the cursor" in brief


@pytest.mark.parametrize("through_a_log", [False, True])
def test_a_read_follows_each_revert_from_the_first_file(machine, repo, through_a_log):
    rollout, kept_to = with_a_turn_to_withdraw(machine, repo)
    client, first = registry.client("codex"), str(rollout.path)
    cursor = reader_of(rollout).read({})[1]
    for offset, request in ((kept_to, "Archive them"), (None, "Start again")):
        revert(rollout, offset).request(request)
        assert not client.is_at_the_end(first, rollout.id, cursor)
        for expected in ([("Rewound",), ("UserMessage", request)], []):
            if through_a_log:
                cursor = cursors.from_bookmark(cursors.bookmark(cursor))
            steps, cursor = client.transcript(first, rollout.id).read(cursor)
            assert told(steps) == expected
    at_once = told(reader_of(rollout).read({})[0])
    assert [step for step in at_once if step[0].endswith("Message")] == [("UserMessage", "Start again")]


def test_compressing_a_rollout_adds_nothing_and_a_damaged_one_is_reported(machine, repo):
    rollout = Rollout(machine, repo).request("Make the importer resumable").edit(repo / "a.py").answer("Done.")
    machine.tl("backfill")
    rollout.request("Add a progress line").edit(repo / "b.py").answer("Added.")
    compressed = rollout.path.with_suffix(".jsonl.zst")
    compressed.write_bytes(zstandard.compress(rollout.path.read_bytes()))
    rollout.path.unlink()
    machine.tl("backfill")
    assert only_thread(machine)["evidence"]["said"] == ["Make the importer resumable", "Add a progress line"]
    compressed.write_bytes(b"not compressed")
    assert machine.json("backfill", code=None)["unreadable"][0]["file"] == str(compressed)


def test_subagents_belong_to_the_session_that_a_person_began(machine, repo):
    def spawned_by(parent):
        return Rollout(machine, repo, source={"subagent": {"thread_spawn": {"parent_thread_id": parent.id}}})

    top = Rollout(machine, repo, source={"custom": "another app"})
    child = spawned_by(top)
    grandchild = spawned_by(child)
    Rollout(machine, repo, source={"subagent": "review"})
    (past,) = registry.history("codex").on_disk()
    assert (past.id, set(past.subagents)) == (top.id, {str(child.path), str(grandchild.path)})


def read_by_backfill(*rollouts):
    history, seen = registry.history("codex"), {}
    past = history.on_disk()[0]
    return [told(history.transcript(past, seen, str(rollout.path)).read({})[0]) for rollout in rollouts]


def test_migrated_turns_are_numbered_alike_in_every_session(machine, repo):
    def migrated(*requests, **meta):
        rollout = Rollout(machine, repo, **meta)
        for number, request in enumerate(requests):
            rollout.event("task_started", turn_id=f"rollout-{number}").item("UserMessage", content=[{"text": request}])
        return rollout

    first, other = migrated("Fix it"), migrated("Fix it")
    fork = migrated("Fix it", "Test it", forked_from_id=first.id)
    assert read_by_backfill(first, other, fork) == [
        [("UserMessage", "Fix it")],
        [("UserMessage", "Fix it")],
        [("Continues", first.id), ("UserMessage", "Test it")],
    ]


def test_a_migrated_subagent_keeps_its_own_edits(machine, repo):
    parent = Rollout(machine, repo).edit(repo / "a.py")
    child = Rollout(machine, repo, thread_source="subagent", subagent_history_start_ordinal=99)
    child.path.write_text(child.path.read_text() + parent.path.read_text().partition("\n")[2])
    assert read_by_backfill(parent, child.edit(repo / "b.py"))[1] == [("FileEdit", f"{repo}/b.py")]


def test_turns_imported_from_another_client_are_that_clients(machine, repo):
    rollout = Rollout(machine, repo).event("task_started", turn_id="external-import-turn-1")
    rollout.event("user_message", message="Asked elsewhere").answer("Answered elsewhere").request("Go on here")
    assert told(reader_of(rollout).read({})[0]) == [("UserMessage", "Go on here")]


@pytest.mark.parametrize("has_an_item", [False, True])
def test_a_migrated_script_tells_its_edit_once(machine, repo, has_an_item):
    rollout = Rollout(machine, repo, history_mode="paginated")
    rollout.item("UserMessage", id="item-1", content=[{"text": "Fix it"}])
    script = r'await tools.apply_patch("*** Begin Patch\n*** Add File: a.py\n+x\n*** End Patch")'
    rollout.call("exec", script, "Script failed")
    rollout.record("response_item", type="custom_tool_call", name="exec", call_id="1", input=script)
    if has_an_item:
        rollout.edit(repo / "a.py")
    rollout.record("response_item", type="custom_tool_call_output", call_id="1", output="Script completed")
    assert told(reader_of(rollout).read({})[0]) == [("UserMessage", "Fix it"), ("FileEdit", f"{repo}/a.py")]
