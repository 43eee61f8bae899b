"""Times as people type them, in this machine's zone."""

import re
from datetime import datetime, timedelta

from threadline.system import clock
from threadline.text import times
from threadline.text.errors import UsageError

_DAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_MONTHS = "january february march april may june july august september october november december"
_UNITS = {"seconds": 1, "secs": 1, "minutes": 60, "mins": 60, "hours": 3600, "hrs": 3600, "days": 86400}
_UNITS |= {"weeks": 7 * 86400, "wks": 7 * 86400, "months": 30 * 86400, "years": 365 * 86400}
_SPAN = r"(\d+(?:\.\d+)?|an?(?= ))\s*([a-z]+)\s*"
_CLOCK = r"(?:^|\s)(?:at\s+)?(?:(\d{1,2}):(\d\d)\s*([ap]m)?|(\d{1,2})\s*([ap]m)|(noon))$"


def typed_time(text: str, *, past: bool = False) -> str:
    """The stamp for `3d`, `friday`, `tomorrow 9am`, `5 jan`, or an ISO date or time. A day means its start.

    What could lie either side of now is taken to lie ahead, or with `past` behind.
    """
    words = " ".join(text.lower().replace(",", " ").split())
    now = times.seconds(clock.now())
    try:
        if span := _span(words.removeprefix("in ").removeprefix("+").removesuffix(" ago")):
            return times.stamp(now - span if past or words.endswith("ago") else now + span)
        if re.fullmatch(r"\d{9,13}", words) and (instant := times.read_logged(words)):
            return instant
        return times.stamp(_moment(words, datetime.fromtimestamp(now), -1 if past else 1).timestamp())
    except (ValueError, OverflowError, OSError):
        unclear = " (day and month could be either way round)" if re.match(r"\d\d?[/.]\d\d?[/.]", words) else ""
        hint = "write it as 3d, 2h, friday, 'tomorrow 9am', 2027-01-31 or '2027-01-31 18:00'"
        raise UsageError(f"{text[:60]!r} is not a clear time{unclear}", hint) from None


def _span(words: str) -> float:
    if len(words) > 60 or not re.fullmatch(f"(?:{_SPAN})+", words):
        return 0
    total = 0.0
    for number, unit in re.findall(rf"(?<![\d.]){_SPAN}", words):
        if not (size := next((size for name, size in _UNITS.items() if name.startswith(unit)), 0)):
            return 0
        total += size * (1 if number.startswith("a") else float(number))
    return total


def _moment(words: str, now: datetime, direction: int) -> datetime:
    try:
        return datetime.fromisoformat(re.sub(r" ?(utc|z)$", "Z", words.replace("/", "-")).upper().replace(" +", "+"))
    except ValueError:
        pass
    if words == "now":
        return now
    if not words:
        raise ValueError
    found = re.search(_CLOCK, words)
    day = _day(words[: found.start()] if found else words, now, direction)
    if not found:
        return day
    hour, half = int(found[1] or found[4] or 12), found[3] or found[5]
    if half and hour > 12:
        raise ValueError
    moment = day.replace(hour=hour % 12 + 12 * (half == "pm") if half else hour, minute=int(found[2] or 0))
    on_the_wrong_side = not found.start() and (moment - now).total_seconds() * direction < 0
    return moment + timedelta(days=direction) if on_the_wrong_side else moment


def _day(words: str, now: datetime, direction: int) -> datetime:
    today = now.replace(hour=0, minute=0, second=0, microsecond=0)
    named = {"today": 0, "tomorrow": 1, "yesterday": -1, "next week": 7, "last week": -7}
    if not words or words in named:
        return today + timedelta(days=named.get(words, 0))
    name = re.sub(r"^(next|last|this|on) ", "", words)
    for number, weekday in enumerate(_DAYS):
        if len(name) >= 3 and weekday.startswith(name):
            return today + timedelta(days=direction * ((number - today.weekday()) * direction % 7 or 7))
    parts = re.fullmatch(r"(?:(\d\d?)\w{0,2} ([a-z]{3,})|([a-z]{3,}) (\d\d?)[a-z]{0,2})(?: (\d{4}))?", name)
    if not parts:
        return datetime.fromisoformat(name)
    month = [month.startswith(parts[2] or parts[3]) for month in _MONTHS.split()].index(True) + 1
    day = datetime(int(parts[5] or today.year), month, int(parts[1] or parts[4]))
    return day if parts[5] or (day - today).days * direction >= 0 else day.replace(year=day.year + direction)
