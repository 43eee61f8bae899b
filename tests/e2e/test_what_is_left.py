"""The list of what is left, as a person and an agent work through it."""

from tests.support.checks import next_brief, only_thread, working


def test_steps_queue_and_are_ticked_off_by_their_words(machine, repo):
    machine.tl("next", "--add", "wire up logout", cwd=repo)
    machine.tl("next", "--add", "migrate the staff accounts", cwd=repo)
    assert "next: wire up logout\nthen: migrate the staff accounts" in next_brief(machine, repo)
    assert "next: migrate the staff accounts" in machine.tl("resolve", "logout", cwd=repo).stdout
    assert only_thread(machine)["next_action"] == "migrate the staff accounts"
    machine.tl("undo", cwd=repo)
    assert machine.tl("next", cwd=repo).stdout == "wire up logout\n"
    assert "threadline next --help" in machine.tl("next", "--add", cwd=repo, code=2).stderr


def test_a_quoted_step_is_ticked_off_and_never_mistaken_for_a_decision(machine, repo):
    session = working(machine, repo, "Add single sign-on", "a.py")
    session.tl("decide", "logout clears the cookie", "tokens are short-lived")
    session.stop("Login works.\n\nRemaining:\n1. **Wire** up `logout`\n2. Migrate the staff accounts")
    assert "matches 2" in machine.tl("resolve", "logout", cwd=repo, code=2).stderr
    assert "next: Migrate the staff accounts" in machine.tl("resolve", "wire up logout", cwd=repo).stdout
    session.end()
    brief = next_brief(machine, repo)
    assert "next (from the last answer): Migrate the staff accounts" in brief
    assert "ticked off since the last answer: Wire up `logout`" in brief
    assert only_thread(machine)["decisions"]


def test_an_answer_reaches_the_open_session_once(machine, repo):
    session = working(machine, repo, "Add single sign-on", "a.py")
    session.stop("Login works. Should we use Okta or Entra?")
    machine.tl("resolve", "Okta or Entra", "Entra, legal refuses the other", cwd=repo)
    assert machine.json("board")["threads"][0]["needs"]["kind"] == "your turn"
    assert 'Okta or Entra?": Entra, legal refuses the other' in session.prompt("go on").context
    session.stop("It is Entra.")
    assert "legal refuses" not in session.prompt("now add logout").context


def test_an_answer_given_in_mid_turn_waits_for_the_next_request(machine, repo):
    session = working(machine, repo, "Add single sign-on", "a.py")
    session.tl("ask", "Okta or Entra?")
    machine.tl("resolve", "Okta", "Entra it is", cwd=repo)
    session.edit("b.py")
    session.stop("Login works.")
    assert "Entra it is" in session.prompt("go on").context


def test_a_question_survives_a_kill_and_a_link(machine, repo):
    session = working(machine, repo, "Add single sign-on", "a.py")
    session.call_tool("AskUserQuestion", {"questions": [{"question": "Okta or Entra?"}]})
    session.kill()
    for then in (lambda: None, lambda: next_brief(machine, repo), lambda: machine.tl("link", "ORD-7", cwd=repo)):
        then()
        assert machine.json("board")["threads"][0]["needs"] == {"kind": "question", "text": "Okta or Entra?"}
