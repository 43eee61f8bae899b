"""What a session's transcript tells that its stored turns do not. None of its words goes into a copy."""

import os
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field

from threadline.clients import registry
from threadline.clients.passages import Passage
from threadline.clients.protocol import PastSession
from threadline.clients.reading import passages_of
from threadline.clients.steps import FileEdit, Messaging, Step
from threadline.git.place import locate
from threadline.sessions import restricted, state_files
from threadline.sessions.context import Context
from threadline.system import ids
from threadline.text import resources, urls
from threadline.text.known_clients import DEFAULT_CLIENT
from threadline.threads.thread import SessionRecord


@dataclass
class Findings:
    is_restricted: bool = False  # nothing of the session may go out
    private_moments: list[str] = field(default_factory=list)  # empty for one whose record has no time
    edited_files: list[str] = field(default_factory=list)


def path_of(session: SessionRecord) -> str | None:
    """Where its transcript is, if that is on this machine."""
    client = session.get("client", DEFAULT_CLIENT)
    if session.get("host") not in (None, ids.host()) or client not in registry.NAMES:
        return None
    known_path = session.get("transcript", "").replace("\0", "")
    return registry.client(client).find_transcript(state_files.file_name(session["id"]), known_path)


def examine(ctx: Context, session: SessionRecord, withheld: Collection[str]) -> Findings:
    """Find whether the session may be quoted at all, and when it touched something private or `withheld`."""
    path = path_of(session)
    if not path:
        return Findings(restricted.is_restricted(session["id"], [], ctx.root, ctx.roots))
    past = PastSession(session.get("client", DEFAULT_CLIENT), session["id"], path, modified=0, size=0)
    try:
        steps, _ = registry.history(past.client).transcript(past, {}).read({})
        moments = [passage.time for passage in _passages(past) if _is_private(passage, withheld)]
    except OSError:
        return Findings(is_restricted=True)
    if restricted.is_restricted(past.id, steps, ctx.root, ctx.roots) or _went_into_another_root(ctx, steps):
        return Findings(is_restricted=True)
    moments += [step.time for step in steps if isinstance(step, Messaging)]  # older logs do not mark such turns
    edited = dict.fromkeys(step.path for step in steps if isinstance(step, FileEdit))
    return Findings(private_moments=moments, edited_files=list(edited))


def names_a_private_page(text: str) -> bool:
    return any(resources.resource(url).reach == "private" for url in urls.found_in(text))


def _passages(past: PastSession) -> Iterator[Passage]:
    reader = registry.passages(past.client)
    return passages_of(reader, reader.records(past))


def _is_private(passage: Passage, withheld: Collection[str]) -> bool:
    if any(name in passage.text for name in withheld):
        return True
    return passage.kind == "agent" and names_a_private_page(passage.text)


def _went_into_another_root(ctx: Context, steps: list[Step]) -> bool:
    folders = {step.folder for step in steps if step.folder}
    folders |= {os.path.dirname(step.path) for step in steps if isinstance(step, FileEdit)}
    return any(ctx.root_of(locate(folder)) not in (ctx.root, ctx.roots.default) for folder in folders)
