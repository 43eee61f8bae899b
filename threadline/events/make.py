"""A draft of each type of event. The writer gives it an id and a time."""

from __future__ import annotations

from typing import Literal

from threadline.events import schema
from threadline.events.schema import Draft
from threadline.text.kinds import LinkKind, Reach


def _draft(type: str, **fields: object) -> Draft:
    """The order of the fields counts: an import derives an entry's `origin` from it."""
    return {"type": type} | {name: value for name, value in fields.items() if value is not None}


def opening(title: str, parents: list[str] | None = None, source: str | None = None) -> Draft:
    return _draft("open", title=title, parents=parents, source=source)


def unnamed_opening(title: str, made_from: Literal["entry", "work"]) -> Draft:
    """Of a thread that nobody has named. Its title stands until the work gives a better one."""
    return opening(title) | {"title_from": made_from}


def set_field(field: schema.FieldName, value: str) -> Draft:
    return _draft("set", field=field, value=value)


def decide(what: str, why: str | None = None, replaces: str | None = None) -> Draft:
    return _draft("decide", what=what, why=why, replaces=replaces)


def wait(kind: str | None, text: str, ref: str | None = None) -> Draft:
    return _draft("wait", kind=kind, text=text, ref=ref)


def remark(type: schema.RemarkType, text: str) -> Draft:
    return _draft(type, text=text)


def note(text: str) -> Draft:
    return remark("note", text)


def resolve(item: str, note: str | None = None) -> Draft:
    return _draft("resolve", item=item, note=note)


def retract(item: str) -> Draft:
    return _draft("retract", item=item)


def link(ref: str, kind: LinkKind | None = None, reach: Reach | None = None) -> Draft:
    return _draft("link", kind=kind, ref=ref, reach=reach)


def page_link(url: str) -> Draft:
    """A PR or a ticket is only a page here: its end would mark the idea complete."""
    from threadline.text.resources import resource

    found = resource(url)
    return link(found.ref, "page", found.reach) | {"service": found.service}


def status(value: schema.StatusName, reason: str | None = None) -> Draft:
    return _draft("status", value=value, reason=reason)


def state(value: schema.StateName | Literal[""]) -> Draft:
    """An empty value lifts the override."""
    return _draft("state", value=value)


def bind(worktree: str, branch: str | None) -> Draft:
    return _draft("bind", worktree=worktree, branch=branch or None)


def unbind(worktree: str, branch: str | None) -> Draft:
    return _draft("unbind", worktree=worktree, branch=branch or None)


def attach(worktree: str | None = None, branch: str | None = None, cwd: str | None = None) -> Draft:
    return _draft("attach", worktree=worktree or None, branch=branch or None, cwd=cwd or None)


def heartbeat(captured: schema.CapturedFields, facts: schema.GitFacts) -> Draft:
    return _draft("heartbeat", **{**captured, **facts})


def detach(captured: schema.CapturedFields, read_to: str | None = None) -> Draft:
    return _draft("detach", read_to=read_to, **captured)


def evidence(worktree: str, branch: str | None, facts: schema.GitFacts) -> Draft:
    return _draft("evidence", **{"by": "tool", **facts, "worktree": worktree, "branch": branch or None})


def handoff(done: list[str], left: list[str], questions: list[str], decided: list[tuple[str, str, str]]) -> Draft:
    """A decision is its what, why and quote."""
    lists = {"done": done, "remains": left, "questions": questions}
    lists |= dict(zip(("decided", "reasons", "quotes"), map(list, zip(*decided, strict=True)), strict=False))
    return _draft("handoff", **{name: texts or None for name, texts in lists.items()})


def receipt(digest: str, as_of: str | None = None, made: str | None = None) -> Draft:
    return _draft("import", by="tool", digest=digest, as_of=as_of, made=made)
