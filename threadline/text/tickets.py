"""Ticket keys such as ABC-123. A key joins work, so whatever else has that shape is left out."""

import re

# Standards, algorithms, models, licences, chips and units.
_NOT_PROJECTS = """
UTF UCS SHA SHA2 SHA3 MD CRC AES DES RSA DSA ECDSA HMAC PKCS FIPS NIST SP TLS SSL HTTP HTTPS IPV OAUTH BASE ASCII LATIN
ISO IEC IEEE ANSI ECMA ES ITU RFC BCP PEP JEP JSR KIP EIP ERC BIP ADR CVE CWE GHSA RUSTSEC PYSEC OWASP SOC WCAG PCI DIN
GPT CLAUDE OPUS SONNET HAIKU GEMINI GEMMA LLAMA QWEN MISTRAL PHI GROK GLM BERT RESNET VGG YOLO CIFAR DALL FLUX
GPL LGPL AGPL MPL EPL BSD APACHE CC CC0 BY SA COVID SARS COV UTC GMT CET EST PST EPSG WGS CP WINDOWS KOI8 EUC
X86 ARM ARM64 AMD64 AVX SSE RTX GTX USB DDR RS MPEG MP BM25 INT UINT FLOAT FP BF JDK JAVA PYTHON NODE PHP RHEL
UBUNTU DEBIAN CENTOS MACOS IOS TOP TIER LEVEL PHASE STEP STAGE PART DAY WEEK ROUND OPTION LINE PAGE FY Q1 Q2 Q3 Q4 H1 H2
PR MR ISSUE WIP TODO ERROR ERR ORA SQLSTATE EAST WEST NORTH SOUTH CENTRAL USD EUR GBP YYYY MM DD
""".split()
# In a branch's name, these come before a number without naming a project.
_BRANCH_WORDS = """
FIX FIXES BUG BUGFIX HOTFIX FEAT FEATURE PATCH RELEASE RELEASES REL RC VERSION VER BETA ALPHA ISSUES GH PULL TICKET TASK
STORY SPRINT CHORE DOCS TEST TESTS TRY TAKE ATTEMPT DRAFT TMP TEMP BACKUP OLD NEW COPY BRANCH MAIN MASTER DEVELOP STABLE
REVERT BACKPORT MERGE REBASE REVIEW UPDATE UPGRADE BUMP MIGRATE MIGRATION REFACTOR CLEANUP EXPERIMENT EXP SPIKE DEMO
WORK WORKTREE WT AGENT WORKER SESSION RUN BATCH ITERATION MILESTONE CHAPTER LESSON ADD USE DROP REMOVE HANDLE RETURN
SUPPORT RETRY LOGIN SHUTDOWN TIMEOUT STATUS PORT TO REACT VUE ANGULAR NEXT NEXTJS DJANGO RAILS RUBY GO PY
POSTGRES PG MYSQL
ANDROID DOTNET SPRING LARAVEL WEBPACK VITE ESLINT TAILWIND BOOTSTRAP TYPESCRIPT PYDANTIC NUMPY SVELTE
JAN FEB MAR APR MAY JUN JUL AUG SEP OCT NOV DEC
""".split()
_BOT_BRANCHES = ("dependabot/", "renovate/", "snyk-", "release-please", "gh-readonly-queue/")
_DIGITS = "0123456789"
_KEY = r"(?<![A-Za-z0-9])([A-Za-z][A-Za-z0-9]{1,9})-([1-9][0-9]{0,6})(?![A-Za-z0-9]|\.[0-9x](?![a-z]))"


def ticket_keys(text: str, *, branch: bool = False) -> list[str]:
    """The keys in the text, upper-cased, in order, each once. Lower case counts only in a branch's name."""
    if branch and any(bot in text for bot in _BOT_BRANCHES):
        return []
    keys = {}
    for found in re.finditer(_KEY, text):
        project, number = found.groups()
        before, after = text[max(0, found.start() - 12) : found.start()], text[found.end() : found.end() + 6]
        if project.upper() in _NOT_PROJECTS or _is_hex_or_range(project, after) or _goes_on_in_numbers(after):
            continue
        if project.isupper() or (branch and _names_a_project(project, number, before)):
            keys[f"{project.upper()}-{number}"] = True
    return list(keys)


def _is_hex_or_range(project: str, after: str) -> bool:
    """A piece of a UUID, lines `L10-20`, or the `A-Z0-9` of a pattern."""
    if project[1:].isdigit():
        return True
    is_hex = not project.upper().strip(_DIGITS + "ABCDEF")
    return is_hex and len(project) in (4, 8) and (not project.isalpha() or after.startswith("-"))


def _goes_on_in_numbers(after: str) -> bool:
    """A date or a version, as in `backup-2026-07-31`; `ABC-12-2fa` and `ABC-12-404-page` are still tickets."""
    digits = len(after[1:]) - len(after[1:].lstrip(_DIGITS))
    return after.startswith("-") and digits in (1, 2) and not after[1 + digits : 2 + digits].isalpha()


def _names_a_project(project: str, number: str, before: str) -> bool:
    """A lower-case key opens a part of the name, or follows `fix-`: `show-last-30-days` holds none."""
    if project.upper() in _BRANCH_WORDS or not project.isalpha() or len(project) > 8:
        return False
    if len(number) == 4 and 2015 <= int(number) <= 2039:
        return False
    previous = before.replace("_", "-").rpartition("/")[2].rstrip("-").rpartition("-")[2]
    return previous in ("", "feat", "feature", "bug", "bugfix", "hotfix", "chore", "wip", "worktree") or (
        len(project) <= 4 and len(number) >= 2 and (previous == "fix" or previous.isdigit())
    )
