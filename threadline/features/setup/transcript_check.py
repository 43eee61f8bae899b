"""Reads each client's latest transcripts, to notice when a client has changed its format."""

import time
from collections.abc import Iterator

from threadline.clients import registry
from threadline.clients.protocol import PastSession
from threadline.clients.setup.report import Problem
from threadline.clients.steps import AgentMessage, Compacted, CutShort, Interrupted, ToolCalls, UserMessage, Woken
from threadline.features.setup.install import is_set_up, wirings
from threadline.text import times
from threadline.text.known_clients import DEFAULT_CLIENT, client_label

_LATEST = 3  # sessions of each client
_RECENT = 7 * times.DAY
# A kill can tear a line or two, and a model can call a tool wrongly.
_FEWEST_MISREAD, _SHARE_MISREAD = 3, 0.02
# Fewer than these prove nothing: a session may have just begun, or only have run the client's own commands.
_FEWEST_STEPS, _FEWEST_RECORDS = 3, 60
_MEND = "upgrade threadline, then: threadline backfill   # if it is up to date, report this with the client's version"


def transcript_problems() -> Iterator[Problem]:
    """One problem for each client that has a recent transcript which its reader cannot follow."""
    for client in _clients_in_use():
        recent = [past for past in registry.history(client).on_disk() if past.modified > time.time() - _RECENT]
        for past in sorted(recent, key=lambda past: past.modified, reverse=True)[:_LATEST]:
            if fault := _fault_in(past):
                yield f"{client_label(client)} may have changed its format: {fault} in {past.path}", _MEND
                break


def _clients_in_use() -> list[str]:
    """Once any client is set up, those that are not are left alone, but for the first, which may have the plugin."""
    set_up = [wiring.client for wiring in wirings(registry.NAMES) if is_set_up(wiring)]
    return list(dict.fromkeys([DEFAULT_CLIENT, *(set_up or registry.NAMES)]))


def _fault_in(past: PastSession) -> str:
    """What was not understood, if anything. A renamed kind of record fails no reader, but leaves a gap in the steps."""
    try:
        steps, cursor = registry.client(past.client).transcript(past.path, past.id).read({})
    except FileNotFoundError:
        return ""
    records, misread = cursor["records"], cursor["misread"]
    if misread >= max(_FEWEST_MISREAD, _SHARE_MISREAD * records):
        return f"{misread} of {records} records are not understood"
    requests = sum(isinstance(step, UserMessage | Woken | Compacted) for step in steps)
    replies = sum(isinstance(step, AgentMessage | ToolCalls | CutShort | Interrupted) for step in steps)
    if replies >= _FEWEST_STEPS and not requests:
        return "no request is found"
    if requests >= _FEWEST_STEPS and not replies:
        return "no answer is found"
    if records >= _FEWEST_RECORDS and not requests and not replies:
        return f"none of {records} records is a message"
    return ""
