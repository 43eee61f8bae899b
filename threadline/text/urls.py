"""Web addresses in text, and one spelling for each page."""

from threadline.text.resources import resource

_SCHEMES = ("https://", "http://")
_TRACKING = frozenset(
    ("fbclid", "gclid", "dclid", "gbraid", "wbraid", "msclkid", "yclid", "twclid", "igshid", "mkt_tok", "si", "ref")
) | {"ref_src", "ref_url", "referrer", "_ga", "_gl", "_hsenc", "_hsmi"}
_TRACKING_FAMILIES = ("utm_", "mc_", "mtm_", "pk_")


def is_web(url: str) -> bool:
    return url[:8].lower().startswith(_SCHEMES) and url.isprintable() and " " not in url and bool(host(url))


def host(url: str) -> str:
    authority = url.partition("://")[2]
    for end in "/?#":
        authority = authority.partition(end)[0]
    return authority.rpartition("@")[2].lower().removeprefix("www.")


def found_in(text: str) -> list[str]:
    """The http and https addresses in the text, without the punctuation around them."""
    found = []
    for word in text.split() if "://" in text else ():
        for part in word.split("]("):  # a Markdown link
            if (at := part.find("://")) >= 4:
                start = at - 5 if part[at - 1] in "sS" else at - 4
                found.append(_without_closing(part[max(0, start) :].partition(">")[0].partition('"')[0]))
    return [url for url in dict.fromkeys(found) if is_web(url)]


def _without_closing(url: str) -> str:
    unopened, end = url.count(")") - url.count("("), len(url)
    while end and (url[end - 1] in ".,;:!?'`*。，" or (url[end - 1] == ")" and unopened > 0)):
        unopened -= url[end - 1] == ")"
        end -= 1
    return url[:end]


def page_key(url: str) -> str:
    """Equal for addresses that differ only in scheme, `www.`, tracking parameters, a last slash or an anchor."""
    rest, _, anchor = resource(url).ref.partition("://")[2].partition("#")
    rest, _, query = rest.partition("?")
    path = rest.partition("/")[2].rstrip("/")
    kept = sorted(pair for pair in query.split("&") if pair and not _is_tracking(pair.partition("=")[0].lower()))
    route = f"#{anchor}" if anchor.startswith(("/", "!")) else ""  # a single-page site's path
    return f"{host(url).removesuffix(':80').removesuffix(':443')}/{path}?{'&'.join(kept)}{route}"


def _is_tracking(name: str) -> bool:
    return name in _TRACKING or name.startswith(_TRACKING_FAMILIES)
