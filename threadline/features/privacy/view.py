"""What `redact` and `move --root` did, and what they could not reach."""

from collections.abc import Mapping, Sequence

from threadline.features.privacy.old_turns import OldTurns
from threadline.render.phrases import typed
from threadline.render.style import one_line
from threadline.text.strings import count

COPIES_REMAIN = "Other machines, git history and backups keep their copies; one that sync brings back stays hidden."
_TRANSCRIPTS = "The agents' own transcripts keep theirs too. If it was a secret, change it."
_MOST_LISTED = 8


def thread_removed(thread_id: str, events: int, others: Sequence[str], elsewhere: Sequence[Mapping[str, str]]) -> str:
    lines = [f"{one_line(thread_id)}: removed, with its {count(events, 'event')}"]
    lines += _other_threads("Some of its entries are also in another thread: threadline log {}", others, elsewhere)
    return "\n".join([*lines, COPIES_REMAIN, _TRANSCRIPTS])


def turns_in_threads(old: Sequence[OldTurns]) -> str:
    turns = sum(thread.turns for thread in old)
    return f"{count(turns, 'stored turn')} of {count(len(old), 'finished thread')}"


def turns_removed(removed: Sequence[OldTurns], root: str, before: str) -> str:
    if not removed:
        return f"no finished thread in the root {root} that was last active before {before[:10]} has stored turns"
    kept = "Their entries, decisions and dead ends stay."
    return "\n".join([f"removed {turns_in_threads(removed)} in the root {root}. {kept}", COPIES_REMAIN])


def text_removed(
    thread_id: str,
    events: int,
    logs: int,
    in_id: bool,
    derived_ids: int,
    files: Sequence[str],
    others: Sequence[str],
    elsewhere: Sequence[Mapping[str, str]],
    in_branch: bool,
) -> str:
    lines = [f"{one_line(thread_id)}: text removed from {count(events, 'event')} in {count(logs, 'log')}"]
    if in_id:
        lines.append("It remains in the thread's id, its folder's name. To change that, run this again with --rename.")
    if in_branch:
        lines.append("It is in the branch's name, which the next session there would log again. In that checkout, run:")
        lines.append(f"  git branch -m NAME && threadline attach {typed(thread_id)}")
    if derived_ids:
        lines.append(f"{count(derived_ids, 'event')} written with no id kept a hash of the old line as the id.")
    lines += [f"It remains in {one_line(path)}" for path in files[:_MOST_LISTED]]
    lines += _other_threads("It is also in another thread: threadline redact {} TEXT", others, elsewhere)
    return "\n".join([*lines, COPIES_REMAIN, _TRANSCRIPTS])


def _other_threads(line: str, here: Sequence[str], elsewhere: Sequence[Mapping[str, str]]) -> list[str]:
    named = [*map(typed, here), *(f"{typed(each['thread'])} --root {each['root']}" for each in elsewhere)]
    rest = [f"And in {count(len(named) - _MOST_LISTED, 'more thread')}."] if len(named) > _MOST_LISTED else []
    return [*map(line.format, named[:_MOST_LISTED]), *rest]


def thread_moved(thread_id: str, root: str, was: str, was_in: str, sessions: int, elsewhere: Sequence[str]) -> str:
    lines = [f"{one_line(thread_id)}: moved from {was_in} to {root}"]
    lines[0] += f"; it was {one_line(was)}" if was != thread_id else ""
    lines[0] += f", with {count(sessions, 'session')}" if sessions else ""
    for folder in elsewhere:
        lines.append(f"New sessions in {one_line(folder)} will not find it, since that folder is another root's.")
        lines.append(f"  threadline root add {root} --for {typed(folder)}")
    return "\n".join(lines)
