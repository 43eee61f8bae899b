"""Finds the secrets of a known shape, such as a vendor's token, or in a known place, such as `mysql -p…`.

Every pattern is linear: a run that can still fail after it is read is bounded, or starts only where its own
characters do. Most begin with a literal, which `re` finds several times faster than anything else.
"""

import re
from binascii import a2b_base64
from collections.abc import Callable, Iterator
from functools import cache
from typing import NamedTuple

from threadline.text.patterns import lazy
from threadline.text.secret_values import Span, is_known, is_literal, is_random


class Rule(NamedTuple):
    """The pattern's group `secret`, or else its whole match, is a secret if it passes the check."""

    pattern: str
    check: Callable[[str], bool] | None = None


def _has_a_random_end(token: str) -> bool:
    return is_random(token[-16:]) and not token.isalpha() and is_random(token)


def _is_no_reply(word: str) -> bool:
    return is_literal(word) and not is_known(word.lower().rstrip(".!?"))


def _is_basic_login(encoded: str) -> bool:
    try:
        login = a2b_base64(encoded + "==").decode()
    except ValueError:
        return False
    return ":" in login and login.isprintable()


_START = r"(?<![A-Za-z0-9])"
# Every token is within such a run. Prose has few, so the rules for tokens read little of it.
_LONG_RUN = lazy(r"(?<![\w.=+/~:-])(?=[\w.=+/~:-]{16})[a-z_./:-]*+[A-Z0-9=+~][\w.=+/~:-]*", re.ASCII)
_VENDORS_TOKENS = (
    r"sk-ant-[a-z]{2,8}\d\d-[\w-]{8,}",
    _START + r"sk-(?:ant|proj|svcacct|admin|or)-[\w-]{32,}",
    _START + r"sk-(?:[a-z0-9]{2,8}-){0,2}[A-Za-z0-9]{20}[\w-]*",
    r"gh[pousr]_[A-Za-z0-9]{20,}|github_pat_[A-Za-z0-9]{20}\w*",
    r"gl(?:pat|dt|rt|ptt|cbt)-[\w-]{20,}(?:\.[0-9a-z]{2}\.[0-9a-z]{9})?",
    _START + r"A[KS]IA[A-Z0-9]{16}(?![A-Za-z0-9])",
    _START + r"(?:AIza[\w-]{30,}|ya29\.[\w.-]{20,}[\w-]|GOCSPX-[\w-]{20,})",
    r"(?:xoxe\.)?(?:xox[abceprs]|xapp)-\d[A-Za-z0-9-]{9,}",
    _START + r"(?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9]{16,}",
    _START + r"(?:npm|hf|gsk)_[A-Za-z0-9]{30,}",
    r"pypi-AgE[\w-]{20,}",
    _START + r"(?:do[por]_v1|shpat|shpss|lin_api)_[A-Za-z0-9]{32,}",
    _START + r"SG\.[\w-]{20,24}\.[\w-]{39,}",
    r"AGE-SECRET-KEY-1[A-Z0-9]{20,}",
    r"(?<![\w-])eyJ[\w-]{8,}+\.[\w-]{8,}(?:\.[\w-]+){0,3}",  # a JWT
    r"(?<!\d)\d{8,10}:AA[\w-]{30,}",  # Telegram
    r"(?<![\w~.-])[\w~.-]{3}\dQ~[\w~.-]{31,34}",  # Azure
    r"(?<![\w-])[MNO][\w-]{23,27}\.[\w-]{6}\.[\w-]{27,}",  # Discord
)
# What follows these marks would pass for a hash, or be taken for several words.
_MARKS = "ATATT ATBB PMAK- NRAK- pul- rubygems_ sbp_ dapi sntry[su]_ xkeysib- key- shp[cp]a_ HRKU- lsv2_ pat-na1-"
_TOKENS = (
    Rule("|".join(_VENDORS_TOKENS)),
    Rule(rf"{_START}(?:{'|'.join(_MARKS.split())})[\w=+/-]{{24,}}", _has_a_random_end),
    Rule(r"hooks\.slack\.com/(?:services|workflows|triggers)/(?P<secret>[A-Za-z0-9/]{20,})"),
    Rule(r"discord(?:app)?\.com/api/webhooks/\d{1,24}/(?P<secret>[\w-]{30,})"),
)

_GAP = r"(?:\s|\\[rn]){0,40}+"  # a key inside a JSON string has its line breaks escaped
_BREAK = r"[ \t]{0,8}(?:\r?\n|\\r\\n|\\n)[ \t]{0,40}"
_KEY_LABEL = r"[A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)? ?-{4,5}"
_KEY_END = rf"{_GAP}(?:[A-Za-z0-9+/=]{{1,80}}{_GAP}){{0,2}}-{{4,5}} ?END {_KEY_LABEL}"
_PRIVATE_KEY = (
    rf"-----? ?BEGIN {_KEY_LABEL}(?:{_GAP}(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\]{{0,80}}+){{0,4}}"
    rf"(?:(?:{_GAP}[A-Za-z0-9+/=]{{16,}})+(?:{_KEY_END}|{_BREAK}[A-Za-z0-9+/=]{{1,15}}\Z)?"
    rf"|{_KEY_END}|{_GAP}(?:MI|b3B)[A-Za-z0-9+/=]*)"
)
_ARGUMENT = r"(?P<quote>[\"'])?(?P<secret>(?(quote)[^\n]{3,200}?(?=(?P=quote))|[^\s\"'`-][^\s`]{2,200}))"
_WITH_PASSWORD_FLAG = r"sshpass|mongo\w{0,8}|login|sqlcmd|bcp|zip|unzip|mosquitto_[ps]ub|cqlsh|cypher-shell|ipmitool"
_READS_A_PASSWORD = r"-stdin|--with-token|sudo -S|chpasswd"

_ORACLE_LOGIN = Rule(r"(?:sqlplus |thin:)\w{1,40}/(?P<secret>[^\s@]{3,100})", is_literal)
_PIPED_IN = Rule(rf"(?:echo|printf) (?:-n )?{_ARGUMENT}[\"']? ?\|[^\n|]{{0,200}}(?:{_READS_A_PASSWORD})", is_literal)

# Each rule stands under a cue: lower-case text that every match of it holds. Most texts have no cue, and a hook then
# compiles no rule. A rule that can match in several ways stands under a cue for each.
_RULES_BY_CUE = {
    "private key": [Rule(_PRIVATE_KEY)],
    "$": [Rule(r"\$(?:2[aby]|[156y]|apr1|argon2i?d?)\$[\w$=,./+]{20,}")],  # a password's hash
    # In addresses and headers
    "@": [
        Rule(r"://[^\s:/@\[]{0,200}+:(?!\d{1,5}[?#,\"'])(?P<secret>[^\s/\"<>]{1,300})@(?=[\w\[])", is_literal),
        # A Base64 password has slashes. Unlike a path, it follows no port, and has a capital or a digit.
        Rule(r"://[\w.-]{0,200}+:(?!\d{0,5}/)(?=[^@]{0,99}[A-Z0-9])(?P<secret>[\w+=/-]{1,300}+)@(?=\w)", is_literal),
        Rule(r"://(?P<secret>[\w.~%-]{10,300}+)(?::(?:x-oauth-basic)?)?@(?=\w)", is_random),
        Rule(r":(?<=\w:)(?P<secret>[^\s:]{3,100})@tcp\(", is_literal),
    ],
    "=": [Rule(r"[?&](?i:key|sig|auth|(?:x-amz-|x-goog-)?signature)=(?P<secret>[\w%+/=-]{20,})", is_random)],
    ":5432:": [Rule(r":5432:[\w*-]{1,64}:[\w*-]{1,64}:(?P<secret>\S{3,200})", is_literal)],
    "bearer": [Rule(r"[Bb](?i:earer)[ \t]{1,3}(?P<secret>[\w.~+/-]{11,}[\w~+/-]=*)", is_random)],
    "basic": [Rule(r"[Bb](?i:asic)[ \t]{1,3}(?P<secret>[A-Za-z0-9+/]{8,}=*)", _is_basic_login)],
    "authorization": [
        Rule(r"[Aa](?i:uthorization[\"']?: ?[\"']?(?:token |bot |apikey )?)(?P<secret>[\w+/-]{20,}=*)", is_random)
    ],
    # In commands and code
    "sqlplus ": [_ORACLE_LOGIN],
    "thin:": [_ORACLE_LOGIN],
    "identified ": [Rule(r"[Ii](?i:dentified (?:with \w{1,40} )?by) (?![a-z]+\b[^;])" + _ARGUMENT, is_literal)],
    " -": [
        Rule(r" (?:-u|--user|-a|--auth) [\"']?[\w.@-]{1,80}:(?!\d+\s)(?P<secret>[^\s\"']{6,})", is_literal),
        Rule(r" (?:-u|--user) [\"']?(?P<secret>[\w-]{16,200}):[\"']?(?!\S)", is_random),
        Rule(r" -U [\"']?[\w\\/.-]{1,80}%(?P<secret>[^\s\"']{3,})", is_literal),
    ],
    " -p": [
        Rule(r"(?:mysql|mariadb|7z|rar )[^\n|;]{0,200}? -p" + _ARGUMENT, is_literal),
        Rule(rf"(?:{_WITH_PASSWORD_FLAG}) (?:[^\n|;&]{{0,200}}? )??-[pP] (?!\d+[:\s])" + _ARGUMENT, is_literal),
    ],
    "redis-cli ": [Rule(r"redis-cli [^\n|;]{0,200}?-a " + _ARGUMENT, is_literal)],
    "ldap": [Rule(r"ldap\w{1,9} [^\n|;]{0,200}?-w " + _ARGUMENT, is_literal)],
    "htpasswd": [Rule(r"htpasswd -\w{0,4}b\w{0,4} (?:\S*[/.]\S* )?\S+ " + _ARGUMENT, is_literal)],
    "echo ": [_PIPED_IN],
    "printf ": [_PIPED_IN],
    # The one word that answers an agent's question for it
    '?") ': [Rule(r"[Ww]hat[^\n?]{0,40}pass(?:word|phrase)[^\n?]{0,40}\?\"\) (?P<secret>\S{6,64})\Z", _is_no_reply)],
}

_COOKIE_LINE = lazy(r"(?:[Cc](?i:ookie)|curl [^\n]{0,200}? -b(?= ))[^\n]*")
_COOKIE = lazy(r"""(?<=[ ;"'])[\w.-]{1,60}+=(?P<secret>[^\s;"'\[]{12,}+)""")


def spans_in(text: str) -> Iterator[Span]:
    """Where each secret starts and ends. They may overlap."""
    lowered = text.lower()
    for cue, rules in _RULES_BY_CUE.items():
        if cue in lowered:
            for rule in rules:
                yield from _spans_by(rule, text)
    for run in _LONG_RUN.finditer(text):
        for rule in _TOKENS:
            for start, end in _spans_by(rule, run[0]):
                yield run.start() + start, run.start() + end
    if "cookie" in lowered or "curl " in lowered:
        yield from _cookies_in(text)


def _cookies_in(text: str) -> Iterator[Span]:
    for line in _COOKIE_LINE.finditer(text):
        for cookie in _COOKIE.finditer(text, *line.span()):
            if is_random(cookie["secret"]):
                yield cookie.span("secret")


def _spans_by(rule: Rule, text: str) -> Iterator[Span]:
    for match in _compiled(rule.pattern).finditer(text):
        group = match.re.groupindex.get("secret", 0)
        if rule.check is None or rule.check(match[group]):
            yield match.span(group)


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.ASCII)
