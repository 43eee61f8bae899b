"""What a `$rewindTo` record takes back. It is read from the file, since the turn may be long or from another day."""

import mmap
from collections.abc import Iterator
from typing import BinaryIO

from threadline.clients.gemini import messages
from threadline.clients.reading import Json, parsed
from threadline.clients.steps import Rewound, Step
from threadline.text import times


def made_by(file: BinaryIO, position: int, message_id: str) -> list[Step]:
    """The client also takes back a request that failed or was stopped, which the person has not withdrawn."""
    answers: dict[str, bool] = {}  # by the last version of each message
    has_later_requests = False
    for message in _messages_before(file, position):
        request = messages.request_of(message)
        if message["id"] != message_id:
            answers.setdefault(message["id"], messages.is_an_answer(message))
            has_later_requests = has_later_requests or bool(request)
            continue
        asked_at = times.read_logged(message.get("timestamp"))
        if asked_at and (has_later_requests or (request and any(answers.values()))):
            return [Rewound(times.shifted(asked_at, -0.001), request)]
        break
    return []


def _messages_before(file: BinaryIO, position: int) -> Iterator[Json]:
    """The latest first, without those that an earlier rewind took back."""
    taken_back_to = None
    with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        while position > 0:
            end, position = position, data.rfind(b"\n", 0, position - 1) + 1
            record = parsed(data[position:end])
            if taken_back_to:
                if record.get("id") == taken_back_to:
                    taken_back_to = None
            elif "id" in record:
                yield record
            else:
                taken_back_to = record.get("$rewindTo")
