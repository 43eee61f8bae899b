"""Finds credentials in text. A false hit loses someone's words, so each rule wants a known shape or a telling name.

Every pattern has cues: it is compiled only when the text holds one. Every pattern is linear: a run that can
still fail after it is read is bounded, or starts only where its own characters do.
"""

from __future__ import annotations

from threadline.text.secret_values import is_literal, is_random, is_secret_value

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from re import Match

    Rule = tuple[str, str, Callable[[Match[str]], bool] | None]

MASK = "[secret]"

_START = r"(?<![A-Za-z0-9])"
_GAP = r"(?:\s|\\[rn]){0,40}+"  # a key inside a JSON string has its line breaks escaped
_BREAK = r"[ \t]{0,8}(?:\r?\n|\\r\\n|\\n)[ \t]{0,40}"
_KEY_LABEL = r"[A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)? ?-{4,5}"
_KEY_END = rf"{_GAP}(?:[A-Za-z0-9+/=]{{1,80}}{_GAP}){{0,2}}-{{4,5}} ?END {_KEY_LABEL}"
_PRIVATE_KEY = (
    rf"-{{4,5}} ?BEGIN {_KEY_LABEL}(?:{_GAP}(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\]{{0,80}}+){{0,4}}"
    rf"(?:(?:{_GAP}[A-Za-z0-9+/=]{{16,}})+(?:{_KEY_END}|{_BREAK}[A-Za-z0-9+/=]{{1,15}}\Z)?"
    rf"|{_KEY_END}|{_GAP}(?:MI|b3B)[A-Za-z0-9+/=]*)"
)
_NAMES = "password passwd passphrase pwd _pass secret token _key -key apikey accesskey accountkey privatekey _auth"
_ASSIGNMENT = (
    r"(?P<name>(?i:pass(?:word|wd|phrase)|pwd|_pass|_auth|token|secret(?:[_-]?key(?:_base)?)?"
    r"|(?:api|access|account|private|signing|encryption|master|license|auth|app)[_-]?key))"
    r"(?:\\?[\"']\]?)?(?P<sign>[ \t]{0,3}(?:=>|:=|=|:)[ \t]{0,3})(?P<quote>\\?[\"'`])?"
    r"(?P<secret>(?(quote)[^\s\"'`\\]+|(?:[^\s\"'`\\,;&]|&(?![\w-]{1,40}=))*[^\s\"'`\\,;&.)}]))"
)


def _is_assigned_secret(found: Match[str]) -> bool:
    before = found.string[max(0, found.start() - 20) : found.start()]
    return is_secret_value(found["secret"], before, found["name"], found["sign"], quoted=bool(found["quote"]))


def _looks_random(found: Match[str]) -> bool:
    return is_random(found["secret"])


def _is_literal(found: Match[str]) -> bool:
    return is_literal(found["secret"])


def _is_basic_login(found: Match[str]) -> bool:
    from binascii import a2b_base64

    try:
        login = a2b_base64(found["secret"] + "==").decode()
    except ValueError:
        return False
    return ":" in login and login.isprintable()


# Cues (lower case), the pattern, and a last check. The group `secret`, or else the whole match, is masked.
_RULES: tuple[Rule, ...] = (
    ("-begin -\tbegin", _PRIVATE_KEY, None),
    ("sk-ant-", r"sk-ant-[a-z]{2,8}\d\d-[\w-]{8,}", None),
    ("sk-ant- sk-proj- sk-svcacct- sk-admin- sk-or-", _START + r"sk-(?:ant|proj|svcacct|admin|or)-[\w-]{32,}", None),
    ("sk-", _START + r"sk-(?:[a-z0-9]{2,8}-){0,2}[A-Za-z0-9]{20}[\w-]*", None),
    ("ghp_ gho_ ghu_ ghs_ ghr_ github_pat_", r"gh[pousr]_[A-Za-z0-9]{20,}|github_pat_[A-Za-z0-9]{20}\w*", None),
    (
        "glpat- gldt- glrt- glptt- glcbt-",
        r"gl(?:pat|dt|rt|ptt|cbt)-[\w-]{20,}(?:\.[0-9a-z]{2}\.[0-9a-z]{9})?",
        None,
    ),
    ("akia asia", _START + r"A[KS]IA[A-Z0-9]{16}(?![A-Za-z0-9])", None),
    ("aiza ya29. gocspx-", _START + r"(?:AIza[\w-]{30,}|ya29\.[\w.-]{20,}[\w-]|GOCSPX-[\w-]{20,})", None),
    ("xox xapp-", r"(?:xoxe\.)?(?:xox[abceprs]|xapp)-\d[A-Za-z0-9-]{9,}", None),
    ("hooks.slack.com", r"hooks\.slack\.com/(?:services|workflows|triggers)/(?P<secret>[A-Za-z0-9/]{20,})", None),
    ("/api/webhooks/", r"discord(?:app)?\.com/api/webhooks/\d{1,24}/(?P<secret>[\w-]{30,})", None),
    ("k_live_ k_test_ whsec_", _START + r"(?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9]{16,}", None),
    ("npm_ hf_ gsk_", _START + r"(?:npm|hf|gsk)_[A-Za-z0-9]{30,}", None),
    ("pypi-age", r"pypi-AgE[\w-]{20,}", None),
    ("_v1_ shpat_ shpss_ lin_api_", _START + r"(?:do[por]_v1|shpat|shpss|lin_api)_[A-Za-z0-9]{32,}", None),
    ("sg.", _START + r"SG\.[\w-]{20,24}\.[\w-]{39,}", None),
    ("age-secret-key-", r"AGE-SECRET-KEY-1[A-Z0-9]{20,}", None),
    ("eyj", r"(?<![\w-])eyJ[\w-]{8,}+\.[\w-]{8,}(?:\.[\w-]+){0,3}", None),
    ("://", r"://[^\s:/@\[]{0,200}+:(?!\d{1,5}[?#,\"'])(?P<secret>[^\s/\"<>]{1,300})@(?=[\w\[])", _is_literal),
    # A Base64 password has slashes. Unlike a path, it follows no port, and has a capital or a digit.
    ("://", r"://[\w.-]{0,200}+:(?!\d{0,5}/)(?=[^@]{0,99}[A-Z0-9])(?P<secret>[\w+=/-]{1,300}+)@(?=\w)", _is_literal),
    ("bearer", r"(?i:bearer)[ \t]{1,3}(?P<secret>[\w.~+/-]{11,}[\w~+/-]=*)", _looks_random),
    ("basic\t", r"(?i:basic)[ \t]{1,3}(?P<secret>[A-Za-z0-9+/]{8,}=*)", _is_basic_login),
    (
        "authorization",
        r"(?i:authorization[\"']?: ?[\"']?(?:token |bot |apikey )?)(?P<secret>[\w+/-]{20,}=*)",
        _looks_random,
    ),
    ("curl\t", r" (?:-u|--user) [\"']?[\w.@-]{1,80}:(?!\d+\s)(?P<secret>[^\s\"']{6,})", _is_literal),
    (
        "key= sig= signature= auth=",
        r"[?&](?i:key|sig|auth|(?:x-amz-|x-goog-)?signature)=(?P<secret>[\w%+/=-]{20,})",
        _looks_random,
    ),
    ("--password --token --api-key", r"--(?:password|token|api-key) [\"']?(?P<secret>[^\s\"']{8,})", _looks_random),
)
_CUES = " ".join(cues for cues, _, _ in _RULES).split(" ")


def scrub(text: str) -> tuple[str, int]:
    """The text with each key, token, private key or URL password replaced by `[secret]`, and how many."""
    total = 0
    for _ in range(4):  # a mask can uncover the start of a secret that was glued to the one before
        text, count = _scrub_once(text)
        total += count
        if not count:
            break
    return text, total


def _scrub_once(text: str) -> tuple[str, int]:
    lowered = text.lower().replace(" ", "\t")  # so that a cue can hold a space
    total = 0
    for cues, pattern, check in _RULES if any(map(lowered.__contains__, _CUES)) else ():
        if any(cue in lowered for cue in cues.split(" ")):
            text, count = _mask(text, pattern, check)
            total += count
    if _may_assign(lowered):
        text, count = _mask(text, _ASSIGNMENT, _is_assigned_secret)
        total += count
    return text, total


def _may_assign(lowered: str) -> bool:
    """Prose about tokens and passwords is common, and should not pay for the largest pattern."""
    names = [name for name in _NAMES.split() if name in lowered]
    if not names:
        return False
    for mark in "\t\"'\\]":
        lowered = lowered.replace(mark, "")
    return any(name + sign in lowered for name in (*names, "key", "_base") for sign in ":=")


def _mask(text: str, pattern: str, check: Callable[[Match[str]], bool] | None) -> tuple[str, int]:
    import re

    kept, position = [], 0
    for found in re.finditer(pattern, text, re.ASCII):
        if check is None or check(found):
            start, end = found.span("secret" if "secret" in found.re.groupindex else 0)
            kept.append(text[position:start])
            position = end
    return MASK.join([*kept, text[position:]]), len(kept)
