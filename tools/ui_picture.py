"""Draws docs/board.png and docs/ui.png: the real board and UI over invented threads, in a scratch home.

It needs the dev extras and Chromium: python tools/ui_picture.py
"""

import asyncio
import io
import json
import os
import pty
import re
import shutil
import sys
import tempfile
from datetime import UTC, datetime, timedelta
from pathlib import Path

NOW = datetime(2026, 8, 3, 16, 0, tzinfo=UTC)
DOCS = Path(__file__).resolve().parents[1] / "docs"
BOARD_COLUMNS = 124
PLACE = {"worktree": "/home/dev/src/orders", "branch": "fix/login", "host": "work-mbp", "by": "tool"}
# The repository and branch of the threads after the first, in order.
PLACES = [
    ("shop", "fix/flaky"),
    ("billing", "fix/rounding"),
    ("infra", "pg17"),
    ("billing", "balances"),
    ("orders", "rate-limits"),
    ("shop", "typos"),
    ("admin", "dark-mode"),
    ("billing", "ord-218"),
    ("infra", "slim-image"),
]
PR = "https://github.com/acme/orders/pull/412"


def field(name, value):
    return {"type": "set", "field": name, "value": value}


def status(value, reason=None):
    return {"type": "status", "value": value, "reason": reason, "by": "human"}


# Each thread's title, then its events with their ages in hours.
POOL = {
    "Orders API upgrade": [
        (74, field("goal", "Move checkout to v3 with no forced logouts")),
        (74, {"type": "bind", **PLACE}),
        (52, {"type": "decide", "what": "Ruled out a dual write", "why": "v2 drops the idempotency key"}),
        (49, {"type": "link", "kind": "pr", "ref": PR, "status": "open", "checks": "passed"}),
        (30, {"type": "wait", "kind": "human", "text": "A reply from the client", "by": "human"}),
        (7, {"type": "decide", "what": "Held the login fix", "why": "the staging audit was stale"}),
        (1.5, {"type": "block", "text": "23 live collisions; does the fix add more?"}),
        (0.4, field("next_action", "Verify LIVE login collisions, then ship")),
    ],
    "Flaky checkout test": [(2, {"type": "ask", "text": "May I pin the clock in all tests?"})],
    "Invoice PDF rounding": [(5, field("next_action", "Answer the review, then merge"))],
    "Postgres 17 migration": [(20, field("next_action", "Rehearse the cut-over on the replica"))],
    "Balance overnight run": [(27, {"type": "wait", "kind": "human", "text": "Finance to check the totals"})],
    "Rate limits for webhooks": [(31, field("next_action", "Pick a burst size from last week's logs"))],
    "Search: typo tolerance": [(50, field("next_action", "Compare trigram and edit distance"))],
    "Dark mode for the admin": [(66, field("next_action", "Fix the contrast of disabled buttons"))],
    "ORD-218 Refund emails": [(80, {"type": "link", "kind": "ticket", "ref": "ORD-218", "status": "To Do"})],
    "Trim the Docker image": [(125, field("next_action", "Move the build tools to their own stage"))],
    "Solar SREC check": [(220, field("next_action", "Ask whether the block is still open"))],
    "Talk: logs as the truth": [(290, field("next_action", "Cut the second demo"))],
    "Stream the importer's rows": [(150, status("parked", "after the audit"))],
    "Cache prices in Redis": [(330, status("dead-end", "invalidation cost more than the reads"))],
    "Retry budget for the SDK": [(400, status("landed", "now its own repository"))],
    "Rotate the signing keys": [(500, status("closed", "done in all three regions"))],
    "Local-first sync engines": [(9, status("draft")), (9, field("about", "How four of them merge offline edits"))],
    "SQLite as a job queue": [(9, status("draft")), (9, field("about", "Leases and retries in one table"))],
    "Property tests for parsers": [(9, status("draft")), (9, field("about", "Round trips that find real faults"))],
}


def invent(home: Path) -> None:
    for number, (title, events) in enumerate(POOL.items()):
        name = "-".join(re.findall(r"[a-z0-9]+", title.lower()))
        folder = home / ".threadline" / "personal" / "threads" / f"{name}-k{number:02}f"
        folder.mkdir(parents=True)
        place = []
        if 1 <= number <= len(PLACES):
            repo, branch = PLACES[number - 1]
            bind = {"type": "bind", "by": "tool", "worktree": f"/home/dev/src/{repo}", "branch": branch}
            place.append((events[0][0], bind))
        lines = [
            {"ts": (NOW - timedelta(hours=age)).isoformat(), "by": "agent", "host": "work-mbp"} | event
            for age, event in [(events[0][0], {"type": "open", "title": title}), *place, *events]
        ]
        (folder / "log.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))
    (home / ".threadline" / "config.toml").write_text("auto_refresh = false\n")


def board_svg() -> str:
    """The board as it prints on a terminal, which is the only place where it has colour."""
    from rich.console import Console
    from rich.text import Text

    printed = bytearray()

    def keep(terminal: int) -> bytes:
        chunk = os.read(terminal, 4096)
        printed.extend(chunk)
        return chunk

    pty.spawn([str(Path(sys.executable).with_name("threadline"))], keep)
    console = Console(file=io.StringIO(), record=True, width=BOARD_COLUMNS)
    console.print(Text.from_ansi(printed.decode().replace("\r", "").rstrip()))
    return console.export_svg(title="threadline")


async def ui_svg() -> str:
    from threadline.store.roots import Roots
    from threadline.tui.app import ThreadlineApp

    app = ThreadlineApp(Roots().default)
    async with app.run_test(size=(170, 30)) as pilot:
        await pilot.press("3", "down")
        while not app.home.detail.page:
            await pilot.pause(0.1)
        await pilot.pause(0.5)
        return app.export_screenshot(title="threadline ui")


def save_as_png(pictures: dict[str, str]) -> None:
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1600, "height": 900}, offline=True)
        for name, svg in pictures.items():
            without_web_fonts = re.sub(r"@font-face \{.*?\}", "", svg, flags=re.DOTALL)
            page.set_content(f"<body style='margin:0'>{without_web_fonts.replace('Fira Code', 'DejaVu Sans Mono')}")
            page.locator("svg").screenshot(path=DOCS / name, omit_background=True)


def main() -> None:
    with tempfile.TemporaryDirectory() as home:
        path = os.environ["PATH"]
        os.environ.clear()
        os.environ |= {"PATH": path, "HOME": home, "LANG": "C.UTF-8", "THREADLINE_NOW": NOW.isoformat()}
        os.environ |= {"COLUMNS": str(BOARD_COLUMNS), "LINES": "40"}
        os.chdir(home)
        invent(Path(home))
        save_as_png({"board.png": board_svg(), "ui.png": asyncio.run(ui_svg())})


if __name__ == "__main__":
    main()
