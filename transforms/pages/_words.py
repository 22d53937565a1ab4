"""The pages' own words and dates, in each language that has a file in `languages/`."""

import tomllib
from collections import Counter
from collections.abc import Iterable
from datetime import datetime
from functools import cache
from importlib.resources import files

from icu4py.messageformat import MessageFormat
from langcodes.registry_parser import parse_registry

from beamsum.core.text import language_code

_FOLDER = files("beamsum.transforms.pages") / "languages"
PAGE_LANGUAGES = sorted(file.name.removesuffix(".toml") for file in _FOLDER.iterdir())

# What speaks for the last night's language, so that a mixed or quiet night does not change the pages'.
_HABIT_FACTOR, _HABIT_STORIES = 2, 3


class Words:
    """Called with a key of the language's file and the message's arguments, it gives plain text."""

    def __init__(self, language: str) -> None:
        data = tomllib.loads((_FOLDER / f"{language}.toml").read_text(encoding="utf-8"))
        locale = f"{language}@numbers=latn"  # the digits of dates and citations
        self._messages = {key: MessageFormat(text, locale) for key, text in data["words"].items()}
        self._months: list[str] = data["months"]
        self._languages: dict[str, str] = data["languages"]

    def __call__(self, key: str, **arguments: str | int) -> str:
        return self._messages[key].format(dict(arguments))

    def date(self, iso: str) -> str:
        """A day, with its time unless that is midnight."""
        time = datetime.fromisoformat(iso)
        day = self("day", day=str(time.day), month=self._months[time.month - 1], year=str(time.year))
        return self("day_and_time", day=day, time=f"{time:%H:%M}") if time.hour or time.minute else day

    def dates(self, first: str | None, last: str | None) -> str:
        """A span of days, or else the date of `last` if there is one."""
        if first and last and first[:10] != last[:10]:
            return self("span", first=self.date(first[:10]), last=self.date(last[:10]))
        return self.date(last) if last else ""

    def title(self, title: str) -> str:
        """A user's title as it is, and a default one translated."""
        return next((self(key) for key in ("digest", "roundup") if title == words_in("en")(key)), title)

    def language(self, code: str) -> str:
        return self._languages.get(code) or _english_name(code)


@cache
def words_in(language: str) -> Words:
    return Words(language)


@cache
def _english_name(code: str) -> str:
    """As the IANA's registry first gives it, without its remarks: "Greek" for "Modern Greek (1453-)"."""
    names = (
        each["Description"][0]
        for each in parse_registry()
        if (each["Type"], each.get("Subtag")) == ("language", code)
    )
    return str(next(names, code)).partition(" (")[0].removeprefix("Modern ")


def checked_language(tag: str | None) -> str | None:
    """The code of a user's language, as es for es-AR. Raises `ValueError` if it has no file."""
    if tag is None:
        return None
    if (code := language_code(tag) if isinstance(tag, str) else None) not in PAGE_LANGUAGES:
        raise ValueError(f"page_language must be one of {', '.join(PAGE_LANGUAGES)}, not {tag!r}")
    return code


def language_for_readers(of_stories: Iterable[str], last_nights: str | None) -> str:
    """That of most stories, or English if the pages have no words in it."""
    votes = Counter(of_stories)
    usual = last_nights or "en"
    votes[usual] = _HABIT_FACTOR * votes[usual] + (_HABIT_STORIES if last_nights else 0)
    best = max([usual, *sorted(votes)], key=votes.__getitem__)
    return best if best in PAGE_LANGUAGES else "en"
