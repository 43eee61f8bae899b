"""The bar that a terminal shows while many threads are read."""

import sys
import time
from collections.abc import Iterator

from threadline.store.index import Index


def show_progress() -> None:
    Index.progress = _with_progress_bar if sys.stderr and sys.stderr.isatty() else iter


def _with_progress_bar(thread_ids: list[str]) -> Iterator[str]:
    """A bar appears only once the reading has taken a while, as it does with no index."""
    import click

    rest, patient_until = iter(thread_ids), time.monotonic() + 1
    for done, thread_id in enumerate(rest, 1):
        yield thread_id
        if time.monotonic() > patient_until:
            with click.progressbar(rest, len(thread_ids) - done, label="reading threads", file=sys.stderr) as bar:
                yield from bar
