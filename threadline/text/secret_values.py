"""Whether a value that stands where a secret could stand is one, or is a word, a path, a placeholder or code."""

from itertools import pairwise

_PLACEHOLDERS = frozenset(
    {"pass", "password", "passwd", "pwd", "pw", "secret", "token", "changeme", "redacted", "example", "placeholder"}
)
_SETTINGS = frozenset(
    {"required", "optional", "missing", "invalid", "expired", "undefined", "disabled", "enabled", "default", "string"}
    | {"hidden", "prompt", "bcrypt", "scrypt", "incorrect", "boolean", "unknown", "hashed", "encrypted", "pbkdf2"}
    | {"argon2", "argon2id", "argon2i", "sha256", "sha512", "base64", "oauth2", "aes256", "1password", "ed25519"}
)
_PATH_STARTS = ("/", "./", "../", "~/", "C:")
_HARMLESS_OWNERS = ("page", "next", "continuation", "cursor", "sync", "idempotency", "cancellation", "design")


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


def is_secret_value(value: str, before: str, name: str, sign: str, *, quoted: bool) -> bool:
    """The verdict on `<before><name><sign><value>`, as in `DB_` `PASSWORD` `=` `hunter2`."""
    if len(value) < 6 or not value.isascii() or not is_literal(value) or value.lower() in _SETTINGS:
        return False
    if _is_path(value) or (not quoted and _is_code(value)) or _is_reference(value):
        return False
    if before.lower().rstrip("_-").endswith(_HARMLESS_OWNERS):
        return False
    is_setting = quoted or sign == "="  # `token: …` may well be prose
    if "pass" in name.lower() or name.lower() == "pwd":
        return _is_password(value, declared=quoted or (sign == "=" and name.isupper()), is_setting=is_setting)
    if name.lower() in ("token", "secret") and not is_setting and before[-1:] in ("", " ", "\n") and _is_id(value):
        return False
    if is_setting and name.isupper() and len(value) >= 8 and value.isalnum() and not value.isdigit():
        return True
    return len(value) >= 8 and is_random(value)


def _is_password(value: str, *, declared: bool, is_setting: bool) -> bool:
    if value.isdigit():
        return is_setting
    if value.isalpha():
        return declared or is_random(value)
    if not any(c.isdigit() or c in "!@#$%^&*+" for c in value.rstrip("!*")):
        return declared and "_" not in value
    return declared or not (value[0].isdigit() and "-" in value)  # "password: 12-character minimum"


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
    return head != value and all(part.isidentifier() for part in head.split(".")) and not is_random(head)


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
