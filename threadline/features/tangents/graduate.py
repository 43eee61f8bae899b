"""Turns a thread into a project: a new repository that points back at it."""

import contextlib
import os
import shutil
from typing import NamedTuple

from threadline.features.record import lifecycle
from threadline.features.record.writing import Written
from threadline.features.tangents.project_seed import seed_files
from threadline.git.create import create
from threadline.git.place import locate
from threadline.render.phrases import typed
from threadline.sessions import lookup
from threadline.sessions.context import Context
from threadline.sessions.derived_state import derived_state_of
from threadline.system import config, files, paths
from threadline.text.errors import ThreadlineError, UsageError
from threadline.text.secrets import scrub
from threadline.text.strings import shell_word, valid_unicode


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
    _require_room(ctx, folder, f"threadline graduate {shell_word(thread.id)} NEW-FOLDER")
    if thread.status == "landed" and os.path.isdir(project := thread.status_event.get("project", "")):
        raise ThreadlineError(
            f"{thread.id} has already landed in {project}", f"threadline reopen {shell_word(thread.id)}"
        )
    theirs = ctx.roots.containing(folder)
    root = "" if ctx.root is theirs and theirs.name == config.DEFAULT_ROOT else f" --root {ctx.root.name}"
    seeds = seed_files(derived_state_of(ctx, thread), f"threadline show {typed(thread.id)}{root}")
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


def _require_room(ctx: Context, folder: str, hint: str) -> None:
    stores = (paths.store_home(), *(root.path for root in ctx.roots.all()))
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
