from tests.support.checks import begin


def note(session):
    return session.machine.home / ".claude" / "tend-note" / session.id


def test_every_live_session_on_the_thread_gets_the_next_action_at_once(machine, repo):
    first, _ = begin(machine, repo, "verify the collisions")
    second = machine.session(repo, env={"CLAUDE_CONFIG_DIR": str(machine.home / "elsewhere")})
    second.start()
    assert note(first).read_text() == note(second).read_text() == "verify the collisions\n"
    machine.tl("set", "next", "ship it\nthen \x1b[31m" + " é" * 200, cwd=repo)
    assert note(first).read_text() == note(second).read_text() == "ship it then \\x1b[31m" + " é" * 49 + "…\n"
    first.tl("set", "next", "")
    assert list(note(first).parent.iterdir()) == []


def test_the_heartbeat_brings_it_up_to_date(machine, repo):
    session, thread = begin(machine, repo, "verify the collisions")
    machine.write_log(
        thread, {"ts": "2999-01-01", "type": "set", "field": "next_action", "value": "from a hand-writer"}
    )
    session.stop()
    assert note(session).read_text() == "from a hand-writer\n"


def test_a_persons_own_note_is_never_overwritten(machine, repo):
    session, _ = begin(machine, repo, "verify the collisions")
    note(session).write_text("my own words\n")
    session.tl("set", "next", "ship it")
    session.stop()
    session.tl("detach")
    assert note(session).read_text() == "my own words\n"


def test_notes_can_be_turned_off(machine, repo):
    machine.env["THREADLINE_NO_DASHBOARD"] = "1"
    session, _ = begin(machine, repo, "verify the collisions")
    session.stop()
    assert not note(session).parent.exists()
