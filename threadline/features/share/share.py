"""The copy of a thread that can be sent: prepare it, revise it, preview it, write it. Nothing here needs a terminal."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

from threadline.features.share import exchange, export, local_paths, view
from threadline.features.share.exchange import Material, Resource
from threadline.features.share.outgoing import Cleaner, Own
from threadline.features.share.pensieve.writing import Document, shared_copy, shared_resource
from threadline.features.share.resource_summaries import Summariser
from threadline.sessions.caller import calling_session
from threadline.sessions.context import Context
from threadline.system import files, ids, paths
from threadline.text import names
from threadline.text.errors import UsageError
from threadline.text.strings import TEXT_LIMIT, excerpt, valid_unicode

_HINT = "name it by its number in the preview: threadline export --share --preview"
_ALSO_ROUTES = frozenset(("api", "app", "dev", "sys", "lib"))


@dataclass(frozen=True)
class SharedCopy:
    """`resources` are those that may go out, numbered from 1. A number keeps its meaning when others are dropped."""

    material: Material
    own: Own
    resources: tuple[Resource, ...]
    ask: str = ""
    edits: Mapping[str, str] = field(default_factory=dict)
    dropped: frozenset[int] = frozenset()

    @cached_property
    def clean(self) -> Cleaner:
        private = self.material.private
        withheld = {name for each in private for name in each.names()}
        withheld |= {each.title for each in private if len(each.title.split()) > 1}
        withheld |= {local_paths.file_name(each.ref.get("path", "")) for each in private}
        withheld |= {each.summary for each in private if len(each.summary.split()) > 1}
        dropped = (self.resources[number - 1] for number in self.dropped)
        withheld |= {each.ref["url"] for each in dropped if each.link and "url" in each.ref}
        thread = self.material.derived.thread
        first_title = thread.opening.get("title", "")
        if Cleaner(self.own, withheld)(first_title) != first_title:  # then the id holds the same, in dashes
            withheld |= {thread.id, names.stem(thread.id)}
        marked = [resource.ref["url"] for resource in self.resources if resource.link and "url" in resource.ref]
        return Cleaner(self.own, withheld, marked)

    @cached_property
    def document(self) -> Document:
        """All that goes out, as `pensieve-thread/2`."""
        going = [each for number, each in enumerate(self.resources, 1) if number not in self.dropped]
        return shared_copy(self.material, going, self.clean, self.ask, self.edits)

    @property
    def core(self) -> dict[str, str]:
        """The texts that `revise` can replace, as they go out."""
        said = self.document["core"] | {"title": self.document["title"]}
        return {name: said.get(name, "") for name in exchange.CORE}

    @property
    def numbered(self) -> dict[int, Document]:
        """Each resource as it goes out, dropped ones too."""
        return {number: shared_resource(each, self.clean) for number, each in enumerate(self.resources, 1)}


def prepare(
    ctx: Context,
    thread_id: str,
    *,
    version: int | None = None,
    ask: str | None = None,
    drop: Iterable[str | int] = (),
    summaries: Mapping[str, str] | Mapping[int, str] | None = None,
) -> SharedCopy:
    """Read the thread and summarise its local resources. The options are those of `revise`."""
    material = export.gather(ctx, thread_id, version, to_share=True)
    going = tuple(each for each in material.resources if each.reach != "private")
    copy = SharedCopy(material, _own(material), going)
    drop = list(drop)
    summariser = Summariser(ctx, material, copy.clean)

    def summarised(resources: tuple[Resource, ...], start: int) -> tuple[Resource, ...]:
        """The model command gets nothing of a dropped resource."""
        unwanted = {number for each in drop for number in _matching(resources, each)}
        rest = list(enumerate(resources, 1))[start:]
        return (*resources[:start], *(summariser.summarised(each, with_model=n not in unwanted) for n, each in rest))

    going = summarised(going, 0)
    going = summarised((*going, *summariser.memories.values()), len(going))  # these were found in the sessions
    copy = SharedCopy(material, copy.own, going)
    return revise(copy, ask=ask, drop=drop, summaries=summaries, by=ctx.caller.by)


def revise(
    copy: SharedCopy,
    *,
    ask: str | None = None,
    drop: Iterable[str | int] = (),
    core: Mapping[str, str] | None = None,
    summaries: Mapping[str, str] | Mapping[int, str] | None = None,
    by: str = "human",
) -> SharedCopy:
    """A changed copy, with nothing read again. A resource is named by its number, address, path or title.

    `core` has any of `exchange.CORE`. `by` is who wrote the summaries.
    """
    if unknown := set(core or ()) - set(exchange.CORE):
        raise UsageError(f"{min(unknown)!r} is not a part of the core", f"use one of {', '.join(exchange.CORE)}")
    texts = [ask or "", *(core or {}).values(), *(summaries or {}).values()]
    if (size := max(len(valid_unicode(text).encode()) for text in texts)) > TEXT_LIMIT:
        raise UsageError(f"a text is {size:,} bytes, and the limit is {TEXT_LIMIT:,} (64 KiB)", "shorten it")
    resources = list(copy.resources)
    for name, summary in (summaries or {}).items():
        at = _number(copy, name) - 1
        if summary.strip() != copy.numbered[at + 1].get("summary", ""):
            resources[at] = replace(resources[at], summary=summary, summary_by="agent" if by == "agent" else "")
    edits = {name: text for name, text in (core or {}).items() if text.strip() != copy.core[name]}
    dropped = copy.dropped | {_number(copy, each) for each in drop}
    asked = copy.ask if ask is None else ask
    return replace(copy, resources=tuple(resources), ask=asked, edits={**copy.edits, **edits}, dropped=dropped)


def preview(copy: SharedCopy) -> str:
    """Every text that goes out, safe to print."""
    private = len(copy.material.private)
    return view.preview_text(copy.document, copy.numbered, copy.dropped, private, len(copy.clean.changed))


def write(copy: SharedCopy, path: str | None = None) -> str:
    """Save the page, by default in ~/Downloads, and return its path. It replaces only an earlier export."""
    return export.save(copy.document, path)


def _matching(resources: Iterable[Resource], name: str | int) -> list[int]:
    typed, numbered = str(name).strip(), list(enumerate(resources, 1))
    if typed.isdecimal():
        return [number for number, _ in numbered if str(number) == typed]
    spellings = {typed, os.path.abspath(os.path.expanduser(typed))}
    exact = [number for number, each in numbered if spellings & {each.title, *each.names()}]
    near = (number for number, each in numbered if typed.lower() in "\n".join((each.title, *each.names())).lower())
    return exact or (list(near) if typed else [])


def _number(copy: SharedCopy, name: str | int) -> int:
    found = _matching(copy.resources, name)
    if len(found) != 1:
        raise UsageError(
            f"{excerpt(str(name), 60)!r} matches {len(found) or 'no'} resources; nothing was written", _HINT
        )
    return found[0]


def _own(material: Material) -> Own:
    def said(*keys: str) -> set[str]:
        return {value for event in material.history for key in keys if isinstance(value := event.get(key), str)}

    homes = {paths.user_home(), os.path.realpath(paths.user_home())}
    known = said("cwd", "transcript", "clone", "worktree") | homes | {paths.store_home(), paths.claude_home()}
    known |= {each.ref["path"] for each in material.resources if "path" in each.ref}
    users = {parts[2] for path in known if len(parts := path.split("/")) > 2 and parts[1] in ("home", "Users")}
    users |= {os.environ.get("USER", ""), os.path.basename(paths.user_home())}
    binds = (event for event in material.history if event["type"] == "bind" and not event.get("folder"))
    return Own(
        hosts=frozenset(said("host") | {ids.host(), os.uname().nodename}),
        users=frozenset(users - {"", "home"}),
        sessions=frozenset(said("session") | {calling_session()[1]}),
        checkouts=frozenset({str(bind.get("worktree")) for bind in binds} - homes),
        paths=frozenset(known),
        top_folders=frozenset(files.names_in("/")) - _ALSO_ROUTES,
    )
