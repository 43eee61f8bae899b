import pytest
from hypothesis import given
from hypothesis import strategies as st

from threadline.features.radar.packs.mentions import expanded, mentions
from threadline.features.radar.packs.reading import read_pack, ticked_off

PACK = """\
# Orders
**Snapshot:** 2026-07-01 (the launch was 2026-06-01)
Repo: `~/src/my orders`

**Next:** ship the login fix
Open lane: rate limits for search

## Blockers
- the client's reply
  about the audit
  - asked twice
- [x] staging is down
- ~~keys~~
1. legal review

## History
- an ordinary bullet
```
Next: inside a code block
```

## Threads
| Thread | State | First move | Where | Last touched |
|---|---|---|---|---|
| Retry queue | open | add jitter | ~/src/queue | 2026-06-10 |
| Old import | ✅ done | — | | |

| Port | Service |
|---|---|
| 80 | web |
"""


def items(text, **options):
    return [(item.kind, item.text) for item in read_pack(text, "pack", **options).items]


def test_every_form_of_open_item_and_nothing_else():
    pack = read_pack(PACK, "orders")
    assert [(item.line, item.kind, item.text) for item in pack.items] == [
        (5, "next", "ship the login fix"),
        (6, "lane", "rate limits for search"),
        (9, "blocker", "the client's reply about the audit"),
        (14, "blocker", "legal review"),
        (25, "thread", "Retry queue: add jitter"),
    ]
    assert (pack.snapshot, pack.heading.paths) == ("2026-07-01T00:00:00.000Z", ["~/src/my orders"])
    assert (pack.items[-1].own.paths, pack.items[-1].date) == (["~/src/queue"], "2026-06-10T00:00:00.000Z")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("- Next: a\r\n- other\r\n", [("next", "a")]),
        ("\ufeffNEXT STEP — a", [("next", "a")]),
        ("Next:\n- a\n- b\n\nProse.\n- c", [("next", "a"), ("next", "b")]),
        ("- Blockers:\n  - a\n- other", [("blocker", "a")]),
        ("## Open lane\nMove to v2.\n\nBackground.\n## Notes\n- b", [("lane", "Move to v2.")]),
        ("## Open lane: billing", [("lane", "billing")]),
        ("## 🚧 Blockers (2)\n- [ ] a", [("blocker", "a")]),
        ("Done: the parser. Next: the printer", [("next", "Done: the parser. Next: the printer")]),
        ("Next: get the migration done", [("next", "get the migration done")]),
        ("Blockers: none\nNext: —\n## Blockers\n- None.\n", []),
        ("Next.js is the framework.\nNext week is free.", []),
        ("## Done\n- Next: a", []),
    ],
)
def test_wordings(text, expected):
    assert items(text) == expected


def test_in_a_ledger_every_entry_is_a_thread():
    text = "# Threads\n- solar check\n\n| What | Status |\n|-|-|\n| taxes | waiting |\n## Closed\n- old"
    assert items(text, ledger=True) == [("thread", "solar check"), ("thread", "taxes")]
    assert items(text) == []


@pytest.mark.parametrize(
    ("text", "name", "day"),
    [
        ("---\nsnapshot_date: 2026-07-02\n---", "a", "2026-07-02"),
        ("Updated 2026-01-01\n> Snapshot July 3, 2026", "a", "2026-07-03"),
        ("As of 4 Jul 2026", "a", "2026-07-04"),
        ("Snapshot: 2026-13-45", "2026-07-05-orders", "2026-07-05"),
        ("The launch is on 2026-09-01", "a", None),
    ],
)
def test_snapshot_date(text, name, day):
    assert read_pack(text, name).snapshot == (day and f"{day}T00:00:00.000Z")


def test_mentions():
    found = mentions('See ~/a/b. and "$HOME/c d", not https://x.test/y or and/or; `cd /srv/e`, the api, branch spike.')
    assert [expanded(path, "/h") for path in found.paths] == ["/h/c d", "/h/a/b", "/srv/e"]
    assert "spike" in found.names and "api" in found.words - found.names


@pytest.mark.parametrize(
    "text", ["Next: a", "- Next: a", "## Next: a", "Blockers:\n- [ ] a", "| Thread |\n|-|\n| a | b |", "x. Next: a"]
)
def test_a_ticked_off_line_is_no_longer_open(text):
    *before, last = text.split("\n")
    assert len(items(text)) == 1
    assert items("\n".join([*before, ticked_off(last)])) == []


@given(st.lists(st.sampled_from([*PACK.split("\n"), "|", "-", "#", "  ", "Next:"]) | st.text(), max_size=30))
def test_any_text_is_read(lines):
    pack = read_pack("\n".join(lines), "pack", ledger=True)
    assert all(item.text and pack.lines[item.line - 1].strip() for item in pack.items)


def test_the_bar_in_a_wiki_link_does_not_end_a_cell():
    row = "| [[solar|SREC]] | call back | 2026-11-01 |"
    (item,) = read_pack(f"| Thread | Next | Last touched |\n|-|-|-|\n{row}", "_threads", ledger=True).items
    assert (item.text, item.date) == ("[[solar|SREC]]: call back", "2026-11-01T00:00:00.000Z")
    assert ticked_off(row) == "| ~~[[solar|SREC]]~~ | call back | 2026-11-01 |"
