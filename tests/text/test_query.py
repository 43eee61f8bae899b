import pytest

from threadline.text.query import Query


@pytest.mark.parametrize(
    ("typed", "text", "matches"),
    [
        ("login collisions", "a collision at the login", True),
        ("get_user", "call `get_user()` first", True),
        ("get_user", "get_user_id is gone", False),
        ("get_user", "get the user", False),
        ("getUser", "GetUser fails", True),
        ("getuser", "getUser fails", True),
        ("`get_user`?", "get_user", True),
        ("--force", "git push --force origin", True),
        ("--force", "git push --force-with-lease", False),
        ("src/lock.py", "see app/src/lock.py:12", True),
        ("rate-limit", "the rate limits", True),
        ('"touch the ledger"', "Never touch the **ledger** table", True),
        ("“touch the ledger”", "never touch\nthe ledger", True),
        ('"touch the ledger"', "the ledger: never touch", False),
        ('"touch the ledger" export', "never touch the ledger", False),
        ('"touch the ledger', "the ledger: never touch", True),
        ('"le café"', "dans le cafe\u0301", True),
        ('"don\'t touch"', "Don’t touch it", True),
        ("数据库迁移", "数据库迁移失败", True),
        ("数据库迁移", "迁移数据库", False),
        ('""', "anything", False),
    ],
)
def test_what_matches(typed, text, matches):
    assert Query(typed).is_all_in(text) == matches


def test_an_excerpt_holds_the_match_and_cuts_between_words():
    line = f"{'before ' * 40}import_cursors {'after ' * 40}"
    assert Query("import_cursors").excerpt(line, 40) == "…before import_cursors after after…"
