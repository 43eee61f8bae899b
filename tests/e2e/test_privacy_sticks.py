"""What was said while off or uncaptured, and what was redacted, comes back by no way of reading a transcript."""

import json
import shutil

import pytest

from tests.support.checks import hook_errors, only_thread, working
from tests.support.faults import holding
from tests.support.notes import prompts_in, use_model
from threadline.clients.reading import PIECE_STEPS

PRIVATE = "Hooli"
LETTER = f"Draft the {PRIVATE} termination letter"
FOOTER = "Now fix the footer of the invoice"


@pytest.fixture(autouse=True)
def no_hook_fails(machine):
    yield
    assert hook_errors(machine) == []


def say(session, request, file):
    session.prompt(request)
    session.edit(file)
    session.write({"type": "ai-title", "aiTitle": f"The {PRIVATE} letter", "sessionId": session.id})
    session.stop(f"As you asked: {request}. That is the whole of the work.")


def private_session(machine, repo, choice, ending="end"):
    """A session that spoke of the private matter, after which threadline is as it comes."""
    if choice == "uncaptured":
        machine.configure("capture = false\n")
    session = machine.session(repo, env={"THREADLINE_OFF": "1"} if choice == "off" else {})
    session.start()
    say(session, LETTER, "letter.md")
    getattr(session, ending)()
    machine.configure("")
    if choice == "text redacted":
        machine.tl("redact", only_thread(machine)["id"], PRIVATE, "--yes")
    elif choice == "thread redacted":
        machine.tl("redact", only_thread(machine)["id"], "--yes")
    assert holding(machine.store, PRIVATE) == []
    return session


def resumed(machine, session, **options):
    again = machine.session(session.cwd, id=session.id, **options)
    again.start("resume")
    return again


def copy_of(machine, session):
    copy = machine.session(session.cwd)
    copy.transcript.write_text(session.transcript.read_text().replace(session.id, copy.id))
    return copy


def assert_it_stays_out(machine):
    """Of the store, of what a model is sent, and of what is shared."""
    machine.tl("backfill", "--refresh")
    sent = use_model(machine, config="")
    for thread_id in machine.thread_ids():
        machine.tl("summarize", thread_id, code=None)
        assert PRIVATE not in json.dumps(machine.json("export", thread_id, "--share"))
        assert PRIVATE not in json.dumps(machine.json("export", thread_id))
    assert PRIVATE not in "".join(prompts_in(sent))
    assert holding(machine.store, PRIVATE) == []


CHOICES = ["off", "uncaptured", "text redacted", "thread redacted"]


@pytest.mark.parametrize("choice", CHOICES)
@pytest.mark.parametrize("ending", ["end", "kill"])
def test_a_resumed_session_is_captured_without_it(machine, repo, choice, ending):
    session = private_session(machine, repo, choice, ending)
    shutil.rmtree(machine.store / "local")
    session = resumed(machine, session)
    say(session, FOOTER, "footer.md")
    session.end()
    assert holding(machine.threads, FOOTER)
    assert_it_stays_out(machine)


@pytest.mark.parametrize("choice", CHOICES)
@pytest.mark.parametrize("start", ["fork", "resume", None])
def test_a_fork_is_captured_without_it_also_when_the_original_is_gone(machine, repo, choice, start):
    original = private_session(machine, repo, choice)
    fork = copy_of(machine, original)
    original.transcript.unlink()
    if start:
        fork.start(start)
        say(fork, FOOTER, "footer.md")
        fork.end()
    else:
        fork.record("user", FOOTER)
        fork.use_tool("Write", {"file_path": str(repo / "footer.md")})
        fork.kill()
    assert_it_stays_out(machine)
    assert holding(machine.threads, FOOTER)


def test_backfill_says_that_a_session_was_off(machine, repo):
    private_session(machine, repo, "off", "kill")
    assert "left out: 1 run with THREADLINE_OFF" in machine.tl("backfill").stdout
    assert machine.thread_ids() == []


def test_only_the_time_that_was_off_is_left_out(machine, repo):
    session = working(machine, repo, "Add the invoice page", "invoice.md")
    session.end()
    session = resumed(machine, session, env={"THREADLINE_OFF": "1"})
    say(session, LETTER, "letter.md")
    session.kill()
    session = resumed(machine, session)
    say(session, FOOTER, "footer.md")
    session.end()
    assert_it_stays_out(machine)
    evidence = only_thread(machine)["evidence"]
    assert evidence["said"] == ["Add the invoice page", FOOTER]
    assert "letter.md" not in evidence["files"]


def test_what_no_hook_read_before_capture_was_turned_on_stays_out(machine, repo):
    machine.configure("capture = false\n")
    session = working(machine, repo, "Add the invoice page", "invoice.md")
    session.prompt(LETTER)
    session.kill()
    machine.configure("")
    machine.session(repo).start()  # salvages it
    assert_it_stays_out(machine)


def test_what_was_backfilled_without_its_words_stays_without_them(machine, repo):
    session = machine.session(repo)
    session.record("user", LETTER)
    session.use_tool("Write", {"file_path": str(repo / "letter.md")})
    machine.configure("capture = false\n")
    machine.tl("backfill")
    machine.configure("")
    assert only_thread(machine)["evidence"]["files"] == ["letter.md"]
    assert_it_stays_out(machine)


def test_a_thread_that_another_machine_removed_stays_removed(machine, repo):
    session = private_session(machine, repo, "thread redacted")
    shutil.rmtree(machine.store / "privacy")  # only the root is synced
    session = resumed(machine, session)
    say(session, FOOTER, "footer.md")
    session.end()
    assert holding(machine.threads, FOOTER)
    assert_it_stays_out(machine)


def test_a_damaged_record_withholds_the_past_but_not_the_future(machine, repo):
    session = private_session(machine, repo, "off")
    (record,) = (machine.store / "privacy/sessions").iterdir()
    record.write_text("{")
    session = resumed(machine, session)
    say(session, FOOTER, "footer.md")
    session.end()
    assert holding(machine.threads, FOOTER)
    assert_it_stays_out(machine)


def test_a_forks_first_read_takes_no_copied_answer(machine, repo):
    original = machine.session(repo)
    original.record("user", LETTER)
    original.record("assistant", [{"type": "text", "text": f"The {PRIVATE} letter is ready."}])
    fork = copy_of(machine, original)
    fork.start("fork")
    fork.prompt(FOOTER)
    fork.edit("footer.md")
    fork.end()
    assert holding(machine.threads, FOOTER) and holding(machine.store, PRIVATE) == []


def test_a_copied_turn_stays_out_when_it_is_read_in_several_pieces(machine, repo):
    original = machine.session(repo, env={"THREADLINE_OFF": "1"})
    original.start()
    original.prompt(LETTER)
    for number in range(3 * PIECE_STEPS):
        original.use_tool("Write", {"file_path": str(repo / f"{PRIVATE}-{number}.md")})
    original.stop(f"The {PRIVATE} letters are ready.")
    copy = copy_of(machine, original)
    copy.start("resume")
    say(copy, FOOTER, "footer.md")
    for _ in range(4):
        copy.stop()
    copy.end()
    assert holding(machine.threads, FOOTER) and holding(machine.store, PRIVATE) == []


def test_what_an_earlier_release_left_uncaptured_stays_out(machine, repo):
    private_session(machine, repo, "uncaptured")
    shutil.rmtree(machine.store / "privacy")  # it kept no record
    assert_it_stays_out(machine)


def test_a_transcript_that_read_in_a_private_root_is_not_sent_from_a_syncable_one(machine, repo):
    session = working(machine, repo, FOOTER, "footer.md")
    session.stop()
    session.end()
    session.record("user", "Look at how the billing app does it")
    session.use_tool("Read", {"file_path": str(machine.repo("work/billing") / "footer.md")})
    session.record("assistant", [{"type": "text", "text": f"It names {PRIVATE} in the footer of every invoice."}])
    sent = use_model(machine, config='[roots.work]\nfolders = ["~/work"]')
    thread_id = only_thread(machine)["id"]
    machine.tl("summarize", thread_id)
    assert FOOTER in prompts_in(sent)[0] and PRIVATE not in prompts_in(sent)[0]
    assert PRIVATE not in json.dumps(machine.json("export", thread_id, "--share"))
