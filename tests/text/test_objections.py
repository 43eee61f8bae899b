import pytest

from threadline.text.objections import calls_off, is_correction


@pytest.mark.parametrize(
    ("message", "corrects", "withdraws"),
    [
        ("no", True, False),
        ("ok no, use Postgres", True, False),
        ("Keep it in Postgres instead", True, False),
        ("不要用 Redis", True, False),
        ('(to "Shall I avoid Redis?") yes', False, False),
        ('(to "Shall I use Redis?") no', True, False),
        ("I don't know, add a theme", False, False),
        ("Stop, no Celery", True, True),
        ("wait, scratch that. Add a theme", True, True),
        ("yeah no, the blue one", True, False),
        ("hey, scratch that", False, True),
        ("also skip this", False, False),
        (f'(to "{"Shall I avoid Redis? " * 30}") no', True, False),
        ("never mind", False, True),
        ("Cancel the order when it expires", False, False),
        ("skip that test on Windows", False, False),
    ],
)
def test_corrections_and_calling_off(message, corrects, withdraws):
    assert (is_correction(message), calls_off(message)) == (corrects, withdraws)
