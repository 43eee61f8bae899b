"""What the person typed, without what the client adds to it."""

REQUEST_HEADING = "## My request for Codex:"


def request_in(text: str) -> str:
    """An editor's extension puts the open tabs and the selection first."""
    return text.rpartition(REQUEST_HEADING)[2].strip()
