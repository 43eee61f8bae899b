"""Plants what must not go out in every field of every event, and looks for it in all that does."""

import shutil

from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from tests.support.context import context
from tests.support.sharing import DM
from threadline.events.event import ENVELOPE, FIELDS, LIST_FIELDS, TEXT_FIELDS, TIME_FIELDS
from threadline.features.share import share

# Each planted value holds "zq", which nothing else on a page does; the session's id holds "5b45d64d".
NAME = st.text("abcdefgh", min_size=2, max_size=6).map("zq{}".format)
SESSION, HOST = "5b45d64d-1c2e-4f3a-9b7d-0a1b2c3d4e5f", "zqbox-7"
SHAPES = [
    "/home/{0}/src/{0}/main.py",
    "/Users/{0}",
    "/Users/{0}/My Files/{0}",
    "~/{0}/notes",
    "~{0}/notes",
    "/tmp/{0}",
    "/mnt/c/Users/{0}/x",
    "C:\\Users\\{0}\\x",
    "file:///home/{0}/x",
    "-Users-{0}-src",
    "https://a.example/open?path=/Users/{0}/x",
    "https://user:{0}X9pw@db.example/x",
    "ghp_{0}" + "A1b2" * 8,
    "claude --resume {0}-1",
    "On my laptop {0} is broken",
    f"http://{HOST}:8080/x",
    f"me@{HOST}.local",
    HOST.upper(),
    SESSION,
    DM + "?{0}",
    "https://wiki.example/zqprivate",
]
PLANTED = st.builds(str.format, st.sampled_from(SHAPES), NAME)
AROUND = st.sampled_from(
    ["{}", "See {} first.", "({})", "`{}`", '"{}"', "a\n{}\nb", "x={}", "[it]({})", "w " * 95 + "{}"]
)
TEXT = st.builds(str.format, AROUND, PLANTED)


def log_with(text, planted, reach):
    every = dict.fromkeys(TEXT_FIELDS - set(TIME_FIELDS) - ENVELOPE - {"type", "item", "replaces"}, text)
    every |= {name: [text] for name in LIST_FIELDS} | {"service": text, "key": text, "origin": text}
    every |= {"worktree": "/home/zqme/src/w", "cwd": "/home/zqme", "session": SESSION, "host": HOST, "extra": text}
    kinds = [
        {"type": kind} for kind in ("open", "decide", "wait", "block", "ask", "note", "bind", "attach", "heartbeat")
    ]
    kinds += [{"type": "turn"}, {"type": "heartbeat", "turn": "answered"}, {"type": "handoff"}]
    kinds += [{"type": "set", "field": field} for field in FIELDS]
    kinds += [
        {"type": "link", "kind": kind, "reach": reach, "ref": f"https://a.example/{len(kind)}"}
        for kind in ("pr", "page", text)
    ]
    kinds += [{"type": "link", "kind": "file", "reach": reach, "ref": planted}] if "/" in planted else []
    kinds += [{"type": "link", "kind": "page", "ref": "https://wiki.example/zqprivate", "title": "zq", "summary": "zq"}]
    kinds += [{"type": "ask", "id": "Q"}, {"type": "resolve", "item": "Q"}, {"type": "status", "value": "parked"}]
    kinds += [{"type": "state"}, {"type": "wait", "until": text, "by": text}]
    return [every | {"id": f"{text}{at}", "ts": f"2026-07-01T10:{at:02}:00Z"} | kind for at, kind in enumerate(kinds)]


@settings(phases=[Phase.generate])  # shrinking would take minutes
@given(TEXT, PLANTED, st.sampled_from(["local", "git", "mcp", "restricted", "public"]))
def test_nothing_planted_goes_out(machine, text, planted, reach):
    shutil.rmtree(machine.store, ignore_errors=True)
    machine.write_log("zq-from-the-title", *log_with(text, planted, reach))
    copy = share.prepare(context(), "zq-from-the-title", ask=text, summaries={1: text}, with_turns=True)
    copy = share.revise(copy, core={"goal": planted})
    path = share.write(copy)
    with open(path) as page:
        out = f"{path.rpartition('/')[2]}\n{page.read()}".lower()
    assert ("https://a.example/2" in out) == (reach != "local")
    for mark in ("zq", "5b45d64d", "--resume", "d024be91l"):
        assert mark not in out, out[max(0, out.find(mark) - 200) : out.find(mark) + 100]
