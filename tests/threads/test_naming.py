import pytest

from tests.support.histories import as_bytes, log_of
from threadline.threads.inference import goal_of
from threadline.threads.replay import advance, history, replay

OPEN = {"type": "open", "title": "app: upload.py", "title_from": "work"}
PR = "https://github.com/acme/app/pull/7"


def beat(**fields):
    return {"type": "heartbeat", **fields}


def turn(request, **fields):
    return {"type": "turn", "messages": [request], **fields}


def bind(branch, worktree="/code/app"):
    return {"type": "bind", "worktree": worktree, "branch": branch}


def commits(*subjects):
    return beat(commits=[f"abc123{number} {subject}" for number, subject in enumerate(subjects)])


def log(*events):
    signed = {"by": "tool", "session": "s1"}
    dated = [{"id": f"e{at}", "ts": f"2026-07-31T10:{at:02}:00Z", **signed, **event} for at, event in enumerate(events)]
    return [log_of(as_bytes(dated))]


def thread_of(*events):
    return replay("t", log(*events))


REQUEST = turn("The uploads keep dying halfway", names_thread=True)
WORST_FIRST = [
    (REQUEST, "The uploads keep dying halfway"),
    (bind("dana/retry-uploads"), "Retry uploads"),
    (commits("fix(upload): retry after a timeout"), "fix(upload): retry after a timeout"),
    (turn("yes", plans=["# Plan: Resumable uploads\n\nSend parts."]), "Resumable uploads"),
    (beat(title="Make uploads survive timeouts", title_from="client"), "Make uploads survive timeouts"),
    (beat(prs=[PR], pr_title="Upload in parts"), "Upload in parts"),
    ({"type": "link", "kind": "pr", "ref": PR, "title": "Upload in 8 MB parts"}, "Upload in 8 MB parts"),
    (beat(title="uploads", title_from="user"), "uploads"),
    ({"type": "set", "field": "title", "value": "Big files", "by": "human"}, "Big files"),
]


@pytest.mark.parametrize("count", range(1, len(WORST_FIRST) + 1))
def test_the_best_evidence_names_it_in_whatever_order_it_came(count):
    events = [event for event, _ in WORST_FIRST[:count]]
    expected = WORST_FIRST[count - 1][1]
    assert thread_of(OPEN, *events).title == expected
    assert thread_of(OPEN, *reversed(events)).title == expected


def test_a_head_is_renamed_as_the_whole_is():
    opening, *later = history(log(OPEN, *(event for event, _ in WORST_FIRST)))
    head = thread_of(opening).head()
    for event, (_, expected) in zip(later, WORST_FIRST, strict=True):
        assert advance(head, [event])
        head = head.head()
        assert head.title == expected


@pytest.mark.parametrize(
    "event",
    [
        commits("wip", "Merge branch 'main' into uploads", "fixup! Retry the upload", "chore: fix lint"),
        commits("Address review feedback"),
        bind("main"),
        bind("dana/refactor"),
        bind("patch-1"),
        bind("worktree-brave-otter", "/code/app/.claude/worktrees/brave-otter"),
        beat(title="Review again", title_from="client"),
        beat(title="Answer the reviewer's questions", title_from="client", session="s2"),
        {"type": "link", "kind": "pr", "ref": PR, "title": "Somebody else's caching"},
        {"type": "link", "kind": "pr", "ref": PR, "title": "Secret merger", "own": True, "reach": "private"},
    ],
)
def test_what_names_no_work_or_other_work_is_passed_over(event):
    assert thread_of(OPEN, REQUEST, event).title == "The uploads keep dying halfway"


def test_the_first_telling_commit_keeps_the_name():
    assert thread_of(OPEN, commits("wip", "Retry the upload"), commits("Tidy the logger")).title == "Retry the upload"


@pytest.mark.parametrize(
    ("branch", "title"),
    [("dana/eng-12-retry_uploads", "ENG-12 retry uploads"), ("claude/retry-uploads-9f3a1c", "Retry uploads")],
)
def test_a_branch_reads_as_words(branch, title):
    assert thread_of(OPEN, bind(branch)).title == title


def test_a_title_given_at_the_start_stays_and_one_made_of_an_entry_improves():
    given = {"type": "open", "title": "Ask Dana first", "by": "human"}
    from_entry = given | {"title_from": "entry"}
    assert thread_of(given, commits("Retry the upload")).title == "Ask Dana first"
    assert thread_of(from_entry, bind("retry-uploads"), REQUEST).title == "Ask Dana first"
    assert thread_of(from_entry, commits("Retry the upload")).title == "Retry the upload"


@pytest.mark.parametrize(
    ("old_title", "title"),
    [
        ("Have a go at the third idea", "Retry the upload"),
        ("app: upload.py", "Retry the upload"),
        ("Session in app", "Retry the upload"),
        ("Make uploads survive timeouts", "Make uploads survive timeouts"),
    ],
)
def test_an_older_log_improves_unless_the_client_named_it(old_title, title):
    work = beat(turn="answered", said=["can you have a go at the third idea"], files=["upload.py"])
    assert thread_of({"type": "open", "title": old_title}, work, commits("Retry the upload")).title == title


@pytest.mark.parametrize(
    "event",
    [
        commits("Open the archive with Invoice2026 again"),
        beat(pr_title="Open the archive with Invoice2026 again"),
        beat(title="Open the archive with Invoice2026 again", title_from="client"),
        turn("yes", plans=["# Open the archive with Invoice2026 again"]),
    ],
)
def test_no_source_brings_a_possible_password_into_the_title(event):
    assert thread_of(OPEN, event).title == "Open the archive with [secret] again"


def test_a_rewind_takes_back_a_plans_name_and_the_goal():
    planned = turn("Add a queue for uploads", plans=["# Upload queue"])
    thread = thread_of(OPEN, REQUEST, planned, beat(rewound_to="2026-07-31T10:01:30.000Z"))
    assert (thread.title, thread.work_request) == ("The uploads keep dying halfway", "")


@pytest.mark.parametrize(
    ("requests", "goal"),
    [
        (["How does the uploader work?", "OK, now add retries to the uploader"], 1),
        (["How does the uploader work?", "Can you add retries?", "yes"], 1),
        (["Add retries to the uploader", "Make the delay two seconds"], 0),
        (["The uploads keep dying halfway", "the logs are in /var/log/app"], 0),
        (["The uploads keep dying halfway", "fix that with a retry"], 0),
    ],
)
def test_the_goal_is_the_request_that_asked_for_the_work(requests, goal):
    first = beat(turn="answered", first_request=requests[0], said=requests, whole=True)
    turns = [*map(turn, requests[:-1]), turn(requests[-1], worked=True), turn("Rename the logger", worked=True)]
    assert goal_of(thread_of(OPEN, first, *turns)) == requests[goal]


@pytest.mark.parametrize("better", [event for event, _ in WORST_FIRST[1:]])
def test_an_earlier_replay_lends_its_title_only_while_the_sources_are_the_same(better):
    before, after = thread_of(OPEN, REQUEST), thread_of(OPEN, REQUEST, better)
    assert replay("t", log(OPEN, REQUEST, better), earlier=before).title == after.title
    assert replay("t", log(OPEN, REQUEST), earlier=after).title == before.title
    before.captured_title = "Not made again"
    assert replay("t", log(OPEN, REQUEST, beat(edits=1)), earlier=before).title == "Not made again"
