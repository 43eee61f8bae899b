"""How much a word looks like a password or a key, with nothing around it to go by."""

import re
from collections.abc import Iterator
from enum import IntEnum
from functools import lru_cache

from threadline.text import secret_values as values
from threadline.text.patterns import lazy
from threadline.text.strings import MASK


class Look(IntEnum):
    ORDINARY = 0
    HASH = 1  # a commit's hash or a UUID, which some services also hand out as keys
    NAME = 2  # `gravel-piano-sunset`: more often a branch, a host or a variable than a password
    DOUBTFUL = 3  # `Invoice2026`: as often the one as the other
    SECRET = 4  # `Sunflower88!`


_SHORTEST, _LONGEST_PASSWORD, _LONGEST_KEY = 6, 64, 2000
_HEX = lazy(r"(?:0x|\+)?([0-9a-f]+|[0-9A-F]+)")
_UUID = lazy(r"(?i)[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_GROUPS = lazy(r"(?:[A-Z0-9]{1,12}-){1,3}[A-Z0-9]{4,8}(?:-[A-Z0-9]{2,8})*|[^\W_]{4,6}(?:-[^\W_]{4,6})+")
_KEY = lazy(r"[A-Za-z0-9+/_.-]+={0,2}")
_BASE64 = lazy(r"(?=.*[+/])[A-Za-z0-9+/]{24,}={0,2}")
_PUBLIC_ID = lazy(
    r"""(?x)
      (?:toolu|srvtoolu|msg|req|resp|call|chatcmpl|run|file|ses|cus|sub|pi|ch|in|evt|price|prod|acct|org|user|dpl)[_-]
      [A-Za-z\d_]{14,}                                  # an id that names its kind
    | [A-Z]{1,4}_k[gw][\w-]+ | MD[A-Za-z\d]{10,}=*      # GitHub's
    | 0[0-9A-HJKMNP-TV-Z]{25} | [0-9A-HJKMNP-TV-Z]{10}  # a ULID, and an entry's id
    | [UCDGT]0[0-9A-Z]{7,9}                             # Slack's
    | (?:sha\d+|GHSA|CVE)-.* | [Ss]ecp\d+[kr]1 | (?:Test|Benchmark)[A-Z_][A-Za-z_].{8,}
    """
)
_TECHNICAL = lazy(
    r"""(?x)
      [A-Z][A-Z\d]*(?:_[A-Z\d]+)+ | [A-Z][A-Z\d]+-\d+(?:-[A-Za-z]+\d?)*     # a constant or a ticket
    | [a-z]{2,5}-\d{1,5}(?:-[a-z]+)* | [a-z\d-]+-[a-z]\d[a-z\d]{2}          # a ticket's branch, or a thread's id
    | (?:.*[-_])?(?=[a-f]*\d)[0-9a-f]{7,16}(?:-.*)?                         # a name with a short hash in it
    | (?:[a-z\d-]*-)?(?:prod|staging|dev|qa|east|west|central)(?:-[a-z\d-]*|\d\d?)      # a host
    | [^!$]*\d\.[\dx][^!$]* | [^A-Z]*@(?:v?\d\d?|latest|next|[0-9a-f]{7,40})  # a version
    | .*\d{4}-\d\d-\d\d.* | (?:.*[-_.])?20\d\d[01]\d[0-3]\d[\w.-]* | \d\dZ.*      # a date
    | (?!(?:[a-z]{4,}\.){3})[\w.@+*~$-]*[^.]\.[a-z]{1,5}\d?(?:\#[\w-]+)?    # a file or a host
    | [\w.+-]+@[a-z\d-]+(?:\.[a-z\d-]+)+!?                                  # a mail address
    | (?:[a-z\d._-]+|[A-Z]+|Issue|Bug|Ticket)\#\d{1,3} | \#[a-z_-]+\d* | HEAD[~^@].* | [0-9a-f]{7,40}[~^].*
    | (?>.*(?:\.[*+?]|[*?]\.|-\*|\#_|&&|\+\+|\.\.|U\+|%[0-9][0-9A-F].*%[0-9][0-9A-F])).*    # a pattern
    | \d+[*+][A-Za-z_.]+ | [a-z_]+[*+]\d                                    # a sum or a product
    | V\d+__\w+ | [a-z]+\d\.(?:[A-Z][a-z]+)+                                # a migration, or a variable's field
    | u00[0-9a-f]{2}.* | \d\d?m[A-Z].*                                      # what follows an escape
    """
)
# Digits that belong to a name: `Float64`, `Http404`, `UserV2`, `Llama-70B`.
_TECHNICAL_DIGITS = lazy(
    r"""(?x)
      (?<!\d)(?:16|32|64|128|256|384|512|1024|2048|4096|25519|8601|3339|1252|8859|200|40[0134]|429|50[0239]|365)(?!\d)
    | (?i:http|sha|md|oauth|utf|ipv|ec|mp|web|sqlite)\d(?!\d) | (?i:python3\d+|h26\d|chacha20|poly1305)
    | (?i:claude|sonnet|opus|haiku|gpt|gemini|gemma|llama|qwen|ubuntu|android|ios)-?\d+
    | (?i:e2e|i18n|l10n|a11y|k8s|b2b|p2p|2fa)
    | (?:V|(?<![A-Za-z])v|-[A-Z]|S(?=3[A-Z]))\d(?!\d) | (?<![A-Za-z\d])\d+[BKMbk](?![A-Za-z\d])
    """
)
_CAPITALISED_AND_SEPARATED = lazy(r"(?:[A-Z][a-z]{2,}[._-]){2,}\d+|[A-Z][a-z]{4,}_\d+[a-z]?")  # as no code is written
_KEYBOARD_WALK = lazy(r"(?i)[a-z@!._]123|123456|qwer|asdf|zxcv|1q2w|1qaz|zaq1")
_IN_A_PATTERN = lazy(r"a-[fz]|A-[FZ]|0-9|\\[A-Za-z.]|[.*]\*|\.\.|\$[{(]|\[\d+[;m]|%[YHsd]|://|\d[:.]\d|^s/")
_RUN_OF_A_KIND = lazy(r"[A-Z]?[a-z]+|[A-Z]+|\d+|.")
_LETTERS_FOR = (str.maketrans("0134578@$!", "oieastbasi"), str.maketrans("0134578@$!", "oleastbasl"))
_LEET_WORD = lazy(r"[A-Z]?[a-z@$!0134578]+")
_DIGIT_AMONG_LETTERS = lazy(r"[A-Za-z][0134578@$!]{1,2}[a-z]")


@lru_cache(maxsize=4000)
def look_of(word: str) -> Look:
    if not _SHORTEST <= len(word) <= _LONGEST_KEY or len(set(word)) == 1 or not values.is_literal(word):
        return Look.ORDINARY
    if _UUID.fullmatch(word):
        return Look.HASH
    hexadecimal = _HEX.fullmatch(word)
    if hexadecimal:
        return _look_of_hex(hexadecimal[1])
    if _PUBLIC_ID.fullmatch(word) or values.is_a_setting(word):
        return Look.ORDINARY
    if len(word) > _LONGEST_PASSWORD or _BASE64.fullmatch(word):
        return _look_as_a_key(word)
    if _GROUPS.fullmatch(word) and are_random_groups(word.split("-")):
        return Look.SECRET if word.count("-") > 1 else Look.DOUBTFUL
    if _TECHNICAL.fullmatch(word):
        return Look.ORDINARY
    return max(_look_as_a_key(word), _look_as_a_password(word), _look_as_leet(word))


def are_random_groups(groups: list[str]) -> bool:
    """Whether they could make up a licence key, a recovery code or a 2FA seed."""
    usual_length = sorted(map(len, groups))[len(groups) // 2]
    alike = [group for group in groups if len(group) == usual_length]
    if len(alike) < max(2, len(groups) - 3) or len(set(groups)) == 1 or all(map(str.isdigit, groups)):
        return False
    words = [word for group in alike for word in values.words_in(group) if len(word) > 3]
    if sum(map(values.is_known, words)) * 3 > len(alike):
        return False
    mixed = sum(not group.isalpha() and not group.isdigit() for group in alike)
    if mixed:
        return mixed > 1 or len(alike) > 2
    letters = "".join(groups).lower()
    return len(alike) > 3 and sum(map(letters.count, "aeiou")) < len(letters) / 4


def _look_of_hex(digits: str) -> Look:
    if digits.isdigit() or len(set(digits)) < 6:
        return Look.ORDINARY
    return Look.SECRET if len(digits) in (32, 48) else Look.HASH


def _look_as_a_key(word: str) -> Look:
    """As a generator makes them: no words, and letters and digits in no order."""
    if not _KEY.fullmatch(word):
        return Look.ORDINARY
    if word.isalpha() and word.islower():
        is_unpronounceable = sum(map(word.count, "aeiouy")) <= len(word) / 4 and not values.is_english(word)
        return Look.DOUBTFUL if len(word) >= 12 and is_unpronounceable else Look.ORDINARY
    longest_run = max(re.split(r"[_.-]", word), key=len)
    if len(longest_run) < 7 or not _is_noise(longest_run):
        return Look.ORDINARY
    if _HEX.fullmatch(longest_run):
        return Look.DOUBTFUL if len(longest_run) >= 20 else Look.ORDINARY
    if _has_both_cases(longest_run) and not values.is_a_name(word):
        shortest = 8 if word.isalnum() and not word.isalpha() else 14
    else:
        shortest = 16
    if len(longest_run) >= shortest:
        return Look.SECRET
    return Look.DOUBTFUL if longest_run == word or _has_both_cases(longest_run) else Look.ORDINARY


def _is_noise(text: str) -> bool:
    """Whether too little of it reads as words for a person to have named anything so."""
    is_base32 = len(text) in (16, 26, 32) and text.isupper() and text.isalnum()
    if not is_base32 and not values.is_random(text):
        return False
    if is_base32 and text.isalpha():
        return sum(map(text.count, "AEIOU")) <= len(text) / 4
    return _readable_share(text) < 0.4


def _readable_share(text: str) -> float:
    return sum(len(word) for word in values.words_in(text) if _is_readable(word)) / len(text)


def _is_readable(word: str) -> bool:
    if len(word) > 2 and values.is_known(word):
        return True
    return len(word) > 4 and word.endswith(("er", "or")) and values.is_known(word[:-3])


def _look_as_a_password(word: str) -> Look:
    """As people make them: a word or two that have nothing to do with the work, a number, a symbol."""
    if "/" in word:
        return Look.ORDINARY
    words = [part for part in values.words_in(word) if len(part) > 2]
    has_a_symbol = any(symbol in word.lstrip("@#$&*+~") for symbol in values.SYMBOLS)
    numbers = re.findall(r"\d+", _TECHNICAL_DIGITS.sub(" ", word))

    if has_a_symbol and any(map(str.isdigit, word)):
        return _look_with_a_symbol(word, words)
    if numbers and words:
        return _look_with_a_number(word, words, max(numbers, key=len))
    if numbers and _KEYBOARD_WALK.search(word) and word != word.upper():
        return Look.DOUBTFUL
    if _has_both_cases(word) and any(symbol in word.strip(values.SYMBOLS) for symbol in "!#$%^@"):
        return Look.DOUBTFUL
    if len(words) > 1 and _share_about_work(words) <= 1 / 3:
        return Look.DOUBTFUL if has_a_symbol and word[0].isupper() else Look.NAME
    return Look.ORDINARY


def _look_with_a_symbol(word: str, words: list[str]) -> Look:
    if len(word) >= 8 and _has_both_cases(word):
        return Look.SECRET
    if word.endswith("*") and word.islower():
        return Look.ORDINARY
    if not words:
        return Look.DOUBTFUL if values.is_random(word) else Look.ORDINARY
    if len(word) >= 8 and _share_about_work(words) < 1 and any(symbol in word for symbol in "!$"):
        return Look.SECRET
    return Look.DOUBTFUL


def _look_with_a_number(word: str, words: list[str], number: str) -> Look:
    about_work = _share_about_work(words)
    is_a_counter = len(number) == 1 or number.startswith("00") or (number.startswith("0") and word.islower())
    if word.isupper():
        return Look.NAME
    if not is_a_counter and _is_too_odd_for_a_name(word, words, number):
        return Look.SECRET
    if about_work > 1 / 2 and _CAPITALISED_AND_SEPARATED.fullmatch(word):
        return Look.DOUBTFUL
    if about_work > 1 / 2 or max(map(len, words)) < 4:
        could_be_a_version = is_a_counter or int(number) < 30
        is_telling = len(number) > 2 or word[0].isupper()
        return Look.DOUBTFUL if is_telling and not could_be_a_version and len(words) < 3 else Look.NAME
    if not _has_both_cases(word):
        return _look_in_lower_case(word, words, is_a_counter)
    if len(word) < 9:
        return Look.DOUBTFUL
    if about_work == 0:
        return Look.DOUBTFUL if is_a_counter and len(words) == 1 else Look.SECRET
    could_be_code = word[0].islower() or "_" in word
    if is_a_counter and (could_be_code or word.isalnum()):
        return Look.DOUBTFUL
    return Look.DOUBTFUL if could_be_code and (len(words) > 2 or int(number) < 20) else Look.SECRET


def _is_too_odd_for_a_name(word: str, words: list[str], number: str) -> bool:
    """Even words of the trade are not named `monkey1234` or `tempAccess_0925`, though they are `SqlServer2019`."""
    if len(word) < 9 or len(words) > 2 or not word.rstrip("0123456789").strip("._-").isalpha():
        return False
    if number.startswith("123"):
        return len("".join(words)) > 5 and "-" not in word
    is_a_year = len(number) == 4 and number.startswith("20")
    return len(words) == 2 and _has_both_cases(word) and len(number) > 2 and not is_a_year


def _look_in_lower_case(word: str, words: list[str], is_a_counter: bool) -> Look:
    """Hosts, users and packages are named so too: `orion03`, `mlee84`, `psycopg2`."""
    if re.search(r"[-_][a-z]{1,2}\d", word):  # `deepseek-r1`
        return Look.NAME
    if is_a_counter:
        is_english = all(map(values.is_english, words)) and len(word) > 7
        return Look.DOUBTFUL if is_english and _share_about_work(words) == 0 else Look.NAME
    if word.isalnum() and len(words[0]) > 5 and (values.is_english(words[0]) or _KEYBOARD_WALK.search(word)):
        return Look.SECRET
    is_a_package = "-" in word and not any(map(values.is_english, words))
    return Look.NAME if is_a_package or word[0].isdigit() else Look.DOUBTFUL


def look_as_a_jumble(text: str) -> Look:
    """As a generated password with brackets or other punctuation in it: `k#9(Lm]2=qP`."""
    if not 10 <= len(text) <= _LONGEST_KEY or set(text).isdisjoint("!@#$%^&*"):
        return Look.ORDINARY
    if not any(map(str.isdigit, text)) or MASK in text or _IN_A_PATTERN.search(text):
        return Look.ORDINARY
    if sum(map(str.isalpha, text)) < len(text) / 3 or _readable_share(text) >= 0.3:
        return Look.ORDINARY
    changes = len(_RUN_OF_A_KIND.findall(text)) / len(text)
    if changes > 0.65:
        return Look.SECRET
    return Look.DOUBTFUL if changes > 0.5 and _has_both_cases(text) else Look.ORDINARY


def _share_about_work(words: list[str]) -> float:
    return sum(map(values.is_all_about_work, words)) / len(words)


def _has_both_cases(word: str) -> bool:
    return word not in (word.lower(), word.upper())


def _look_as_leet(word: str) -> Look:
    """Digits that stand for the letters of an English word, as in `S3cr3t` and `p@ssw0rd`."""
    length = max(map(len, _leet_readings(word)), default=0)
    if length > 4 and len(word) >= 8:
        return Look.SECRET
    return Look.DOUBTFUL if length else Look.ORDINARY


def _leet_readings(word: str) -> Iterator[str]:
    if not _DIGIT_AMONG_LETTERS.search(word):
        return
    for part in _LEET_WORD.findall(word):
        for spelling in (part, part.rstrip("0134578@$!")):
            if len(spelling) < 4 or not _DIGIT_AMONG_LETTERS.search(spelling):
                continue
            for letters in _LETTERS_FOR:
                reading = spelling.translate(letters).lower()
                if values.is_common(reading) or (len(reading) > 5 and values.is_english(reading)):
                    yield reading
