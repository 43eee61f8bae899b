import pytest

from threadline.text.prefaces import as_typed, rejection_of, reply_to


@pytest.mark.parametrize(
    ("message", "typed"),
    [
        (reply_to("Redis (or Postgres)?", "the second"), "the second"),
        (reply_to("Which?\n1. Redis\n2. Postgres", "2"), "2"),
        (rejection_of("`rm -r $(ls) build`", "keep (all of) it"), "keep (all of) it"),
        (rejection_of("an edit of a.py", ""), ""),
        ("(to be clear) no Redis", "(to be clear) no Redis"),
    ],
)
def test_only_the_persons_own_words_are_left(message, typed):
    assert as_typed(message) == typed
