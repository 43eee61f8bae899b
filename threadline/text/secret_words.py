"""Finds the secrets that nothing labels, by how a word looks and where it stands."""

import re
from collections.abc import Iterator
from functools import lru_cache

from threadline.text import secret_values as values
from threadline.text.patterns import lazy
from threadline.text.secret_looks import Look, are_random_groups, look_as_a_jumble, look_of
from threadline.text.secret_values import Span
from threadline.text.strings import MASK
from threadline.text.words import STOP_WORDS

OddWord = tuple[int, int, Look]  # its start, its end and its look

# What stands between spaces and quotes, in Latin letters: Chinese and Japanese put no space before a password.
_IN_A_CHUNK = r"[!#-&(-_a-~À-ɏ]"
_PLAIN_WORD = rf"[(*]{{0,3}}[A-Za-z][a-z]{{0,10}}+[.,:;?)*]{{0,4}}+(?!{_IN_A_CHUNK})"
_CHUNK = lazy(rf"(?<!{_IN_A_CHUNK})(?!{_PLAIN_WORD}){_IN_A_CHUNK}{{6,}}")
_WORD = lazy(r"[^,;:=/\\|()\[\]{}<>]{6,}")
_ADDRESS_OR_PATH = lazy(r"://|^\W{0,3}/[\w.-]+/|^\W{0,3}[~.]/|\w:\\|/.*/|;base64,")
_BASE64 = lazy(r"(?:^|(?<=[:=(]))[A-Za-z0-9+/]{20,200}+={0,2}(?=[.,;)]{0,3}$)")
_SPACED_GROUPS = lazy(r"(?<![\w-])(?:[A-Z0-9]{4,5}(?: [A-Z0-9]{4,5}){3,15}|[a-z0-9]{4}(?: [a-z0-9]{4}){3,15})\b")
_DIGITS = lazy(r"\d(?<![\w#:./-]\d)\d{3,9}(?:[ -]\d{3,8}){0,11}(?![\w-]|\.\d)")
_WALLET_WORDS = r"(?<![\w'])[a-z]{3,8}(?:,? [a-z]{3,8}){11,23}(?![\w'])"
_ABOUT_A_WALLET = lazy(r"(?:seed|recovery|secret|backup) (?:phrase|words)|mnemonic|wallet|metamask")
_NEAR = 80
_BEFORE_A_NAME = ("/", " on ", " into ", " from ", " at ", " of ", " for ")

# These read the text just before a word.
_NAMED_AS_PUBLIC = r"""(?x)
    (?: \b(?i:ids?|uuid|guid|hash|sha\d*|md5\w*|h1|etag|checksum|digest|commit|trace|request|fingerprint|ssh-\w+
             |ssh|host|hostname|branch|bucket|model|username|author|cursor|nonce)
      | [a-z](?:Id|ID|Hash) | _(?i:id|hash) | (?i:page_?token) )
    (?:\ is|\ was)? [ \t"'`*:=]{1,5} \Z
    """
_DECLARES_A_NAME = r"(?:\b(?:class|def|func|fn|type|struct|interface|import|new|const|let|var) `?|\w\.)\Z"
_QUOTES = r"""["'`*]{0,2}"""
_AFTER_ANOTHER_WORD = rf"(?:\w{_QUOTES} / |(?<![\w:/.-])[a-zA-Z][\w.@-]{{1,60}}:){_QUOTES}\Z"
_USER = r"(?:@[\w-]+\.[\w.]+|\b(?i:admin|administrator|root|sa|guest)|\b(?i:user|username):? \S+)"
_AFTER_A_USER = rf"{_USER}{_QUOTES}(?: and | with |[\s,:|/-]{{1,5}}){_QUOTES}\Z"
_AS_AN_ARGUMENT = r"""(?:["'],\s*b?["']|\(b["']| -[apPw] ["']?)\Z"""
_INTRODUCED = rf"(?:\A|\n[ \t>*-]*|[^\W\d]: |：|\| |\"\) |\b(?i:it['’]?s|it is|try|use|enter|type|was) ){_QUOTES}\Z"
_ABOUT_A_KEY = (
    r"(?i)(?:api|access|private|secret|signing|master|encryption|app|write)[ _-]?(?:key|token)|licen[cs]e key"
    r"|(?:secret|signing)[ \w]{0,12}[:=] ?\Z"
    r"|(?:client|auth|hmac|cipher|credentials?|api|sign)\w*(?:\.new)?\((?:[^()]*,\s*)?b?[\"']\Z"
)
_ABOUT_A_CODE = (
    r"(?:(?i:(?:recovery|backup|scratch|licen[cs]e|product|activation|door|access|unlock|bitlocker) (?:code|key))"
    r"|\bPIN\b|passcode|card number|card(?= \Z)|serial (?:key|is))(?:[^\n.]|\n[-* ]*(?=\d|\Z)){0,60}\Z"
    r"|\b(?:admin|root) / \Z"
)
# These read the text on both sides of it.
_ABOUT_GETTING_IN = r"""(?x)
      pass(?:w|phrase|code|_) | credential | (?:log|sign)(?:ged|ed|ging|s)?[ _-]?(?:in|on)(?:to)?(?![a-z])
    | (?<![a-z])(?:pass|pwd?|psk|creds?|pin|t?otp|2fa|mfa|vpn|wi-?fi|ssid|sudo|ssh|s?ftp|rdp)\b
    | get\ in\b | authenticat | auth\b | unlock | crypt | hash\w*\( | licen[cs]e | keystore | keychain | vault
    | (?:recovery|backup)\ code | add_?user | user_?add
    | kennwort | zugang | contraseña | clave | senha | mot\ de\ passe | wachtwoord | has[łl]o | heslo | lösenord
    | salasana | şifre | пароль | 密码 | 密碼 | パスワード | 비밀번호
    """
_HINTS_AT_GETTING_IN = r"secret|token|(?<![a-z])key\b|code is|admin|protected|recovery|activat|serial"
_PASSPHRASE = r"[A-Z]?[a-z]{3,}(?:[._-][A-Z]?[a-z]{3,}){2,}"
# "log in as ops / sunflower", where the place leaves no doubt and the word need not be odd at all.
_STATED_LOGIN = lazy(
    r"(?:credentials|creds|account|auth|log(?:ged)? ?in|sign(?:ed)? ?in)(?: (?:for|on|to|at)(?: \S{1,60}){1,3}?)?"
    rf"(?P<link> is| are|:| as| with| using|(?<=creds)) {_QUOTES}[\w.@\\-]{{2,60}}{_QUOTES}(?: / |:|/){_QUOTES}"
    r"""(?P<secret>[^\s"'`,;/()\[\]]{6,64})(?![^\s"'`,;)])"""
)
_CALL_THAT_SIGNS_IN = lazy(
    r"(?:log_?in|sign(?:_?in)?|auth(?:enticate| ?= ?)?|connect(?:ion)?|credentials?|bind_s|create_?user|add_?user)"
    r"[({](?P<arguments>(?:[^()\n]|\([^()\n]{0,80}\)){1,300}+)"
)
_LATER_STRING = lazy(r""",\s{0,9}b?(["'])(?P<secret>[^"'\n]{6,100})\1(?=\s{0,9}(?:[,}]|\Z))""")


def spans_in(text: str) -> Iterator[Span]:
    """Where each word is that looks like a secret, or could be one and stands where one would."""
    for start, end, look in _odd_words(text):
        if _is_secret_here(text, start, end, look):
            yield start, end
    if ":" in text or "/" in text:
        yield from _stated_logins(text)
    if "," in text and ("(" in text or "{" in text):
        yield from _passwords_in_calls(text)
    yield from _spaced_groups(text)
    yield from _numeric_codes(text)
    yield from _wallet_words(text)


def doubtful_spans_in(text: str) -> Iterator[Span]:
    """Where each word is that could well be a secret, wherever it stands."""
    for start, end, look in _odd_words(text):
        if look >= Look.DOUBTFUL and not _is_used_as_code(text, start, end) and not _is_a_branch(text, start, end):
            yield start, end


def _odd_words(text: str) -> Iterator[OddWord]:
    """Each word that is not ordinary, outside addresses and paths."""
    for chunk in _CHUNK.finditer(text):
        for start, end, look in _odd_words_in_chunk(chunk[0]):
            yield chunk.start() + start, chunk.start() + end, look


@lru_cache(maxsize=20_000)  # commands name the same files and flags again and again
def _odd_words_in_chunk(chunk: str) -> tuple[OddWord, ...]:
    """The chunk as a whole, and each of its parts, if it is not ordinary."""
    words = [(0, len(chunk.rstrip(".,")), look_as_a_jumble(chunk))]
    words += [(start, end, look_of(chunk[start:end])) for start, end in _words_of(chunk)]
    return tuple((start, end, look) for start, end, look in words if look != Look.ORDINARY)


def _words_of(chunk: str) -> Iterator[Span]:
    """Where the parts of `user:x` or `f(x)` are, each without the emphasis and punctuation around it."""
    if "/" in chunk or "\\" in chunk:
        encoded = _BASE64.search(chunk)
        if encoded and ";base64," not in chunk and "://" not in chunk and not values.is_path(encoded[0]):
            yield encoded.span()
        if _ADDRESS_OR_PATH.search(chunk):
            return
    for match in _WORD.finditer(chunk):
        if chunk.startswith("/", match.end()):
            continue
        word = match[0].rstrip(".?")
        if word.startswith(("*", "_")) or word.endswith("**"):
            word = word.strip("*_").rstrip(".")
        start = match.start() + match[0].index(word)
        padding = len(chunk) - match.end() if chunk[match.end() : match.end() + 3] in ("=", "==") else 0
        yield start, start + len(word) + padding


def _is_secret_here(text: str, start: int, end: int, look: Look) -> bool:
    """The less the word looks like a secret, the more its place must say that it is one."""
    word, before = text[start:end], _before(text, start)
    rest_of_line = text[end : end + _NEAR].partition("\n")[0]
    if look == Look.HASH:
        return len(word) >= 16 and _is_a_key_despite_its_look(before, rest_of_line)
    if look == Look.NAME:
        return _is_a_password_despite_its_look(word, before)
    could_be_an_id = set(word).isdisjoint("!#$%^&*")
    if (could_be_an_id and re.search(_NAMED_AS_PUBLIC, before)) or _is_used_as_code(text, start, end):
        return False
    if look == Look.SECRET or re.search(_AFTER_A_USER, before) or re.search(_AFTER_ANOTHER_WORD, before):
        return True
    if before.endswith(_BEFORE_A_NAME):
        return False
    if _is_a_branch(text, start, end):
        return bool(re.search(_AS_AN_ARGUMENT, before))
    ends_a_clause = rest_of_line.lstrip("\"'`*")[:1] in ("", ",", ".") or rest_of_line.startswith(" |")
    if (ends_a_clause and re.search(_INTRODUCED, before)) or re.search(_AS_AN_ARGUMENT, before):
        return True
    if re.search(_HINTS_AT_GETTING_IN, f"{before[-30:]} {rest_of_line[:30]}".lower()):
        return True
    return bool(re.search(_ABOUT_GETTING_IN, f"{before} {rest_of_line}".lower()))


def _is_a_key_despite_its_look(before: str, after: str) -> bool:
    """Whether a hash or a UUID is called a key."""
    if "commit" in before or re.search(_NAMED_AS_PUBLIC, before):
        return False
    return bool(re.search(_ABOUT_A_KEY, before) or re.match(r"(?i)\W{1,3}(?:as|is) \w+ api (?:key|token)", after))


def _is_a_password_despite_its_look(word: str, before: str) -> bool:
    """Whether what looks like a name stands right where a password belongs, or is a passphrase near talk of one."""
    words = [part for part in values.words_in(word) if len(part) > 2]
    about_work = sum(map(values.is_about_work, words))
    if before.endswith("/") or about_work * 3 > len(words) or any(part in STOP_WORDS for part in words):
        return False
    is_a_passphrase = bool(re.fullmatch(_PASSPHRASE, word)) and sum(map(values.is_english, words)) > 2
    if about_work and not (is_a_passphrase and len(words) > 3):
        return False
    if is_a_passphrase and (re.search(_AFTER_ANOTHER_WORD, before) or re.search(_ABOUT_GETTING_IN, before.lower())):
        return True
    return (is_a_passphrase or word.isalnum()) and bool(re.search(_AFTER_A_USER, before))


def _is_used_as_code(text: str, start: int, end: int) -> bool:
    if not text[start:end].isidentifier():
        return False
    if text.startswith(("(", "::"), end):
        return True
    return bool(re.search(_DECLARES_A_NAME, text[max(0, start - 12) : start])) and text[start - 5 : start] != "type "


def _is_a_branch(text: str, start: int, end: int) -> bool:
    """Such as `dana/spike2024` or `fix-invoice-2024`."""
    word = text[start:end]
    if not re.fullmatch(r"[a-z\d_-]+", word):
        return False
    return text.endswith("/", 0, start) or ("-" in word and any(map(values.is_about_work, values.words_in(word))))


def _stated_logins(text: str) -> Iterator[Span]:
    for match in _STATED_LOGIN.finditer(values.in_lower_case(text)):
        start = match.start("secret")
        word = text[start : match.end()].rstrip(".?*")
        could_be_a_provider = match["link"] in (" with", " using") and values.is_known(word.lower())
        if len(word) >= 6 and not could_be_a_provider and _could_be_a_password(word):
            yield start, start + len(word)


def _passwords_in_calls(text: str) -> Iterator[Span]:
    """Of the strings that `login(…)` and its like are given, the last that could be a password."""
    for call in _CALL_THAT_SIGNS_IN.finditer(values.in_lower_case(text)):
        strings = _LATER_STRING.finditer(text, *call.span("arguments"))
        candidates = [string.span("secret") for string in strings if _could_be_a_password(string["secret"])]
        if MASK not in call["arguments"]:
            yield from candidates[-1:]


def _could_be_a_password(value: str) -> bool:
    """False for a placeholder, a host, a message or a word of the trade, which also stand where passwords do."""
    if not values.is_literal(value) or values.is_a_setting(value) or values.is_path(value) or value == "localhost":
        return False
    if look_of(value) >= Look.DOUBTFUL or value.isdigit():
        return True
    if re.search(r"[._:=]|^[A-Z][a-z]+ [a-z]", value):
        return False
    if value[-1].isdigit() and not value.islower():
        return True
    words = values.english_words_joined_in(value) or values.words_in(value)
    return not all(map(values.is_about_work, words))


def _spaced_groups(text: str) -> Iterator[Span]:
    """2FA seeds and keys that are written in groups, less any short words on either side."""
    for match in _SPACED_GROUPS.finditer(text):
        groups = match[0].split()
        while groups and values.is_common(groups[0].lower()):
            groups.pop(0)
        start = match.end() - len(" ".join(groups))
        while groups and values.is_common(groups[-1].lower()):
            groups.pop()
        is_a_dump = not "".join(groups).strip("0123456789abcdef")
        if len(groups) > 3 and not is_a_dump and are_random_groups(groups):
            yield start, start + len(" ".join(groups))


def _numeric_codes(text: str) -> Iterator[Span]:
    for match in _DIGITS.finditer(text):
        if re.search(_ABOUT_A_CODE, _before(text, match.start()).replace(MASK, "0")):
            yield match.span()


def _wallet_words(text: str) -> Iterator[Span]:
    if not _ABOUT_A_WALLET.search(text.lower()):
        return
    for match in re.finditer(_WALLET_WORDS, text):
        words = match[0].replace(",", "").split()
        is_prose = sum(word in STOP_WORDS for word in words) * 5 > len(words)
        if not is_prose and _ABOUT_A_WALLET.search(_before(text, match.start()).lower() + match[0]):
            yield match.span()


def _before(text: str, position: int) -> str:
    return text[max(0, position - _NEAR) : position]
