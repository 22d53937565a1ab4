"""An article's title without what its site has added, and whether it states anything."""

import html
import re
from functools import lru_cache

from beamsum.core.inputs import host_of
from beamsum.core.text._language import language_for
from beamsum.core.text._tokens import fold_word
from beamsum.schemas import Document, Source

_LONGEST_READ = 1000  # characters of a title
_CACHED_TITLES = 10_000
_BAR = re.compile(r"\s+(?:[|»•·]|::)\s+|\s*[|｜]\s*")
_DASH = re.compile(r"\s+[-–—:]\s+")
_MEDIA_TAG = re.compile(r"\s*[(\[][A-Z]{5,}(?:,? [A-Z]+)*[)\]]$")  # such as "(VIDEO)"
_NOT_LETTERS = re.compile(r"[\W_]+")
_CLAUSE = re.compile(r"(^|[:;.,–—]\s|\s-\s)\W*(\w+)(?:['’]\w+)?\W*(\w*)")  # with its first two words
_LONGEST_SITE_NAME = 5  # words
_SHORTEST_LABEL = 3  # letters of a host's name that are looked for, so that "co" and "uk" are not
_GENERIC_LABELS = {"com", "org", "net", "gov", "edu", "www", "edition"}


def clean_title(document: Document | Source) -> str | None:
    """The title with its entities decoded and no outlet at either end, or None if that leaves nothing."""
    return _cleaned((document.title or "")[:_LONGEST_READ], document.source or "", document.url)


@lru_cache(_CACHED_TITLES)  # most steps of a digest ask for it
def _cleaned(title: str, source: str, url: str | None) -> str | None:
    title = _MEDIA_TAG.sub("", " ".join(html.unescape(html.unescape(title)).split()))
    names = _names_of_site(source, host_of(url) or "")
    parts = [part for part in _BAR.split(title) if not _is_site(part, names)]
    title = max(parts, key=len, default="")  # the others are sections
    while dashes := list(_DASH.finditer(title)):
        head, tail = title[: dashes[-1].start()], title[dashes[-1].end() :]
        if _is_site(tail, names) or (_looks_like_a_site(tail, head) and (" " in tail or not names)):
            title = head
        elif _is_site(title[: dashes[0].start()], names):
            title = title[dashes[0].end() :]
        else:
            break
    return title if any(map(str.isalpha, title)) and not _is_site(title, names) else None


def is_a_question(title: str, language: str) -> bool:
    """Whether a title asks, or promises to tell "what" or "why". After a comma, a "who" only describes."""
    lists = language_for(language)

    def asks(word: str) -> bool:
        return word.lower() in lists.question_words and (not word.isupper() or word == word.lower())

    return (
        any(mark in title for mark in "?？؟")
        or bool(lists.promise.search(title.lower()))
        or any(
            (asks(first) and mark[:1] != ",") or (first.lower() in lists.stop_words and asks(second))
            for mark, first, second in _CLAUSE.findall(title)
        )
    )


@lru_cache(_CACHED_TITLES)
def _names_of_site(source: str, host: str) -> list[str]:
    """The outlet's name and the labels of its host, as bare letters."""
    labels = f"{host}.{source if ' ' not in source else ''}".split(".")
    names = [_letters(name) for name in (source, *labels) if name not in _GENERIC_LABELS]
    return [name for name in names if len(name) >= _SHORTEST_LABEL or name == _letters(source) != ""]


def _is_site(text: str, names: list[str]) -> bool:
    """Whether a few words are little more than the site's name: "The Courier", "Radio North News"."""
    letters = _letters(text)
    return len(text.split()) <= _LONGEST_SITE_NAME and any(
        (name in letters and 2 * len(name) >= len(letters) and _is_capitalised(text))
        or (letters in name and 2 * len(letters) >= len(name))
        for name in names
    )


def _looks_like_a_site(tail: str, head: str) -> bool:
    """Whether a title ends in a name that is no part of it. One word may be a speaker, as in "… - Norway"."""
    is_name = len(tail.split()) <= _LONGEST_SITE_NAME - 1 and _is_capitalised(tail)
    return is_name and len(head.split()) > len(tail.split()) + 1 and not _is_capitalised(head)


def _is_capitalised(text: str) -> bool:
    """Whether every word but the small ones opens with a capital."""
    words = text.split()
    return words[0][0].isupper() and all(
        not word[0].islower() or len(word) <= _SHORTEST_LABEL for word in words
    )


def _letters(text: str) -> str:
    return _NOT_LETTERS.sub("", fold_word(text))
