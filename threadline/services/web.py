"""One HTTP GET, bounded in time, size and redirects."""

import threading
import time
import urllib.request
import zlib
from concurrent.futures import Future
from http.client import HTTPException, HTTPResponse
from typing import NamedTuple
from urllib.parse import quote, urljoin, urlsplit

from threadline.text import urls
from threadline.text.errors import ThreadlineError

_MOST_REDIRECTS = 5
_REDIRECTS = (301, 302, 303, 307, 308)


class Response(NamedTuple):
    url: str
    content_type: str
    charset: str | None
    body: bytes
    whole: bool


def get(url: str, *, seconds: float, size: int) -> Response:
    """At most `size` bytes of the answer. Raises ThreadlineError."""
    answer: Future[Response] = Future()

    def work() -> None:
        try:
            answer.set_result(_follow(url, time.monotonic() + seconds, size))
        except Exception as error:
            answer.set_exception(error)

    # A socket's timeout bounds neither a name lookup nor headers that drip in.
    threading.Thread(target=work, daemon=True).start()
    try:
        return answer.result(seconds)
    except TimeoutError:
        raise ThreadlineError(f"no answer within {seconds:g} s") from None
    except (OSError, HTTPException, ValueError, zlib.error) as error:
        raise ThreadlineError(str(getattr(error, "reason", None) or error) or type(error).__name__) from None


def _follow(url: str, end: float, size: int) -> Response:
    # urllib's usual opener also reads files and FTP, and a redirect's body without limit.
    opener = urllib.request.OpenerDirector()
    for handler in (urllib.request.ProxyHandler(), urllib.request.HTTPHandler(), urllib.request.HTTPSHandler()):
        opener.add_handler(handler)
    opener.addheaders = [("User-Agent", "threadline"), ("Accept", "*/*")]
    for _ in range(_MOST_REDIRECTS + 1):
        if not urls.is_web(url := _in_ascii(url)):
            raise ThreadlineError("it leads to an address that is not http or https")
        with opener.open(url, timeout=max(0.1, end - time.monotonic())) as response:
            if response.status in _REDIRECTS and (location := response.headers["Location"]):
                url = urljoin(url, quote(location.encode("latin-1"), safe="%/:?#[]@!$&'()*+,;="))
                continue
            if not 200 <= response.status < 300:
                raise ThreadlineError(f"HTTP {response.status}")
            body, headers = _read(response, end, size + 1), response.headers
            kind = headers.get_content_type() if "Content-Type" in headers else ""
            return Response(url, kind, headers.get_content_charset(), body[:size], len(body) <= size)
    raise ThreadlineError(f"more than {_MOST_REDIRECTS} redirects")


def _in_ascii(url: str) -> str:
    parts = urlsplit(url)
    path, query = (quote(part, safe="%/:?[]@!$&'()*+,;=") for part in (parts.path, parts.query))
    return parts._replace(netloc=parts.netloc.encode("idna").decode(), path=path, query=query, fragment="").geturl()


def _read(response: HTTPResponse, end: float, size: int) -> bytes:
    body = bytearray()
    while len(body) < size and (chunk := response.read1(size - len(body))):
        if time.monotonic() > end:
            raise TimeoutError
        body += chunk
    if response.headers["Content-Encoding"] == "gzip":  # some servers send it unasked
        return zlib.decompressobj(zlib.MAX_WBITS | 16).decompress(body, size)
    return bytes(body)
