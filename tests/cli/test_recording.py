import pytest

from tests.support.checks import begin


@pytest.fixture
def tl(machine, repo):
    return lambda *args, **options: machine.tl(*args, cwd=repo, **options)


@pytest.fixture
def show(machine, repo):
    return lambda *args: machine.json("show", *args, cwd=repo)


def texts(entries):
    return [entry.get("text") or entry["what"] for entry in entries]


def test_the_first_write_starts_a_thread_named_after_it(machine, repo, show):
    written = machine.json("decide", "Held the login fix", "the audit was stale", cwd=repo)
    assert written["thread"][:-4] == "held-the-login-fix-"
    (decision,) = show()["decisions"]
    assert (decision["id"], decision["by"], decision["why"]) == (written["event"], "human", "the audit was stale")


def test_who_wrote_it(machine, repo, show):
    session, _ = begin(machine, repo, "fix the login")
    session.tl("note", "one")
    session.tl("note", "two", "--by", "human")
    assert [(note["by"], note["session"]) for note in show()["notes"]] == [("agent", session.id), ("human", session.id)]


@pytest.mark.parametrize("field", ["next", "next-action", "Next_Action"])
def test_the_last_value_wins_and_an_empty_one_clears(tl, show, field):
    tl("set", field, "one")
    tl("set", field, "two", "words")
    assert show()["next_action"] == "two words"
    tl("set", field, "")
    assert show()["next_action"] is None


@pytest.mark.parametrize("text", ["--force fails", "-x", "- a list item", "--no-verify", "-1 is returned", "a\n\tb"])
def test_any_text_is_kept_whole(tl, show, text):
    tl("note", text)
    tl("decide", text, text)
    assert texts(show()["notes"] + show()["decisions"]) == [text, text]


def test_text_from_standard_input(tl, show):
    tl("set", "summary", "-", input="\ufeffdone: it's $HOME\nleft: `x`\n")
    assert show()["summary"] == "done: it's $HOME\nleft: `x`"


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        (("set", "colour", "red"), "is not a field"),
        (("note", " "), "empty"),
        (("decide", "what"), "WHY"),
        (("decide", "what", ""), "needs its reason"),
        (("wait", "human"), "what is waited for"),
        (("wait", "time", "--until", "someday"), "not a clear time"),
        (("note", "--thred", "x", "text"), "No such option: --thred"),
        (("note", "x" * 65_537), "65,537 bytes"),
        (("note", "text", "--thread", "../x"), "no thread matches"),
        (("note", "text", "--thread", ""), "empty"),
        (("set", "next", ""), "nothing to clear"),
        (("resolve", "x"), "no thread"),
        (("decied", "a", "b"), "threadline decide"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_wrong_call_names_its_cause_and_a_mend_and_writes_nothing(machine, tl, args, cause):
    error = tl(*args, code=2).stderr
    assert cause in error
    assert len(error.splitlines()) == 2
    assert machine.thread_ids() == []


def test_a_thread_cannot_wait_for_itself(tl):
    tl("new", "Storage")
    assert "cannot wait for itself" in tl("wait", "thread", "storage", code=2).stderr


def test_resolve_by_id_text_or_part(machine, repo, tl, show):
    wait = machine.json("wait", "human", "reply from the client", cwd=repo)["event"]
    tl("block", "the client build fails")
    tl("ask", "may we drop v1?")
    tl("decide", "no Redis", "ops")
    assert "matches 2 entries" in tl("resolve", "client", code=2).stderr
    for item in (wait, "the client build fails", "DROP V1", "no Redis"):
        tl("resolve", item)
    assert [show()[kind] for kind in ("waits", "blocks", "questions", "decisions")] == [[]] * 4
    assert "no open" in tl("resolve", wait, code=2).stderr


def test_a_replaced_decision_stays_in_the_log_and_leaves_the_brief(tl):
    tl("new", "Storage")
    tl("decide", "use SQLite", "simple")
    tl("decide", "use Postgres", "many writers", "--replaces", "sqlite")
    assert "SQLite" not in tl("brief", "--agent").stdout
    assert "SQLite" in tl("log").stdout


@pytest.mark.parametrize(
    "args",
    [("note", "x"), ("set", "goal", "x"), ("wait", "time", "3d"), ("resolve", "the build"), ("new", "x"), ("close",)],
)
def test_an_agents_retry_appends_nothing(machine, repo, args):
    session, _ = begin(machine, repo, "fix the login")
    session.tl("block", "the build")
    first = session.json(*args)
    before = machine.events(first["thread"])
    assert session.json(*args)["event"] == first["event"]
    assert machine.events(first["thread"]) == before


def test_saying_it_again_after_someone_changed_it_is_no_retry(machine, repo, tl, show):
    session, _ = begin(machine, repo, "mine")
    tl("set", "next", "theirs")
    session.tl("set", "next", "mine")
    assert show()["next_action"] == "mine"


def test_undo_walks_back_and_a_session_undoes_only_its_own(machine, repo, tl, show):
    session, _ = begin(machine, repo, "one")
    session.tl("set", "next", "two")
    tl("note", "a person's note")
    session.tl("undo")
    assert show()["next_action"] == "one"
    session.tl("undo")
    assert "nothing to undo" in session.tl("undo", code=2).stderr
    assert (show()["next_action"], texts(show()["notes"])) == (None, ["a person's note"])
    tl("undo")
    assert show()["notes"] == []


def test_move_an_entry_there_and_back(machine, repo, tl, show):
    target = machine.json("new", "Other work")["thread"]
    source = machine.json("set", "next", "right", cwd=repo)["thread"]
    event = machine.json("set", "next", "misfiled", cwd=repo)["event"]
    copy = machine.json("move", event, "--to", target, cwd=repo)["event"]
    assert (show()["next_action"], show(target)["next_action"]) == ("right", "misfiled")
    machine.tl("move", copy, source)
    assert (show()["next_action"], show(target)["next_action"]) == ("misfiled", None)


def test_move_all_that_one_session_wrote(machine, repo, tl, show):
    target = machine.json("new", "Other work")["thread"]
    source = machine.json("note", "stays", cwd=repo)["thread"]
    session, _ = begin(machine, repo, "moves")
    session.tl("block", "resolved before the move")
    session.tl("resolve", "resolved before")
    session.tl("decide", "moves too", "why")
    tl("move", "--session", session.id[:8], "--to", target)
    assert (show(source)["next_action"], texts(show(source)["notes"]), show(source)["decisions"]) == (
        None,
        ["stays"],
        [],
    )
    assert (show(target)["next_action"], show(target)["blocks"]) == ("moves", [])
    assert show(target)["decisions"][0]["by"] == "agent"
    assert session.json("note", "follows")["thread"] == target


def test_with_several_threads_here_a_write_with_no_session_gives_each_command(machine, repo, tl, show):
    threads = [machine.json("new", title, cwd=repo)["thread"] for title in ("First", "Second")]
    commands = tl("note", "it's mine", code=2).stderr.splitlines()[1:]
    assert len(commands) == 2
    for command in commands:
        machine.run("/bin/sh", "-c", command, cwd=repo)
    assert [texts(show(thread)["notes"]) for thread in threads] == [["it's mine"]] * 2
    assert "also here" in tl("brief").stdout


def test_a_thread_is_named_by_id_prefix_variable_or_ticket(machine, show):
    short, long = (machine.json("new", title)["thread"] for title in ("Fix login", "Fix login page"))
    machine.write_log(long, {"ts": "2026-01-01", "type": "link", "kind": "ticket", "ref": "ABC-7"})
    assert [show(name)["id"] for name in (short, "fix-login", "fix-login-pag", "abc-7")] == [short, short, long, long]
    assert "could mean 2 threads" in machine.tl("show", "fix", code=2).stderr
    assert machine.json("note", "x", env={"THREADLINE_THREAD": long})["thread"] == long
    assert machine.json("note", "x", "--thread", short, env={"THREADLINE_THREAD": long})["thread"] == short


def test_close_several_and_reopen(machine, repo, tl):
    here, there = machine.json("new", "Here", cwd=repo)["thread"], machine.json("new", "There")["thread"]
    tl("close", here, "nonesuch", code=2)
    assert len(machine.json("board")["threads"]) == 2
    tl("close", here, there, "--reason", "shipped")
    assert machine.json("board")["threads"] == []
    assert [row["status"] for row in machine.json("board", "--all")["threads"]] == ["closed"] * 2
    assert machine.json("show", there)["reason"] == "shipped"
    tl("reopen")
    assert f"on the thread {here}" in machine.session(repo).start().context


def test_in_a_terminal_attach_and_detach_bind_the_place(machine, repo, tl):
    thread = machine.json("new", "From home")["thread"]
    tl("attach", thread)
    assert machine.json("note", "x", cwd=repo)["thread"] == thread
    tl("detach")
    assert machine.json("note", "y", cwd=repo)["thread"] != thread
