"""What the person typed, without what the client adds to it."""

# Under these the client speaks in the person's name.
_ADDED = (("<hook_context>", "</hook_context>"), ("<session_context>", "</session_context>"))
_NOTICES = ("System: ", "I ran the following shell command:")
_FILES_FOLLOW = "--- Content from referenced files ---"


def request_in(text: str) -> str:
    for opening, closing in _ADDED:
        first, *rest = text.split(opening)
        text = first + "".join(part.partition(closing)[2] for part in rest)
    text = text.partition(_FILES_FOLLOW)[0].strip()
    return "" if text.startswith(_NOTICES) or text == "Please continue." else text
