"""Instants. A *stamp* is UTC text of one fixed width, so stamps sort as the times they name."""

from __future__ import annotations

from datetime import UTC, datetime, timedelta

MINUTE, HOUR, DAY = 60, 3600, 86400
NEVER = "9999-12-31T23:59:59.999Z"
CLOCK_SLACK = 5 * MINUTE  # machines' clocks differ a little without anyone being wrong

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
parse = datetime.fromisoformat


def stamp(seconds: float) -> str:
    return _stamp_of(_EPOCH + timedelta(milliseconds=round(seconds * 1000)))


def seconds(instant: str) -> float:
    return datetime.fromisoformat(instant).timestamp()


def shifted(instant: str, by_seconds: float) -> str:
    try:
        return stamp(seconds(instant) + by_seconds)
    except OverflowError:
        return NEVER if by_seconds > 0 else instant


def is_future(instant: str, now: str) -> bool:
    return instant > now and instant > shifted(now, CLOCK_SLACK)


def age(instant: str | None, now: str) -> float | None:
    """Seconds since `instant`, never negative; None when it is unknown or in the future."""
    if not instant or is_future(instant, now):
        return None
    return max(0.0, seconds(now) - seconds(instant))


def read_logged(value: object) -> str | None:
    """The stamp for a time as logs hold them, or None. No zone means UTC; a bare date is the end of its day."""
    try:
        if isinstance(value, int | float) and not isinstance(value, bool):
            return _from_epoch(value)
        return _from_text(value.strip().upper()) if isinstance(value, str) else None
    except (ValueError, OverflowError):
        return None


def _from_epoch(number: float) -> str | None:
    if number < 1e8:  # before 1973: more likely a year or 20260731 than an instant
        return None
    while number >= 1e11 and number != float("inf"):  # milli-, micro- or nanoseconds
        number /= 1000
    return stamp(number)


def _from_text(text: str) -> str | None:
    if len(text) == 24 and text[4:20:3] == "--T::." and text[-1] == "Z":  # a stamp already, as nearly all are
        datetime.fromisoformat(text)
        return text
    if len(text) > 8 and text.replace(".", "", 1).isdigit():
        return _from_epoch(float(text))
    if text[4:5] == "/":
        text = text.replace("/", "-", 2)
    text = text.removesuffix("UTC").removesuffix("GMT").strip()
    moment = datetime.fromisoformat(text.replace(" +", "+").replace(" -", "-").replace(" Z", "Z"))
    if len(text) <= len("2026-07-31"):
        moment += timedelta(days=1, milliseconds=-1)
    return _stamp_of(moment if moment.tzinfo else moment.replace(tzinfo=UTC))


def _stamp_of(moment: datetime) -> str:
    return moment.astimezone(UTC).isoformat(timespec="milliseconds")[:-6] + "Z"
