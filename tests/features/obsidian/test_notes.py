import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from threadline.features.obsidian import frontmatter, matching, note, note_read
from threadline.features.obsidian.export_notes import note_of
from threadline.threads.replay import thread_from

CLEAN = '---\ntitle: "Solar: SRECs"\nstatus: parked\nparents: ["[[Energy]]", "[[Roof]]"]\ncreated: 2026-03-01\n---\n'
BODY = "## Boundary\nNot the café.\n"


def read(text):
    return note_read.read("file", text if isinstance(text, bytes) else text.encode())


def facts(text):
    found = read(text)
    return found.title, found.parents, found.created[:10], [entry.draft for entry in found.entries]


@pytest.mark.parametrize(
    "text",
    [
        ("\ufeff" + CLEAN + BODY).replace("\n", "\r\n"),
        (CLEAN + BODY).encode("utf-16"),
        (CLEAN + BODY).encode("cp1252"),
        "\n\n" + CLEAN.replace("---\n", "--- \n") + BODY,
        CLEAN.removesuffix("---\n") + "\n" + BODY,
        CLEAN.replace(": ", ":\t").replace("Solar:\t", "Solar: ") + BODY,
        CLEAN.replace('"', "") + BODY,
        "---\nName: Solar: SRECs\nState: On Hold\nUp: [[Energy|e]] [[Roof#top]]\nDate Created: March 1st, 2026\n---\n"
        + BODY,
        "---\ntitle: >\n  Solar:\n  SRECs\nstatus:\n- '#someday'\n"
        "parents:\n\t- [[Energy]]\n\t- Roof\ndate: [[2026-03-01]]\n---\n" + BODY,
        '+++\ntitle = "Solar: SRECs"\nstatus = "parked"\nparents = ["Energy", "Roof"]\ndate = 2026-03-01\n+++\n' + BODY,
        "---\n  status:parked\n  parents: Energy, Roof\n  created_at: 2026/3/1\n---\n"
        "# Solar: SRECs\n### 1. BOUNDARY:\nNot the café.",
        CLEAN.removesuffix("---\n") + "boundary: Not the café.\ntags:\n---\n",
    ],
)
def test_frontmatter_as_people_write_it(text):
    drafts = [{"type": "set", "field": "boundary", "value": "Not the café."}, {"type": "status", "value": "parked"}]
    assert facts(text) == ("Solar: SRECs", ["Energy", "Roof"], "2026-03-01", drafts)


@pytest.mark.parametrize(
    ("written", "stamp"),
    [
        ("2026-07-31T18:04:11+02:00", "2026-07-31T16:04:11"),
        ("2026-07-31 18:04", "2026-07-31T18:04:00"),
        ("Friday, July 31st 2026, 6:04 pm", "2026-07-31T18:04:00"),
        ("Fri, 31 Jul 2026 18:04:11 GMT", "2026-07-31T18:04:11"),
        ("31.07.2026", "2026-07-31T23:59:59"),
        ("7/31/2026", "2026-07-31T23:59:59"),
        ("20260731", "2026-07-31T23:59:59"),
        ("1785521051", "2026-07-31T18:04:11"),
        ("01/02/2026", None),
        ("2026-02-30", None),
        ("last week", None),
    ],
)
def test_dates(written, stamp):
    assert (found := frontmatter.time_in(written)) == stamp or found[:19] == stamp


def test_a_dead_end_always_has_a_reason():
    def reason(text):
        return read(text).entries[-1].draft["reason"]

    assert reason("---\nstatus: abandoned (too slow)\n---\n") == "too slow"
    assert reason("---\nstatus: dead_end\n---\n## Why it died\nNo market.") == "No market."
    assert reason("---\nstatus: killed\n---\n") == "the note gives no reason"


def test_yaml_bombs_are_never_expanded():
    levels = [f"k{n}: &k{n} [{', '.join([f'*k{n - 1}'] * 9)}]" for n in range(1, 40)]
    text = "\n".join(["---", "k0: &k0 [lol]", *levels, "parents: *k39", "title: !!python/object:os.system x", "---"])
    found = read(text)
    assert found.parents == ["*k39"] and sum(len(each.draft["text"]) for each in found.entries) < len(text)
    with pytest.raises(note.BadNote, match="100 levels"):
        read(f"---\nparents: {'[ ' * 5000}\n---\n")


LINES = ["---", "# WORD", "## WORD", "### WORD", "## Decisions", "## Links", "## Open questions", "## Next", "", "```"]
LINES += ["WORD", "- WORD", "  - Why: WORD", "- [x] WORD", "WORD: WORD", "title: WORD", "status: WORD", "reason: WORD"]
LINES += ["- WORD https://example.com/WORD", "# WORD: WORD", "\tWORD", "questions: [WORD, WORD]", "status: done # WORD"]
LINES += ["parent: [[WORD]]", "boundary: WORD", "<!-- WORD -->", "status: parked - WORD", "title: 'WORD' # WORD"]


@settings(max_examples=400)
@given(st.lists(st.sampled_from(LINES), max_size=6), st.lists(st.sampled_from(LINES), max_size=10))
def test_no_word_of_a_note_is_dropped(head, body):
    numbers = iter(range(1000))
    text = re.sub("WORD", lambda _: f"w{next(numbers)}w", "\n".join(["---", *head, "---", *body]))
    found = read(text)
    kept = str([found.title, found.parents, [entry.draft for entry in found.entries]])
    assert [word for word in re.findall(r"w\d+w", text) if word not in kept] == []


PIECES = [
    "\n",
    "\n\n",
    "## ",
    "# ",
    "```",
    "~~~",
    "- ",
    "[x] ",
    "Why: ",
    "\\",
    "---",
    '<!-- {"of": "1"} -->',
    "é",
    "a",
    "  ",
]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=8).map(lambda parts: "".join(parts).strip()).filter(bool)


@settings(max_examples=300)
@given(st.lists(TEXTS, min_size=7, max_size=7))
def test_any_text_survives_a_round_trip(texts):
    title, boundary, about, what, why, question, words = texts
    drafts = [
        {"type": "set", "field": "boundary", "value": boundary},
        {"type": "set", "field": "about", "value": about},
        {"type": "decide", "what": what, "why": why},
        {"type": "ask", "text": question},
        {"type": "note", "text": words},
    ]
    when = {"ts": "2026-03-01T10:00:00.000Z"}
    history = [each | when | {"id": str(at)} for at, each in enumerate([{"type": "open", "title": title}, *drafts])]
    text = note_of(thread_from("t", history), [], {})
    found = read(text)
    assert note.is_untouched(text) and found.title == title
    assert [entry.draft for entry in found.entries[:-1]] == [draft | when for draft in drafts]
    assert matching.new_drafts(found.entries, history) == []


def test_a_markdown_link_among_other_words_leaves_no_brackets():
    link = read("## Links\n- [The paper](https://a.example/p) on caching\n").entries[0].draft
    assert (link["ref"], link["title"]) == ("https://a.example/p", "The paper on caching")
