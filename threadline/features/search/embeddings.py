"""Search by meaning: a vector for each passage of each thread, kept in the index."""

import os
import zlib
from collections.abc import Iterator
from functools import partial

from threadline.features.search import model
from threadline.features.search.texts import TITLE, record_of
from threadline.store.derived import DerivedTable, Statement
from threadline.store.index import Index
from threadline.store.schema import from_blob
from threadline.threads.thread import Thread

_VECTORS = "SELECT id, vector FROM passages JOIN threads ON number = thread"
_NOT_PROSE = ("id", "file", "branch", "pr", "ticket", "link")
_PASSAGE, _MOST_PASSAGES = 500, 60
_NEAR, _FAR = 0.28, 0.15  # cosines: the best must be near, and none is taken that is far
_MOST = 50


def nearest(index: Index, query: str) -> dict[str, float]:
    """The best first. Empty when there is no model."""
    if not (edition := model.edition()):
        return {}
    encoder = model.Model(model.folder())
    import numpy

    edition_checksum = zlib.crc32(os.fsencode(edition))
    table = DerivedTable("passages", partial(_statements, index, encoder, edition_checksum), str(edition_checksum))
    rows = index.query(table, lambda db: db.execute(_VECTORS).fetchall())
    wanted = encoder.vectors([query[:2000]])[0]
    vectors = numpy.frombuffer(b"".join(row[1] for row in rows), "float16").reshape(len(rows), len(wanted))
    best: dict[str, float] = {}
    for (thread, _), cosine in zip(rows, (vectors.astype("float32") @ wanted).tolist(), strict=True):
        if cosine > best.get(name := from_blob(thread), _FAR):
            best[name] = cosine
    if max(best.values(), default=0) < _NEAR:
        return {}
    return {name: best[name] - _FAR for name in sorted(best, key=lambda name: -best[name])[:_MOST]}


def _statements(index: Index, encoder: model.Model, edition: int, head: Thread, number: int) -> Iterator[Statement]:
    """Only new passages are encoded. A checksum covers the model's edition, so another model makes them all new."""
    texts = {zlib.crc32(text.encode(errors="replace"), edition): text for text in _passages(index, head)}
    held = {checksum for (checksum,) in index.rows("SELECT checksum FROM passages WHERE thread = ?", number)}
    for checksum in held - texts.keys():
        yield "DELETE FROM passages WHERE thread = ? AND checksum = ?", (number, checksum)
    new = [checksum for checksum in texts if checksum not in held]
    for checksum, vector in zip(new, encoder.vectors([texts[checksum] for checksum in new]), strict=True):
        yield "INSERT OR IGNORE INTO passages VALUES (?, ?, ?)", (number, checksum, vector.astype("float16").tobytes())


def _passages(index: Index, head: Thread) -> Iterator[str]:
    """The title, and the rest in runs that each begin with it. They go oldest first, so that a new line changes one."""
    lines = record_of(index, head)
    title = next(text for column, _, text, *_ in lines if column == TITLE)[:200]
    yield title
    passages = [""]
    for text in dict.fromkeys(
        text[:_PASSAGE] for _, label, text, *_ in reversed(lines) if label not in _NOT_PROSE and text != title
    ):
        if passages[-1] and len(passages[-1]) + len(text) > _PASSAGE:
            passages.append("")
        passages[-1] += f" {text}"
    kept = (
        passages
        if len(passages) <= _MOST_PASSAGES
        else passages[: _MOST_PASSAGES // 2] + passages[-_MOST_PASSAGES // 2 :]
    )
    yield from (f"{title}.{each}" for each in kept if each)
