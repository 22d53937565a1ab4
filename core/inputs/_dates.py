"""When a document was published, and by whom. Dates are read as people write them, and with no guess."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta, tzinfo
from decimal import Decimal
from email.utils import parsedate_to_datetime
from functools import lru_cache

from beamsum.core.inputs._date_words import english_dates
from beamsum.schemas import Document, Source

_LONGEST = 80

# Hours from UTC: the zones of RFC 2822, and names with one common meaning. "IST" and "BST" have several.
_ZONES = {
    **{"UT": 0, "UTC": 0, "GMT": 0, "Z": 0, "WET": 0, "WEST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3},
    **{"EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7},
    **{"HKT": 8, "SGT": 8, "JST": 9, "KST": 9, "AEST": 10, "AEDT": 11, "NZST": 12, "NZDT": 13},
    **{"MEZ": 1, "MESZ": 2, "MSK": 3, "SAST": 2, "AWST": 8},
}
_REGIONS = {"ET": "New_York", "CT": "Chicago", "MT": "Denver", "PT": "Los_Angeles"}  # with summer time
# What programs write for "no date". Taken at their word, `since` would drop the article.
_PLACEHOLDERS = ("0001-01-01", "1970-01-01T00:00:00", "9999-12-31")
_NUMBER = re.compile(r"\d+(\.\d+)?")
_ISO_DAY = re.compile(r"\d{4}-?\d\d-?\d\d($|[T ])")
_RARER_ISO = re.compile(r"\d{4}-?(W\d\d-?\d|\d{3})($|T)|[\d-]{8,10}T24")  # weeks, days of the year, 24:00
_RFC_2822 = re.compile(
    r"(\w{3}, *)?\d\d? \w{3} (\d\d|[12]\d{3}) \d\d:\d\d(:\d\d)? ([+-]\d{4}|UT|GMT|[ECMP][SD]T)"
)
_FULL_YEAR = re.compile(r"(?<![\d+])[12]\d{3}(?!\d)")
_GMT_BEFORE_OFFSET = re.compile(r"(GMT|UTC) ?(?=[+-]\d)")
_NAME = rf"(?<=[\d ])(?:(?![AP]M\b)[A-Z]{{2,5}}|(?i:{'|'.join(_ZONES)}))"
_OFFSET = r"(?P<hours>[+-]\d\d?)(?::?(?P<minutes>\d\d))?"
# What follows a time: a zone's name, an offset, or both in either order.
_ZONE = re.compile(rf"(?P<first>{_NAME})? ?(?P<offset>{_OFFSET})? ?(?P<last>{_NAME})?$")
_DOTTED_TIME = re.compile(r"(?<![\d.:])(\d\d?)\.(\d\d)(?= ?[ap]\.?m)", re.IGNORECASE)
_ENDS_IN_DATE = re.compile(r" \w+-\w+-\d+$")  # the end of "14:30 25-03-2026" is no offset
_SMALL_GMT = re.compile(r"\b(gmt|utc)\b", re.IGNORECASE)
_CLOCK = re.compile(r"\d[:h]\d\d|\d\.\d\d(?= [^\d ])|\d ?[時时点시]")
# Outside North America these are also China's, Australia's, Malaysia's and the Philippines' times.
_AMERICAN_BY_RFC = {"CST", "CDT", "EST", "MST", "PST"}
_COMMENT = re.compile(r"(?<=\d) ?(\([\w ]+\)|\[[\w/]+\])$")

SLACK = 2  # days by which a date may be ahead, as with a wrong time zone or tomorrow's edition
LONGEST_GAP = 180  # days by which a date may follow all others, where there is no clock to go by
_FIRST_NEWSPAPER = "1605"
# Where the clocks of SQL Server, spreadsheets, NTP, QuickTime and Unix start, in any time zone.
# Seconds that were taken for milliseconds end up later in January 1970.
_ZEROS = (
    *("1752-12-31", "1753-01-01", "1899-12-3", "1900-01-01", "1903-12-31", "1904-01-01"),
    *("1969-12-31", "1970-01"),
)
_FIRST_WEB_PAGE = "1991"

_HOST = re.compile(r"\s*https?://(?:[^/?#@]*@)?(?:www\.)?([^/?#:\s]+)", re.IGNORECASE)


def iso_date(value: object) -> str | None:
    """`value` as `2026-03-01T08:30:00Z`, which sorts by time; None if it is ambiguous or unreadable.

    A time with no zone is UTC, and fractions of a second are dropped.
    """
    try:
        moment = _moment(value)
        if moment is None or moment != moment:  # pandas' NaT
            return None
        if moment.tzinfo is not None:
            moment = moment.astimezone(UTC).replace(tzinfo=None)
        text = moment.isoformat(timespec="seconds")
        return None if text.startswith(_PLACEHOLDERS) else text + "Z"
    except (ValueError, ArithmeticError):
        return None


def _moment(value: object) -> datetime | None:
    if isinstance(value, bytes):  # Parquet from writers that do not mark their strings
        value = value.decode()
    if isinstance(value, str):
        return _from_text(" ".join(value.split())) if len(value) <= _LONGEST else None
    if isinstance(value, datetime):
        return value
    if isinstance(value, date):
        return datetime(value.year, value.month, value.day)
    if isinstance(value, int | float | Decimal):
        return _from_number(int(value))
    if hasattr(value, "micros"):  # Beam's Timestamp
        return datetime.fromtimestamp(value.micros // 10**6, UTC)
    return None


def _from_number(number: int) -> datetime | None:
    """Digits of a date (20260301), or a time from 1973 to 2286 in seconds, milli-, micro- or nanoseconds."""
    digits = str(number)
    if len(digits) in (8, 12, 14) and digits.startswith(("19", "20")):
        if len(digits) == 12:
            return None  # a date with hours and minutes, or milliseconds in 1976
        return datetime.fromisoformat(f"{digits[:8]}T{digits[8:] or '00'}")
    for per_second in (1, 10**3, 10**6, 10**9):
        if 10**8 <= number // per_second < 10**10:
            return datetime.fromtimestamp(number // per_second, UTC)
    return None


def _from_text(text: str) -> datetime | None:
    if _NUMBER.fullmatch(text):
        return _from_number(int(text.partition(".")[0]))
    if _RFC_2822.fullmatch(text):
        with suppress(ValueError):  # the month may not be English
            return parsedate_to_datetime(text)
    if _RARER_ISO.match(text):
        from dateutil.parser import isoparse

        moment: datetime = isoparse(text)
        return moment
    if _ISO_DAY.match(text):
        try:
            return datetime.fromisoformat(text)
        except ValueError:
            pass  # it may go on with "UTC" or "8:30 PM"
    return _from_prose(text)


@lru_cache(maxsize=4096)
def _from_prose(text: str) -> datetime | None:
    """Reads a date in English, or else in the other languages if all that know its words agree."""
    text = _SMALL_GMT.sub(lambda name: name[0].upper(), text)
    # dateutil reads "GMT+2" as two hours behind, the POSIX way, which no publisher means.
    text, zone = _split_zone(_GMT_BEFORE_OFFSET.sub("", _COMMENT.sub("", text)))
    if text.isascii():
        with suppress(ValueError):
            return _from_english(f"{text} {zone}".strip())
    if zone in _AMERICAN_BY_RFC and not text.isascii():
        return None
    moments = {_from_english(f"{english} {zone}".strip()) for english in english_dates(text)}
    return moments.pop() if len(moments) == 1 else None


def _split_zone(text: str) -> tuple[str, str]:
    """Cuts off a closing zone, as one name in capitals or one offset. It is "" if there is none."""
    clock = _CLOCK.search(text)
    zone = _ZONE.search(text, clock.end()) if clock else None
    if zone is None or (zone["first"] and zone["last"]) or _ENDS_IN_DATE.search(text):
        return text, ""
    name, offset = (zone["first"] or zone["last"] or "").upper(), zone["offset"]
    if offset and name in _ZONES.keys() - _AMERICAN_BY_RFC:
        hours, minutes = int(zone["hours"]), int(zone["minutes"] or 0)
        if (hours, minutes) != (_ZONES[name], 0):
            raise ValueError(f"{offset} is not the offset of {name}")
    return text[: zone.start()].rstrip(), offset or name


def _from_english(text: str) -> datetime | None:
    """Parses under opposite assumptions: if the results differ, the text leaves something open."""
    from dateutil.parser import parse

    text = _DOTTED_TIME.sub(r"\1:\2", text)  # dateutil would drop the minutes
    year = _FULL_YEAR.search(text)
    if year is None:
        return None
    one = parse(text, default=datetime(2000, 1, 1), tzinfos=_zone_offset)
    other = parse(text, default=datetime(2004, 3, 28), tzinfos=_zone_offset, dayfirst=year.start() > 0)
    return one if one == other and str(one.year) in _FULL_YEAR.findall(text) else None


def _zone_offset(name: str | None, offset: int | None) -> int | tzinfo:
    if offset is not None or name is None:
        return offset or 0
    if name in _REGIONS:
        from dateutil.tz import gettz  # it brings its own table of zones, which a slim system lacks

        region: tzinfo = gettz(f"America/{_REGIONS[name]}")
        return region
    if name not in _ZONES:
        raise ValueError(f"unknown time zone {name}")
    return _ZONES[name] * 3600


def date_argument(name: str, value: str | date | None) -> str | None:
    """An argument's date as `iso_date` gives it. Raises `ValueError` for one that cannot be read."""
    moment = None if value is None else iso_date(value)
    if value is not None and moment is None:
        raise ValueError(f"{name} is ambiguous or not a date: {value!r}; write it like 2026-03-01T06:00Z")
    return moment


def is_clock_zero(date: str, night: str) -> bool:
    """Whether a date stands for a missing one. Where the `night` is itself of a past age, it may be true."""
    return night >= _FIRST_WEB_PAGE and (date < _FIRST_NEWSPAPER or date.startswith(_ZEROS))


def is_misdated(date: str, night: str, now: str) -> bool:
    """Whether a date is still to come, or stands for a missing one.

    The clock, `now`, judges that, since an old night's archive has later dates that are true. Only a `night`
    that is itself still to come judges by its own time.
    """
    if _is_after(night, now, SLACK):
        return _is_after(date, night, LONGEST_GAP) or is_clock_zero(date, night)
    return _is_after(date, now, SLACK) or is_clock_zero(date, night)


def _is_after(date: str, other: str, days: int) -> bool:
    return date > other and datetime.fromisoformat(date) - datetime.fromisoformat(other) > timedelta(days)


def host_of(url: str | None) -> str | None:
    """The site of a web address, without `www.`."""
    host = _HOST.match(url or "")
    return host[1].lower() if host else None


def outlet_of(document: Document | Source) -> str | None:
    """Who published it: its `source`, or else the host of its address."""
    return document.source or host_of(document.url)


def time_of(document: Document) -> str | None:
    """When the text was last changed, as far as is known."""
    return max(
        filter(None, (document.published, document.updated and iso_date(document.updated))), default=None
    )
