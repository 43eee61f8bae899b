"""Random ids, and the names of this machine."""

import os
import zlib

from threadline.system import files, paths
from threadline.system.locks import Lock

_LETTERS = "abcdefghjkmnpqrstvwxyz"
_ALPHABET = "0123456789" + _LETTERS
_EVENT_ID_LENGTH = 10
_first_names: dict[str, str] = {}


def random_text(length: int, alphabet: str = _ALPHABET) -> str:
    return "".join(alphabet[byte % len(alphabet)] for byte in os.urandom(length))


def event_id() -> str:
    return random_text(_EVENT_ID_LENGTH).upper()


def is_event_id(text: str) -> bool:
    """Whether `event_id` could have made it."""
    return len(text) == _EVENT_ID_LENGTH and not text.strip(_ALPHABET.upper())


def thread_suffix() -> str:
    """A letter, a digit and two more, which no word looks like."""
    return random_text(1, _LETTERS) + random_text(1, _ALPHABET[:10]) + random_text(2)


def host() -> str:
    """This machine's name when it first wrote. A host name can change with the network, and its checkouts do not."""
    if (writer := paths.local("writer")) not in _first_names:
        _first_names[writer] = _pinned_name(writer) or _present_name()
    return os.environ.get("THREADLINE_HOST") or _first_names[writer]


def _pinned_name(writer: str) -> str:
    """Empty before the first write, and in a copied or restored home, which is another machine."""
    _, inode, name = [*files.read_text(writer).split(" ", 2), "", ""][:3]
    return name if name and inode == str(os.stat(os.path.dirname(writer)).st_ino) else ""


def _present_name() -> str:
    return os.uname().nodename.split(".")[0]


def writer_id() -> str:
    """This machine's name for its logs.

    It is random and made once. The file's own identity is mixed in, so a copied or restored home gets another.
    """
    path = paths.local("writer")
    if not _pinned_name(path):
        with Lock(paths.local("writer.lock")):
            if not _pinned_name(path):
                files.replace(
                    path,
                    os.fsencode(f"{random_text(16)} {os.stat(paths.local()).st_ino} {_present_name()}"),
                    durable=True,
                )
    status = os.stat(path)
    return f"w{zlib.crc32(files.read(path, 64) + b'%d %d' % (status.st_ino, status.st_ctime_ns)):08x}"
