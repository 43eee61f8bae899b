import json

from tests.support.checks import next_brief, only_thread
from tests.support.other_transcripts import Rollout, told
from threadline.clients import registry

PATCH = "*** Begin Patch\n*** Update File: a.py\n*** Move to: b.py\n*** End Patch"


def steps(rollout):
    return told(registry.client("codex").transcript(str(rollout.path), rollout.id).read({})[0])


def test_a_legacy_rollout_is_told_by_its_calls_and_their_output(machine, repo):
    rollout = Rollout(machine, repo).event(
        "user_message", message="# Context from my IDE setup:\n## My request for Codex:\nFix it"
    )
    rollout.call("apply_patch", PATCH, "Success. Updated the following files:").call(
        "apply_patch", PATCH, "verification failed"
    )
    rollout.call("exec_command", {"cmd": "make test"}, "Process running with session ID 7\nOutput:\n")
    rollout.call("write_stdin", {"session_id": 7}, "Process exited with code 2\nOutput:\nfailed")
    rollout.call("shell_command", {"command": "rm -rf data"}, "exec command rejected by user")
    rollout.call("exec", "await tools.exec_command({cmd: 'echo \\'a\\''})", [{"text": "Script completed"}])
    rollout.event("agent_message", message="Fixed.").event("user_message", message="Push it").call(
        "exec_command", {"cmd": "git push"}
    )
    assert steps(rollout) == [
        ("UserMessage", "Fix it"),
        ("FileEdit", f"{repo}/a.py"),
        ("FileEdit", f"{repo}/b.py"),
        ("Command", "make test", 2),
        ("Rejected", "`rm -rf data`", ""),
        ("Command", "echo 'a'", None),
        ("AgentMessage", "Fixed."),
        ("UserMessage", "Push it"),
        ("InFlight", "git push"),
    ]


def test_a_legacy_request_may_end_as_a_reasoning_record_does(machine, repo):
    rollout = Rollout(machine, repo).event("user_message", message="Explain your reasoning")
    assert steps(rollout) == [("UserMessage", "Explain your reasoning")]


def test_the_oldest_rollouts_have_only_the_models_messages(machine, repo):
    def message(role, text):
        return {"type": "message", "role": role, "content": [{"type": "input_text", "text": text}]}

    rollout = Rollout(machine, repo)
    rollout.path.unlink()
    result = json.dumps({"output": "Success.", "metadata": {"exit_code": 0}})
    for record in (
        {"id": rollout.id, "timestamp": rollout.tick(), "git": {"branch": "fix/login"}},
        {"record_type": "state"},
        message("user", f"<environment_context>\n<cwd>{repo}</cwd>\n</environment_context>"),
        message("user", "Rename the importer"),
        {
            "type": "function_call",
            "name": "shell",
            "call_id": "1",
            "arguments": json.dumps({"command": ["apply_patch", PATCH]}),
        },
        {"type": "function_call_output", "call_id": "1", "output": result},
        message("assistant", "Renamed."),
    ):
        rollout.append(record)
    machine.tl("backfill")
    evidence = only_thread(machine)["evidence"]
    assert (evidence["said"], evidence["files"], evidence["last_words"]) == (
        ["Rename the importer"],
        ["a.py", "b.py"],
        "Renamed.",
    )


def test_steering_questions_reviews_and_failures(machine, repo):
    rollout = Rollout(machine, repo).request("Fix it").item("UserMessage", content=[{"text": "not that file"}])
    asked = {"questions": [{"id": "db", "question": "Which store?"}]}
    rollout.call("request_user_input", asked, json.dumps({"answers": {"db": {"answers": ["Postgres"]}}}))
    rollout.event("turn_aborted").event("entered_review_mode").request("Review the current code changes").event(
        "exited_review_mode"
    )
    rollout.request("Go on").event("task_complete", error={"codex_error_info": "usage_limit_exceeded"})
    assert steps(rollout) == [
        ("UserMessage", "Fix it"),
        ("Interjection", "not that file"),
        ("Answered", "Which store?", "Postgres"),
        ("Interrupted",),
        ("Woken",),
        ("UserMessage", "Go on"),
        ("CutShort", True),
    ]


def test_a_subagent_a_fork_and_a_rollback_add_only_their_own(machine, repo):
    first = Rollout(machine, repo).request("Make the importer resumable").edit(repo / "a.py").answer("Done.")
    first.request("Use Redis for the lock").answer("It uses Redis.").event("thread_rolled_back", num_turns=1)
    Rollout(machine, repo, thread_source="subagent", parent_thread_id=first.id).request("Scan the files").edit(
        repo / "b.py"
    )
    fork = Rollout(machine, repo)
    fork.clock += 100
    fork.path.unlink()
    fork.record("session_meta", id=fork.id, cwd=str(repo), forked_from_id=first.id)
    fork.path.write_text(fork.path.read_text() + first.path.read_text())
    fork.request("Add a progress line").edit(repo / "c.py").answer("Added.")
    assert machine.json("backfill")["transcripts"] == 2
    evidence = only_thread(machine)["evidence"]
    assert evidence["said"] == ["Make the importer resumable", "Add a progress line"]
    assert sorted(evidence["files"]) == ["a.py", "b.py", "c.py"] and "Redis" not in next_brief(machine, repo)


def test_work_in_the_clients_own_worktrees_is_work(machine, repo):
    machine.git(repo, "worktree", "add", "-q", "-b", "fix/cursor", tree := machine.home / ".codex/worktrees/1/orders")
    Rollout(machine, tree).request("Fix the cursor").edit(tree / "a.py").edit(machine.home / ".codex/memories/m.md")
    machine.tl("backfill")
    assert only_thread(machine)["evidence"]["files"] == ["a.py"]
