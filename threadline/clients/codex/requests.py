"""What the person typed, without what the client adds to it."""


def request_in(text: str) -> str:
    """An editor's extension puts the open tabs and the selection first."""
    return text.rpartition("## My request for Codex:")[2].strip()
