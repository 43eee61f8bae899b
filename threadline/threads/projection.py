"""A thread as JSON: the content of `thread.json`, and the base of `show --json`."""

from typing import Any

from threadline.events.event import FIELDS, VERSION, Event, Fields
from threadline.threads.handoff import decisions_in
from threadline.threads.thread import BY_A_MODEL, ITEMS, Thread

_GIT_FACTS = ("commit", "dirty", "unpushed", "ahead", "behind", "merged", "gone", "host", "ts")
_SESSION_FACTS = ("id", "host", "started", "last", "ended", "cut_off", "joined", "cwd", "transcript", "client")


def projection(thread: Thread) -> dict[str, Any]:
    """A pure function of the logs: no clock, and nothing of this machine."""
    return {
        "v": VERSION,
        "id": thread.id,
        **{field: thread.text(field) or None for field in FIELDS},
        "title": thread.title,
        "status": thread.status,
        "reason": thread.status_event.get("reason"),
        "project": thread.status_event.get("project"),
        "created": thread.opened and thread.opened["ts"],
        "last_activity": max(thread.activity, default=None),
        "parents": thread.parents,
        **{name: [_entry(item) for item in getattr(thread, name).values()] for name in (*ITEMS.values(), "links")},
        "places": places(thread),
        "sessions": [{key: session.get(key) for key in _SESSION_FACTS} for session in thread.sessions.values()],
        "evidence": {
            "first_request": thread.first_request or None,
            "latest_request": thread.request or None,
            "last_words": thread.last_words or None,
            "said": [text for _, text in thread.said],
            "remains": list(dict.fromkeys([*thread.remains, *thread.earlier_remains])),
            "asked": _asked(thread) or None,
            "unanswered": thread.unanswered or None,
            "running": thread.running or None,
            "failing": [{"command": each.split("\n")[0], "names": each.split("\n")[1:]} for each in thread.failing],
            "recap": thread.recap or None,
            "compaction": thread.compaction or None,
            "plan": thread.plan or None,
            "prs": list(thread.prs),
            "todos": thread.todos,
            "files": list(thread.files),
            "commits": list(thread.commits),
            "tickets": thread.ticket_keys(),
        },
        "handoff": thread.handoff and note_json(thread.handoff),
        "state_history": [_entry(override) for override in thread.overrides],
        "damage": thread.damage,
    }


def _asked(thread: Thread) -> str:
    questions = [thread.asked] if thread.asked not in thread.answered_questions else []
    if noted := [question for question in thread.noted_questions if question not in thread.answered_questions]:
        questions.append(BY_A_MODEL + " ".join(noted))
    return " ".join(questions).strip()


def places(thread: Thread) -> list[dict[str, Any]]:
    """Each place where the work happens, with the last git facts recorded there. The latest is last."""
    keys = [*(key for key in thread.places if key not in thread.git), *thread.git]
    return [
        {
            "worktree": key.rpartition("\t")[0],
            "branch": key.rpartition("\t")[2] or None,
            "repo": thread.repo_at(key),
            **{fact: thread.git.get(key, {}).get(fact) for fact in _GIT_FACTS},
        }
        for key in keys
    ]


def note_json(note: Fields) -> dict[str, Any]:
    lists = {"done": note.get("done", []), "left": note.get("remains", []), "questions": note.get("questions", [])}
    decisions = [{name: each.get(name) for name in ("id", "what", "why", "quote")} for each in decisions_in(note)]
    return {name: note.get(name) for name in ("id", "ts", "by", "session")} | lists | {"decisions": decisions}


def _entry(event: Event) -> dict[str, Any]:
    return {"by": None, **{key: value for key, value in event.items() if key not in ("v", "order")}}
