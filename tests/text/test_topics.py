import runpy

import pytest

from threadline.text import lexicon
from threadline.text.nearness import topics
from threadline.text.nearness.pool import Pool
from threadline.text.words import terms


@pytest.fixture
def own_table(monkeypatch):
    """A few lines in place of the shipped table, so that a test is of the code and not of what the table holds."""
    rows = {
        "chess": "1:99",
        "fort": "2:99",
        "knight": "1:50 2:50",
        "pawn": "1:50 3:50",
        "printer": "4:99",
        "first layer": "4:99",
        "zzyx": "4:99",
    }
    table = "".join(f"{' '.join(terms(key))}\t{entries}\n" for key, entries in sorted(rows.items())).encode()
    shipped = lexicon.data
    monkeypatch.setattr(lexicon, "data", lambda name: table if name == "topics.txt" else shipped(name))
    topics._of.cache_clear()
    yield
    topics._of.cache_clear()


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


def test_words_that_agree_on_a_topic_leave_their_other_senses_behind(own_table):
    assert topics.fit("chess", profile("knight")) == topics.fit("fort", profile("knight")) > 0
    thread = profile("knight pawn")  # a pawn may also be a pledge, and a knight belong in a fort
    assert topics.fit("chess", thread) > 3 * topics.fit("fort", thread) > 0


def test_a_phrase_counts_only_with_its_words_together_and_in_order(own_table):
    assert topics.fit("printer", profile("the first layer peels")) > 0.9
    assert topics.fit("printer", profile("layer first")) == topics.fit("printer", profile("first brick layer")) == 0


def test_a_shared_topic_alone_points_a_thought_to_its_thread(own_table):
    pool = Pool({"game": {"title": "Chess"}, "tool": {"title": "Printer"}})
    assert [(thread, words) for thread, _, words in pool.closest("zzyx")] == [("tool", ["zzyx"])]
    assert pool.closest("zzyq") == []


def test_joined_profiles_keep_their_places_beside_an_empty_one(own_table):
    joined = profile("printer") + profile("") + profile("chess")
    assert list(topics.shared({"pawn": 1.0}, joined)) == [2]
