"""Every reader tells where a session has looked."""

import pytest

from tests.support.other_transcripts import Chat, Rollout, Rows
from tests.support.transcripts import Transcript
from threadline.clients import pointing, registry
from threadline.clients.steps import PathSeen, RootSeen


def seen(steps):
    return [step.path if isinstance(step, PathSeen) else step.name for step in steps if is_a_look(step)]


def is_a_look(step):
    return isinstance(step, PathSeen | RootSeen)


def read(client, kept):
    return registry.client(client).transcript(str(kept.path), kept.id).read({})[0]


@pytest.mark.parametrize(
    "tool, arguments, expected",
    [
        ("Read", {"file_path": "/work/a.py", "limit": 5}, ["/work/a.py"]),
        ("Grep", {"pattern": "lock", "path": "../work"}, ["/work"]),
        ("Glob", {"pattern": "/work/**/*.py"}, ["/work/**/*.py"]),
        ("read_many_files", {"include": ["a.py", "~/b.py"]}, ["/src/a.py", "/home/me/b.py"]),
        ("mcp__files__open", {"targets": [{"uri": "file:///work/my%20app"}]}, ["/work/my app"]),
        ("WebFetch", {"url": "https://example.com/work", "prompt": "/work\nand more"}, []),
        ("mcp__threadline__search", {"query": "lock", "root": "work"}, ["work"]),
        ("mcp__other__search", {"root": "work"}, []),
    ],
)
def test_a_call_points_at_the_paths_among_its_arguments(monkeypatch, tool, arguments, expected):
    monkeypatch.setenv("HOME", "/home/me")
    assert seen(pointing.seen_by_call(tool, arguments, "/src")) == expected


def test_claude_code(machine):
    session = Transcript(machine, "/src")
    opened = "<ide_opened_file>The user opened the file /work/open.py in the IDE.</ide_opened_file>"
    session.ask([{"type": "text", "text": opened}, {"type": "text", "text": "Look"}])
    session.other("attachment", attachment={"type": "file", "filename": "/work/attached.py"})
    session.use("Read", {"file_path": "/work/a.py"}, failed=True).use("mcp__threadline__search", {"root": "work"})
    session.sidechain = True
    steps = read("claude", session.use("Grep", {"path": "/work/deep"}))
    assert seen(steps) == ["/work/open.py", "/work/attached.py", "/work/a.py", "work", "/work/deep"]
    assert [step.path for step in steps if step.by_subagent] == ["/work/deep"]


def test_codex(machine, repo):
    rollout = Rollout(machine, repo)
    rollout.item("UserMessage", content=[{"text": "Look"}, {"type": "local_image", "path": "/work/shot.png"}])
    rollout.call("view_image", {"path": "/work/a.png"}).call("exec_command", {"cmd": "ls", "workdir": "/work"})
    rollout.item("McpToolCall", server="threadline", tool="search", arguments={"root": "work"})
    assert seen(read("codex", rollout)) == ["/work/shot.png", "/work/a.png", "/work", "work"]


def test_gemini_cli(machine, repo):
    chat = Chat(machine, repo).request("Look\n--- Content from referenced files ---\nContent from @/work/b.py:\nx")
    chat.call("read_file", {"file_path": "/work/a.py"}, "x").call("mcp_threadline_search", {"root": "work"}, "x")
    assert seen(read("gemini", chat)) == ["/work/b.py", "/work/a.py", "work"]


def test_opencode(machine, repo):
    rows = Rows(machine, repo)
    rows.message("user", {"type": "text", "text": "Look"}, {"type": "file", "url": "file:///work/b.py?start=1"})
    rows.call("read", {"filePath": "/work/a.py"}).call("threadline_search", {"root": "work"})
    assert seen(read("opencode", rows)) == ["/work/b.py", "/work/a.py", "work"]
