"""What the person typed, without what the client adds to it."""


def request_in(text: str) -> str:
    """`opencode run` puts an argument of several words in quotes."""
    text = text.strip()
    is_quoted = text[:1] == text[-1:] == '"' and " " in text and '"' not in text[1:-1].replace('\\"', "")
    return text[1:-1].replace('\\"', '"').strip() if is_quoted else text
