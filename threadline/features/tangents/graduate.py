"""Turns a thread into a project: a new repository that points back at it."""

import contextlib
import os
import re
import shutil
from collections.abc import Iterable
from typing import NamedTuple

from threadline.events.event import wording
from threadline.events.schema import Event, Fields
from threadline.features.record import lifecycle
from threadline.features.record.writing import Written
from threadline.git.create import create
from threadline.git.place import locate
from threadline.render import phrases
from threadline.render.phrases import typed
from threadline.render.style import lines_of, one_line
from threadline.sessions import lookup
from threadline.sessions.context import Context
from threadline.sessions.derived_state import derived_state_of
from threadline.store.roots import Roots
from threadline.system import config, files, paths
from threadline.text.errors import ThreadlineError, UsageError
from threadline.text.inert import inert
from threadline.text.secrets import scrub
from threadline.text.strings import shell_word, valid_unicode
from threadline.threads.completion import distinct_links
from threadline.threads.states import DerivedState
from threadline.threads.thread import Thread

_PLAN = "PLAN.md"


class Graduated(NamedTuple):
    written: Written
    project: str
    notices: list[str]


def graduate(ctx: Context, typed_id: str, path: str) -> Graduated:
    """When it fails, the folder and the thread are as they were."""
    if not typed_id.strip() or not path.strip():
        raise UsageError("graduate needs a thread and a folder", "threadline graduate ID PATH")
    ctx, thread_id = lookup.to_change(ctx, typed_id)
    thread = ctx.index.whole(thread_id)
    folder = os.path.realpath(os.path.join(paths.working_folder(), os.path.expanduser(path)))
    _require_room(ctx.roots, folder, f"threadline graduate {shell_word(thread.id)} NEW-FOLDER")
    if thread.status == "landed" and os.path.isdir(project := thread.status_event.get("project", "")):
        raise ThreadlineError(
            f"{thread.id} has already landed in {project}", f"threadline reopen {shell_word(thread.id)}"
        )
    theirs = ctx.roots.containing(folder)
    root = "" if ctx.root is theirs and theirs.name == config.DEFAULT_ROOT else f" --root {ctx.root.name}"
    seeds = _seed_files(derived_state_of(ctx, thread), f"threadline show {typed(thread.id)}{root}")
    missing = _missing_folders(folder)
    around = locate(os.path.dirname(missing[-1] if missing else folder))
    try:
        _fill(folder, seeds, f"Start from the thread {thread.id}")
        written = lifecycle.set_status(ctx, thread.id, "landed", project=folder)
    except BaseException:
        ctx.index.forget(thread.id)
        if lookup.head_of(ctx, thread.id).status_event == thread.status_event:  # or else the thread points there
            _take_back(folder, list(seeds), missing)
        raise
    notices = [f"it lies inside the repository {around.folder}"] if around.checkout else []
    notices += [f"work there is filed in the root {theirs.name}, not {ctx.root.name}"] * (theirs is not ctx.root)
    return Graduated(written, folder, notices)


def _require_room(roots: Roots, folder: str, hint: str) -> None:
    stores = (paths.store_home(), *(root.path for root in roots.all()))
    if any(paths.contains(os.path.realpath(store), folder) for store in stores) or "/.git/" in f"{folder}/":
        raise ThreadlineError(f"{folder} lies inside threadline's or git's own files; nothing was changed", hint)
    if os.path.lexists(folder) and not os.path.isdir(folder):
        raise ThreadlineError(f"{folder} is not a folder; nothing was changed", hint)
    if files.names_in(folder):
        raise ThreadlineError(f"{folder} is not empty; nothing was changed", hint)


def _missing_folders(folder: str) -> list[str]:
    """Those that must be made, the deepest first."""
    return [] if os.path.lexists(folder) else [folder, *_missing_folders(os.path.dirname(folder))]


def _fill(folder: str, seeds: dict[str, str], message: str) -> None:
    try:
        os.makedirs(folder, exist_ok=True)
        for name, text in seeds.items():
            # A hand-written log has not been through the scrubber, and a commit is for good.
            files.replace(f"{folder}/{name}", valid_unicode(scrub(text)[0]).encode(), durable=True, mode=0o666)
        create(folder, message)
    except (OSError, ThreadlineError) as error:
        cause = error.cause if isinstance(error, ThreadlineError) else error.strerror
        raise ThreadlineError(
            f"{folder} could not be made: {cause}; nothing was changed", "mend that, and try again"
        ) from None


def _take_back(folder: str, seeds: list[str], made: list[str]) -> None:
    shutil.rmtree(f"{folder}/.git", ignore_errors=True)
    for name in seeds:
        files.remove(f"{folder}/{name}")
    for each in made:
        with contextlib.suppress(OSError):
            os.rmdir(each)


def _seed_files(derived: DerivedState, show_command: str) -> dict[str, str]:
    """`CLAUDE.md` has what stays true, and the plan what is to be done."""
    thread = derived.thread
    title = phrases.imported(thread.opening) + one_line(thread.title)
    origin = f"This project began as the thread `{one_line(thread.id)}`. For its history: `{show_command}`"
    links = [link for link in distinct_links(thread) if link.get("reach") != "private"]  # the files get committed
    lasting = [
        *_fields(thread, about="What it is", goal="Goal", problem="Problem", boundary="Boundary"),
        ("Decisions", _items(list(thread.decisions.values()))),
    ]
    to_do = [
        *_fields(thread, goal="Goal", next_action="Next"),
        ("Then", _items(list(thread.queued_steps.values()))),
        *_fields(thread, summary="Where it stands", thinking="Current thinking"),
        ("Blocked", _items(list(thread.blocks.values()))),
        ("Waiting", _items(derived.waits)),
        ("Open questions", _items(list(thread.questions.values()))),
        *_fields(thread, resume_pack="Resume pack"),
        ("Notes", _items(list(thread.notes.values()))),
        ("Links", [f"- {phrases.link(link, phrases.WHOLE)}" for link in links]),
    ]
    guide = f"The plan is in {_PLAN}. What follows is that thread's record. Words marked [imported] are someone else's."
    return {
        "CLAUDE.md": _without_imports(inert(_document(title, f"{origin}\n\n{guide}", lasting))),
        _PLAN: inert(_document(f"Plan: {title}", origin, to_do)),
    }


def _fields(thread: Thread, **headings: str) -> list[tuple[str, list[str]]]:
    return [(heading, _lines(thread.fields[name])) for name, heading in headings.items() if name in thread.fields]


def _lines(event: Fields) -> list[str]:
    why = f": {event['why']}" if event.get("why") else ""
    return lines_of(phrases.imported(event) + wording(event) + why)


def _items(entries: Iterable[Event]) -> list[str]:
    return ["- " + "\n  ".join(_lines(each)) + f" ({each['ts'][:10]})" for each in entries]


def _document(title: str, opening: str, sections: list[tuple[str, list[str]]]) -> str:
    parts = [f"## {heading}\n\n" + "\n".join(lines) for heading, lines in sections if lines]
    return "\n\n".join([f"# {title}", opening, *parts]) + "\n"


def _without_imports(text: str) -> str:
    """In CLAUDE.md, `@path` would load that file into every session."""
    return re.sub(r"(?<![^\W_])(?<!\\)@", r"\\@", text)
