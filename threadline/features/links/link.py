"""Links a PR, ticket, page, message or file to a thread, with what the caller knows about it."""

import os
from typing import TypeVar
from urllib.parse import unquote

from threadline.events import make
from threadline.events.event import content
from threadline.events.schema import LinkFacts
from threadline.features.record.writing import Written, record
from threadline.git.place import Place
from threadline.sessions import thread_names
from threadline.sessions.context import Context
from threadline.sessions.routing_facts import choose_thread
from threadline.system import paths
from threadline.text import resources
from threadline.text.errors import UsageError
from threadline.text.kinds import KINDS, REACHES, LinkKind
from threadline.text.resources import Resource
from threadline.text.secrets import scrub
from threadline.text.strings import excerpt
from threadline.threads.completion import link_to

Word = TypeVar("Word", bound=str)

_NOT_FACTS = ("type", "ref", "imported", "author", "moved_from")
_EXAMPLE = "threadline link https://github.com/acme/orders/pull/12"


def link(
    ctx: Context,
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
    given_kind, reach = _one_of("kind", kind, KINDS), _one_of("reach", reach, REACHES)
    found = _resource(ctx.place, target.strip(), given_kind)
    ctx = thread_names.where_to_write(ctx)
    before = _linked_before(ctx, found.ref)
    # The earlier spelling stays, so that this event replaces that one. Only an address improves on a bare key.
    ref = before["ref"] if before and not ("://" in found.ref and "://" not in before["ref"]) else found.ref
    draft = make.link(ref, found.kind, found.reach) | {"key": found.key, "service": found.service}
    draft |= {name: value for name, value in content(before).items() if name not in _NOT_FACTS}
    given = {
        "kind": given_kind,
        "status": status,
        "assignee": assignee,
        "title": title,
        "reach": reach,
        "summary": summary,
    }
    draft |= {name: value.strip() or None for name, value in given.items() if value is not None}
    if draft.get("status") != before.get("status"):
        draft.pop("merged_at", None)
    if reach:
        draft["reach_from"] = "author"
    if title is not None:
        draft.pop("title_from", None)  # refresh keeps up only a title that it gave
    written = record(ctx, draft)
    written.password_dropped = _has_password(target) and not _has_password(found.ref)
    return written


def _has_password(address: str) -> bool:
    login = (address.partition("://")[2] or address).partition("/")[0].rpartition("@")[0]
    return ":" in login or bool(scrub(login)[1])


def _one_of(name: str, typed: str | None, choices: tuple[Word, ...]) -> Word | None:
    word = (typed or "").strip().lower()
    if word and word not in choices:
        raise UsageError(f"{excerpt(word, 40)!r} is not a {name}; use one of {', '.join(choices)}", _EXAMPLE)
    return next((choice for choice in choices if choice == word), None)


def _resource(place: Place, target: str, kind: "LinkKind | None") -> Resource:
    if not target or "\0" in target:
        raise UsageError("a link needs a URL, a ticket key or a path; nothing was written", _EXAMPLE)
    if target[0] == "#" and target[1:].isdigit():
        return _in_this_repository(place, target[1:], kind)
    found = resources.resource(target)
    if found.service == "github" and found.number and kind == "pr":
        return resources.resource(found.ref.replace(f"/issues/{found.number}", f"/pull/{found.number}"))
    if target.lower().startswith("file://"):
        target = unquote(found.ref)
    path = os.path.abspath(os.path.join(paths.working_folder(), os.path.expanduser(target)))
    if found.reach != "local" and (kind not in (None, "file") or not os.path.lexists(path)):
        return found
    if os.path.lexists(path) or kind == "file" or (kind is None and "/" in target and ":" not in target):
        return Resource("file", path, reach="local")
    if kind is None:
        cause = f"{excerpt(target, 60)!r} is not a URL, a ticket key or a file here; nothing was written"
        raise UsageError(cause, f"say what it is with --kind ({', '.join(KINDS)})")
    return Resource(kind, target)


def _in_this_repository(place: Place, number: str, kind: str | None) -> Resource:
    repo = next((name for name in place.repos if name[0] != "/" and name.count("/") == 2), None)
    if repo is None:
        raise UsageError(f"#{number} needs a repository with a remote on GitHub; give the whole URL", _EXAMPLE)
    return resources.resource(f"https://{repo}/{'pull' if kind == 'pr' else 'issues'}/{number}")


def _linked_before(ctx: Context, ref: str) -> LinkFacts:
    thread_id = choose_thread(ctx, "write").thread
    if not thread_id or not (thread := ctx.index.head(thread_id)):
        return {}
    if "links" in thread.omitted:
        thread = ctx.index.whole(thread_id)
    return link_to(thread.links.values(), ref) or {}
