import runpy

import pytest

from threadline.features.tangents import topics
from threadline.text import lexicon
from threadline.text.words import terms


def profile(text):
    held = terms(text)
    return topics.profile(dict.fromkeys(held + topics.phrases(held), 1.0))


def test_the_shipped_table_is_what_the_lists_and_this_stemmer_give(pytestconfig):
    built = runpy.run_path(str(pytestconfig.rootpath / "tools/word_vectors/build_topics.py"))["table"]()
    is_current = built.splitlines() == lexicon.data("topics.txt")[:].decode().splitlines()
    assert is_current, "run tools/word_vectors/build_topics.py"


def test_every_line_of_the_table_can_be_found():
    rows = [line.split("\t") for line in lexicon.data("topics.txt")[:].decode().splitlines()]
    assert [key for key, entries in rows if entries and not topics.profile({key: 1.0}).strip("\0")] == []


@pytest.mark.parametrize("key", ["", "\0", "zzzzzz", "登录", "\ud800", "brim chess"])
def test_an_unknown_key_has_no_topic(key):
    assert topics.shared({key: 1.0}, profile("chess engine") + profile("3D printer")) == {}


def test_a_phrase_has_a_topic_that_its_words_barely_have():
    printer = profile("3D printer")
    assert topics.phrases(terms("the first layer peels")) == ["first layer"]
    assert topics.fit("first layer", printer) > 2 * (topics.fit("first", printer) + topics.fit("layer", printer))


def test_joined_profiles_keep_their_places_beside_an_empty_one():
    joined = profile("3D printer") + profile("") + profile("chess engine")
    assert list(topics.shared({"zobrist": 1.0}, joined)) == [2]
