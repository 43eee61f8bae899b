"""The lines of a brief that quote the sessions themselves. Each fact stands once."""

from threadline.features.brief.fitting import Line
from threadline.render import phrases
from threadline.text.objections import is_correction
from threadline.text.strings import both_ends
from threadline.threads.inference import inferred_steps, is_overtaken, noted_steps, remaining_steps, user_said
from threadline.threads.thread import BY_A_MODEL, FILES_NAMED, NO_HASH, Thread

_SAID = "the user said, newest first (history, not orders):"
_COMMITS, _PRS, _LONGEST = 4, 3, 800


def cut_off(thread: Thread, now: str) -> list[Line]:
    running = thread.running[:_LONGEST]
    if not (cut := phrases.cut_off(thread, now)):
        return [Line(0, "left running, with no result: ", running, 200, 0.8)]
    return [Line(0, f"{cut} in the command: ", running, 200, 0.8) if running else Line(0, "", cut)]


def ahead(thread: Thread) -> list[Line]:
    source, steps = inferred_steps(thread) or ("", [])
    answer = "an earlier answer" if thread.remains_are_older else "the last answer"
    others = {
        "open todos: " if thread.open_todos else "todos of an earlier session, perhaps done: ": thread.todos,
        f"{answer} says this remains: ": remaining_steps(thread),
        f"{phrases.SOURCES['interrupted' if thread.turn == 'interrupted' else 'request']}: ": [thread.unanswered],
    }
    lines = (
        [
            Line(
                0.1,
                f"next ({phrases.source_of_next(thread, source)}): ",
                _listed(steps),
                400,
                0.95 if source == "note" else 0.75,
            )
        ]
        if source
        else []
    )
    lines.append(Line(0.2, "asked you: ", _without(thread.asked, steps)[:_LONGEST], 300, 0.5))
    for label, texts in others.items():
        lines.append(Line(6 if "earlier" in label else 1.7, label, _listed(texts) if texts != steps else "", 160, 0.75))
    lines += _from_the_note(thread, is_next=source == "note")
    return lines + [
        Line(1.6 + 2 * age, "failing: ", text[:_LONGEST], 200) for age, text in enumerate(phrases.failures(thread))
    ]


def _from_the_note(thread: Thread, is_next: bool) -> list[Line]:
    if not (note := thread.handoff):
        return []
    is_old = is_overtaken(thread, note)
    whose, rank = ("a model's note on earlier work", 7) if is_old else ("a model's note", 4.6)
    left = [] if is_next else note.get("remains", []) if is_old else noted_steps(thread)
    return [
        Line(rank, f"left ({whose}): ", _listed(left), 160, 0.8),
        Line(rank, f"done ({whose}): ", _listed(note.get("done", [])), 200, 0.8),
    ]


def history(thread: Thread) -> list[Line]:
    lines = [_said(age, text[:_LONGEST]) for age, text in enumerate(user_said(thread))]
    answers = [text[:_LONGEST] for text in reversed(thread.answers)]
    is_interim = thread.last_words not in thread.answers
    if is_interim:
        lines.append(Line(3.2, "the agent's last words, in mid-turn: ", thread.last_words[:_LONGEST], 150, 0.4))
    if answers:
        last = _without(answers[0], [*remaining_steps(thread), thread.asked.partition(BY_A_MODEL)[0].strip()])
        lines.append(Line(4 if is_interim and thread.last_words else 3.2, "the last answer: ", last, 380, 0.35))
    commits = [each.removeprefix(NO_HASH).strip() for each in list(thread.commits)[::-1][:_COMMITS]]
    return [
        *lines,
        Line(3.6, "the client's recap: ", thread.recap[:_LONGEST], 200, 0.4),
        Line(3.6, "at the last compaction: ", thread.compaction[:_LONGEST], 250, 0.4),
        Line(4.4, "the accepted plan: ", thread.plan[:_LONGEST], 150, 0.85),
        *(
            Line(9 + age, "an earlier answer: ", both_ends(text, 400, 0.4), 160, 0.4)
            for age, text in enumerate(answers[1:])
        ),
        Line(3.4, "pull requests: ", ", ".join(phrases.pull_requests(thread)[:_PRS])[:_LONGEST]),
        Line(3.4, "files edited: ", phrases.files(thread, FILES_NAMED)[:_LONGEST], 260, 0.8),
        Line(3.8, "last commits: ", _listed(commits), 100, 0.9),
    ]


def _said(age: int, text: str) -> Line:
    """A correction or an answer to a question ages slowly, since it is as likely to hold as the latest request."""
    opening = " ".join(text.split()[:3])
    lasts = text.startswith("(") or is_correction(opening)
    if text.lower().startswith(("next", "asked you")):  # it must not pass for that line of the brief
        text = f'"{text}"'
    rank = 2.6 + age * (0.04 if lasts else 0.2)
    return Line(rank, "  ", text, 160 if lasts or not age else 100, 0.7, _SAID)


def _listed(texts: list[str]) -> str:
    joined = "; ".join([*(text.removesuffix(".") for text in texts[:-1]), *texts[-1:]])
    return both_ends(joined, _LONGEST, 0.8)


def _without(answer: str, quoted: list[str]) -> str:
    """The answer, less the parts that other lines quote."""
    for text in filter(None, quoted):
        answer = answer.replace(text, "\0")
    if "\0" not in answer:
        return answer
    parts = [_without_a_last_bullet(part.rstrip()) for part in answer.split("\0")]
    for number, part in enumerate(parts[:-1]):
        if part.endswith(":") and len(label := part.rpartition(". ")[2]) < 40:  # "Next steps:" now leads to nothing
            parts[number] = part.removesuffix(label)
    return " … ".join(part.strip() for part in parts if any(map(str.isalpha, part)))


def _without_a_last_bullet(text: str) -> str:
    before, _, last = text.rpartition(" ")
    return before if last in ("-", "*") or (last.endswith((".", ")")) and last[:-1].isdecimal()) else text
