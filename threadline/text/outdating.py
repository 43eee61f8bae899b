"""Whether a later turn is about the same work as a step that an earlier answer left."""

from threadline.text.requests import subjects_of


def not_taken_up(steps: list[str], request: str, answer: str) -> list[str]:
    """The steps that the turn is not about. A request need only name one; an answer says much, so it must say more."""
    asked, answered = subjects_of(request), subjects_of(answer)
    standing = []
    for step in steps:
        subjects = subjects_of(step)
        is_answered = bool(answer) and 2 * len(subjects & answered) >= len(subjects)
        if subjects.isdisjoint(asked) and not is_answered:
            standing.append(step)
    return standing
