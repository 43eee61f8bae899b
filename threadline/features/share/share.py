"""The copy of a thread that can be sent: prepare it, revise it, preview it, write it. Nothing here needs a terminal."""

import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

from threadline.features.share import exchange, export, local_paths, session_summary, summaries, view
from threadline.features.share.exchange import Material, Resource
from threadline.features.share.outgoing import Cleaner, Own
from threadline.features.share.pensieve.writing import Document, Writer, noted_as_done, shared_copy, shared_resource
from threadline.features.share.quotes import EDITED, Quote, quotes_of, without_quotes
from threadline.features.share.resource_summaries import Summariser
from threadline.features.share.screening import Screen
from threadline.sessions.caller import calling_session
from threadline.sessions.context import Context
from threadline.system import files, ids, paths
from threadline.text import names
from threadline.text.errors import UsageError
from threadline.text.known_clients import ALL_CLIENTS, CLIENTS
from threadline.text.strings import TEXT_LIMIT, excerpt, valid_unicode
from threadline.threads.turns import StoredTurn

_HINT = "name it by its number in the preview: threadline export --share --preview"
_QUOTE_LABEL = re.compile(r"[qQ](\d{1,6})")
_ALSO_ROUTES = frozenset(("api", "app", "dev", "sys", "lib"))


@dataclass(frozen=True)
class SharedCopy:
    """`resources` and `quotes` are those that may go out, each numbered from 1. Dropping one renumbers no other."""

    material: Material
    own: Own
    screen: Screen
    resources: tuple[Resource, ...]
    quotes: tuple[Quote, ...] = ()
    with_turns: bool = False
    ask: str = ""
    edits: Mapping[str, str] = field(default_factory=dict)
    dropped: frozenset[int] = frozenset()
    rewritten: Mapping[int, str] = field(default_factory=dict)  # by a quote's number; an empty text drops it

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
        going = [resource for number, resource in enumerate(self._summarised, 1) if number not in self.dropped]
        quotes = [quote for quote in self.numbered_quotes.values() if quote.text]
        note = self.material.derived.thread.handoff
        done = noted_as_done(self.material) if note and self.screen.allows_all_until(note["ts"]) else []
        writer = Writer(self.material, self.clean, self.edits, quotes, done)
        return shared_copy(writer, going, self.clean, self.ask, self._whole_turns())

    @property
    def core(self) -> dict[str, str]:
        """The texts that `revise` can replace, as they go out."""
        said = self.document["core"] | {"title": self.document["title"]}
        return {name: said.get(name, "") for name in exchange.CORE}

    @property
    def numbered(self) -> dict[int, Document]:
        """Each resource as it goes out, dropped ones too."""
        return {number: shared_resource(each, self.clean) for number, each in enumerate(self._summarised, 1)}

    @property
    def numbered_quotes(self) -> dict[int, Quote]:
        """Each quote as it goes out. A dropped one has no text."""
        quotes = dict(enumerate(self.quotes, 1))
        for number, text in self.rewritten.items():
            quotes[number] = replace(quotes[number], text=text, source=EDITED)
        return {number: replace(quote, text=self.clean(quote.text)) for number, quote in quotes.items()}

    @property
    def quotes_in_the_core(self) -> dict[str, int]:
        """The parts of the core that are quoted, each with its quote's number."""
        going = {number: quote for number, quote in self.numbered_quotes.items() if quote.text}
        kinds = {"goal": "goal", "next": "step", "question": "question"}
        return {
            name: next(number for number, quote in going.items() if quote.kind == kinds[name])
            for name in self.document.get("quoted", ())
        }

    @cached_property
    def _left_out(self) -> list[str]:
        """The quotes that the sender dropped or rewrote, which must not return in a summary or a turn."""
        return [self.clean(self.quotes[number - 1].text) for number in self.rewritten]

    @cached_property
    def _summarised(self) -> list[Resource]:
        return [self._with_its_summary(resource) for resource in self.resources]

    def _with_its_summary(self, resource: Resource) -> Resource:
        if resource.kind != "session" or resource.is_rewritten:
            return resource
        if resource.summary:  # a model's
            return replace(resource, summary=self._shared_text(resource.summary))
        thread = self.material.derived.thread
        turns = [turn for turn in thread.turns if turn["session"] == resource.session and not turn["aside"]]
        allowed = [turn for turn in turns if self.screen.allows_turn(turn)]
        is_to_the_end = allowed[-1:] == turns[-1:]
        summary = session_summary.summary_of(allowed, self.clean, self._left_out, is_to_the_end=is_to_the_end)
        last_active = thread.sessions[resource.session]["last"][:10]
        return replace(resource, summary=summary or f"An agent's session, last active on {last_active}.")

    def _whole_turns(self) -> list[StoredTurn]:
        """None unless they were asked for, and none of a session that was dropped."""
        if not self.with_turns:
            return []
        dropped = {self.resources[number - 1].session for number in self.dropped}
        turns = [turn for turn in self.material.derived.thread.turns if not turn["aside"]]
        return [
            turn
            | {
                "messages": list(map(self._shared_text, turn["messages"])),
                "plans": list(map(self._shared_text, turn["plans"])),
                "answer": self._shared_text(turn["answer"]),
            }
            for turn in turns
            if turn["session"] not in dropped and self.screen.allows_turn(turn)
        ]

    def _shared_text(self, text: str) -> str:
        return without_quotes(self.clean(summaries.only_for_others(text)), self._left_out)


def prepare(
    ctx: Context,
    thread_id: str,
    *,
    version: int | None = None,
    ask: str | None = None,
    drop: Iterable[str | int] = (),
    summaries: Mapping[str, str] | Mapping[int, str] | None = None,
    with_turns: bool = False,
) -> SharedCopy:
    """Read the thread and summarise its local resources. `ask`, `drop` and `summaries` are as for `revise`."""
    material = export.gather(ctx, thread_id, version, to_share=True)
    going = tuple(each for each in material.resources if each.reach != "private")
    screen = Screen(ctx, material)
    copy = SharedCopy(material, _own(material), screen, going, with_turns=with_turns)
    quotes = [quote for quote in quotes_of(material.derived) if screen.allows_quote(quote) and copy.clean(quote.text)]
    drop = list(drop)
    summariser = Summariser(ctx, material, copy.clean, screen)

    def summarised(resources: tuple[Resource, ...], start: int) -> tuple[Resource, ...]:
        """The model command gets nothing of a dropped resource."""
        unwanted = {number for each in drop for number in _matching(resources, each)}
        rest = list(enumerate(resources, 1))[start:]
        return (*resources[:start], *(summariser.summarised(each, with_model=n not in unwanted) for n, each in rest))

    going = summarised(going, 0)
    going = summarised((*going, *summariser.memories.values()), len(going))  # these were found in the sessions
    copy = replace(copy, resources=going, quotes=tuple(quotes))
    if not screen.allows_title():
        copy = replace(copy, edits={"title": ""})
    return revise(copy, ask=ask, drop=drop, summaries=summaries, by=ctx.caller.by)


def revise(
    copy: SharedCopy,
    *,
    ask: str | None = None,
    drop: Iterable[str | int] = (),
    core: Mapping[str, str] | None = None,
    summaries: Mapping[str, str] | Mapping[int, str] | None = None,
    quotes: Mapping[int, str] | None = None,
    by: str = "human",
) -> SharedCopy:
    """A changed copy. A resource is named by its number, address, path or title, and a quote as in `q2`.

    `core` has any of `exchange.CORE`, and `quotes` has new texts by number. `by` is who wrote the summaries.
    """
    if unknown := set(core or ()) - set(exchange.CORE):
        raise UsageError(f"{min(unknown)!r} is not a part of the core", f"use one of {', '.join(exchange.CORE)}")
    texts = [ask or "", *(core or {}).values(), *(summaries or {}).values(), *(quotes or {}).values()]
    if (size := max(len(valid_unicode(text).encode()) for text in texts)) > TEXT_LIMIT:
        raise UsageError(f"a text is {size:,} bytes, and the limit is {TEXT_LIMIT:,} (64 KiB)", "shorten it")
    resources = list(copy.resources)
    for name, summary in (summaries or {}).items():
        at = _number(copy, name) - 1
        if summary.strip() != copy.numbered[at + 1].get("summary", ""):
            resources[at] = resources[at].with_summary(summary, "agent" if by == "agent" else "")
    edits = {name: text for name, text in (core or {}).items() if text.strip() != copy.core[name]}
    rewritten = {n: text for n, text in (quotes or {}).items() if text.strip() != copy.numbered_quotes[n].text}
    for name in list(edits):
        if name in copy.quotes_in_the_core:
            rewritten[copy.quotes_in_the_core[name]] = edits.pop(name)
    dropped = set(copy.dropped)
    for name in drop:
        if number := _quote_number(copy, name):
            rewritten[number] = ""
        else:
            dropped.add(_number(copy, name))
    return replace(
        copy,
        resources=tuple(resources),
        ask=copy.ask if ask is None else ask,
        edits={**copy.edits, **edits},
        dropped=frozenset(dropped),
        rewritten={**copy.rewritten, **rewritten},
    )


def preview(copy: SharedCopy) -> str:
    """Every text that goes out, safe to print."""
    document = copy.document
    quotes = quotes_of(copy.material.derived)
    kept_back = view.kept_back(len(copy.material.private), len(quotes) - len(copy.quotes), len(copy.clean.changed))
    return view.preview_text(document, copy.numbered, copy.dropped, copy.numbered_quotes) + kept_back


def write(copy: SharedCopy, path: str | None = None) -> str:
    """Save the page, by default in ~/Downloads, and return its path. It replaces only an earlier export."""
    return export.save(copy.document, path)


def _matching(resources: Iterable[Resource], name: str | int) -> list[int]:
    typed, numbered = str(name).strip(), list(enumerate(resources, 1))
    if _QUOTE_LABEL.fullmatch(typed):
        return []
    if typed.isdecimal():
        return [number for number, _ in numbered if str(number) == typed]
    spellings = {typed, os.path.abspath(os.path.expanduser(typed))}
    exact = [number for number, each in numbered if spellings & {each.title, *each.names()}]
    near = (number for number, each in numbered if typed.lower() in "\n".join((each.title, *each.names())).lower())
    return exact or (list(near) if typed else [])


def _quote_number(copy: SharedCopy, name: str | int) -> int | None:
    """None if the name is not a quote's label."""
    label = _QUOTE_LABEL.fullmatch(str(name).strip())
    if label and not 1 <= int(label[1]) <= len(copy.quotes):
        raise UsageError(f"there is no quoted item {label[0]}; nothing was written", _HINT)
    return int(label[1]) if label else None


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
    known = said("cwd", "transcript", "clone", "worktree") | homes
    known |= {paths.store_home(), *map(paths.client_home, ALL_CLIENTS), *map(paths.client_data, CLIENTS)}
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
