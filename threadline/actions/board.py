"""The board: a root's threads, from the logs and the clock alone."""

from __future__ import annotations

from threadline.actions.standing import standing_of
from threadline.model import names
from threadline.model.board import Board

TYPE_CHECKING = False
if TYPE_CHECKING:
    from threadline.actions.call import Call
    from threadline.store.roots import Root


def board(call: Call, root: Root | None = None, *, everything: bool = False, status: str | None = None) -> Board:
    """The threads that need attention; or `everything`; or those with this status or state."""
    index = call.index_of(root or call.root)
    call.note_visit(index.root)
    cards = index.check_all()
    running = {session.thread for session in call.live_sessions if session.root == index.root.name}
    result = Board(index.root.name, filtered=everything or bool(status))
    for thread_id, card in cards.items():
        word = card.word
        wanted = everything or card.listed or status == word or (status == "active" and card.active)
        if (wanted or thread_id in running) and (thread := index.head(thread_id)):
            standing = standing_of(call, thread, index)
            word = standing.word
            if status in (word, thread.status) if status else everything or standing.listed:
                result.rows.append(standing)
                continue
        result.hidden[word] = result.hidden.get(word, 0) + 1
    result.rows.sort(key=lambda row: (row.unfinished, row.rank, row.thread.id), reverse=True)
    result.names = names.shortened([row.thread.id for row in result.rows], index.folder_names())
    result.current = _here(call, result) if index.root is call.root else None
    return result


def _here(call: Call, result: Board) -> str | None:
    from threadline.model.thread import place_key

    here = place_key(*call.place.key)
    bound = (row.thread.id for row in result.rows if here in row.thread.places)
    return call.session.thread or next(bound, None)
