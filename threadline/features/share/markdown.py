"""An agent's Markdown, as HTML and as a line of plain words."""

from functools import cache
from itertools import pairwise

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup

from threadline.text import urls
from threadline.text.strings import excerpt


def rendered(text: str) -> Markup:
    """HTML that is safe in a page: no raw HTML, no images, and links only to the web."""
    parser = _parser()
    tokens = parser.parse(text)
    for token in tokens:
        if token.type in ("heading_open", "heading_close"):
            token.tag = "h4"  # below all of the page's own
        _disarm_links(token.children or [])
    return Markup(parser.renderer.render(tokens, parser.options, {}))


def opening(text: str, limit: int) -> str:
    """How the text begins, on one line: its first paragraphs and items, without code blocks, tables and marks."""
    said: list[str] = []
    for block, content in pairwise(_parser().parse(text)):
        if block.type not in ("paragraph_open", "heading_open"):
            continue
        words = "".join(map(_plain, content.children or [])).strip()
        if words[-1:].isalnum() or words.endswith("`"):
            words += ":" if block.type == "heading_open" else "."
        if len(" ".join(said)) > limit // 3 and len(" ".join([*said, words])) > limit:
            break
        said.append(words)
    while len(said) > 1 and said[-1].endswith(":"):  # what it announces is left out
        said.pop()
    return excerpt(" ".join(said) or text, limit)


def _plain(token: Token) -> str:
    if token.type == "code_inline":
        return f"`{token.content}`"
    if token.type in ("softbreak", "hardbreak"):
        return " "
    if token.markup.startswith("_"):  # more often part of a name, as in __init__.py, than emphasis
        return token.markup
    return token.content


@cache
def _parser() -> MarkdownIt:
    """Without the rule for images, one is read as a link."""
    return MarkdownIt("js-default", {"html": False, "breaks": True, "maxNesting": 20}).disable("image")


def _disarm_links(tokens: list[Token]) -> None:
    """A link to anything but a web page, such as a file, keeps only its text."""
    is_web = False
    for token in tokens:
        if token.type == "link_open":
            is_web = urls.is_web(str(token.attrs["href"]))
            token.attrs = {"href": token.attrs["href"], "rel": "noreferrer"} if is_web else {}
        if token.type in ("link_open", "link_close") and not is_web:
            token.tag = "span"
