"""A thread worth sharing, and ways to read what was made from it."""

import json
import re

from tests.support.machine import Machine

HOST = "work-mbp"
DM = "https://acme.slack.com/archives/D024BE91L/p1700000000000100"
CHANNEL = "https://acme.slack.com/archives/C024BE91L/p1700000000000200"
PR = "https://github.com/acme/orders/pull/12"
TICKET = "https://linear.app/acme/issue/ORD-42"


def data_in(page):
    return json.loads(re.search(r'<script type="application/json" id="pensieve-thread">(.*?)</script>', page, re.S)[1])


def colleague(machine, name="Bo"):
    other = Machine(machine.home.parent / name.lower())
    other.git(other.home, "config", "--global", "user.name", name)
    return other


def github_repo(machine):
    """A checkout of fix/login whose remote is named as on GitHub, and whose pushes go to a bare repository."""
    bare = machine.home / "remote.git"
    machine.git(machine.home, "init", "-q", "--bare", bare)
    repo = machine.repo("src/orders", remote="git@github.com:acme/orders.git")
    machine.git(repo, "config", "remote.origin.pushurl", bare)
    machine.git(repo, "push", "-q", "origin", "main")
    machine.git(repo, "checkout", "-q", "-b", "fix/login")
    return repo


def write_orders_thread(machine, *more):
    """The thread `orders`, with an entry of each kind and a link of each reach."""
    notes = machine.home / "Documents" / "audit-notes.md"
    notes.parent.mkdir(exist_ok=True)
    notes.write_text(
        "# Audit\n\nWe found that 23 accounts collide because the legacy importer kept the case of emails.\n"
    )

    def link(kind, ref, reach, **facts):
        return {"type": "link", "kind": kind, "ref": ref, "reach": reach, **facts}

    events = [
        {"type": "open", "title": "Stop login collisions in the orders API"},
        {"type": "set", "field": "problem", "value": "Emails that differ only in case sign in to one account."},
        {"type": "set", "field": "goal", "value": "Each customer reaches their own orders."},
        {"type": "set", "field": "summary", "value": "The fix in `auth/login.py` is written, and held back."},
        {"type": "set", "field": "next_action", "value": "Count the live collisions on /api/v2/login"},
        {"type": "decide", "what": "Hold the login fix", "why": "The staging audit was stale.", "by": "agent"},
        {"type": "decide", "what": "No automatic merge of accounts", "why": "A wrong merge shows another's orders."},
        {"type": "wait", "kind": "human", "text": "A reply from the client", "until": "2099-01-05T00:00:00.000Z"},
        {"type": "block", "text": "No read access to the live database"},
        {"type": "ask", "text": "May we lock the 23 accounts for a day?"},
        {"type": "note", "text": "The importer last ran in March."},
        link("pr", PR, "git", title="Compare emails without case", status="open"),
        link("ticket", TICKET, "mcp", title="Login collisions", service="linear", summary="Support saw three cases."),
        link("message", CHANNEL, "mcp", title="Words of the channel", summary="More words of the channel"),
        link("page", "https://claude.ai/artifacts/abc", "restricted", title="Collision chart", summary="By month."),
        link("page", "https://www.rfc-editor.org/rfc/rfc5321", "public", title="RFC 5321"),
        link("message", DM, "private", title="Whispered about the layoffs", summary="Keep this between us"),
        link("page", "https://wiki.acme.example/unknown-reach", None, title="Page of unknown reach"),
        link("file", str(notes), "local"),
        *more,
    ]
    envelope = {"by": "human", "host": HOST}
    dated = [
        {"id": f"E{n}", "ts": f"2026-07-{1 + n // 4:02}T10:{n:02}:00Z"} | envelope | e for n, e in enumerate(events)
    ]
    machine.env["THREADLINE_HOST"] = HOST
    machine.write_log("orders", *dated)
