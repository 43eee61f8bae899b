import pytest
from hypothesis import given
from hypothesis import strategies as st

from threadline.text.words import terms


@pytest.mark.parametrize(
    "forms",
    [
        "cache Caches cached CACHING",
        "retry retries retried retrying",
        "migrate migration migrations migrating",
        "log logs logged logging",
        "optimise optimize optimization optimising",
        "deploy deployment deployed",
        "cookie cookies",
        "status statuses",
        "embed embeds embedded embeddings",
        "café CAFE cafe\u0301 ｃａｆｅ",
        "Straße strasse",
    ],
)
def test_forms_of_a_word_are_one_term(forms):
    found = terms(forms)
    assert found == [found[0]] * len(forms.split())


def test_stop_words_and_punctuation_go():
    assert terms("Don’t put the user's login in S3 — it's slow!") == ["put", "user", "login", "s3", "slow"]


def test_identifiers_are_split_and_kept():
    assert terms("getHTTPToken user_id src/auth.py") == [
        *("gethttptoken", "get", "http", "token", "user", "id", "src", "auth", "py")
    ]
    assert terms("graphql")[0] in terms("GraphQL")
    assert "oauth" in terms("OAuth2")


def test_cjk_is_cut_into_bigrams():
    assert terms("修复登录bug。猫") == ["修复", "复登", "登录", "bug", "猫"]
    assert terms("ログイン 로그인") == ["ログ", "グイ", "イン", "로그", "그인"]


@given(st.text(st.characters(exclude_categories=())))
def test_any_text_gives_terms_that_are_safe_in_a_query(text):
    for term in terms(text):
        assert term.encode()
        assert not set(term) & set(" \"'*()\n\0")
