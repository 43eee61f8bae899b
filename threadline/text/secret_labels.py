"""Finds the secrets that only a label gives away, as in `DB_PASSWORD_PROD=…` and "the API key is …"."""

from __future__ import annotations

import re
from collections.abc import Iterator

from threadline.text import secret_values as values

_PASSWORDS = (
    "password passwd passphrase passcode passwort kennwort contraseña senha wachtwoord пароль 密码 パスワード 비밀번호"
)
_SHORT_PASSWORDS = "pass passe pwd pw psk pin requirepass storepass keypass sshpass"
_LOGINS = "credential credentials creds login"
_SECRETS = "secret token apikey accesskey accountkey privatekey sessionid 密钥"
_KEYS = "key auth pat salt appid"
# Each kind, the words that are a label of it, and those that also end one, as in PGPASSWORD.
_KINDS = (
    ("password", _SHORT_PASSWORDS, _PASSWORDS),
    ("secret", "", _SECRETS),
    ("login", _LOGINS, ""),
    ("key", _KEYS, ""),
)
_SIGNS_IN = "sign in with|log in with|login with|getconnection"
_LABEL = re.compile(
    f"(?i){_SIGNS_IN}|" + "|".join(f"{_PASSWORDS} {_SHORT_PASSWORDS} {_LOGINS} {_SECRETS} {_KEYS}".split())
)
_NAME_PARTS = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\d_A-Z]+")
# `next_page_token` and `PASSWORD_FILE` name no secret.
_OWNERS = """
page next continuation cursor sync idempotency cancellation design max min public pub publishable primary foreign sort
partition cache ticket issue project row object translation i18n tests checks
"""
_ASPECTS = """
file path dir url uri name id ids length len min max type count limit expiry expires ttl field env var policy reset
endpoint header prefix size algorithm label placeholder error message hint regex pattern stdin arn ref method mode usage
"""
_VALUE = re.compile(
    r"""(?xi)
    (?: \ (?:for|of|on|to|in|du|de|für|para) (?:\ [\w.@/-]{1,40}){1,4}? (?=\ (?:is|was|ist|es|est)\b|\ ?[:=])
      | \ \([^()\n]{1,30}\) )?
    (?P<closed>\\?["']\]?)? [`*_]{0,3}
    (?P<sign>
        [ \t]{0,20} (?:=>|:=|->|→|[=:：|]|>(?=[^<\s])) (?:[`*_]{1,3}(?=\s))?
      | (?:,?\s{1,40}|>\s{0,40}<) ["']?value["']? \ ?[=:>]
      | (?<=["']),
      | \ (?:is|was|to|ist|es|est|é|should\ be|will\ be)(?:\ (?:now|still|just|set\ to))?:?(?=\s) | 是 | は
      | [ \t](?=\S)
    )
    [ \t]{0,20} (?:(?<=:)\s{1,40}(?=\S+[ \t]*(?:\n|\Z))(?:```\w{0,10}\n)?)?
    (?: (?P<quote>\\?["']|`(?!`)|\*\*) (?P<quoted>[^\n]{1,200}?) (?P=quote)
      | “ (?P<curled>[^\n”]{1,200}) ”
      | ["'`]? (?P<bare>(?:[^\s"'`\\;&<]|<(?!/)|&(?![\w-]{1,40}=|&)){1,2000}) )
    """
)
_WORD = re.compile(r"""[^\s"'`\\,;<>()\[{|:=][^\s"'`\\,;<>|:]{7,200}""")
_PHRASE = re.compile(r"(?: is:?|:)? \(?(\w[\w ,']{9,60}?)(?=\)|\.?[ \t]*(?:\n|\Z)|\. )")
_BEFORE, _AFTER = 60, 120  # how far from its label a value that speaks for itself may stand


def spans_in(text: str) -> Iterator[tuple[int, int]]:
    """Where each secret starts and ends. They may overlap."""
    done = 0
    for label in _LABEL.finditer(text):
        if label.start() < done:
            continue
        start, done = _name_around(text, label)
        name, before = text[start:done], text[max(0, start - 20) : start]
        if not (kind := "password" if label[0].lower() in _SIGNS_IN.split("|") else _kind_of(name, before)):
            continue
        phrase = _PHRASE.match(text, done) if kind == "password" or name.lower() == "secret" else None
        if phrase and values.is_a_phrase(phrase[1]):
            yield phrase.span(1)
        elif (found := _VALUE.match(text, done)) and (span := _secret_in(found, kind, name, before)):
            yield span
        elif not (found and found["sign"].strip() == "="):
            yield from _telling_words(text, kind, start, done)


def _name_around(text: str, label: re.Match[str]) -> tuple[int, int]:
    start, end = label.span()
    while start > max(0, label.start() - 60) and _is_in_a_name(text[start - 1]):
        start -= 1
    while end < min(len(text), label.end() + 60) and _is_in_a_name(text[end]):
        end += 1
    return start, start + len(text[start:end].rstrip("-_"))


def _is_in_a_name(character: str) -> bool:
    return character.isascii() and (character.isalnum() or character in "_-")


def _kind_of(name: str, before: str) -> str:
    """`password`, `secret`, `login` or `key`, the surest first. Empty when the name is of something else."""
    parts = [part.lower() for part in _NAME_PARTS.findall(name)]
    if parts == ["key"] and before.lower().endswith(("api ", "access ", "secret ", "private ", "license ")):
        return "secret"
    for kind, words, endings in _KINDS:
        for at, part in enumerate(parts):
            if part in words.split() or part.endswith(tuple(endings.split())):
                owner = parts[at - 1 : at] or before.lower().split()[-1:]
                is_sure = part in _PASSWORDS.split() or kind == "login"
                is_harmless = set(parts[at + 1 :]) & set(_ASPECTS.split()) or (
                    set(owner) & set(_OWNERS.split()) and not is_sure
                )
                return "" if is_harmless else kind
    return ""


def _secret_in(found: re.Match[str], kind: str, name: str, before: str) -> tuple[int, int] | None:
    group = next(group for group in ("quoted", "curled", "bare") if found[group])
    value, sign, quoted = found[group], found["sign"].strip(), group != "bare"
    if not quoted:
        value = values.without_what_follows(value)
    is_flag = not sign and name.startswith("-")
    if (
        is_flag
        or sign in ("=", "=>", ":=", ">")
        or "value" in sign
        or (sign[:1] == ":" and (quoted or found["closed"]))
    ):
        form = "setting"
    else:
        form = (
            "colon"
            if sign[:1] in (":", "：", "|", "→") or sign == "->"
            else "sentence"
            if sign.strip(",")
            else "beside"
        )
    is_secret = value and values.is_secret(value, kind, form, name, quoted=quoted, stands_alone=before[-1:] in " \n")
    return (found.start(group), found.start(group) + len(value)) if is_secret else None


def _telling_words(text: str, kind: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    for word in _WORD.finditer(text, max(0, start - _BEFORE - 200), end + _AFTER + 200):
        value = values.without_what_follows(word[0])
        is_near = start - _BEFORE < word.end() <= start or end <= word.start() < end + _AFTER
        if is_near and text[word.start() - 1 : word.start()] != "=" and values.speaks_for_itself(value, kind):
            yield word.start(), word.start() + len(value)
