"""Runs one hook. Whatever goes wrong, it exits 0 in time and leaves the cause for `doctor`."""

from __future__ import annotations

import _signal  # type: ignore[import-not-found]  # `signal` only adds enums, at a fifth of the floor
import gc
import os
import sys
from _frozen_importlib import ModuleSpec  # importlib.machinery has these too, and imports warnings
from _frozen_importlib_external import SourceFileLoader

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import NoReturn

_SECONDS_TO_WORK = 1.4
_SECONDS_TO_LIVE = 1.6


class _OwnModules:
    """Finds this package's modules by name, where Python would ask three finders and list each folder."""

    @staticmethod
    def find_spec(name: str, path: Sequence[str] | None, _: object = None) -> ModuleSpec | None:
        if not path or not name.startswith("threadline."):
            return None
        stem = f"{path[0]}/{name.rpartition('.')[2]}"
        is_module = os.access(f"{stem}.py", os.F_OK)
        file = f"{stem}.py" if is_module else f"{stem}/__init__.py"
        spec = ModuleSpec(name, SourceFileLoader(name, file), origin=file)
        spec.submodule_search_locations = None if is_module else [stem]
        spec.has_location, spec.cached = True, ""
        return spec


def main(hook: str, client: str = "claude") -> NoReturn:
    gc.disable()
    sys.meta_path.insert(0, _OwnModules)
    from threadline.system import clock, files
    from threadline.text import quick_json

    clock.allow(_SECONDS_TO_WORK)
    _signal.signal(_signal.SIGALRM, lambda *_: _give_up(hook, TimeoutError("the hook ran out of time")))
    _signal.setitimer(_signal.ITIMER_REAL, _SECONDS_TO_LIVE)
    try:
        if output := _answer(hook, client):
            files.write_all(1, quick_json.dumps(output, ascii_only=True).encode())
    except BaseException as error:
        _give_up(hook, error)
    os._exit(0)


def _give_up(hook: str, error: BaseException) -> NoReturn:
    # Noting the cause may hang on the same disk.
    _signal.signal(_signal.SIGALRM, lambda *_: os._exit(0))
    _signal.setitimer(_signal.ITIMER_REAL, 0.2)
    try:
        from threadline.store import hook_errors

        hook_errors.record(hook, error)
    finally:
        os._exit(0)


def _answer(hook: str, client_name: str) -> dict[str, object]:
    from threadline.clients import registry
    from threadline.clients.hook_input import read_fields
    from threadline.hooks import replies

    if hook == "allow":
        from threadline.hooks.allow import reply_to

        return reply_to(read_fields())
    client = registry.client(client_name)
    payload = client.read_hook(read_fields())
    if not payload.session_id:
        raise ValueError("the hook's input names no session")
    return client.format_reply(hook, payload, *replies.HOOKS[hook](payload))
