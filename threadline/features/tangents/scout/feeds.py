"""The scout's sources. Each gives its articles, best first, or raises ThreadlineError."""

import io
import json
import os
from collections.abc import Callable
from functools import partial
from typing import Any
from urllib.parse import quote, urlencode

from threadline.features.tangents.scout.ranking import Article, article, as_number
from threadline.features.tangents.scout.settings import ScoutSettings
from threadline.services import html, web
from threadline.system import files
from threadline.text import times, urls
from threadline.text.errors import ThreadlineError
from threadline.text.strings import decode_file

_LARGEST = 10 << 20
_MOST_HITS, _MOST_ENTRIES, _MOST_SCORED = 50, 100, 1000


def sources(settings: ScoutSettings, now: str) -> list[tuple[str, Callable[[], list[Article]]]]:
    """Each source's name, and the function that reads it."""
    found = [(f"Hacker News: {query}", partial(_hacker_news, settings, query, now)) for query in settings.hacker_news]
    # A private feed has its key in the query, which must not reach a digest.
    found += [(html.tidy(url.partition("?")[0], 200), partial(_feed, settings, url)) for url in settings.feeds]
    found += [(settings.articles, partial(_scored_file, settings))] if settings.articles else []
    return list(found)


def _hacker_news(settings: ScoutSettings, query: str, now: str) -> list[Article]:
    since = int(times.seconds(now) - settings.days * times.DAY)
    asked = {"query": query, "tags": "story", "numericFilters": f"created_at_i>{since}", "hitsPerPage": _MOST_HITS}
    answer = _json(_fetch(settings, f"{settings.hacker_news_url.rstrip('/')}/search?{urlencode(asked)}").body)
    found = []
    for hit in _objects(answer, "hits")[:_MOST_HITS]:
        # An Ask HN has no address of its own.
        discussion = "objectID" in hit and f"https://news.ycombinator.com/item?id={quote(str(hit['objectID']))}"
        points = as_number(hit.get("points")) or 0
        each = article("Hacker News", hit.get("title"), hit.get("url") or discussion, hit.get("story_text"), points)
        if points < settings.min_points:
            each.skip(f"its {points:g} points are under {settings.min_points:g}")
        found.append(each)
    return sorted(found, key=lambda each: -each.points)


def _feed(settings: ScoutSettings, url: str) -> list[Article]:
    import feedparser

    response = _fetch(settings, url)
    charset = f"; charset={response.charset}" if response.charset else ""
    headers = {"content-location": response.url, "content-type": f"application/xml{charset}"}
    # As a stream: given text, feedparser would take it for a path or an address to open.
    feed = feedparser.parse(io.BytesIO(response.body), response_headers=headers, sanitize_html=False)
    if not feed.entries and (feed.bozo or not feed.get("version")):
        raise ThreadlineError("it is not an RSS or Atom feed")
    return [
        article(urls.host(url), _title(entry), entry.get("link"), entry.get("summary"))
        for entry in feed.entries[:_MOST_ENTRIES]
    ]


def _title(entry: Any) -> str:
    title = str(entry.get("title", ""))[:2000]
    return html.read(title).text if "html" in entry.get("title_detail", {}).get("type", "") else title


def _scored_file(settings: ScoutSettings) -> list[Article]:
    try:
        data = files.read(os.path.expanduser(settings.articles), _LARGEST + 1)
    except OSError as error:
        raise ThreadlineError(error.strerror or "it cannot be read") from None
    if len(data) > _LARGEST:
        raise ThreadlineError("it is larger than 10 MiB")
    scored = [(as_number(each.get("score")), each) for each in _objects(_json(data), "articles")]
    found = []
    for score, entry in sorted(scored, key=lambda pair: -(pair[0] or 0))[:_MOST_SCORED]:
        url, summary = entry.get("url") or entry.get("link"), entry.get("summary") or entry.get("description")
        found.append(each := article(os.path.basename(settings.articles), entry.get("title"), url, summary, score or 0))
        if score is None:
            each.skip("it has no score")
        elif score < settings.threshold:
            each.skip(f"its score {score:g} is under the threshold {settings.threshold:g}")
    return found


def _fetch(settings: ScoutSettings, url: str) -> web.Response:
    response = web.get(url, seconds=settings.timeout, size=_LARGEST)
    if not response.whole:
        raise ThreadlineError("the answer is larger than 10 MiB")
    return response


def _json(data: bytes) -> object:
    try:
        return json.loads(decode_file(data))
    except (ValueError, RecursionError) as error:
        raise ThreadlineError(f"it is not JSON: {error}") from None


def _objects(data: object, key: str) -> list[dict[str, Any]]:
    listed = data.get(key) if isinstance(data, dict) else data
    if not isinstance(listed, list):
        raise ThreadlineError(f'it holds no list of "{key}"')
    return [each if isinstance(each, dict) else {} for each in listed]
