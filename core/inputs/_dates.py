"""Dates as people write them, in any language, and with no guess.

Libraries that parse dates in other languages also guess at what is missing. Here only the words are put into
English, with the names that ICU knows, so the rules for English dates decide what is clear.
"""

import re
import unicodedata
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta, tzinfo
from decimal import Decimal
from email.utils import parsedate_to_datetime
from functools import cache, lru_cache
from typing import NamedTuple

from beamsum.core.inputs._values import without_accents
from beamsum.schemas import Document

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

_LOCALES = re.findall(
    r"\w+",
    """
    en af am ar ar_DZ ar_MA ar_SY az be bg bn bs ca cs cy da de de_AT el es es_MX es_PE et eu fa fi fil fr ga
    gl gu he hi hr hu hy id is it ka kk kn lt lv mk ml mr ms nb ne nl nn pa pl pt ro ru sk sl sq sr sr_Latn sv
    sw ta te th tr uk ur uz vi ja ko zh
""",
)
_OTHER_MONTHS = {"de": {"mrz": "Mar"}}  # in wide use, but not in ICU
_IN = {"he": "ב"}  # the word for "in", where it is joined to the month
_OTHER_WORDS = {
    "en": {"weds", "of"},
    "da": {"den"},
    "de": {"den", "uhr"},
    "fr": {"le"},
    "es": {"a", "las", "del"},
}
_ENGLISH_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
_WEEK = [datetime(2001, 1, day, tzinfo=UTC) for day in range(1, 8)]
_SHORTEST_ABBREVIATION = 3
_LETTER = r"[^\d\s,.:،'()/-]"  # \w would leave out the vowel signs of Indian scripts
_WORD = re.compile(f"{_LETTER}+")
_ORDINAL_ENDING = re.compile(r"(?<=\d)(st|nd|rd|th|er|\.?[o°])\b")
_DIGIT = re.compile(r"\d")
_YEAR = re.compile(r"(?<![\d:+])(19|20)\d\d(?!\d)")  # another calendar's, such as Thai 2569, is not one
_TIME = re.compile(r"(?<![\d.])(\d\d?)(?::| ?h ?|\.)(\d\d)(?:[:.](\d\d))?(?![\d.]\d|\d)")
_EAST_ASIAN = re.compile(
    r"(\d{4}) ?[年년] ?(\d\d?) ?[月월] ?(\d\d?) ?[日일],? ?"
    r"(?:\(\w\)|\w曜日|\w요일|(?:星期|周|週)\w)? ?(?P<half>上午|午前|오전|下午|午後|오후)? ?"
    r"(?:(?P<hour>\d\d?)[:時时点시] ?(?P<minute>\d\d?)(?:[:分분] ?(?:(?P<second>\d\d?)[秒초]?)?)?)?"
)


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
    moments = {_from_english(f"{english} {zone}".strip()) for english in _english_dates(text)}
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


def time_of(document: Document) -> str | None:
    """When the text was last changed, as far as is known."""
    return max(
        filter(None, (document.published, document.updated and iso_date(document.updated))), default=None
    )


@dataclass(frozen=True)
class _Language:
    """`meanings` has the English for each month and for AM and PM, and "" for the words that add nothing."""

    meanings: dict[str, str]
    weekdays: frozenset[str]
    phrases: re.Pattern[str]


class Calendar(NamedTuple):
    """A language's names, in lower case and without accents."""

    months: dict[str, int]  # with each one's number
    weekdays: frozenset[str]


@cache
def calendar_of(language: str) -> Calendar:
    months = {name: _ENGLISH_MONTHS.index(english) + 1 for name, english in _months(language).items()}
    return Calendar(months, frozenset(name for day in _WEEK for name in _format(language, "EEEE|cccc", day)))


def _english_dates(text: str) -> set[str]:
    """Gives a date without a zone in English, once for each meaning that it has in some language."""
    text = _DIGIT.sub(lambda digit: str(int(digit[0])), _fold(text))
    text = _ORDINAL_ENDING.sub("", text)
    if not _YEAR.search(text):
        return set()
    if date := _EAST_ASIAN.fullmatch(unicodedata.normalize("NFKC", text)):
        return {_from_east_asian(date)}
    return {english for locale in _LOCALES if (english := _translate(text, _language(locale)))}


def _from_east_asian(date: re.Match[str]) -> str:
    day = f"{date[1]}-{date[2]:0>2}-{date[3]:0>2}"
    if date["hour"] is None:
        return day
    half = "" if not date["half"] else " AM" if date["half"] in ("上午", "午前", "오전") else " PM"
    return f"{day} {date['hour']}:{date['minute']:0>2}:{date['second'] or 0:0>2}{half}"


def _translate(text: str, language: _Language) -> str | None:
    """Gives None unless every word is the language's."""
    rest = language.phrases.sub(" ", text)
    time = _TIME.search(rest)
    clock = f"{time[1]}:{time[2]}:{time[3] or '00'}" if time else ""
    day = f"{rest[: time.start()]} {rest[time.end() :]}" if time else rest
    if _WORD.search(day):
        return None
    words = [word for word in language.phrases.findall(text) if language.meanings[word]]
    halves = [language.meanings[word] for word in words if language.meanings[word] in ("AM", "PM")]
    months = [word for word in words if language.meanings[word] not in ("AM", "PM")]
    numbers = re.findall(r"\d+", day)
    if months and months[0] in language.weekdays and (len(months) > 1 or len(numbers) > 2):
        del months[0]  # "mar" is both March and Tuesday in French, Italian and Spanish
    if halves and any(text.startswith(word) for word in words if word not in months):
        return None  # an opening "Sa" is a Saturday, not the Vietnamese for AM
    if len(months) > 1 or len(months) + len(numbers) != 3 or (halves and not time):
        return None
    date = (
        " ".join([language.meanings[months[0]], *sorted(numbers, key=len)]) if months else "/".join(numbers)
    )
    return " ".join([date, clock, *halves]).strip()


@cache
def _language(locale: str) -> _Language:
    """Collects a language's words. English names count in each, since feeds mix them with their own."""
    weekdays = _weekdays(locale) | _weekdays("en")
    own_months = _months(locale)
    meanings = {
        **dict.fromkeys(_joining_words(locale) | weekdays, ""),
        **_abbreviations(own_months),
        **_halves_of_day(locale),
        **_halves_of_day("en"),
        **_months("en"),
        **own_months,
    }
    longest_first = "|".join(map(re.escape, sorted(meanings, key=len, reverse=True)))
    return _Language(
        meanings, weekdays, re.compile(rf"(?<!{_LETTER})(?:{longest_first})(?!{_LETTER}|(?<=\d)\d)")
    )


def _months(locale: str) -> dict[str, str]:
    months = dict(_OTHER_MONTHS.get(locale, {}))
    for number, english in enumerate(_ENGLISH_MONTHS, 1):
        names = _format(locale, "MMMM|MMM|LLLL|LLL", datetime(2001, number, 15, tzinfo=UTC))
        names += [_IN[locale] + name for name in names if locale in _IN]
        months |= dict.fromkeys(filter(_WORD.search, names), english)
    return months


def _weekdays(locale: str) -> frozenset[str]:
    names = {name for day in _WEEK for name in _format(locale, "EEEE|EEE|cccc|ccc|EEEEEE", day)}
    return frozenset(
        names | {name[:end] for name in names for end in range(_SHORTEST_ABBREVIATION, len(name))}
    )


def _abbreviations(months: dict[str, str]) -> dict[str, str]:
    """Gives the beginnings of the names, such as French "fév", that only one month has."""
    meanings = defaultdict(set)
    for name, month in months.items():
        for end in range(_SHORTEST_ABBREVIATION, len(name)):
            meanings[name[:end]].add(month)
    return {start: found.pop() for start, found in meanings.items() if len(found) == 1}


def _halves_of_day(locale: str) -> dict[str, str]:
    halves = {}
    for hour in (0, 12):
        moment = datetime(2001, 1, 1, hour, tzinfo=UTC)
        # ICU formats in the machine's zone, so it must also say which half of the day that is.
        name, hour_there = _format(locale, "a|H", moment)
        halves[name] = "AM" if int(hour_there) < 12 else "PM"
    return halves


def _joining_words(locale: str) -> set[str]:
    """Finds the words that stand between the parts of a date, as in "5 de marzo a las 14:30"."""
    moment = datetime(2001, 1, 15, tzinfo=UTC)
    dates = [date for style in ("::yMMMMdHm", "long") for date in _format(locale, style, moment)]
    return {word for date in dates for word in _WORD.findall(date)} | _OTHER_WORDS.get(locale, set())


def _format(locale: str, pattern: str, moment: datetime) -> list[str]:
    """Formats a moment with one of ICU's patterns, and splits the result at each `|`."""
    from icu4py.messageformat import MessageFormat  # slow to import, and most runs never get here

    message = MessageFormat(f"{{moment,date,{pattern}}}", f"{locale}@calendar=gregorian;numbers=latn")
    return [name.strip(" .") for name in _fold(message.format({"moment": moment})).split("|")]


def _fold(text: str) -> str:
    """Removes the differences of case, accents and apostrophes."""
    return without_accents(text.casefold()).replace("’", "'").replace("ı", "i")
