"""Runs one hook. Whatever goes wrong, it exits 0 in time and leaves the cause for `doctor`."""

import gc
import json
import os
import signal
from typing import NoReturn

from threadline.system import clock, files, switches
from threadline.text.errors import ThreadlineError
from threadline.text.inert import inert
from threadline.text.known_clients import DEFAULT_CLIENT

_SECONDS_TO_WORK = 1.4
_SECONDS_TO_LIVE = 1.6


def main(hook: str, client: str = DEFAULT_CLIENT) -> NoReturn:
    gc.disable()
    clock.allow(_SECONDS_TO_WORK)
    signal.signal(signal.SIGALRM, lambda *_: _give_up(hook, TimeoutError("the hook ran out of time")))
    signal.setitimer(signal.ITIMER_REAL, clock.in_real_time(_SECONDS_TO_LIVE))
    try:
        if output := _answer(hook, client):
            files.write_all(1, json.dumps(output).encode())
    except BaseException as error:
        _give_up(hook, error)
    os._exit(0)


def _give_up(hook: str, error: BaseException) -> NoReturn:
    # Noting the cause may hang on the same disk.
    signal.signal(signal.SIGALRM, lambda *_: os._exit(0))
    signal.setitimer(signal.ITIMER_REAL, clock.in_real_time(0.2))
    try:
        from threadline.store import hook_errors

        hook_errors.record(hook, error)
    finally:
        os._exit(0)


def _answer(hook: str, client_name: str) -> dict[str, object]:
    from threadline.clients import registry
    from threadline.clients.hook_input import read_fields

    if hook == "allow":
        return registry.permissions(client_name).reply_to(read_fields())
    fields = read_fields()
    client = registry.client(registry.caller_of_entry(client_name, fields))
    payload = client.read_hook(fields)
    if payload.is_ignored:
        return {}
    if not payload.session_id:
        raise ThreadlineError("the hook's input names no session")
    if switches.is_set("THREADLINE_OFF"):
        from threadline.sessions import off

        off.on_hook(hook, payload)
        return {}
    from threadline.hooks import replies

    if hook in ("start", "defer", "prompt"):
        from threadline.sessions import privacy_record

        privacy_record.end(payload.session_id, "off")
    if not payload.cwd:
        from threadline.sessions.hook_folder import folder_of

        payload = client.read_hook(fields | {"cwd": folder_of(payload)})
    context, message = replies.HOOKS[hook](payload)
    return client.format_reply(hook, payload, inert(context), inert(message))
