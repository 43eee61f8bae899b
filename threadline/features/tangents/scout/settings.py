"""The `[scout]` table, checked."""

import os
from typing import Any, NamedTuple

from threadline.features.tangents.scout.ranking import as_number
from threadline.system import config
from threadline.text import urls
from threadline.text.errors import ThreadlineError

MOST_DRAFTS = 5


class ScoutSettings(NamedTuple):
    rubric: str = ""
    hacker_news: tuple[str, ...] = ()
    hacker_news_url: str = "https://hn.algolia.com/api/v1"
    min_points: float = 0
    days: float = 7
    feeds: tuple[str, ...] = ()
    articles: str = ""
    threshold: float = 0
    limit: int = MOST_DRAFTS
    timeout: float = 20


_RANGES = {"days": (1, 36_500), "limit": (1, MOST_DRAFTS), "timeout": (0.1, 600)}


def read(table: dict[str, Any]) -> ScoutSettings:
    """Raises ThreadlineError for the first fault."""
    try:
        settings = ScoutSettings(**{key: _checked(key, value) for key, value in table.items()})
        if not (settings.hacker_news or settings.feeds or settings.articles):
            raise ValueError("the scout has no sources; under [scout], set hacker_news, feeds or articles")
        if wrong := [url for url in (settings.hacker_news_url, *settings.feeds) if not urls.is_web(url)]:
            raise ValueError(f"under [scout], {wrong[0]!r} is not an http or https address")
        if settings.articles and (
            not os.path.isabs(os.path.expanduser(settings.articles)) or "\0" in settings.articles
        ):
            raise ValueError("scout.articles must start with / or ~/")
    except ValueError as error:
        raise ThreadlineError(f"{config.path()}: {error}", f"$EDITOR {config.path()}") from None
    return settings


def _checked(key: str, value: Any) -> Any:
    if key not in ScoutSettings._fields:
        raise ValueError(f"unknown key scout.{key}; the keys there are {', '.join(ScoutSettings._fields)}")
    default = ScoutSettings._field_defaults[key]
    are_texts = isinstance(value, list) and all(isinstance(each, str) and each.strip() for each in value)
    if isinstance(default, tuple):
        if not are_texts:
            raise ValueError(f"scout.{key} must be a list of texts in quotes")
        return tuple(dict.fromkeys(value))
    if isinstance(default, str):
        if key == "rubric" and are_texts:
            return "\n".join(value)
        if not isinstance(value, str):
            raise ValueError(f"scout.{key} must be text in quotes")
        return value
    if isinstance(value, str) or as_number(value) is None or (key == "limit" and not isinstance(value, int)):
        raise ValueError(f"scout.{key} must be a {'whole ' if key == 'limit' else ''}number")
    least, most = _RANGES.get(key, (value, value))
    if not least <= value <= most:
        raise ValueError(f"scout.{key} must be from {least} to {most}")
    return value
