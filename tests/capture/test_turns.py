"""Steps through `capture` and `evidence` into events, and from those into a thread."""

import json
from itertools import count

import pytest

from threadline.capture import kept
from threadline.capture.evidence import evidence
from threadline.capture.quoting import WHOLE, TextPolicy
from threadline.capture.turns import capture
from threadline.clients.steps import (
    AgentMessage,
    Answered,
    Command,
    FileEdit,
    Interjection,
    Interrupted,
    Plan,
    Rejected,
    Rewound,
    ToolCalls,
    UserMessage,
)
from threadline.events import make, redactions
from threadline.events.event import LINE_LIMIT, encode, events_in
from threadline.events.log import Log
from threadline.text import times
from threadline.text.fingerprints import fingerprint
from threadline.threads.replay import advance, thread_from

TOKEN = "ghp_" + "a1B2c3D4e5" * 3 + "F6g7H8"
PAD = "It keeps its position only in memory, so a crash starts it again. " * 15
OPTIONS = f"{PAD}\n\n1. **Cursor file.**\n2. **Cursor table** in `import_cursors`.\n\n{PAD}\n\nWhich do you want?"
WORK = [UserMessage("Publish the docs from CI"), ToolCalls(1), FileEdit("ci.yml")]


class Recorder:
    """Sessions on one thread, as their hooks would record them."""

    def __init__(self, policy=None):
        self.policy, self.events, self.captured = policy or TextPolicy(), [], {}
        self.seconds = count(1_700_000_000)

    def now(self):
        return times.stamp(next(self.seconds))

    def take(self, *steps, session="s"):
        captured = capture([step.at(self.now()) for step in steps], self.captured.get(session, {}), self.policy)
        self.captured[session] = json.loads(json.dumps(captured))

    def beat(self, *steps, session="s", ending=""):
        self.take(*steps, session=session)
        now = self.now()
        news = evidence(self.captured[session], self.thread.head(), ending, now)
        drafts = events_in(make.heartbeat(news, {}) | {"session": session, "ts": now}, now)
        self.events += [draft | {"id": f"{len(self.events)}.{number}"} for number, draft in enumerate(drafts)]
        self.captured[session] = kept.once_logged(self.captured[session])
        return self.thread

    @property
    def thread(self):
        return thread_from("a", self.events)

    @property
    def log(self):
        return b"".join(map(encode, self.events))


@pytest.mark.parametrize("step_by_step", [False, True])
def test_each_text_is_kept_whole_and_once_however_often_it_is_logged(step_by_step):
    request, plan = (
        f"Speed up the export. {PAD}\nNever touch the ledger.\n{PAD}",
        f"# Plan\n{PAD}\n- Add an index\n{PAD}",
    )
    steps = [UserMessage(request), AgentMessage("Let me look."), ToolCalls(1), Plan(plan), Interjection("ok")]
    steps += [Answered("Which store?", "Postgres"), Command("ls src", 0, "a.py"), AgentMessage(OPTIONS)]
    steps += [AgentMessage(OPTIONS), AgentMessage("")]
    recorder = Recorder()
    for batch in [[step] for step in steps] if step_by_step else [steps]:
        thread = recorder.beat(*batch)
    (turn,) = thread.turns
    assert turn["messages"] == [request, "ok", '(to "Which store?") Postgres']
    assert (turn["commands"], thread.accepted_plan, thread.last_answer) == (["ls src"], plan, OPTIONS)
    assert [recorder.log.count(words) for words in (b"ledger", b"import_cursors", b"Add an index")] == [1, 1, 1]
    assert thread.asked.endswith("Which do you want?") and " … " in thread.last_words
    assert "import_cursors" not in json.dumps(recorder.captured)


@pytest.mark.parametrize("piece", ["word ", "导入器", "\x01", "a[{"])
def test_a_long_text_keeps_both_ends_and_no_line_is_too_long(piece):
    text = f"First {piece * 20_000} {TOKEN} last"
    recorder = Recorder()
    thread = recorder.beat(UserMessage(text), *(Interjection(text) for _ in range(12)), AgentMessage(text))
    (turn,) = thread.turns
    assert len(turn["messages"]) == 13
    assert turn["answer"].startswith("First ") and turn["answer"].endswith("[secret] last")
    assert WHOLE - 200 < len(turn["answer"].encode()) <= WHOLE
    assert max(map(len, recorder.log.splitlines())) < LINE_LIMIT
    read = Log("a").read([recorder.log], len(recorder.log))
    assert (read.damage, read.events) == ([], recorder.events)


def test_no_turn_is_dropped_when_many_come_at_once():
    recorder = Recorder()
    steps = [kind(f"改名 {number} " + "导入器" * 130) for number in range(1200) for kind in (UserMessage, AgentMessage)]
    thread = recorder.beat(*steps)
    assert [turn["answer"].split()[1] for turn in thread.turns] == [str(number) for number in range(1200)]
    assert max(map(len, recorder.log.splitlines())) < LINE_LIMIT
    assert thread.head().turn_count == 1200 and len(thread.head().turns) < 10


def test_a_session_with_no_thread_stays_bounded():
    recorder = Recorder()
    recorder.take(
        *(kind(f"Rename {number}. {PAD * 10}") for number in range(150) for kind in (UserMessage, AgentMessage))
    )
    kept.trim_waiting_turns(recorder.captured["s"])
    assert len(json.dumps(recorder.captured)) < 1_600_000
    turns = recorder.beat().turns
    assert len(turns) == 150 and len(turns[0]["answer"]) < 800 < len(turns[-1]["answer"])


@pytest.mark.parametrize(
    ("command", "commands", "errors"),
    [
        (Command("cat notes", 0, "error: PRIVATE"), ["cat notes"], []),
        (Command("diff a b", 1, "< PRIVATE"), ["diff a b"], ["diff a b\nexit code 1"]),
        (Command("grep x a", 1, ""), ["grep x a"], []),
        (Command("git push", 1, "PRIVATE\nfatal: no upstream"), ["git push"], ["git push\nfatal: no upstream"]),
        (Command("pytest | tail", 0, "PRIVATE\n1 failed in 2s"), ["pytest | tail"], ["pytest | tail\n1 failed in 2s"]),
        (Command(f"up {TOKEN}", 1, f"error: {TOKEN}"), ["up [secret]"], ["up [secret]\nerror: [secret]"]),
        (Command("cat > a <<'EOF'\nPRIVATE\nEOF", 0), ["cat > a"], []),
        (Command("cd a && threadline redact PRIVATE", 0), [], []),
    ],
)
def test_commands_and_the_telling_lines_of_those_that_failed(command, commands, errors):
    recorder = Recorder()
    (turn,) = recorder.beat(*WORK, command).turns
    assert (turn["commands"], turn["errors"]) == (commands, errors)
    assert b"PRIVATE" not in recorder.log


@pytest.mark.parametrize("policy", [TextPolicy(False), TextPolicy(True, [fingerprint("zebra crossing")])])
def test_what_may_not_be_kept_is_in_no_field(policy):
    text = "Paint the\n**zebra** crossing\nwhite"
    recorder = Recorder(policy)
    failed = Command("paint zebra crossing", 1, "error: zebra crossing")
    thread = recorder.beat(UserMessage(text), Interjection(text), Plan(text), failed, AgentMessage(text))
    assert b"zebra" not in recorder.log
    assert thread.last_answer == ("Paint the\n**[redacted]\nwhite" if policy.keeps_text else "")


def test_removing_old_turns_leaves_none_of_their_texts():
    recorder = Recorder()
    recorder.beat(UserMessage("ok"), Plan("zebra"), Command("zebra", 1, "error: zebra"), AgentMessage("zebra"))
    left = redactions.apply_redactions(recorder.events, [redactions.cut_of_turns(recorder.now(), "run")])
    assert "zebra" not in json.dumps(left) and thread_from("a", left).turns == []


@pytest.mark.parametrize(
    ("later", "unanswered"),
    [
        ([], "Publish the docs from CI"),
        ([Interjection("ok")], "Publish the docs from CI"),
        ([Interjection("Stop, no CI. Just write a script")], "Stop, no CI. Just write a script"),
        ([Interjection("never mind")], ""),
        ([Interjection("use Netlify")], "Publish the docs from CI (and then: use Netlify)"),
        ([Rejected("an edit", "forget it")], ""),
        ([Interrupted(), UserMessage("actually, don't do that")], ""),
        ([Interrupted(), UserMessage("stop"), Interrupted(), UserMessage("ok")], ""),
        ([Interrupted(), UserMessage("Stop the preview server")], "Stop the preview server"),
        ([Interrupted(), UserMessage(TOKEN)], "Publish the docs from CI"),
    ],
)
def test_a_request_that_was_called_off_is_not_next(later, unanswered):
    recorder = Recorder()
    recorder.beat(*WORK)
    assert recorder.beat(*later, ending="ended").unanswered == unanswered


@pytest.mark.parametrize(
    ("question", "is_aside"),
    [
        ("what could be a reason I cannot switch that on?", False),
        ("why can't I enable that?", False),
        ("where are workflow permissions documented?", False),
        ("why is my checkbox grey?", False),
        ("what does git rerere do?", True),
        ("btw what is a monad, and who named it?", True),
        ("thanks!", True),
    ],
)
def test_a_follow_up_is_no_side_question(question, is_aside):
    recorder = Recorder()
    recorder.beat(*WORK, AgentMessage("Set the workflow permissions."))
    thread = recorder.beat(UserMessage(question), AgentMessage("Here it is."))
    assert [turn["aside"] for turn in thread.turns] == [False, is_aside]
    assert thread.last_answer == ("Set the workflow permissions." if is_aside else "Here it is.")


def test_the_words_of_a_turn_that_was_cut_off_are_no_answer():
    thread = Recorder().beat(*WORK, AgentMessage("Now the tests."), ToolCalls(1), ending="ended")
    assert (thread.turns[0]["answer"], thread.turns[0]["unfinished"], thread.last_answer) == (
        "Now the tests.",
        True,
        "",
    )


def test_a_rewind_takes_back_whole_turns():
    recorder = Recorder()
    recorder.beat(*WORK, AgentMessage("Published."))
    before = recorder.now()
    recorder.beat(UserMessage("Move to Netlify"), AgentMessage("Moved."))
    thread = recorder.beat(Rewound(before), UserMessage("Add a sitemap"), AgentMessage("Added."))
    assert [turn["answer"] for turn in thread.turns] == ["Published.", "Added."]


def test_what_remains_what_was_asked_and_the_title_come_from_the_stored_turn():
    recorder = Recorder()
    recorder.events.append({"type": "open", "id": "0", "ts": recorder.now(), "by": "tool", "session": "s"})
    recorder.beat(*WORK, AgentMessage("Next steps:\n- Add a sitemap\n\nShall I also add a feed?"))
    recorder.events[1] |= {"remains": [], "asked": "", "title": "by a worse rule"}
    thread = recorder.thread
    assert (thread.remains, thread.asked) == (["Add a sitemap"], "Shall I also add a feed?")
    assert thread.title == "Publish the docs from CI"


def test_a_head_that_is_advanced_equals_that_of_a_replay():
    recorder = Recorder()
    head = recorder.beat(*WORK, session="slow").head()
    replays = 0
    for number in range(50):
        known = len(recorder.events)
        recorder.beat(UserMessage("Never touch the ledger" if number == 3 else f"Rename part{number}"), ToolCalls(1))
        recorder.beat(Command(f"ls {number}", 0), AgentMessage(f"Renamed part{number}."))
        if number in (2, 30):
            recorder.beat(Command(f"ls {number}", 0), session="slow")
        if not advance(head, recorder.events[known:]):
            head, replays = recorder.thread, replays + 1
        head = head.head()
        assert vars(head) == vars(recorder.thread.head())
    assert replays == 1
    assert "Never touch the ledger" in head.user_messages and len(head.user_messages) < 45


FONT, UPLOAD, FOOTER = STEPS = ["Embed the Noto font", "Upload the archive to S3", "Translate the footer"]
LISTED = f"Invoices render.\n\nNext steps:\n1. {FONT}\n2. {UPLOAD}\n3. {FOOTER}"


@pytest.mark.parametrize(
    ("exchanges", "left"),
    [
        ([("go on", "Done.")], []),
        ([("do 1", "The Noto font is embedded.")], [UPLOAD, FOOTER]),
        ([("do the first one", "The Noto font is embedded.")], [UPLOAD, FOOTER]),
        ([("just #3 for now", "The footer is translated.")], [FONT, UPLOAD]),
        ([("Bump the logging library", "It drops 3.8. Shall I go ahead?"), ("yes", "Logging is on v5.")], STEPS),
        ([("Bump the logging library", "It is on v4."), ("try again", "Logging is on v5.")], STEPS),
    ],
)
def test_a_short_reply_takes_up_only_the_steps_that_it_means(exchanges, left):
    recorder = Recorder()
    recorder.beat(*WORK, AgentMessage(LISTED))
    for request, answer in exchanges:
        thread = recorder.beat(UserMessage(request), ToolCalls(1), FileEdit("a.py"), AgentMessage(answer))
    assert [*thread.remains, *thread.earlier_remains] == left
