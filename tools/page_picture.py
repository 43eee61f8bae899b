"""Draws docs/page.png: the local page of an invented thread, in a scratch home. Needs the dev extras and Chromium.

python tools/page_picture.py
"""

import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

PICTURE = Path(__file__).resolve().parents[1] / "docs" / "page.png"
PLACE = {"worktree": "/home/dev/src/orders", "branch": "resumable-import"}
REQUEST = "Make the importer resumable after a crash"
FIRST_ANSWER = "It now saves a cursor to `import.cursor` after each batch, and starts from there."
LAST_ANSWER = """The cursor is now in **Postgres**, and a killed import goes on from its last batch.

| Killed at | Rows read twice |
|---|---|
| 10% | 0 |
| 90% | 0 |

Remaining:
1. Backfill the cursor for the two tenant imports
2. Remove the old `--from-scratch` flag

Should the tenant imports start again, or be seeded from `max(id)`?"""


def turn(request, answer):
    return {"type": "turn", "messages": [request], "answer": answer, "worked": True}


def committed(commit):
    return {"type": "heartbeat", "turn": "answered", "whole": True, "first_request": REQUEST, "commits": [commit]}


# Each event with its time of day and its session.
EVENTS = [
    ("09:12", "one", {"type": "open", "title": "Resumable import"}),
    ("09:12", "one", {"type": "bind", "repo": "github.com/acme/orders", **PLACE}),
    ("09:12", "one", {"type": "attach", "client": "claude", **PLACE}),
    ("09:12", "one", turn(REQUEST, FIRST_ANSWER)),
    ("09:31", "one", committed("4be1c07 Save a cursor after each batch")),
    ("14:05", "two", {"type": "attach", "client": "codex", **PLACE}),
    ("14:05", "two", turn("No, don't keep the cursor in a file, the pods have no disk", LAST_ANSWER)),
    ("14:09", "two", {"type": "decide", "by": "agent", "what": "Use Postgres", "why": "Pods have no disk"}),
]


def page_in(home: Path) -> str:
    folder = home / ".threadline" / "personal" / "threads" / "resumable-import-r6t2"
    folder.mkdir(parents=True)
    lines = [{"ts": f"2026-08-03T{time}:00Z", "by": "tool", "session": name} | event for time, name, event in EVENTS]
    (folder / "log.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))
    environment = {"HOME": str(home), "PATH": "/usr/bin:/bin", "THREADLINE_NOW": "2026-08-03T16:00:00Z"}
    command = [sys.executable, "-m", "threadline", "export", "resumable-import", "-o", "-"]
    return subprocess.check_output(command, env=environment, cwd=home, text=True)


def main() -> None:
    with tempfile.TemporaryDirectory() as home, sync_playwright() as playwright:
        environment = {"HOME": home, "PATH": "/usr/bin:/bin"}
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), env=environment)
        page = browser.new_page(viewport={"width": 860, "height": 900}, offline=True)
        page.set_content(page_in(Path(home)))
        page.screenshot(path=PICTURE, full_page=True)


if __name__ == "__main__":
    main()
