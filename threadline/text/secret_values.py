"""Whether a value that stands where a secret could stand is one, or is a word, a path, a placeholder or code."""

from itertools import pairwise

_PLACEHOLDERS = frozenset(
    {"pass", "password", "passwd", "pwd", "pw", "secret", "token", "changeme", "redacted", "example", "placeholder"}
)
_SETTINGS = frozenset(
    {"required", "optional", "missing", "invalid", "expired", "undefined", "disabled", "enabled", "default", "string"}
    | {"hidden", "prompt", "bcrypt", "scrypt", "incorrect", "boolean", "unknown", "hashed", "encrypted", "pbkdf2"}
    | {
        "argon2",
        "argon2id",
        "argon2i",
        "sha256",
        "sha512",
        "base64",
        "base64url",
        "oauth2",
        "aes256",
        "1password",
        "ed25519",
    }
)
_PATH_STARTS = ("/", "./", "../", "~/", "C:")
_SYMBOLS = "!@#$%^&*+?~"
_NOT_STARTS = ("-", "/", "&", "~", "toolu_")
_DIGITS = "0123456789"
_COMMON_WORDS = 12_000


def is_literal(value: str) -> bool:
    """False for what only stands in for a secret: `$TOKEN`, `<password>`, `****`, `your-key-here`."""
    lowered = value.lower()
    if lowered in _PLACEHOLDERS or lowered.startswith(("your", "<", "[", "{", "${", "$(", "%(", "#{")):
        return False
    if value[0] in "$%" and value.strip("$%").isidentifier() and (value.isupper() or value.islower()):
        return False
    return bool(lowered.strip("x*.…•_-")) and "[secret" not in value and not value.endswith(("...", "…"))


def is_random(value: str) -> bool:
    """Whether letters, digits and cases alternate as they do in a generated value and not in a name."""
    if not is_literal(value) or _is_path(value):
        return False
    kinds = ["9" if c.isdigit() else "A" if c.isupper() else "a" if c.islower() else " " for c in value[:200]]
    changes = sum(a != b and " " not in a + b and a + b != "Aa" for a, b in pairwise(kinds))
    return changes >= max(3, len(kinds) / (9 if "9" in kinds else 4.5)) or (
        len(value) >= 16 and value.isalnum() and kinds.count("9") >= 3
    )


def without_what_follows(value: str) -> str:
    """An unquoted value, less the sentence's or the code's punctuation after it."""
    value = value.rstrip(".,:。，")
    for opening, closing in ("()", "[]", "{}", "<>"):
        while value.endswith(closing) and value.count(closing) > value.count(opening):
            value = value[:-1].rstrip(".,")
    return value


def is_secret(value: str, kind: str, form: str, name: str, *, quoted: bool, stands_alone: bool) -> bool:
    """The verdict on a value whose label is `name`, of a `kind` from secret_labels.py.

    The `form` is `setting` (a=b), `colon`, `sentence` ("a is b") or `beside`. The last three may well be prose.
    """
    if len(value) < 4 or not is_literal(value) or _is_a_setting(value):
        return False
    if _is_path(value) or (not quoted and _is_code(value)) or _is_reference(value):
        return False
    is_declared = form == "setting" and (quoted or name.isupper() or name.startswith("-"))
    if kind == "password":
        return _is_password(value, form, name.lower(), is_declared, quoted)
    if " " in value or not value.isascii():
        return is_declared and "secret" in name.lower() and not _is_a_message(value)
    if form != "setting" and stands_alone and name.lower() in ("token", "secret", "key") and _is_id(value):
        return False
    if is_declared and name.isupper() and kind == "secret" and len(value) >= 8 and value.isalnum():
        return not value.isdigit()
    if kind == "secret" and form != "beside" and "token" not in name.lower() and _is_made_up(value):
        return True
    is_sure = kind == "secret" or (kind == "key" and name.lower() not in ("key", "auth"))
    return len(value) >= (8 if is_sure and form != "beside" else 16) and is_random(value) and not _is_a_name(value)


def speaks_for_itself(value: str, kind: str) -> bool:
    """Whether a word that merely stands near a label is a secret."""
    if len(value) < 8 or not is_literal(value) or _is_a_setting(value) or value.startswith(_NOT_STARTS):
        return False
    if _is_path(value) or _is_code(value) or _is_reference(value) or _is_id(value) or "=" in value.rstrip("="):
        return False
    is_mixed = value not in (value.lower(), value.upper()) and any(map(str.isdigit, value))
    if kind in ("password", "login") and _is_made_up(value) and "." not in value.partition("@")[2]:
        has_a_symbol = any(symbol in value.strip("*?") for symbol in _SYMBOLS) and "#" not in value.rstrip(_DIGITS)[-1:]
        ends_in_a_number = is_mixed and len(value) >= 10 and value[-1].isdigit() and not _is_a_version(value)
        if (has_a_symbol and not value.replace("@", "").replace("+", "").rstrip("!").isalpha()) or (
            kind == "password" and ends_in_a_number
        ):
            return True
        if is_mixed and "." not in value:
            return is_random(value) and not _is_a_name(value)
    is_long = len(value) >= (20 if is_mixed else 32) and (is_mixed or value.isalnum())
    return is_long and value.isascii() and is_random(value) and not _is_a_name(value)


def _is_a_version(value: str) -> bool:
    """As in `Django4.2` and `TestLogin_V2`."""
    before, _, last = value.rpartition(".")
    return (before[-1:].isdigit() and last.isdigit()) or value.startswith("Test") or value.rstrip(_DIGITS)[-1:] in "vV"


def is_a_phrase(words: str) -> bool:
    """Whether the few words that end the line after a label are a passphrase."""
    parts = words.split()
    is_grouped = len(parts) == 4 and {len(part) for part in parts} == {4} and not any(map(_is_common, parts))
    return is_grouped or (
        2 < len(parts) < 8 and parts[-1].isdigit() and parts[-2].isalpha() and not _is_a_message(words)
    )


def is_generated(word: str) -> bool:
    """Whether a word is too random to be anything else, with no label at all."""
    is_mixed = word not in (word.lower(), word.upper()) and sum(map(str.isdigit, word)) > 1
    return (
        28 <= len(word) <= 200
        and word.isascii()
        and word.isalnum()
        and is_mixed
        and is_random(word)
        and not _is_a_name(word)
    )


def _is_password(value: str, form: str, name: str, is_declared: bool, quoted: bool) -> bool:
    is_sure = name not in ("pass", "pin") or is_declared
    if value.isdigit():
        return form != "beside" and (name == "pin" or (is_sure and len(value) >= 6))
    if (
        len(value) < 6
        or _is_a_message(value)
        or (form == "beside" and "=" in value.rstrip("="))
        or (not value.isascii() and not any(map(str.isdigit, value)))
    ):
        return False
    if _is_made_up(value) and (is_sure or (form != "beside" and not value.startswith("Test"))):
        return is_declared or not (value[0].isdigit() and "-" in value)  # "password: 12-character minimum"
    if is_declared or (quoted and is_sure and (form != "beside" or " " in value)):
        return quoted or "_" not in value
    if not is_sure or form == "beside" or "_" in value or not (value.islower() or is_random(value)):
        return False
    words = value.split("-")  # "is wrong" and "is out-of-date" are no passwords
    return (value.isalpha() and not _is_common(value)) or (len(words) > 2 and min(map(len, words)) > 3)


def _is_a_setting(value: str) -> bool:
    """Such as `required`, `256-bit`, `PBKDF2-HMAC-SHA256` or `numpy==1.26`."""
    first, _, rest = value.lower().rstrip("!?").partition("-")
    is_technical = first in _SETTINGS and not (rest and first.isalpha())
    return is_technical or (first.isdigit() and rest.isalpha()) or value.partition("==")[2][:1].isdigit()


def _is_made_up(value: str) -> bool:
    """As people make passwords: letters with a digit or a symbol."""
    marked = any(c.isdigit() or c in _SYMBOLS for c in value.rstrip("!*?"))
    return len(value) >= 6 and marked and any(map(str.isalpha, value)) and not value.startswith(("@", "#", "&"))


def _is_a_message(value: str) -> bool:
    """Such as "Enter your password"."""
    words = value.lower().rstrip(".!").split()
    return len(words) > 1 and not {
        "password",
        "passwords",
        "secret",
        "must",
        "required",
        "invalid",
        "least",
        "line",
    }.isdisjoint(words)


def _is_a_name(value: str) -> bool:
    """`TestRun_SSHDockerSync2` and `fix-oauth2-v3` are mostly words. "Summer2026!" is one word, and no name."""
    spaced = "".join(c if c.islower() else f" {c}" if c.isupper() else " " for c in value[:200])
    known = [word for word in spaced.lower().split() if len(word) > 2 and _is_common(word)]
    return len(known) > 1 and len("".join(known)) > 0.45 * len(value)


def _is_common(word: str) -> bool:
    from threadline.text.lexicon import rank
    from threadline.text.words import STOP_WORDS, stem

    return word in STOP_WORDS or ((place := rank(stem(word))) is not None and place < _COMMON_WORDS)


def _is_path(value: str) -> bool:
    if "://" in value:
        return True
    if "/" not in value or "+" in value or value.endswith("="):
        return False
    # Base64 has slashes too, but its pieces are mixed in case all along.
    capitals = sum(c.isupper() for c in value[:200]) / len(value[:200])
    return capitals < 0.2 or (value.startswith(_PATH_STARTS) and "." in value)


def _is_code(value: str) -> bool:
    head = value.replace("[", "(").replace("<", "(").partition("(")[0]
    return (
        head != value
        and value[-1] in ")]>(["
        and all(part.isidentifier() for part in head.split("."))
        and not is_random(head)
    )


def _is_reference(value: str) -> bool:
    """`settings.db_password`, `auth.py:42`, `GITHUB_TOKEN_V2`, `ABC-123`: a name, not a value."""
    parts = value.partition(":")[0].split(".")
    if len(parts) > 1 and all(part.isidentifier() for part in parts):
        return not is_random(value)
    project, _, number = value.partition("-")
    return (value.isupper() and "_" in value and value.isidentifier()) or (
        project.isupper() and project.isalpha() and number.isdigit()
    )


def _is_id(value: str) -> bool:
    """A commit hash or a UUID."""
    return not value.lower().strip("0123456789abcdef-") and (len(value) <= 12 or len(value) in (36, 40, 64))
