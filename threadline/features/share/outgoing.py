"""Free text on its way to someone else: what belongs to the sender's machine, or is private, stays behind."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from urllib.parse import unquote

from threadline.features.share import local_paths
from threadline.text import resources, urls
from threadline.text.answers import sentences_and_gaps
from threadline.text.inert import without_invisible
from threadline.text.known_clients import ALL_CLIENTS
from threadline.text.secrets import scrub, scrub_strictly
from threadline.text.strings import valid_unicode

REMOVED, HOST, SESSION, COMMAND = "[removed]", "[host]", "[session]", "[local command]"

_CONTROLS = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f]")
_OWN_COMPUTER = re.compile(
    r"(?i)\b(?:my (?:(?:own|local|work|personal|home|old|new|other|dev|linux|windows|m\d) ){0,3}"
    r"(?:laptop|macbook|i?mac|thinkpad|computer|machine|workstation|pc|box|desktop|disk|ssd|hard drive|wsl|keychain"
    r"|dotfiles|(?:home|downloads|documents) (?:folder|dir|directory))"
    r"|(?:this|the sender['’]s) (?:laptop|macbook|i?mac|computer|machine|workstation|pc)"
    r"|on my (?:local )?(?:system|localhost|setup))\b"
    r"(?![ -](?:learning|translation|vision|science|readable|app|client|build|layout|address|model|shadow)\b)"
)
_CLIENTS_RESUMING = "|".join(client.resume_pattern for client in ALL_CLIENTS.values() if client.resume_pattern)
_RESUME = re.compile(
    r"(?:\bcd (?:'[^'\n]{1,300}'|\"[^\"\n]{1,300}\"|\S{1,300}) ?(?:&&|;) ?)?(?:\b[A-Z_]{1,30}=\S{1,300} ){0,4}"
    rf"\b(?:threadline resume|{_CLIENTS_RESUMING})"
    r"(?![\w-])(?:[ =][\"']?(?=[\w-]{0,80}[\d-])[\w-]++[\"']?)?"
)
# A whole UUID, or one that an excerpt cut short.
_UUID = re.compile(r"(?i)(?<![0-9a-f])[0-9a-f]{8}-[0-9a-f]{4}(?:(?:-[0-9a-f]{4}){2}-[0-9a-f]{12}|[0-9a-f-]{0,23}…)")
_COMPUTER_NAME = re.compile(
    r"(?<![\w.-])(?:(?i:\w{1,30}-(?:macbook|imac|mac-mini|mac-studio|mbp)(?:-(?:pro|air|\d+)){0,2})\b(?:\.local\b)?"
    r"|(?:DESKTOP|LAPTOP)-[A-Z0-9]{7,8}\b|\w{1,30}-[\w-]{1,40}\.(?:local|lan)(?![\w-]|\.\w))"
)
_URL = re.compile(r"(?<![A-Za-z0-9+])([A-Za-z][A-Za-z0-9+]{1,20}://(?:[^\s<>\"`\]]*[^\s<>\"'`\].,;:!?)*]))")
_LOCAL_SCHEMES = ("file", "vscode", "cursor", "zed", "idea", "obsidian", "smb", "afp", "sqlite", "unix")
# Host names that are also everyday words, and identify nobody. These go only where they plainly name a machine.
_PLAIN_HOSTS = """
localhost dev devbox build server main test prod staging work home laptop desktop mac macbook pc ubuntu debian fedora
linux arch docker runner host box sandbox app api web db ci vm node worker local
"""


@dataclass(frozen=True)
class Own:
    """What is known to be the sender's alone."""

    hosts: frozenset[str] = frozenset()
    users: frozenset[str] = frozenset()
    sessions: frozenset[str] = frozenset()
    checkouts: frozenset[str] = frozenset()  # a path inside one becomes a path in the repository
    paths: frozenset[str] = frozenset()
    top_folders: frozenset[str] = frozenset()


class Cleaner:
    """Call it with a text.

    `withheld` are the addresses, keys and titles of what is not shared. `marked` are the addresses of the links that
    are: a chat channel's goes out only then, and a direct message's never.
    """

    def __init__(self, own: Own, withheld: Iterable[str] = (), marked: Iterable[str] = ()) -> None:
        self.own = own
        self._marked = {_address(url) for url in marked if urls.is_web(url) and resources.may_be_a_channel(url)}
        self.changed: set[str] = set()  # the texts that lost something
        self._users = {user.lower() for user in own.users if user}
        withheld = {each.strip() for each in withheld if len(each.strip()) >= 4}
        self._addresses = {_address(each) for each in withheld if urls.is_web(each)}
        phrases = {each.partition("://")[2].rstrip("/") if urls.is_web(each) else each for each in withheld}
        self._withheld = _any_of(phrases, r"(?<![A-Za-z0-9])", r"(?![A-Za-z0-9])")
        self._checkouts = _any_of(_deep(own.checkouts), r"(?<![\w/.~-])", r"/(?=[\w.])(?!\.\.)")
        nested = {path for path in _deep(own.paths | own.checkouts) if path.count("/") > 1}  # "/root" could be in any
        self._paths = _any_of(nested, r"(?:(?:\.\./){0,20}\.\.)?", r"(?![\w-])(?:[^\s\"'`<>,;)]*[\w/])?")
        odd = {path for path in nested if re.search(r"[^\w./-]", path)}  # by its shape alone, such a path ends early
        self._odd_paths = _any_of(odd, r"(?:(?:\.\./){0,20}\.\.)?", rf"(?![\w-])(?:(?=/){local_paths.REST})?")
        sessions = {each for each in own.sessions if len(each) >= 6}
        self._sessions = _any_of(sessions | {each[:8] for each in sessions if _UUID.match(each)}, "", r"[\w-]*")
        hosts = {name.lower() for host in own.hosts for name in (host, host.partition(".")[0]) if name}
        plain = {host for host in hosts if host in _PLAIN_HOSTS.split() or len(host) < 3}
        domain = r"(?:\.[a-z][\w-]*+)*"
        self._hosts = [
            _any_of({host for host in hosts - plain if not host.isalpha() and len(host) > 5}, "", domain),
            _any_of(hosts - plain, r"(?<![A-Za-z0-9])", rf"(?![A-Za-z0-9]){domain}"),
            _any_of(plain - {"localhost"}, r"(?:(?<=\w@)|(?<=\bssh )|(?<=\bhost ))", r"(?![\w-]|\.\w)"),
        ]

    def __call__(self, text: str) -> str:
        plain = without_invisible(_CONTROLS.sub("", valid_unicode(text))).strip()
        parts = _URL.split(_RESUME.sub(COMMAND, _without_own_sentences(scrub_strictly(plain)[0])))
        cleaned = "".join(self._url(part) if at % 2 else self._prose(part) for at, part in enumerate(parts)).strip()
        if cleaned != plain:
            self.changed.add(plain)
        return cleaned

    def url(self, url: str) -> str:
        """The address if it can go out as it is and a reader could open it, otherwise nothing."""
        loopback = re.fullmatch(r"(?:localhost|127\.[\d.]+|0\.0\.0\.0|\[::1\])(?::\d+)?", urls.host(url))
        return url if urls.is_web(url) and not loopback and scrub(url)[0] == url == self._url(url) else ""

    def _url(self, url: str) -> str:
        scheme, _, rest = url.partition("://")
        if scheme.lower() in _LOCAL_SCHEMES or rest.startswith("/"):
            return local_paths.MASK
        text, host = unquote(rest), urls.host(url).partition(":")[0]
        after_host = text.partition("/")[2]
        is_own = (
            host.endswith((".local", ".lan"))
            or host.partition(".")[0] in {each.lower() for each in self.own.hosts} - set(_PLAIN_HOSTS.split())
            or any(pattern.search(text) for pattern in (self._sessions, self._paths, self._hosts[0], self._withheld))
            or local_paths.holds_a_home(after_host if not after_host.startswith("users/") else "", self._users)
            or re.search(r"@fs/|[=:](?:~/|/Users/|/home/\w+/|[A-Z]:\\)", after_host)
            or (host == "claude.ai" and after_host.startswith(("code/session", "chat/")))
        )
        return REMOVED if is_own or self._is_private(url) else url

    def _is_private(self, url: str) -> bool:
        if not urls.is_web(url):
            return url.lower().startswith("slack:")
        if _address(url) in self._addresses:
            return True
        return resources.resource(url).reach == "private" and _address(url) not in self._marked

    def _prose(self, text: str) -> str:
        text = self._checkouts.sub("", self._withheld.sub(REMOVED, text))
        text = local_paths.without_paths(self._odd_paths.sub(self._masked, text), self.own.top_folders, self._users)
        text = self._paths.sub(self._masked, text)
        text = self._sessions.sub(SESSION, _UUID.sub("[id]", text))
        for pattern in (*self._hosts, _COMPUTER_NAME):
            text = pattern.sub(HOST, text)
        return text

    def _masked(self, found: re.Match[str]) -> str:
        return local_paths.masked(found[0], self._users)


def _without_own_sentences(text: str) -> str:
    if not _OWN_COMPUTER.search(" ".join(text.split())):
        return text
    # A sentence that was wrapped over several lines goes as a whole.
    kept = sentences_and_gaps(re.sub(r"(?<=[a-z,])\n(?=[a-z])", " ", text))
    return "".join(sentence + gap for sentence, gap in kept if not _OWN_COMPUTER.search(" ".join(sentence.split())))


def _address(url: str) -> str:
    return urls.page_key(resources.identity(url)) if "://" in resources.identity(url) else resources.identity(url)


def _deep(paths: Iterable[str]) -> set[str]:
    return {path.rstrip("/") for path in paths if path.startswith("/") and len(path.rstrip("/")) > 3}


def _any_of(texts: Iterable[str], before: str, after: str) -> re.Pattern[str]:
    choices = "|".join(re.escape(text) for text in sorted(texts, key=lambda text: (-len(text), text)))
    return re.compile(f"{before}(?:{choices}){after}" if choices else r"\A(?!)", re.IGNORECASE)
