"""What a person sees."""

import pytest
from wcwidth import wcswidth

from tests.support.terminal import on_a_terminal

NOW = {"THREADLINE_NOW": "2026-08-04T18:00:00Z"}
HOSTILE = "a\x1b[2Jb\x1b]0;title\x07c\rd\x9be\u202ef"


@pytest.fixture
def threads(machine):
    def event(ts, kind, /, **fields):
        return {"ts": ts, "type": kind, "by": "agent", "host": "work-mbp", **fields}

    machine.write_log(
        "orders-api-upgrade-k3f9",
        event("2026-07-31T10:00Z", "open", title="Orders API upgrade"),
        event("2026-07-31T11:00Z", "wait", kind="human", text="reply from the client"),
        event("2026-08-04T10:00Z", "block", text="23 live collisions seen"),
        event("2026-08-04T11:00Z", "decide", what="held the login fix", why="staging audit was stale"),
        event("2026-08-04T11:30Z", "heartbeat", session="s", worktree="/w", branch="wip/x", dirty=3, unpushed=2),
        event("2026-08-04T12:00Z", "set", field="next_action", value="Verify LIVE login collisions"),
    )
    machine.write_log(
        "solar-srec-check-m2aa", event("2026-07-26T12:00Z", "set", field="next", value="SREC availability")
    )


def test_the_board(machine, threads):
    assert machine.tl(env=NOW).stdout == (
        "2 open threads\n"
        "\nNeeds you\n"
        "  Orders API upgrade      6h  w  blocked     23 live collisions seen · then: Verify LIVE login collisions\n"
        "\nIn progress\n"
        "  solar-srec-check-m2aa   9d     loose ends  SREC availability\n"
        "\n"
        "  threadline show <word> · resume <word> · board --all\n"
    )


def test_the_brief(machine, threads):
    assert machine.tl("brief", "orders", env=NOW).stdout == (
        "▸ orders-api-upgrade   open · 6h · work-mbp\n"
        "  next     Verify LIVE login collisions\n"
        "  ⚠ block  23 live collisions seen\n"
        "  ⧗ wait   reply from the client (human, 4d)\n"
        "  ↳ last   held the login fix: staging audit was stale\n"
        "  git      wip/x · dirty · 2 unpushed\n"
        "\n"
        "  1 other thread open · threadline board\n"
    )


def test_colour_on_a_terminal_only_and_not_with_no_color(machine, threads):
    assert "\x1b[" in on_a_terminal(machine, "board", env=NOW)
    assert "\x1b[" not in on_a_terminal(machine, "board", env=NOW | {"NO_COLOR": "1"})
    assert "\x1b[" not in machine.tl("board", env=NOW).stdout


@pytest.mark.parametrize("columns", [20, 41, 80, 140])
def test_rows_fit_the_width_with_wide_characters_counted_right(machine, columns):
    for text in ("注文の更新を確認する" * 12, "ship 🚀 it " * 20, "cafe\u0301 " * 30, "plain " * 30):
        machine.tl("set", "next", text)
    rows = on_a_terminal(machine, "board", columns=columns, env={"NO_COLOR": "1"}).splitlines()[3:-2]
    assert len(rows) == (4 if columns == 140 else 8) and all(wcswidth(row) <= columns for row in rows)
    assert all(wcswidth(row) >= columns - 2 for row in rows if "open" in row)
    assert len({wcswidth(row[: row.index(" open")]) for row in rows if "open" in row}) == 1


@pytest.mark.parametrize(
    "view",
    [("board",), ("board", "--plain"), ("show",), ("log",), ("brief",), ("brief", "--agent"), ("search", "title")],
)
def test_control_characters_are_shown_never_obeyed(machine, repo, view):
    fields = dict.fromkeys(
        ("id", "by", "host", "session", "kind", "text", "title", "what", "why", "ref", "value"), HOSTILE
    )
    kinds = ("open", "wait", "decide", "link", "note", "attach", HOSTILE)
    events = [fields | {"ts": "2026-08-04", "type": kind} for kind in kinds]
    events += [fields | {"ts": "2026-08-04", "type": "set", "field": "next_action"}]
    machine.write_log(
        f"odd{HOSTILE}", *events, {"ts": "2026-08-04", "type": "bind", "worktree": str(repo), "branch": "fix/login"}
    )
    printed = machine.tl(*view, cwd=repo).stdout
    assert "a\\x1b[2Jb" in printed
    assert all(line.replace("\t", "").isprintable() for line in printed.split("\n"))
    assert machine.tl(*view, "--json", cwd=repo).stdout.strip().isprintable()


def test_a_closed_pipe_is_no_error_message(machine):
    machine.write_log("long", *({"ts": "2026-08-04", "type": "note", "text": f"{n} " * 50} for n in range(2000)))
    assert machine.run("/bin/sh", "-c", "threadline log long | head -1").stderr == ""
