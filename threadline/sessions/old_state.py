"""Reads the file of a session that began under a release which kept `pending` in place of `captured`."""

from typing import Any


def upgraded(state: dict[str, Any]) -> dict[str, Any]:
    pending, cursor = state["pending"], dict(state.get("cursor", {}))
    asked = list(dict.fromkeys(filter(None, (pending.get("first_request"), pending.get("request")))))
    turns: list[dict[str, Any]] = [
        {"time": "", "state": "answered", "kind": "order", "request": text, "title": text[:72], "said": [text]}
        for text in asked
    ]
    if words := pending.get("last_words"):
        turns = turns or [{"time": "", "state": "answered", "kind": "none"}]
        turns[-1] |= {"words": words, "words_size": len(words)}
    elif turns:
        turns[-1]["state"] = "working"
    if turns:
        turns[-1]["tickets"] = pending.get("tickets", [])
    tasks = cursor.pop("tasks", None) or pending.get("todos", [])
    captured = {name: pending[name] for name in ("files", "commits", "edits", "title") if name in pending}
    captured |= {"turns": turns, "unlogged": bool(pending), "titled": bool(state.get("title"))}
    captured["todos"] = {str(at): [text, "pending" if text else "completed"] for at, text in enumerate(tasks, 1)}
    captured |= {"todos_changed": "todos" in pending, "todos_are_whole": bool(tasks) or "todos" in pending}
    heard = state.get("heard", [])
    edits_ahead = {path: -heard.count(path) for path in heard}
    return state | {"captured": captured, "cursor": cursor | {"last_task": len(tasks)}, "edits_ahead": edits_ahead}
