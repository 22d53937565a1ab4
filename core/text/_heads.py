"""What heads a report: its title, less what its site has added, and its dateline."""

import html
import re
from functools import lru_cache

import regex

from beamsum.core.inputs import host_of
from beamsum.core.text._language import fold_word, language_for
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


# How sure a caller must be of a dateline depends on what a mistake costs. A sure one is cut from the text,
# and so from every summary. A likely one is skipped by a briefing. A label is only left out of a comparison.
_NAME = r"\p{Lu}[\p{L}\p{M}.'’-]*"
_PLACE = rf"(?:{_NAME}|\d\d?)"
_AGENCY = r"\((?P<agency>\p{Lu}{2,8}\w{0,6}|Reuters)\)"
_SURE_FORMS = (
    rf"[^()\n!?]{{0,60}}?\({_NAME}(?:[ /]{_NAME}){{0,3}}\)\s*(?:[-–—_]{{1,3}}|:)",  # Oslo (AP) -
    rf"(?:\p{{Lu}}[\p{{Lu}}\p{{M}} .,'’/-]{{2,40}})?{_AGENCY}(?=\s*[\"“]?\p{{Lu}})",  # OSLO (CNN)
    r"\p{Lu}[\p{Lu}\p{M}.'’/ -]{3,30}?"  # OSLO, Norway —
    rf"(?:, ?{_PLACE}(?: {_PLACE}){{0,2}}){{0,2}}(?:\s*(?:[–—]|--+)|\s+[-_](?=\s))",
    r"\p{Lu}\p{Ll}+day, \p{Lu}\p{Ll}+ \d\d?, \d{4}(?= ?\p{Lu}[\p{Ll} ])",  # Monday, May 4, 2020
)
_LIKELY_FORMS = (
    rf"(?P<words>(?:{_NAME},? ){{1,5}}){_AGENCY}",  # Marlow, Ohio (CNN)
    rf"(?:{_NAME},? ){{1,5}}(?:--|—)(?= \p{{Lu}}\w* \p{{Ll}})",  # Ohio, USA --
    r"\p{Lu}\w+, \p{Lu}\w+ [-–](?= )",  # Marlow, Ohio -
    r"\p{L}{4,},? \d\d?\.? \p{L}+ \d{4}(?= \p{Lu}\p{Ll}* \p{Ll})",  # Lundi 2 mars 2026
)
_SURE = regex.compile(rf"(?:{'|'.join(_SURE_FORMS)})\s*(?=[\"“‘'`]*[\p{{Lu}}\d])")
_LIKELY = regex.compile(rf"(?:{'|'.join(_LIKELY_FORMS)})\s*(?=\p{{Lu}})")
# Such as "PORT AVERLY (Wire) - " or "UPDATE: ". The digest's state holds hashes of what follows these.
_LABEL = regex.compile(
    r"""(?: (?P<place>\p{Lu}[\p{Lu}.'’\s]{2,30})(?:,[\w.,'’\s]{2,30})?
            (?:\([^()]{2,30}\))?\s*(?:[-–—]+\s|[–—:])
          | (?P<place>\p{Lu}[\w.,'’\s]{1,40})?\([^()]{2,30}\)\s*[-–—]+
          | \(\p{Lu}\w{1,20}\)
        )\s*(?=[\p{Lu}\p{N}"“'‘])""",
    regex.VERBOSE,
)
# Such as "THE MOON GARDEN According to…", where a heading has lost its line end.
_GLUED_HEADING = regex.compile(r"(?:\p{Lu}[\p{Lu}'’-]+[:?!]? ){3,}(?=\p{Lu} ?\p{Ll})")
# Quick tests, for most texts. Each opens with a set of rare characters, and only then looks around.
_MARK_OF_SURE, _LONGEST_SURE = re.compile(r"[)–—_,-](?:(?<=[)–—_])|(?<=-)-|(?<= -) |(?<=day,) )"), 80
_MARK_OF_LABEL, _LONGEST_LABEL = re.compile(r"[(:–—-](?:(?<!-)| )"), 100


def sure_dateline(text: str, start: int, end: int) -> regex.Match[str] | None:
    """The dateline with which a block of text opens."""
    if not _MARK_OF_SURE.search(text, start, start + _LONGEST_SURE):
        return None
    return _SURE.match(text, end - len(text[start:end].lstrip()), end)


def without_labels(sentence: str, title: str | None) -> str:
    """A sentence without the title, heading, likely dateline or label that is glued to its start."""
    if title and sentence.startswith(title) and sentence[len(title) :].lstrip()[:1].isupper():
        sentence = sentence[len(title) :].lstrip()
    if heading := _GLUED_HEADING.match(sentence):
        sentence = sentence[heading.end() :]
    if found := _LIKELY.match(sentence):
        initials = "".join(word[0] for word in (found["words"] or "").split())
        if not (initials and initials.endswith(found["agency"])):  # "Port Board (PB)" names no agency
            sentence = sentence[found.end() :]
    return split_dateline(sentence)[1]


def split_dateline(text: str) -> tuple[str, str]:
    """The place that a dateline or a label names, which may be empty, and the text after it."""
    label = _MARK_OF_LABEL.search(text, 0, _LONGEST_LABEL) and _LABEL.match(text)
    return (label["place"] or "", text[label.end() :]) if label else ("", text)
