"""A thread as one file: gathering what it is made from, the local copy, and saving a copy."""

import os
from importlib.metadata import version as installed_version
from itertools import count

from threadline.events.schema import Event
from threadline.features.share import exchange, handoff_file, page
from threadline.features.share.exchange import Material
from threadline.features.share.export_resources import private_since, resources_of, unlinked_prs
from threadline.features.share.pensieve import parsing
from threadline.features.share.pensieve.writing import Document, local_copy
from threadline.git import run
from threadline.render.seal import holder_if_unedited
from threadline.sessions import lookup
from threadline.sessions.context import Context
from threadline.sessions.derived_state import check_git, derived_state_of
from threadline.sessions.resume import resume_command
from threadline.store.versions import history_at
from threadline.system import files, paths
from threadline.text import names
from threadline.text.errors import ThreadlineError, UsageError
from threadline.text.strings import decode, shell_word, valid_unicode
from threadline.threads.replay import standing_events, thread_from
from threadline.threads.thread import ITEMS, Thread


def gather(ctx: Context, thread_id: str, version: int | None = None, *, to_share: bool = False) -> Material:
    lookup.head_of(ctx, thread_id)
    history = history_at(ctx.index.root, thread_id, version)
    whole_history = history if version is None else history_at(ctx.index.root, thread_id, None)
    if to_share and version is not None:
        history = [*history, *_undone_since(history, whole_history)]
    thread = thread_from(thread_id, history)
    present = thread if version is None else ctx.index.whole(thread_id)
    if version is None:
        check_git(ctx, thread)
    return Material(
        derived=derived_state_of(ctx, thread),
        history=history,
        resources=unlinked_prs(thread, whole_history) + resources_of(thread, present),
        key=exchange.thread_key(present),
        holder=exchange.holder_key(present),
        sender=_sender(thread),
        generator=f"threadline {installed_version('threadline')}",
        version=version,
        private_since=private_since(thread, present),
    )


def _undone_since(then: list[Event], now: list[Event]) -> list[Event]:
    """The later `undo`s of what had been said by then, dated then. What was a mistake goes out in no version."""
    said = {event["id"] for event in standing_events(then) if event["type"] in ("set", "link", "handoff", *ITEMS)}
    undoings = [event for event in standing_events(now) if event["type"] == "retract" and event.get("item") in said]
    return [undoing | {"ts": then[-1]["ts"]} for undoing in undoings]


def _sender(thread: Thread) -> str:
    """The name on this person's commits."""
    worktrees = (bind["worktree"] for bind in reversed(thread.places.values()))
    try:
        return valid_unicode(run.ask(next(filter(os.path.isdir, worktrees), "/"), "config", "user.name") or "")
    except run.GitUnavailable:
        return ""


def local_document(ctx: Context, thread_id: str, version: int | None = None) -> Document:
    """For the person's own use: it holds paths, private links and the resume command."""
    material = gather(ctx, thread_id, version)
    return local_copy(material, None if version else resume_command(ctx, material.derived.thread))


def save(document: Document, path: str | None = None) -> str:
    """Write the page; the data to a .json; or a handoff file to a .md. `path` may be a folder. Returns the path."""
    path = destination(document, path)
    text = _text_for(document, path)
    mode = 0o644 if document["locality"] == "shared" else 0o600
    try:
        files.replace(os.path.realpath(path), text.encode(), durable=True, mode=mode)
    except OSError as error:
        raise ThreadlineError(f"{path} cannot be written: {error.strerror}", "choose another place with -o") from None
    return os.path.abspath(path)


def _text_for(document: Document, path: str) -> str:
    if path.lower().endswith(".json"):
        return page.as_json(document)
    if path.lower().endswith(handoff_file.ENDINGS):
        return handoff_file.as_markdown(document)
    return page.as_html(document)


def page_to_open(ctx: Context, thread_id: str, version: int | None = None) -> str:
    """Write the local page among this machine's caches, where `redact` finds it. Returns its path."""
    path = ctx.root.page_of(thread_id)
    files.replace(path, page.as_html(local_document(ctx, thread_id, version)).encode())
    return path


def destination(document: Document, path: str | None) -> str:
    """The file that `save` would write. Raises if it may not."""
    path = os.path.expanduser(path) if path else os.path.join(paths.user_home(), "Downloads", "")
    if os.path.isdir(path) or path.endswith("/"):
        path = _free_name(document, path)
    elif not _may_replace(document, path):
        cause = f"{path} exists and is not an earlier export of this thread, or was edited; nothing was written"
        raise UsageError(cause, f"choose another name with -o, or: rm {shell_word(path)}")
    folder = os.path.dirname(os.path.realpath(path))
    while not os.path.lexists(folder):
        folder = os.path.dirname(folder)
    if not (os.path.isdir(folder) and os.access(folder, os.W_OK)):
        raise ThreadlineError(
            f"{path} cannot be written: {folder} is not a writable folder", "choose another place with -o"
        )
    return path


def _free_name(document: Document, folder: str) -> str:
    """From the title as it goes out, since a file's name is sent with it."""
    version = document["copy"].get("version")
    name = names.slug(document["title"]) + (f"-v{version}" if version else "")
    name += "-local" if document["locality"] == "local" else ""
    choices = (os.path.join(folder, f"{name}{f'-{number}' if number > 1 else ''}.html") for number in count(1))
    return next(path for path in choices if _may_replace(document, path))


def _may_replace(document: Document, path: str) -> bool:
    """The page that a colleague sent has the same id, but is not ours to replace."""
    if not os.path.lexists(path):
        return True
    try:
        data = files.read(path, 4 * parsing.SIZE_LIMIT)
        if data and path.lower().endswith(handoff_file.ENDINGS):
            return bool(holder_if_unedited(decode(data)) == document["copy"]["from"])
        earlier = parsing.documents_in(data) if data else []
    except (OSError, parsing.BadFile):
        return False
    return all(
        isinstance(each.get("copy"), dict) and each["copy"].get("from") == document["copy"]["from"] for each in earlier
    )
