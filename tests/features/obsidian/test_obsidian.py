import os
import re
import shutil

import pytest
import yaml

from tests.support.context import context
from threadline.features.obsidian import matching
from threadline.features.obsidian.export_notes import export_notes
from threadline.features.obsidian.import_notes import import_notes
from threadline.features.obsidian.view import exported_text, imported_text
from threadline.sessions.context import Locked
from threadline.text.errors import ThreadlineError, UsageError
from threadline.threads.projection import projection

TOKEN = "ghp_" + "a1B2c3D4e5" * 4
BY_HAND = """---
Title: Solar: sell SRECs #2
status: Dead End
reason: the market is closed
parent: [[energy|Energy ideas]]
created: 2026-03-01
updated: 5 March 2026
tags: [money, roof]
---
Could the roof pay for itself?

## Boundary
Not the battery.

## Open questions
- Who buys them?
- [x] Is it legal?

## Prior art
Neighbour tried it.
"""


@pytest.fixture
def vault(machine):
    (machine.home / "vault").mkdir()
    return machine.home / "vault"


@pytest.fixture
def full(machine):
    """A thread with every kind of entry, and its child."""

    def on(day, kind, /, **fields):
        return {"ts": f"2026-03-{day:02}T10:00:00.000Z", "type": kind, "by": "agent", **fields}

    machine.write_log(
        "orders-api-k3f9",
        on(1, "open", title="Orders: the API", by="human"),
        on(2, "set", field="boundary", value="Not billing.\n\n## Nor this\n```\n## code\n```"),
        on(2, "set", field="about", value="An upgrade."),
        on(3, "set", field="thinking", value="Lock the row."),
        on(3, "set", field="resume_pack", value="Run `make`."),
        on(3, "set", field="next_action", value="Verify collisions"),
        on(4, "decide", what="ruled out Redis", why="ops said no\nand meant it"),
        on(5, "ask", text="Who owns it?"),
        on(5, "wait", kind="time", text="the freeze", until="2030-01-01T00:00:00.000Z"),
        on(6, "block", text="23 collisions"),
        on(6, "note", text="- a list\n- in a note"),
        on(7, "link", kind="pr", ref="https://example.com/a/b/pull/1", title="Fix [it]", status="open", reach="public"),
    )
    machine.write_log(
        "graphql-m2x8",
        on(8, "open", title="GraphQL", parents=["orders-api-k3f9"]),
        on(9, "status", value="dead-end", reason="too slow"),
    )


def export(vault, **options):
    return export_notes(context(**options), str(vault))


def load(vault, **options):
    return import_notes(context(**options), str(vault))


def thread(thread_id):
    return context().index.whole(thread_id)


def logs(machine):
    return {path: path.read_bytes() for path in machine.threads.glob("*/*.jsonl")}


def said(machine):
    """Every thread, but for event ids, hosts and the mark of an import."""

    def bare(value):
        if isinstance(value, list):
            return [bare(each) for each in value]
        if isinstance(value, dict):
            return {key: bare(each) for key, each in value.items() if key not in ("id", "host", "imported")}
        return value

    return {each: bare(projection(thread(each))) for each in machine.thread_ids()}


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def test_a_note_has_frontmatter_sections_and_links(full, vault):
    assert export(vault).written == ["graphql-m2x8.md", "orders-api-k3f9.md"]
    parent, child = (vault / "orders-api-k3f9.md").read_text(), (vault / "graphql-m2x8.md").read_text()
    facts = yaml.safe_load(child.split("---\n")[1])
    assert (facts["status"], facts["reason"], facts["parents"]) == ("dead-end", "too slow", ["[[orders-api-k3f9]]"])
    assert (facts["created"].day, facts["updated"].day) == (8, 9)
    headings = {"Boundary", "What it is", "Current thinking", "Open questions", "Resume pack"}
    assert headings <= set(re.findall("(?m)^## (.*)", parent)) and "[[graphql-m2x8]]" in parent


def test_export_updates_its_own_notes_and_no_other(machine, full, vault):
    machine.write_log("mine-a1bc", {"ts": "2026-03-01", "type": "open", "title": "Mine"})
    (vault / "mine-a1bc.md").write_text("my own words")
    export(vault)
    assert export(vault).written == []
    edit(vault / "graphql-m2x8.md", "# GraphQL", "# GraphQL\nsecond thoughts")
    (vault / "old").mkdir()
    moved = (vault / "orders-api-k3f9.md").rename(vault / "old/Orders.md")
    moved.write_bytes(moved.read_bytes().replace(b"\n", b"\r\n"))
    for thread_id in ("graphql", "orders"):
        machine.tl("note", "news", "--thread", thread_id)
    result = export(vault)
    assert result.written == ["old/Orders.md"] and "news" in moved.read_text()
    assert [each["problem"] for each in result.skipped] == ["it was edited", "threadline did not write it"]
    assert (vault / "mine-a1bc.md").read_text() == "my own words"
    assert "second thoughts" in (vault / "graphql-m2x8.md").read_text()
    assert "left alone: graphql-m2x8.md: it was edited" in exported_text(vars(result))


def test_export_deletes_only_its_own_untouched_notes_of_removed_threads(machine, vault):
    gone, edited, lost = (machine.json("dive", title)["thread"] for title in ("Initech", "Globex", "Hooli"))
    export(vault)
    edit(vault / f"{edited}.md", "# Globex", "# Globex\nsecond thoughts")
    for thread_id in (gone, edited):
        machine.tl("redact", thread_id, "--yes")
    (machine.threads / lost).rename(machine.home / "not yet synced")
    result = export(vault)
    assert (result.deleted, [skipped["thread"] for skipped in result.skipped]) == ([f"{gone}.md"], [edited])
    assert {path.stem for path in vault.glob("*.md")} == {edited, lost}


def test_export_then_import_into_a_fresh_home_gives_the_same_threads(machine, full, vault):
    before = said(machine)
    export(vault)
    shutil.rmtree(machine.store)
    load(vault)
    assert said(machine) == before
    assert export(vault).skipped == []


def test_importing_an_export_in_the_same_home_adds_nothing_and_takes_nothing_back(machine, full, vault):
    export(vault)
    machine.tl("set", "next", "Ship it", "--thread", "orders")
    machine.tl("set", "title", "Orders", "--thread", "orders")
    machine.tl("resolve", "Who owns it?", "--thread", "orders")
    machine.tl("reopen", "graphql")
    machine.tl("close", "orders")
    before = logs(machine)
    assert [each["added"] for each in load(vault).threads] == [0, 0] and logs(machine) == before


def test_edits_to_an_exported_note_come_back_once(machine, full, vault):
    export(vault)
    edit(vault / "orders-api-k3f9.md", "Lock the row.", "Use a queue.")
    edit(vault / "orders-api-k3f9.md", "- Who owns it?", "- And when?\n- [x] Who owns it?")
    edit(vault / "graphql-m2x8.md", "status: dead-end\nreason: too slow", "status: active")
    assert [each["added"] for each in load(vault).threads] == [1, 3]
    orders = thread("orders-api-k3f9")
    assert (orders.text("thinking"), thread("graphql-m2x8").status) == ("Use a queue.", "active")
    assert [each["text"] for each in orders.questions.values()] == ["And when?"]
    machine.tl("set", "thinking", "Neither.", "--thread", "orders")
    machine.tl("close", "graphql")
    assert [each["added"] for each in load(vault).threads] == [0, 0]


def test_a_pool_written_by_hand_keeps_its_dates_parents_and_words(vault):
    (vault / "solar.md").write_text(BY_HAND)
    (vault / "topics").mkdir()
    (vault / "topics/Energy.md").write_text("Just a line.")
    os.utime(vault / "topics/Energy.md", (1_700_000_000, 1_700_000_000))
    (vault / ".trash").mkdir()
    (vault / ".trash/old.md").write_text("thrown away")
    solar, energy = (thread(each["id"]) for each in load(vault).threads)
    assert (solar.title, solar.status, solar.parents) == ("Solar: sell SRECs #2", "dead-end", [energy.id])
    assert (solar.opened["ts"][:10], max(solar.activity)[:10]) == ("2026-03-01", "2026-03-05")
    assert (solar.text("about"), solar.text("boundary")) == ("Could the roof pay for itself?", "Not the battery.")
    assert [each["text"] for each in solar.questions.values()] == ["Who buys them?"]
    notes = [each["text"] for each in solar.notes.values()]
    assert notes == ["Prior art\nNeighbour tried it.", "Frontmatter\ntags: [money, roof]"]
    assert (energy.title, energy.text("about"), energy.opened["ts"][:10]) == ("Energy", "Just a line.", "2023-11-14")


def test_a_changed_note_adds_what_is_new_wherever_it_has_moved(machine, vault):
    (path := vault / "solar.md").write_text(BY_HAND)
    [first] = load(vault).threads
    shutil.rmtree(machine.store / "local")
    assert load(vault).threads[0]["added"] == 0
    path = path.rename(vault / "SRECs.md")
    edit(path, "Neighbour tried it.", "Neighbour tried it.\nSo did the school.")
    edit(path, "Not the battery.", "Only the roof.")
    [second] = load(vault).threads
    assert (second["id"], second["added"]) == (first["id"], 2)
    assert list(thread(first["id"]).notes.values())[-1]["text"] == "Prior art\nSo did the school."
    edit(path, "Only the roof.", "Not the battery.")
    load(vault)
    assert thread(first["id"]).text("boundary") == "Not the battery." and load(vault).threads[0]["added"] == 0


def test_notes_with_one_name_stay_apart(machine, vault):
    for folder in "ab":
        (vault / folder).mkdir()
        (vault / folder / "README.md").write_text(f"about {folder}")
    load(vault)
    assert [thread(each["id"]).text("about") for each in load(vault).threads] == ["about a", "about b"]
    assert len(machine.thread_ids()) == 2


def test_a_bad_note_is_named_and_stops_no_other(vault):
    (vault / "a.md").write_text("---\ncreated: 01/02/2026\n---\n")
    (vault / "b.md").write_bytes(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR")
    (vault / "c.md").write_bytes(b"x" * ((20 << 20) + 1))
    os.mkfifo(vault / "d.md")
    (vault / "e.md").write_text("---\nstatus: simmering\n---\nFine.")
    result = load(vault)
    assert [each["file"] for each in result.threads] == ["e.md"]
    text = imported_text(vars(result))
    for file, cause in zip(
        "abcde", ("either way round", "not text", "20 MiB", "regular file", "simmering"), strict=True
    ):
        assert re.search(f"{file}.md: .*{cause}", text)


def test_secrets_are_removed_and_long_texts_are_split_not_cut(machine, vault):
    words = [f"wörd{number}" for number in range(20_000)]
    (vault / "long.md").write_text(f"# Key {TOKEN}\n## Thinking\n{TOKEN}\n## Log\n{' '.join(words)}")
    [row] = load(vault).threads
    notes = [each["text"] for each in thread(row["id"]).notes.values()]
    assert " ".join(notes).split() == ["Log", *words] and max(len(each.encode()) for each in notes) <= 65536
    assert TOKEN not in str(logs(machine)) and "ghp" not in row["id"] and load(vault).threads[0]["added"] == 0


def test_an_id_in_a_note_cannot_lead_out_of_the_store(machine, vault):
    (vault / "a.md").write_text("---\nid: ../../escape\nthreadline: x\n---\n# Escape")
    load(vault), load(vault)
    assert [each[:7] for each in machine.thread_ids()] == ["escape-"]


def test_roots_stay_apart(machine, full, vault):
    (machine.store / "work").mkdir()
    machine.configure('[roots.work]\nfolders = ["~/acme"]\n')
    assert export(vault, root="work").written == []
    export(vault)
    assert ["root personal" in each["problem"] for each in load(vault, root="work").skipped] == [True, True]
    with pytest.raises(UsageError, match="another root"):
        export(machine.store / "personal/notes", root="work")
    with pytest.raises(ThreadlineError, match="root is unclear"):
        load(vault, session_id="in-the-home-folder")


def test_a_folder_with_no_notes_is_a_wrong_call(vault):
    with pytest.raises(UsageError, match="no Markdown note"):
        load(vault)


def test_the_commands(machine, full, vault):
    assert "wrote 2 notes" in machine.tl("export", "--obsidian", vault).stdout
    assert len(machine.json("export", "--obsidian", vault)["unchanged"]) == 2
    machine.tl("export", "orders", "--obsidian", vault, code=2)
    (vault / "solar.md").write_text(BY_HAND)
    (vault / "bad.md").write_text("---\ncreated: soon\n---\n")
    printed = machine.tl("import", vault).stdout
    assert "1 new thread, 0 updated, 2 unchanged" in printed and "not imported: bad.md" in printed
    assert [each["new"] for each in machine.json("import", vault / "solar.md")["threads"]] == [False]
    assert "not a clear date" in machine.tl("import", vault / "bad.md", code=1).stdout


def test_a_note_whose_id_is_taken_meanwhile_is_reported_and_linked_by_the_id_that_it_got(machine, vault, monkeypatch):
    def assign_then_lose_the_id(root, pool, *rest):
        assign(root, pool, *rest)
        machine.write_log(pool[0].thread, {"ts": "2026-07-31", "type": "open"})
        machine.tl("redact", pool[0].thread, "--yes")

    assign = matching.assign
    monkeypatch.setattr(matching, "assign", assign_then_lose_the_id)
    (vault / "energy.md").write_text("Ideas\n")
    (vault / "solar.md").write_text("---\nparent: [[energy]]\n---\nThe roof\n")
    with Locked(context().caller) as ctx:
        energy, solar = (each["id"] for each in import_notes(ctx, str(vault)).threads)
    assert machine.thread_ids() == [energy, solar]
    assert machine.json("show", solar)["parents"] == [energy]
