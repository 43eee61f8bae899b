"""Threads as a hand-writer leaves them, and a stand-in for the model command."""

import json
from datetime import UTC, datetime, timedelta


def days_ago(days):
    return (datetime.now(UTC) - timedelta(days=days)).isoformat(timespec="milliseconds")[:-6] + "Z"


def add_thread(machine, thread, title, *entries, days=1, **options):
    drafts = ({"type": "open", "title": title}, *entries)
    machine.write_log(thread, *({"ts": days_ago(days), "by": "human", **draft} for draft in drafts), **options)
    return thread


def status(value, reason=None):
    return {"type": "status", "value": value, "reason": reason}


def field(name, value):
    return {"type": "set", "field": name, "value": value}


def logs_of(machine):
    return {log: log.read_bytes() for log in machine.store.glob("*/threads/*/*.jsonl")}


def model_that_says(machine, answer):
    """The setting's line, and the file that collects its prompts."""
    said, prompts = machine.home / "model-answer", machine.home / "model-prompts"
    said.write_text(answer)
    return f"model_command = {json.dumps(f'cat >> {prompts}; cat {said}')}\n", prompts
