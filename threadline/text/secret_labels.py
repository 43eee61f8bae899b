"""Finds the secrets that only a label gives away, as in `DB_PASSWORD_PROD=…` and "the API key is …"."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from threadline.text import secret_values as values
from threadline.text.patterns import lazy
from threadline.text.secret_values import Span
from threadline.text.strings import MASK

Kind = Literal["password", "secret", "login", "key"]
# `a=b`, `a: b`, "a is b" and "a b". The last three may well be prose.
Form = Literal["setting", "colon", "sentence", "beside"]

_PASSWORDS = (
    "password passwd passphrase passcode passwort kennwort contraseña senha wachtwoord пароль 密码 パスワード 비밀번호"
)
_SHORT_PASSWORDS = "pass passe pwd pw psk pin requirepass storepass keypass sshpass"
_LOGINS = "credential credentials creds login"
_SECRETS = "secret token apikey accesskey accountkey privatekey sessionid 密钥"
_KEYS = "key auth pat salt appid"
_SIGNS_IN = ("sign in with", "log in with", "login with", "getconnection")
# Each kind, the surest first, with the words that are a label of it, and those that also end one, as in PGPASSWORD.
_KINDS: tuple[tuple[Kind, list[str], tuple[str, ...]], ...] = (
    ("password", _SHORT_PASSWORDS.split(), tuple(_PASSWORDS.split())),
    ("secret", [], tuple(_SECRETS.split())),
    ("login", _LOGINS.split(), ()),
    ("key", _KEYS.split(), ()),
)
_LABEL = lazy("|".join([*_SIGNS_IN, *f"{_PASSWORDS} {_SHORT_PASSWORDS} {_LOGINS} {_SECRETS} {_KEYS}".split()]))
# `next_page_token` and `PASSWORD_FILE` name no secret.
_OWNERS = """
page next continuation cursor sync idempotency cancellation design max min public pub publishable primary foreign sort
partition cache ticket issue project row object translation i18n tests checks
"""
_ASPECTS = """
file path dir url uri name id ids length len min max type count limit expiry expires ttl field env var policy reset
endpoint header prefix size algorithm label placeholder error message hint regex pattern stdin arn ref method mode usage
"""
_IN_A_MESSAGE = frozenset({"password", "passwords", "secret", "must", "required", "invalid", "least", "line"})
_VALUE = r"""(?xi)
    (?: \ (?:for|of|on|to|in|du|de|für|para) (?:\ [\w.@/-]{1,40}){1,4}? (?=\ (?:is|was|ist|es|est)\b|\ ?[:=])
      | \ \([^()\n]{1,30}\) )?
    (?P<closed>\\?["']\]?)? [`*_]{0,3}
    (?P<sign>
        [ \t]{0,20} (?:=>|:=|->|→|[=:：|]|>(?=[^<\s])) (?:[`*_]{1,3}(?=\s))?
      | (?:,?\s{1,40}|>\s{0,40}<) ["']?value["']? \ ?[=:>]
      | (?<=["']),
      | \ (?:is|was|to|ist|es|est|é|should\ be|will\ be)(?:\ (?:now|still|just|set\ to))?:?(?=\s) | 是 | は
      | ['’]s(?=\ )
      | [ \t](?=\S)
    )
    [ \t]{0,20} (?:(?<=:)\s{1,40}(?=\S+[ \t]*(?:\n|\Z))(?:```\w{0,10}\n)?)?
    (?: (?P<quote>\\?["']|`(?!`)|\*\*) (?P<quoted>[^\n]{1,200}?) (?P=quote)
      | “ (?P<curled>[^\n”]{1,200}) ”
      | ["'`]? (?P<bare>(?:[^\s"'`\\;&<]|<(?!/)|&(?![\w-]{1,40}=|&)){1,2000}) )
    """
_PHRASE = r"(?: is:?|:)? \(?(\w[\w ,']{9,60}?)(?=\)|\.?[ \t]*(?:\n|\Z)|\. )"
_DESCRIBES = r"(?:un|mis|non|in|re).*|.*(?:ed|ing|[ai]ble|ive|al|ous|less|ful|ish|ic|ly|y|[ae]nt|en|ete)"


class Label(NamedTuple):
    name: str  # the whole of it, such as `DB_PASSWORD_PROD`
    kind: Kind
    start: int
    end: int
    stands_alone: bool


class Value(NamedTuple):
    text: str
    start: int
    form: Form
    quoted: bool


def spans_in(text: str) -> Iterator[Span]:
    """Where each secret starts and ends. They may overlap."""
    end_of_last_secret = 0
    for label in _labels_in(text):
        if label.start < end_of_last_secret:
            continue
        span = _secret_after(label, text)
        if span:
            end_of_last_secret = span[1]
            yield span


def _secret_after(label: Label, text: str) -> Span | None:
    if label.kind == "password" or label.name.lower() == "secret":
        phrase = re.compile(_PHRASE).match(text, label.end)
        if phrase and _is_a_passphrase(phrase[1]):
            return phrase.span(1)
    match = re.compile(_VALUE).match(text, label.end)
    if not match:
        return None
    value = _value_in(match, label)
    return (value.start, value.start + len(value.text)) if _is_secret(value, label) else None


def _labels_in(text: str) -> Iterator[Label]:
    lowered = values.in_lower_case(text)
    end = 0
    for match in _LABEL.finditer(lowered):
        if match.start() < end or text[match.start() - 1 : match.end() + 1] == MASK:
            continue
        start, end = _name_around(text, match)
        name = text[start:end]
        before = lowered[max(0, start - 20) : start]
        kind = "password" if match[0] in _SIGNS_IN else _kind_of(name, before)
        if kind:
            yield Label(name, kind, start, end, stands_alone=before[-1:] in " \n")


def _name_around(text: str, label: re.Match[str]) -> Span:
    start, end = label.span()
    while start > max(0, label.start() - 60) and _is_in_a_name(text[start - 1]):
        start -= 1
    while end < min(len(text), label.end() + 60) and _is_in_a_name(text[end]):
        end += 1
    return start, start + len(text[start:end].rstrip("-_"))


def _is_in_a_name(character: str) -> bool:
    return character.isascii() and (character.isalnum() or character in "_-")


def _kind_of(name: str, before: str) -> Kind | None:
    """What the name is a label of. None when it is of something else."""
    parts = values.words_in(name)
    if parts == ["key"] and before.endswith(("api ", "access ", "secret ", "private ", "license ", "licence ")):
        return "secret"
    for kind, words, endings in _KINDS:
        for at, part in enumerate(parts):
            if part not in words and not part.endswith(endings):
                continue
            if any(later in _ASPECTS.split() for later in parts[at + 1 :]):
                return None
            if part in _PASSWORDS.split() or kind == "login":
                return kind
            preceding = [*before.split(), *parts[:at]]
            return None if preceding and preceding[-1] in _OWNERS.split() else kind
    return None


def _value_in(match: re.Match[str], label: Label) -> Value:
    group = next(group for group in ("quoted", "curled", "bare") if match[group])
    quoted = group != "bare"
    text = match[group] if quoted else values.without_what_follows(match[group])
    return Value(text, match.start(group), _form_of(match, label, quoted), quoted)


def _form_of(match: re.Match[str], label: Label, quoted: bool) -> Form:
    sign = match["sign"].strip()
    is_a_flag = not sign and label.name.startswith("-")
    if is_a_flag or sign in ("=", "=>", ":=", ">") or "value" in sign:
        return "setting"
    if sign.startswith(":") and (quoted or match["closed"]):
        return "setting"
    if sign.startswith((":", "：", "|", "→", "->")):
        return "colon"
    return "sentence" if sign.strip(",") else "beside"


def _is_secret(value: Value, label: Label) -> bool:
    """The verdict on the value that follows a label."""
    text = value.text
    if len(text) < 4 or not values.is_literal(text) or values.is_a_setting(text):
        return False
    if values.is_path(text) or values.is_reference(text) or (not value.quoted and values.is_code(text)):
        return False
    is_declared = value.form == "setting" and (value.quoted or label.name.isupper() or label.name.startswith("-"))
    if label.kind == "password":
        return _is_password(value, label, is_declared)
    return _is_key(value, label, is_declared)


def _is_password(value: Value, label: Label, is_declared: bool) -> bool:
    text, name = value.text, label.name.lower()
    is_beside = value.form == "beside"
    is_sure = is_declared or name not in ("pass", "pin")  # those two are also verbs
    if text.isdigit():
        return not is_beside and (name == "pin" or (is_sure and len(text) >= 6))
    if len(text) < 6 or _is_a_message(text) or (is_beside and "=" in text.rstrip("=")):
        return False
    if not text.isascii() and not _is_latin_with_a_digit(text):
        return False
    if _is_made_up(text) and (is_sure or not (is_beside or text.startswith("Test"))):
        is_a_size = text[0].isdigit() and "-" in text  # "password: 12-character minimum"
        return is_declared or not is_a_size
    if value.quoted and is_sure and (not is_beside or " " in text):
        return True
    if "_" in text:
        return False
    return is_declared or (is_sure and not is_beside and _is_a_password_of_letters(text))


def _is_latin_with_a_digit(text: str) -> bool:
    """In Chinese or Japanese, a whole clause with a number in it stands where a word would."""
    return any(map(str.isdigit, text)) and not any("\u3000" <= character <= "\ud7ff" for character in text)


def _is_a_password_of_letters(text: str) -> bool:
    """Whether it is one, rather than what is said of one: "wrong", "out-of-date", "falsch".

    A lone word that is not English could mean "wrong" in any language, so it stays.
    """
    if values.is_random(text):
        return not values.is_a_name(text)
    words = values.words_in(text)
    if not text.islower():
        return text.isalpha() and len(words) > 1 and not any(map(values.is_about_work, words))
    if len(words) > 2:
        return min(map(len, words)) > 3 and sum(map(values.is_english, words)) > 1
    if not text.isalpha() or values.is_known(text):
        return False
    pieces = values.english_words_joined_in(text)
    if len(pieces) > 1:
        is_an_ending = pieces[-1].endswith(("ed", "en", "ing")) or (len(pieces) == 2 and len(pieces[-1]) < 3)
        return not (is_an_ending or text.startswith(("in", "un")) or all(map(values.is_about_work, pieces)))
    return bool(pieces) and not re.fullmatch(_DESCRIBES, text)


def _is_key(value: Value, label: Label, is_declared: bool) -> bool:
    text, name = value.text, label.name.lower()
    if " " in text or not text.isascii():
        return is_declared and "secret" in name and not _is_a_message(text)
    if value.form != "setting" and label.stands_alone and name in ("token", "secret", "key") and values.is_id(text):
        return False
    if label.kind == "secret":
        if is_declared and label.name.isupper() and len(text) >= 8 and text.isalnum():
            return not text.isdigit()
        if value.form != "beside" and "token" not in name and _is_made_up(text):
            return True
    is_sure = label.kind == "secret" or (label.kind == "key" and name not in ("key", "auth"))
    shortest = 8 if is_sure and value.form != "beside" else 16
    return len(text) >= shortest and values.is_random(text) and not values.is_a_name(text)


def _is_made_up(text: str) -> bool:
    """As people make passwords: letters with a digit or a symbol."""
    if len(text) < 6 or text.startswith(("@", "#", "&", "(")) or not any(map(str.isalpha, text)):
        return False
    return any(character.isdigit() or character in values.SYMBOLS for character in set(text.rstrip("!*?")))


def _is_a_message(text: str) -> bool:
    """Such as "Enter your password"."""
    words = text.lower().rstrip(".!").split()
    return len(words) > 1 and not _IN_A_MESSAGE.isdisjoint(words)


def _is_a_plain_noun(word: str) -> bool:
    return values.is_english(word) and not values.is_about_work(word) and not word.endswith(("ed", "ing", "ly"))


def _is_a_passphrase(text: str) -> bool:
    """Whether the few words that end the line after a label are one: "Pepper the poodle 2017"."""
    words = text.split()
    if len(words) == 4 and all(len(word) == 4 for word in words):
        return not any(map(values.is_common, words))
    if not 2 < len(words) < 8 or _is_a_message(text):
        return False
    if text.islower() and all(map(_is_a_plain_noun, words)):
        return len(words) > 3
    thing, number = words[-2].lower(), words[-1]
    return number.isdigit() and thing.isalpha() and not values.is_about_work(thing) and words[0].istitle()
