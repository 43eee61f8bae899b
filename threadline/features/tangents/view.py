"""What `suggest`, `dive` and `review` find and print."""

from __future__ import annotations

from threadline.render.phrases import WORD_COLOURS, typed
from threadline.render.style import Style, clip, one_line
from threadline.text.strings import count

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class Suggestion:
    """`reason` is why the thread has its status. `words` are those of the text that point to it."""

    def __init__(self, id: str, title: str, status: str, reason: str, score: float, words: list[str]) -> None:
        self.id = id
        self.title = title
        self.status = status
        self.reason = reason
        self.score = score
        self.words = words


class Proposal:
    """`action` is `park`, `merge` or `close`."""

    def __init__(self, action: str, threads: list[str], reason: str) -> None:
        self.action = action
        self.threads = threads
        self.reason = reason


def suggestions_text(found: list[Suggestion], style: Style) -> str:
    lines = ["It may belong to:" if found else "No thread is close."]
    for each in found:
        status = (f"  {each.status}  ", WORD_COLOURS.get(each.status, "dim"))
        lines.append(style.row((f"  {one_line(each.id)}", "bold"), status, (clip(each.title, 100), "")))
        if each.reason:  # never cut to the width: it is what keeps someone off a dead end
            lines.append(f"      reason: {clip(each.reason, 600)}")
        matched = f"matches: {clip(', '.join(each.words), 200)}" if each.words else "close in meaning"
        lines.append(style.row((f"      {matched}", "dim")))
    return "\n".join(lines)


def suggestions_json(found: list[Suggestion]) -> list[dict[str, Any]]:
    return [
        {
            "id": each.id,
            "title": each.title,
            "status": each.status,
            "reason": each.reason or None,
            "score": each.score,
            "words": each.words,
        }
        for each in found
    ]


def dived(parents: list[str]) -> str:
    return f"tangent of {one_line(parents[0])} recorded" if parents else "tangent recorded, with no parent"


def opened_text(thread_id: str, through: str | None, command: str) -> str:
    if through is None:
        return f"There is no tmux here and no launcher is set. To open it, run:\n  {one_line(command)}"
    return f"Opened {one_line(thread_id)} {'in a new tmux window' if through == 'tmux' else 'through the launcher'}."


def review_text(proposals: list[Proposal], root: str | None, style: Style) -> str:
    """`root` is the one that the commands must name."""
    if not proposals:
        return "Nothing to park, merge or close."
    lines = [f"{count(len(proposals), 'proposal')}; nothing was changed"]
    for each in proposals:
        heading = f"{style.paint(each.action, 'cyan')} {style.paint(one_line(' + '.join(each.threads)), 'bold')}"
        lines += ["", f"{heading}: {clip(each.reason, 300)}", f"  {_command(each, root)}"]
    return "\n".join(lines)


def review_json(proposals: list[Proposal], root: str | None) -> dict[str, Any]:
    return {
        "proposals": [
            {"action": each.action, "threads": each.threads, "reason": each.reason, "command": _command(each, root)}
            for each in proposals
        ]
    }


def _command(proposal: Proposal, root: str | None) -> str:
    words = ["--root", root] if root else []
    words += ["--"] if any(each.startswith("-") for each in proposal.threads) else []
    return " ".join(["threadline", proposal.action, *words, *map(typed, proposal.threads)])
