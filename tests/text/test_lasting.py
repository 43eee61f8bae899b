import pytest

from threadline.text.lasting import lasting_objection

LONG_REPORT = "The importer fails on the staging data whenever a tenant has more than one cursor. " * 3


@pytest.mark.parametrize(
    "message",
    [
        "No, don't use Redis for the lock",
        "never commit to main",
        "Please stop adding docstrings to tests",
        "use pnpm instead of npm",
        "we don't mock the database here",
        "never use Redis, ok?",
        "Bitte kein Kafka",
        "不要用 Redis",
        "Don't push yet, and never use Redis",
        "(rejected `npm install left-pad`) we vendor such helpers",
    ],
)
def test_an_objection_that_outlasts_its_moment_is_quoted_whole(message):
    assert lasting_objection(message).quote == message


@pytest.mark.parametrize(
    "message",
    [
        "Add a footer",
        "don't commit",
        "Show me the diff, do not push yet",
        "leave the Redis lock for now, don't refactor it today",
        "no, wait",
        "no, take b",
        "should we use Postgres instead of Redis?",
        "the Redis hook never fires",
        'It prints "do not run as root" on every start',
        "lock.py:41: warning: do not call acquire twice",
        "Fix this: the reviewer says that the handler should never swallow errors. " + LONG_REPORT,
        "$ make lint // avoid shadowing err",
    ],
)
def test_a_passing_order_a_question_a_fault_and_a_paste_are_none(message):
    assert lasting_objection(message) is None


def test_what_was_pasted_after_an_objection_is_left_out():
    objection = lasting_objection(f"Don't retry inside the handler. Look at this: {LONG_REPORT}")
    assert objection.quote == "Don't retry inside the handler. Look at this"
    assert objection.refusal == "Don't retry inside the handler."


def test_an_abbreviation_does_not_cut_off_what_is_refused():
    assert lasting_objection("Never add e.g. Redis to this stack").refusal == "Never add e.g. Redis to this stack"
