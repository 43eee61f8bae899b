import marshal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from threadline.text import lexicon
from threadline.text.nearness.pool import Pool, prepare
from threadline.text.words import terms

THREADS = {
    "dark": {"title": "Dark mode", "about": "A dark theme from design tokens"},
    "cost": {"title": "AWS cost review", "about": "The bill doubled since spring"},
    "pods": {"title": "Kubernetes autoscaling", "notes": "Ask Zorblatt about ABC-4410"},
    "damp": {"title": "Basement damp", "reason": "a sump pump would not help"},
    "cjk": {"title": "修复登录问题"},
    "chess": {"title": "Chess engine"},
    "print": {"title": "3D printer tuning"},
    "tax": {"title": "Steuererklärung abgeben", "notes": "Belege für das Finanzamt sammeln"},
    "blank": {},
}


@pytest.mark.parametrize(
    ("thought", "thread", "word"),
    [
        ("cloud spend is out of control", "cost", "spend"),
        ("the cellar smells of mold", "damp", "cellar"),
        ("what did Zorblatt say", "pods", "zorblatt"),
        ("Zorblatt wants an answer before the review on Friday", "pods", "zorblatt"),
        ("is abc-4410 done", "pods", "4410"),
        ("morgen beim Finanzamt wegen der Frist anrufen", "tax", "finanzamt"),
        ("quiescence blows up on long captures", "chess", "quiescence"),
        ("try a brim", "print", "brim"),
        ("the first layer peels", "print", "layer"),
        ("zorbl", "pods", "zorbl"),
        ("kuberne", "pods", "kuberne"),
        ("登录", "cjk", "登录"),
    ],
)
def test_a_thought_finds_its_thread_and_says_by_which_words(thought, thread, word):
    best, score, words = Pool(THREADS).closest(thought)[0]
    assert best == thread
    assert score > 0
    assert word in words


@pytest.mark.parametrize("thought", ["", "the", "asdf qwer", "medieval falconry", "maybe try something else"])
def test_nothing_is_close(thought):
    assert Pool(THREADS).closest(thought) == []


@pytest.mark.parametrize("thought", ["look at this again tomorrow", "try it"])
def test_words_that_any_thought_may_hold_point_to_no_topic(thought):
    titles = ("Daylight saving bugs", "Search autocomplete", "Personal blog")
    assert Pool({title: {"title": title} for title in titles}).closest(thought) == []


def test_an_empty_pool():
    assert Pool({}).closest("dark mode") == []


def test_a_title_counts_for_more_than_a_note_and_the_limit_holds():
    pool = Pool({"note": {"title": "Chores", "notes": "invoice export"}, "title": {"title": "Invoice export"}})
    assert [thread for thread, _, _ in pool.closest("invoice export", limit=1)] == ["title"]


@given(st.text(max_size=30))
def test_state_prepared_thread_by_thread_and_saved_gives_the_same_answers(text):
    threads = {**THREADS, "any": {"title": text}}
    state = marshal.loads(marshal.dumps({thread: prepare(fields) for thread, fields in threads.items()}))
    assert state == Pool(threads).state
    assert Pool.from_state(state).closest(f"night theme {text}") == Pool(threads).closest(f"night theme {text}")


def test_the_word_table_was_built_with_this_stemmer(pytestconfig):
    lines = (pytestconfig.rootpath / "tools/word_vectors/related.txt").read_text().splitlines()
    listed = set(terms(" ".join(line for line in lines if not line.startswith("#"))))
    assert [term for term in listed if lexicon.rank(term) is None and term.isalpha() and len(term) > 6] == []


def test_related_words_lie_nearer_than_strangers():
    def cosine(one, other):
        pairs = zip(lexicon.vector(one), lexicon.vector(other), strict=True)
        return sum((a - lexicon.MIDDLE) * (b - lexicon.MIDDLE) for a, b in pairs) / lexicon.SCALE**2

    assert cosine("slow", "latency") > 0.5 > 0.2 > cosine("slow", "tomato")
