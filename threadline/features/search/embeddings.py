"""Search by meaning: a vector for each passage of each thread, cached in `local/`."""

import os
import zlib
from collections.abc import Iterator

from threadline.features.search import model
from threadline.features.search.search_threads import TITLE, lines_of
from threadline.store import logs
from threadline.store.index import Index
from threadline.store.search_db import SearchDb

_SCHEMA = "CREATE TABLE passages (thread BLOB, checksum INTEGER, vector BLOB, PRIMARY KEY (thread, checksum));"
_NOT_PROSE = ("id", "file", "branch", "pr", "ticket", "link")
_PASSAGE, _MOST_PASSAGES = 500, 60
_WORTH_PROGRESS = 20  # threads
_NEAR, _FAR = 0.28, 0.15  # cosines: the best must be near, and none is taken that is far
_MOST = 50


def nearest(index: Index, query: str) -> dict[str, float]:
    """The best first. Empty when there is no model."""
    if not (edition := model.edition()):
        return {}
    encoder = model.Model(model.folder())
    import numpy

    with SearchDb(index, "search-vectors", f"-- {zlib.crc32(os.fsencode(edition))}\n{_SCHEMA}") as table:
        _catch_up(table, encoder)
        rows = table.db.execute("SELECT thread, vector FROM passages").fetchall()
    wanted = encoder.vectors([query[:2000]])[0]
    vectors = numpy.frombuffer(b"".join(row[1] for row in rows), "float16").reshape(len(rows), len(wanted))
    best: dict[str, float] = {}
    for (thread, _), cosine in zip(rows, (vectors.astype("float32") @ wanted).tolist(), strict=True):
        if cosine > best.get(name := os.fsdecode(thread), _FAR) and name in index.packed_cards():
            best[name] = cosine
    if max(best.values(), default=0) < _NEAR:
        return {}
    return {name: best[name] - _FAR for name in sorted(best, key=lambda name: -best[name])[:_MOST]}


def _catch_up(table: SearchDb, encoder: model.Model) -> None:
    db, outdated = table.db, table.outdated()
    for thread_id in Index.progress(outdated) if len(outdated) > _WORTH_PROGRESS else outdated:
        try:
            texts = {zlib.crc32(text.encode(errors="replace")): text for text in _passages(table.index, thread_id)}
        except logs.UnreadableLog:
            continue  # the index has passed it over too, and that is reported
        name = os.fsencode(thread_id)
        held = {row[0] for row in db.execute("SELECT checksum FROM passages WHERE thread = ?", (name,))}
        db.executemany(
            "DELETE FROM passages WHERE thread = ? AND checksum = ?", [(name, each) for each in held - texts.keys()]
        )
        new = [each for each in texts if each not in held]
        vectors = (each.astype("float16").tobytes() for each in encoder.vectors([texts[each] for each in new]))
        db.executemany(
            "INSERT INTO passages VALUES (?, ?, ?)", [(name, *row) for row in zip(new, vectors, strict=True)]
        )
        table.caught_up(thread_id)


def _passages(index: Index, thread_id: str) -> Iterator[str]:
    """The title, and the rest in runs that each begin with it. They go oldest first, so that a new line changes one."""
    lines = lines_of(index, thread_id)
    title = next(text for column, _, text in lines if column == TITLE)[:200]
    yield title
    passages = [""]
    for text in dict.fromkeys(
        text[:_PASSAGE] for _, label, text in reversed(lines) if label not in _NOT_PROSE and text != title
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
