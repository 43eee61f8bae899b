"""Backfill on transcripts that the real client wrote."""

from tests.support.stand_in import bash, say, write


def test_a_session_and_its_fork_become_one_thread(machine, client, repo):
    allowed = ["--allowedTools", "Write", "Bash(git *)"]
    script = [write(repo / "a.py"), bash("git add a.py"), bash("git commit -m 'Lock the row'"), say("Locked.")]
    first = client.run(script, cwd=repo, prompt="Fix the login collision", args=allowed)
    forked = [*allowed, "--resume", first.session_id, "--fork-session"]
    fork = client.run([write(repo / "b.py"), say("Queued.")], cwd=repo, prompt="Try a queue", args=forked)
    [thread] = machine.json("backfill")["threads"]
    beats = machine.events(thread["id"], "heartbeat")
    assert [(each["session"], each["request"], each["files"], each["last_words"]) for each in beats] == [
        (first.session_id, "Fix the login collision", ["a.py"], "Locked."),
        (fork.session_id, "Try a queue", ["b.py"], "Queued."),
    ]
    assert beats[0]["commits"] == [machine.git(repo, "log", "-1", "--format=%h %s")]
    assert machine.json("show", cwd=repo)["id"] == thread["id"]
    assert machine.json("backfill")["threads"] == []
