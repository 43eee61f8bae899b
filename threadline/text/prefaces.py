"""What capture puts before a person's words to say what they answer: `(to "Shall I?") no`, `(rejected an edit) no`."""

from threadline.text.patterns import lazy

_REPLY = '(to "'
_PREFACE = lazy(r'(?s)\((?:to ".*?"|rejected (?:`.*?`|[^`].*?))\)(?: |$)')


def reply_to(question: str, answer: str) -> str:
    return f'{_REPLY}{question}") {answer}'


def rejection_of(call: str, reason: str) -> str:
    return f"(rejected {call}) {reason}".strip()


def is_a_reply(message: str) -> bool:
    return message.startswith(_REPLY)


def rejects_a_command_or_edit(message: str) -> bool:
    return message.startswith(("(rejected `", "(rejected an edit"))


def as_typed(message: str) -> str:
    """The person's own words, without any preface."""
    preface = _PREFACE.match(message) if message.startswith("(") else None
    return message[preface.end() :] if preface else message
