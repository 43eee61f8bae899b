"""What a value that stands where a secret could stand may be instead: a word, a path, a placeholder or code."""

from functools import cache, lru_cache
from itertools import count

from threadline.text import lexicon
from threadline.text.patterns import lazy
from threadline.text.words import STOP_WORDS, stem

Span = tuple[int, int]

SYMBOLS = "!@#$%^&*+?~"  # those that people put in passwords

_PLACEHOLDERS = frozenset(
    {"pass", "password", "passwd", "pwd", "pw", "secret", "token", "changeme", "redacted", "example", "placeholder"}
)
_SETTINGS = """
required optional missing invalid expired undefined disabled enabled default string hidden prompt incorrect boolean
unknown hashed encrypted bcrypt scrypt pbkdf2 argon2 argon2id argon2i sha256 sha512 base64 base64url oauth2 aes256
1password ed25519 whitespace
"""
_PATH_STARTS = ("/", "./", "../", "~/", "C:")
_COMMON_WORDS = 12_000
_LONGEST_JOINED = 40
_ENOUGH = 200  # characters of a value to judge it by
_LETTERS = "abcdefghijklmnopqrstuvwxyz"
_KINDS = str.maketrans(_LETTERS + _LETTERS.upper() + "0123456789", "a" * 26 + "A" * 26 + "9" * 10)
_WORD_IN_A_NAME = lazy(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\d_A-Z]+")


def is_literal(value: str) -> bool:
    """False for what only stands in for a secret: `$TOKEN`, `<password>`, `****`, `your-key-here`."""
    lowered = value.lower()
    if lowered in _PLACEHOLDERS or lowered.startswith(("your", "<", "[", "{", "${", "$(", "%(", "#{")):
        return False
    if value[0] in "$%" and value.strip("$%").isidentifier() and (value.isupper() or value.islower()):
        return False
    if "[secret" in value or value.endswith(("...", "…")):
        return False
    return bool(lowered.strip("x*.…•_-"))


def is_random(value: str) -> bool:
    """Whether letters, digits and cases alternate as they do in a generated value and not in a name."""
    if not is_literal(value) or is_path(value):
        return False
    kinds = value[:_ENOUGH].translate(_KINDS)
    digits = kinds.count("9")
    if len(value) >= 16 and value.isalnum() and digits >= 3:
        return True
    changes = sum(map(kinds.count, ("a9", "9a", "A9", "9A", "aA")))
    longest_mean_run = 9 if digits else 4.5
    return changes >= max(3, len(kinds) / longest_mean_run)


def without_what_follows(value: str) -> str:
    """An unquoted value, less the sentence's or the code's punctuation after it."""
    value = value.rstrip(".,:。，")
    for opening, closing in ("()", "[]", "{}", "<>"):
        unmatched = value.count(closing) - value.count(opening)
        while unmatched > 0 and value.endswith(closing):
            value = value[:-1].rstrip(".,")
            unmatched -= 1
    return value


def in_lower_case(text: str) -> str:
    """With every character where it was. `re` finds a word faster in this than by ignoring case."""
    return text.replace("İ", "I").lower()  # the one letter that would grow


def words_in(name: str) -> list[str]:
    """The words of `getHTTPProxy2` or `db_password`, in lower case."""
    return [word.lower() for word in _WORD_IN_A_NAME.findall(name[:_ENOUGH])]


@lru_cache(maxsize=4000)
def is_common(word: str) -> bool:
    """Whether it is everyday English."""
    return word in STOP_WORDS or _ranks().get(stem(word), _COMMON_WORDS) < _COMMON_WORDS


def is_known(word: str) -> bool:
    return is_about_work(word) or is_common(word)


def is_english(word: str) -> bool:
    """Whether it is an English word, however rare, or a few with nothing between them."""
    return bool(english_words_joined_in(word))


@lru_cache(maxsize=4000)
def english_words_joined_in(text: str) -> tuple[str, ...]:
    """The words of `swordfish` or `letmein`. Empty if some of it is no English."""
    if text in STOP_WORDS or stem(text) in _ranks():
        return (text,)
    if len(text) > _LONGEST_JOINED:
        return ()
    for cut in range(len(text) - 2, 1, -1):
        if _could_be_joined(text[:cut]):
            rest = english_words_joined_in(text[cut:])
            if rest and _could_be_joined(rest[0]):
                return (text[:cut], *rest)
    return ()


def _could_be_joined(word: str) -> bool:
    """The table has so many rare short terms that any language could be spelled with them."""
    if len(word) > 3:
        return word in STOP_WORDS or stem(word) in _ranks()
    return word in STOP_WORDS or (len(word) == 3 and _ranks().get(word, _COMMON_WORDS) < _COMMON_WORDS / 3)


def is_about_work(word: str) -> bool:
    """Whether it is a word that code and its hosts are named with, as `worker` and `ubuntu` are and `otter` is not."""
    return word in STOP_WORDS or word in _work_words() or word.removesuffix("s") in _work_words()


def is_all_about_work(word: str) -> bool:
    """Like `is_about_work`, but also for two such words that are joined, as in `jumphost`."""
    if is_about_work(word):
        return True
    pieces = english_words_joined_in(word)
    return len(pieces) == 2 and all(piece in _work_words() for piece in pieces)


@cache
def _ranks() -> dict[str, int]:
    return dict(zip(lexicon.text("terms.txt").split(), count()))


@cache
def _work_words() -> frozenset[str]:
    return frozenset(lexicon.text("synonyms.txt").replace("_", " ").split())


def is_a_name(value: str) -> bool:
    """`TestRun_SSHDockerSync2` and `fix-oauth2-v3` are mostly words. "Summer2026!" is one word, and no name."""
    known = [word for word in words_in(value) if len(word) > 2 and is_known(word)]
    return len(known) > 1 and len("".join(known)) > 0.45 * len(value)


def is_a_setting(value: str) -> bool:
    """Such as `required`, `256-bit`, `PBKDF2-HMAC-SHA256` or `numpy==1.26`."""
    first, _, rest = value.lower().rstrip("!?").partition("-")
    if first in _SETTINGS.split():
        return not (rest and first.isalpha())
    is_a_size = first.isdigit() and rest.isalpha()
    is_a_pinned_version = value.partition("==")[2][:1].isdigit()
    return is_a_size or is_a_pinned_version


def is_path(value: str) -> bool:
    if "://" in value:
        return True
    if "/" not in value or "+" in value or value.endswith("="):
        return False
    if value.startswith(_PATH_STARTS) and "." in value:
        return True
    # Base64 has slashes too, but its pieces are mixed in case all along.
    start = value[:_ENOUGH]
    if any(len(piece) > 3 and is_known(piece) for piece in start.split("/")):
        return True
    return sum(map(str.isupper, start)) < 0.2 * len(start)


def is_code(value: str) -> bool:
    """A call or a subscript, such as `get_token(user)` or `os.environ[`."""
    head = value.replace("[", "(").replace("<", "(").partition("(")[0]
    if head == value or value[-1] not in ")]>([":
        return False
    return all(part.isidentifier() for part in head.split(".")) and not is_random(head)


def is_reference(value: str) -> bool:
    """`settings.db_password`, `auth.py:42`, `GITHUB_TOKEN_V2`, `ABC-123`: a name, not a value."""
    parts = value.lstrip("&*").partition(":")[0].split(".")
    if len(parts) > 1 and all(part.isidentifier() for part in parts):
        return not is_random(value)
    project, _, number = value.partition("-")
    is_a_ticket = project.isupper() and project.isalpha() and number.isdigit()
    is_a_constant = value.isupper() and "_" in value and value.isidentifier()
    return is_a_ticket or is_a_constant


def is_id(value: str) -> bool:
    """A commit hash or a UUID."""
    is_hex = not value.lower().strip("0123456789abcdef-")
    return is_hex and (len(value) <= 12 or len(value) in (36, 40, 64))
