"""Finds credentials in text. A false hit loses someone's words, so each rule wants a known shape or a telling name.

Every pattern has cues: it is compiled only when the text holds one. Every pattern is linear: a run that can
still fail after it is read is bounded, or starts only where its own characters do.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from itertools import accumulate, pairwise
from re import Match

from threadline.text.secret_values import is_generated, is_literal, is_random

Rule = tuple[str, str, Callable[[Match[str]], bool] | None]

MASK = "[secret]"
_SHORTEST_TOKEN = 20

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
_LABELS = """
pass pw pwd psk pin cred login secret token key auth pat salt sessionid appid getconnection
kennwort contraseña senha wachtwoord пароль 密 パスワード 비밀번호
"""
_LEADS_TO_A_VALUE = (
    *"(=:：|>\"'`“是は",
    *(f"\t{verb}\t" for verb in ("is", "was", "to", "ist", "es", "est")),
)
_ODD = set("0123456789!@#$%^&*")
_ARGUMENT = r"(?P<quote>[\"'])?(?P<secret>(?(quote)[^\n]{3,200}?(?=(?P=quote))|[^\s\"'`-][^\s`]{2,200}))"
_WITH_PASSWORD_FLAG = "sshpass|mongo\\w{0,8}|login|sqlcmd|bcp|zip|unzip|mosquitto_[ps]ub|cqlsh|cypher-shell|ipmitool"
# Tokens that begin with their maker's mark, each with the least that follows it.
_PREFIXES = {
    16: "dckr_pat_ hvs. hvb. sq0atp- sq0csp- PMAK- NRAK- pul- rubygems_ sbp_ sb_secret_ glsa_ glc_ figd_ tskey- rnd_",
    24: "ATATT ATBB dapi dp.pt. dp.st. sntrys_ sntryu_ xkeysib- pscale_tkn_ pscale_pw_ nfp_ fo1_ ntn_",
    32: "r8_ pplx- xai-",
    30: "AKCp key- secret_ shpca_ shppa_ HRKU- ops_eyJ cmVmd lsv2_ pcsk_ re_ EAA sl. LTAI fm2_ tvly-",
    36: "nvapi- CFPAT- pat-na1-",
}


def _looks_random(found: Match[str]) -> bool:
    return is_random(found["secret"])


def _is_a_cookie(found: Match[str]) -> bool:
    line = found.string[max(0, found.start() - 2000) : found.start()].rpartition("\n")[2].lower()
    return ("cookie" in line or ("curl " in line and " -b " in line)) and is_random(found["secret"])


def _has_a_random_end(found: Match[str]) -> bool:
    return is_random(found[0][-16:]) and not found[0].isalpha() and is_random(found[0])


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
    ("://", r"://(?P<secret>[\w.~%-]{10,300}+)(?::(?:x-oauth-basic)?)?@(?=\w)", _looks_random),
    ("@tcp(", r"\w:(?P<secret>[^\s:]{3,100})@tcp\(", _is_literal),
    ("sqlplus jdbc:oracle", r"(?:sqlplus |thin:)\w{1,40}/(?P<secret>[^\s@]{3,100})", _is_literal),
    (":5432:", r":5432:[\w*-]{1,64}:[\w*-]{1,64}:(?P<secret>\S{3,200})", _is_literal),
    ("identified\t", r"(?i:identified (?:with \w{1,40} )?by) " + _ARGUMENT, _is_literal),
    (
        "curl\t http\t https\t",
        r" (?:-u|--user|-a|--auth) [\"']?[\w.@-]{1,80}:(?!\d+\s)(?P<secret>[^\s\"']{6,})",
        _is_literal,
    ),
    ("curl\t", r" (?:-u|--user) [\"']?(?P<secret>[\w-]{16,200}):[\"']?(?!\S)", _looks_random),
    ("mysql mariadb 7z\t", r"(?:mysql|mariadb|7z)[^\n|;]{0,200}? -p" + _ARGUMENT, _is_literal),
    ("\t-p\t", rf"\b(?:{_WITH_PASSWORD_FLAG}) (?:[^\n|;&]{{0,200}}? )??-[pP] (?!\d+[:\s])" + _ARGUMENT, _is_literal),
    ("redis-cli ldap", r"(?:redis-cli [^\n|;]{0,200}?-a|ldap\w{1,9} [^\n|;]{0,200}?-w) " + _ARGUMENT, _is_literal),
    ("smbclient", r" -U [\"']?[\w\\/.-]{1,80}%(?P<secret>[^\s\"']{3,})", _is_literal),
    ("htpasswd\t-", r"htpasswd -\w{0,4}b\w{0,4} (?:\S*[/.]\S* )?\S+ " + _ARGUMENT, _is_literal),
    (
        "-stdin --with-token sudo\t-s chpasswd",
        rf"(?:echo|printf) (?:-n )?{_ARGUMENT}[\"']? ?\|[^\n|]{{0,200}}(?:-stdin|--with-token|sudo -S|chpasswd)",
        _is_literal,
    ),
    ("cookie \t-b\t", r"""(?<=[ ;"'])[\w.-]{1,60}+=(?P<secret>[^\s;"'\[]{12,}+)""", _is_a_cookie),
    (":aa", r"(?<!\d)\d{8,10}:AA[\w-]{30,}", None),
    ("q~", r"(?<![\w~.-])[\w~.-]{3}\dQ~[\w~.-]{31,34}", None),
    ("discord bot\t", r"(?<![\w-])[MNO][\w-]{23,27}\.[\w-]{6}\.[\w-]{27,}", None),
    *(
        (
            marks.lower(),
            rf"{_START}(?:{marks.replace('.', '[.]').replace(' ', '|')})[\w.=+/-]{{{least},}}(?<!\.)",
            _has_a_random_end,
        )
        for least, marks in _PREFIXES.items()
    ),
    (
        "key= sig= signature= auth=",
        r"[?&](?i:key|sig|auth|(?:x-amz-|x-goog-)?signature)=(?P<secret>[\w%+/=-]{20,})",
        _looks_random,
    ),
)
_WITH_CUES = [(cues.split(" "), pattern, check) for cues, pattern, check in _RULES]
_FOR_SHORT_WORDS = [rule for rule in _WITH_CUES if rule[2] is not _has_a_random_end]


def scrub(text: str) -> tuple[str, int]:
    """The text with each key, token, private key or URL password replaced by `[secret]`, and how many."""
    total = 0
    for _ in range(25):  # a mask can uncover the start of a secret that was glued to the one before
        text, count = _scrub_once(text)
        total += count
        if not count:
            break
    return text, total


def _scrub_once(text: str) -> tuple[str, int]:
    lowered = text.lower().replace(" ", "\t")  # so that a cue can hold a space
    long_words = [word for word in text.split() if len(word) >= _SHORTEST_TOKEN]
    spans: list[tuple[int, int]] = []
    for cues, pattern, check in _WITH_CUES if long_words else _FOR_SHORT_WORDS:
        if any(map(lowered.__contains__, cues)):
            spans += _spans_of(text, pattern, check)
    for word in {word.strip("\"'`*.,()") for word in long_words}:
        spans += _places_of(word, text) if is_generated(word) else []
    if not spans and _has_a_labelled_value(lowered):  # the next pass comes to it, once the surer rules have masked
        from threadline.text.secret_labels import spans_in

        spans += spans_in(text)
    kept, position = [], 0
    for start, end in sorted(spans):
        kept += [text[position:start]] if start >= position else []
        position = max(position, end)
    return MASK.join([*kept, text[position:]]), len(kept)


def _has_a_labelled_value(lowered: str) -> bool:
    """Prose about tokens and passwords is common, and should not pay for the largest pattern."""
    for label in filter(lowered.__contains__, (*_LABELS.split(), "in\twith")):
        parts = lowered.split(label)
        for before, after in pairwise(parts):
            if len(label) < 4 and label.isascii() and after[:1].isalpha():
                continue  # it is inside a word
            odd_words = (word for word in f"{before[-60:]} {after[:120]}".split() if len(word) > 6)
            if any(mark in after[:60] for mark in _LEADS_TO_A_VALUE) or any(set(word) & _ODD for word in odd_words):
                return True
    return False


def _places_of(word: str, text: str) -> list[tuple[int, int]]:
    ends = accumulate(len(part) + len(word) for part in text.split(word)[:-1])
    return [(end - len(word), end) for end in ends]


def _spans_of(text: str, pattern: str, check: Callable[[Match[str]], bool] | None) -> list[tuple[int, int]]:
    matches = (found for found in re.finditer(pattern, text, re.ASCII) if check is None or check(found))
    return [found.span("secret" if "secret" in found.re.groupindex else 0) for found in matches]
