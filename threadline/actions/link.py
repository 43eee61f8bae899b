"""Links a PR, ticket, page, message or file to a thread, with what the caller knows about it."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from threadline.actions import lookup
from threadline.actions.record import Written, record
from threadline.actions.routing import Route
from threadline.model import events, resources
from threadline.model.errors import WrongCall
from threadline.model.resources import Resource
from threadline.model.secrets import scrub
from threadline.model.text import excerpt
from threadline.system import paths

if TYPE_CHECKING:
    from threadline.actions.call import Call
    from threadline.model.events import Event

_NOT_FACTS = ("type", "ref", "imported", "author", "moved_from")
_EXAMPLE = "threadline link https://github.com/acme/orders/pull/12"


def link(
    call: Call,
    target: str,
    *,
    status: str | None = None,
    assignee: str | None = None,
    title: str | None = None,
    reach: str | None = None,
    summary: str | None = None,
    kind: str | None = None,
) -> Written:
    """A fact that is not given is kept from the last link to the same thing; an empty one is cleared."""
    kind, reach = _one_of("kind", kind, resources.KINDS), _one_of("reach", reach, resources.REACHES)
    found = _resource(call, target.strip(), kind)
    before = _linked_before(call, found.ref)
    # The earlier spelling stays, so that this event replaces that one. Only an address improves on a bare key.
    ref = before["ref"] if before and not ("://" in found.ref and "://" not in before["ref"]) else found.ref
    draft: Event = {"type": "link", "kind": found.kind, "ref": ref}
    draft |= {"key": found.key, "service": found.service, "reach": found.reach}
    draft |= {name: value for name, value in events.content(before).items() if name not in _NOT_FACTS}
    given = {"kind": kind, "status": status, "assignee": assignee, "title": title, "reach": reach, "summary": summary}
    draft |= {name: value.strip() or None for name, value in given.items() if value is not None}
    if draft.get("status") != before.get("status"):
        draft.pop("merged_at", None)
    if title is not None:
        draft.pop("title_from", None)  # refresh keeps up only a title that it gave
    written = record(call, draft)
    written.password_dropped = _has_password(target) and not _has_password(found.ref)
    return written


def _has_password(address: str) -> bool:
    login = (address.partition("://")[2] or address).partition("/")[0].rpartition("@")[0]
    return ":" in login or bool(scrub(login)[1])


def _one_of(name: str, typed: str | None, choices: tuple[str, ...]) -> str | None:
    word = (typed or "").strip().lower()
    if word and word not in choices:
        raise WrongCall(f"{excerpt(word, 40)!r} is not a {name}; use one of {', '.join(choices)}", _EXAMPLE)
    return word or None


def _resource(call: Call, target: str, kind: str | None) -> Resource:
    if not target or "\0" in target:
        raise WrongCall("a link needs a URL, a ticket key or a path; nothing was written", _EXAMPLE)
    if target[0] == "#" and target[1:].isdigit():
        return _in_this_repository(call, target[1:], kind)
    found = resources.resource(target)
    if found.service == "github" and found.number and kind == "pr":
        return resources.resource(found.ref.replace(f"/issues/{found.number}", f"/pull/{found.number}"))
    if target.lower().startswith("file://"):
        from urllib.parse import unquote

        target = unquote(found.ref)
    path = os.path.abspath(os.path.join(paths.working_folder(), os.path.expanduser(target)))
    if found.reach != "local" and (kind not in (None, "file") or not os.path.lexists(path)):
        return found
    if os.path.lexists(path) or kind == "file" or (kind is None and "/" in target and ":" not in target):
        return Resource("file", path, reach="local")
    if kind is None:
        cause = f"{excerpt(target, 60)!r} is not a URL, a ticket key or a file here; nothing was written"
        raise WrongCall(cause, f"say what it is with --kind ({', '.join(resources.KINDS)})")
    return Resource(kind, target)


def _in_this_repository(call: Call, number: str, kind: str | None) -> Resource:
    repo = next((name for name in call.place.repos if name[0] != "/" and name.count("/") == 2), None)
    if repo is None:
        raise WrongCall(f"#{number} needs a repository with a remote on GitHub; give the whole URL", _EXAMPLE)
    return resources.resource(f"https://{repo}/{'pull' if kind == 'pr' else 'issues'}/{number}")


def _linked_before(call: Call, ref: str) -> Event:
    named = call.named_thread
    thread_id = lookup.named(call, named, to_write=True) if named else Route(call, "write").choice.thread
    if not thread_id or not (thread := call.index.head(thread_id)):
        return {}
    if "links" in thread.omitted:
        thread = call.index.whole(thread_id)
    return resources.link_to(thread.links.values(), ref) or {}
