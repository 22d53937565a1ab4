"""Puts a date that is written in another language into English, with the names that ICU knows.

Libraries that parse such dates also guess at what is missing. Here only the words change, so the rules for
English dates decide what is clear.
"""

import re
import unicodedata
from collections import defaultdict
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache
from typing import NamedTuple

from beamsum.core.inputs._values import without_accents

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


def english_dates(text: str) -> set[str]:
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
