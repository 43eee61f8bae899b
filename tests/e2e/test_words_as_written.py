"""Text as people type it, a store as an agent keeps it by hand, and the secrets that must not be in it."""

import json
import re

import pytest

from tests.support.faults import holding, listed, notes_of

TOKEN = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"


def test_an_agent_can_keep_the_store_from_format_md_alone(machine, repo):
    machine.env["THREADLINE_NOW"] = "2026-08-01T00:00:00Z"
    machine.tl("new", "first")
    guide = (machine.store / "personal" / "FORMAT.md").read_text()
    example = [json.loads(line) for line in re.search(r"```json\n(.*?)```", guide, re.DOTALL)[1].splitlines()]
    machine.write_log("Any name", *example)
    shown = machine.json("show", "Any name")
    assert (shown["next_action"], shown["waits"], shown["damage"]) == ("Verify live login collisions", [], [])
    no_clock = {"ts": "2020-01-01", "order": "2026-07-31T18:04:16Z"}
    machine.write_log(
        "Any name",
        no_clock | {"type": "set", "field": "next_action", "value": "Ship it"},
        no_clock | {"type": "bind", "worktree": str(repo), "branch": "fix/login"},
        name="second.jsonl",
    )
    assert "Ship it" in machine.session(repo).start().context


@pytest.mark.parametrize("field", ["next", "next-action", "Next Action"])
def test_a_field_by_any_usual_name(machine, field):
    assert machine.json("show", machine.json("set", field, "-x --y")["thread"])["next_action"] == "-x --y"


def test_until_is_local_time_when_typed_and_an_instant_when_stored(machine):
    env = {"THREADLINE_NOW": "2026-07-29T12:00:00Z", "TZ": "JST-9"}
    thread_id = machine.json("wait", "human", "a reply", "--until", "friday", env=env)["thread"]
    assert machine.events(thread_id, "wait")[0]["until"] == "2026-07-30T15:00:00.000Z"


@pytest.mark.parametrize("locale", [{"LANG": "C.UTF-8"}, {"LC_ALL": "C", "PYTHONUTF8": "0"}], ids=["UTF-8", "C"])
@pytest.mark.parametrize("text", ["修复登录 冲突", "إصلاح الدخول", "Cafe\u0301 İß 👩‍👩‍👧", "😀", "../..", "𠀀" * 300])
def test_any_text_in_any_locale_survives_whole_and_gives_a_usable_id(machine, locale, text):
    thread_id = machine.json("note", text, env=locale)["thread"]
    assert machine.thread_ids() == [thread_id]
    assert machine.json("show", thread_id, env=locale)["notes"][0]["text"] == text


def test_bytes_of_another_encoding_and_half_surrogates_leave_as_valid_unicode(machine):
    thread_id = machine.json("note", "caf\udce9")["thread"]
    machine.write_log(thread_id, {"ts": "2099-01-01", "type": "note", "text": "half \ud83d"})
    assert notes_of(machine, thread_id) == ["café", "half \ufffd"]
    for view in ("show", "log"):
        assert "café".encode() in machine.tl(view, thread_id).stdout.encode()


@pytest.mark.parametrize(
    "args",
    [
        ("new", "{}"),
        ("set", "next", "use {}"),
        ("decide", "rotate", "it was {}"),
        ("wait", "human", "{}"),
        ("wait", "pr", "review", "--ref", "https://me:{}@example.com/1"),
        *((verb, "see {}") for verb in ("note", "block", "ask")),
        ("resolve", "a question", "--note", "{}"),
        ("close", "--reason", "{}"),
        ("link", "https://example.com/page", "--title", "{}"),
    ],
    ids=lambda args: " ".join(args[:2]),
)
def test_a_secret_is_stored_as_a_mark_and_the_command_says_so(machine, repo, args):
    machine.tl("ask", "a question", cwd=repo)
    done = machine.tl(*(arg.format(TOKEN) for arg in args), cwd=repo)
    assert "1 secret stored as [secret]" in done.stdout + done.stderr
    assert TOKEN not in done.stdout + done.stderr
    assert holding(machine.store, "a1B2c3") + holding(machine.store, "a1b2c3") == []


def test_a_secret_in_a_request_is_not_captured(machine, repo):
    session = machine.session(repo)
    session.start()
    session.prompt(f"deploy it with {TOKEN}")
    session.edit("deploy.py")
    session.stop(f"I used {TOKEN}")
    assert holding(machine.threads, "deploy it with [secret]")
    assert holding(machine.store, "a1B2c3") + holding(machine.store, "a1b2c3") == []


def test_hashes_uuids_and_paths_are_left_alone(machine):
    text = "9fceb02d0ae598e95dc970b74767f19372d61af8 5b45d64d-3c1a-4f0e-9b7d-2a6c8e1f4b90 /srv/a1B2c3/keys/id_rsa.pub"
    assert notes_of(machine, machine.json("note", text)["thread"]) == [text]


def test_the_store_is_private_whatever_the_umask(machine, repo):
    script = "umask 0; threadline note a; threadline root add w --for w --path ~/w; threadline move a --root w"
    machine.run("sh", "-ec", script, cwd=repo)
    made = [machine.store, *machine.store.rglob("*"), machine.home / "w", *(machine.home / "w").rglob("*")]
    assert [path for path in made if path.stat().st_mode & 0o077] == []


@pytest.mark.parametrize("outside", ["../../../outside", "{home}/outside", "..", "."])
def test_no_id_names_a_path_outside_its_folder(machine, outside):
    outside = outside.format(home=machine.home)
    machine.tl("root", "add", "work", "--for", "w")
    log = machine.write_log("outside", {"ts": "2026-07-31", "type": "open", "title": "private"}, threads=machine.home)
    waiting = {"ts": "2026-07-31", "type": "wait", "kind": "thread", "text": "w", "ref": outside}
    machine.write_log("child", {"ts": "2026-07-31", "type": "open", "parents": [outside, "a\0b", "x" * 300]}, waiting)
    for args in (("note", "x", "--thread", outside), ("redact", outside, "--yes"), ("move", outside, "--root", "work")):
        machine.tl(*args, code=2)
    assert "private" not in machine.tl("show", "child").stdout
    assert (list(log.parent.iterdir()), listed(machine)) == ([log], ["child"])
