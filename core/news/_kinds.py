"""What kind of article each is: news, or one of the other things that feeds are full of.

The outlet's own word comes first: its address, categories and title. Next is a title that it prints daily.
English text that shows neither is judged by a linear model, which `benchmarks/fit_kinds.py` fits.
"""

import re
import tomllib
from collections import Counter
from collections.abc import Iterable, Mapping, Set
from dataclasses import replace
from datetime import datetime, timedelta
from functools import cache
from importlib.resources import files
from itertools import pairwise
from typing import NamedTuple
from urllib.parse import unquote
from zlib import crc32

import numpy as np

from beamsum.core.inputs import calendar_of, outlet_of, without_accents
from beamsum.core.numerics import Floats
from beamsum.core.summary import Group
from beamsum.core.text import NEWS, Article, clean_title, language_for
from beamsum.schemas import Document, Source

KINDS = (NEWS, "opinion", "live", "media", "deal", "service", "newsletter")
_DEAL, _SERVICE = "deal", "service"

FEATURES, WEIGHT_STEP = 2**15, 1 / 32  # the model has a byte for each feature and kind, in these steps
_READ, _TEASER = 300, 120  # characters of a title and of a text that are judged
# With this probability an article stays news. The model is seldom wrong about shopping and advice.
_STILL_NEWS, _STILL_NEWS_BESIDE = 0.25, {_DEAL: 0.6, _SERVICE: 0.5}

_TIME_ZONES = timedelta(hours=12)  # so far may an outlet's own day be from UTC

_WORD = re.compile(r"[^\W_]+")
_WORD_OR_SIGN = re.compile(r"[a-z]+|[$£€%?:]")
_BETWEEN_PARTS = re.compile(r"[:|()\[\]]|\s[-–—]\s")


class _Labels(NamedTuple):
    whole: dict[str, str]  # each with its kind
    endings: dict[str, str]
    trade: frozenset[str]


@cache
def _labels() -> _Labels:
    lists = tomllib.loads((files(__package__) / "kinds.toml").read_text(encoding="utf-8"))

    def listed(name: str) -> dict[str, str]:
        kinds = lists["kinds"].items()
        return {_as_label(word): kind for kind, own in kinds for word in own.get(name, "").split()}

    return _Labels(listed("labels") | listed("endings"), listed("endings"), frozenset(lists["trade"].split()))


def with_kinds(copies: Group, habits: Mapping[str, Set[int]]) -> Group:
    """A set of copies, each with its kind. `habits` has what each outlet repeats."""

    def kind(article: Article) -> str:
        own = habits.get(outlet_of(article.document) or "", frozenset())
        return kind_of_article(article.document, article.language, own)

    return copies.with_parts(articles=[replace(each, kind=kind(each)) for each in copies.articles])


def kind_of_story(articles: Iterable[Article | Source]) -> str:
    """News if it has any, or else the kind of most of its articles."""
    counts = Counter(each.kind or NEWS for each in articles if each.duplicate_of is None)
    return NEWS if NEWS in counts else max(KINDS, key=counts.__getitem__)


def kind_of_article(document: Document, language: str, daily_titles: Set[int] = frozenset()) -> str:
    """`daily_titles` has the `title_frame` of each title that its outlet prints day after day."""
    title = (document.title or "")[:_READ]
    if kind := kind_by_address(document.url, document.tags or ()) or _kind_by_title(title, language):
        return kind
    is_daily = daily_titles and title_frame(title, language)[0] in daily_titles
    if is_daily or _is_dated(title, document.published, language):
        return _SERVICE
    if language != "en" or not title:
        return NEWS
    return KINDS[likeliest_kind(_weights()[features_of(document)].sum(axis=0))]


def kind_by_address(url: str | None, tags: Iterable[str] = ()) -> str | None:
    """The kind that a category names, or a step of the address other than the article's own name."""
    host, *steps = unquote(url or "").partition("?")[0].partition("://")[2].rstrip("/").split("/")
    names, labels = list(map(_as_label, (*tags, *steps[:-1], *host.split(".")[:-1]))), _labels()
    kinds = (labels.whole.get(name) for name in names)
    return next((kind for kind in kinds if kind and (kind != _DEAL or labels.trade.isdisjoint(names))), None)


def _kind_by_title(title: str, language: str) -> str | None:
    parts = list(filter(None, map(_as_label, _BETWEEN_PARTS.split(title))))
    if len(parts) < 2:
        return None
    labels, weekdays = _labels(), calendar_of(language).weekdays
    bare = ("-".join(word for word in part.split("-") if word not in weekdays) for part in parts)
    whole = (labels.whole.get(part) for part in bare)
    endings = (kind for ending, kind in labels.endings.items() if parts[0].endswith(f"-{ending}"))
    return next(filter(None, whole), None) or next(endings, None)


def without_label(title: str) -> str:
    """A title without the "Watch:" that opens it."""
    label, colon, rest = title.partition(": ")
    return rest[0].upper() + rest[1:] if colon and rest and _as_label(label) in _labels().whole else title


def _is_dated(title: str, published: str | None, language: str) -> bool:
    """Whether it spells out the day that it is for, as the day's rates and the day's puzzle do."""
    if not published or not any(map(str.isdigit, title)):
        return False
    words, calendar = _words(title), calendar_of(language)
    time = datetime.fromisoformat(published)
    for day in (time - _TIME_ZONES, time + _TIME_ZONES):
        has_date = str(day.day) in words and any(calendar.months.get(word) == day.month for word in words)
        stresses = calendar.weekdays | language_for(language).relative_days | {str(day.year)}
        if has_date and not stresses.isdisjoint(words):
            return True
    return False


def title_frame(title: str, language: str) -> tuple[int, str]:
    """A hash that titles share if they differ only in figures, weekdays and months, and those names."""
    calendar, words = calendar_of(language), list(filter(str.isalpha, _words(title[:_READ])))
    named = [word for word in words if word in calendar.weekdays or word in calendar.months]
    return crc32(" ".join(word for word in words if word not in named).encode()), " ".join(named)


def features_of(document: Document) -> list[int]:
    """Hashes of the words and pairs of its title and, apart, of its teaser. The first is the bias."""
    hashes = {0}
    for salt, text in enumerate((clean_title(document) or "", document.text[:_TEASER])):
        words = ["", *_WORD_OR_SIGN.findall(text[:_READ].lower())]
        grams = (*words[1:], *map(" ".join, pairwise(words)))
        hashes.update([crc32(gram.encode(), salt) % (FEATURES - 1) + 1 for gram in grams])
    return sorted(hashes)


def likeliest_kind(totals: Floats) -> int:
    """The place in `KINDS`, from each kind's total of weights."""
    odds = np.exp((totals - totals.max()) * WEIGHT_STEP)
    other = int(odds[1:].argmax()) + 1
    return 0 if odds[0] > _STILL_NEWS_BESIDE.get(KINDS[other], _STILL_NEWS) * odds.sum() else other


@cache
def _weights() -> Floats:
    with (files(__package__) / "kinds.npy").open("rb") as file:
        weights: Floats = np.load(file)
    return weights


def _as_label(text: str) -> str:
    return "-".join(_words(text))


def _words(text: str) -> list[str]:
    lower = text.casefold()
    return _WORD.findall(lower if lower.isascii() else without_accents(lower))
