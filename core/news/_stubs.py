"""Pages that have only the site's own words, such as a paywall or a note on the author."""

import re
from collections.abc import Iterator
from functools import cache

from beamsum.core.inputs import BadRecord
from beamsum.core.news._copies import lead_article
from beamsum.core.summary import Group, rejected
from beamsum.core.text import (
    BOILERPLATE,
    HEADING,
    TENSED,
    Article,
    Claim,
    Language,
    Line,
    Report,
    fold_word,
    known_languages,
    language_for,
    quotes_someone,
)
from beamsum.schemas import Reject

NO_STORY = "no_story"

_LONGEST_STUB = 150  # words
_LONGEST_BUTTON = 5  # words
_ON_ITS_TITLE = 2  # terms of the title that show a sentence to be the story
_FEWEST_MATTERS = 2


def unless_a_stub(group: Group) -> Iterator[Group | Reject]:
    """The group of one article as it is, or else its reject."""
    article = lead_article(group)
    yield no_story(article) if is_stub(article) else group


def no_story(article: Article) -> Reject:
    """The reject for a page that has no story."""
    message = "the page has no story, only the site's own words, such as a paywall or a note on the author"
    return rejected(article.document, BadRecord(NO_STORY, message))


def is_stub(article: Article) -> bool:
    """Whether a page has nothing but the site's own words.

    A word such as "subscribers" proves nothing, since news has it too. A page is a stub only if it is short,
    shows that the site is speaking, and has no sentence that could be a report.
    """
    if article.words.sum() > _LONGEST_STUB:
        return False
    text = article.document.text
    matters = set(_site_matters().findall(fold_word(text)))
    is_on_an_author = language_for(article.language).author_note.search(text)
    if not matters and not is_on_an_author:
        return False
    # A title such as "Log in to your account" is the site's too, and vouches for nothing.
    title = Claim(_site_matters().sub(" ", fold_word(article.document.title or "")), article.language).terms
    lines = list(map(Report(article).line, range(len(article.spans))))
    first = lines[int((article.grades < HEADING).argmax())]
    prose = [line for line in lines if line.grade != BOILERPLATE]
    if first.lists.author_note.match(first.text):
        return all(_is_of_a_note(line, title) for line in prose)
    is_plain = len(matters) >= _FEWEST_MATTERS or (bool(matters) and any(map(_addresses_the_reader, lines)))
    return is_plain and not any(_may_be_a_report(line, title) for line in prose)


@cache
def _languages_of_sites() -> list[Language]:
    """All that know a site's words. A notice may be too short to show its language, or be in another."""
    languages = map(language_for, sorted(known_languages()))
    return [each for each in languages if each.site_matters is not Language.site_matters]


@cache
def _site_matters() -> re.Pattern[str]:
    patterns = "|".join(each.site_matters.pattern for each in _languages_of_sites())
    return re.compile(rf"\b(?:{patterns})", re.VERBOSE)


def _is_of_a_note(line: Line, title: frozenset[int]) -> bool:
    """Whether it only describes the author. An obituary or an award has its title's words, or a time."""
    is_news = len(line.terms & title - line.claim.names) >= _ON_ITS_TITLE or bool(line.claim.times)
    is_on_the_author = line.lists.author_note.match(line.text) or line.lists.on_the_author.search(line.text)
    return not is_news and bool(is_on_the_author or _is_button(line))


def _may_be_a_report(line: Line, title: frozenset[int]) -> bool:
    """Whether it has its title's words, names a time or a speaker, or is on anything but the site."""
    claim = line.claim
    if len(claim.terms & title) >= _ON_ITS_TITLE or claim.times or quotes_someone(line.text, line.lists):
        return True
    if _addresses_the_reader(line) or _is_button(line):
        return False
    # With no title to go by, a name is enough: "Streamly lost a million subscribers".
    is_on_the_site = _site_matters().search(fold_word(line.text))
    return not is_on_the_site or (not title and bool(claim.figures or claim.names))


def _addresses_the_reader(line: Line) -> bool:
    own = {word.text for word in line.own_words}
    is_polite = any(own & language.to_the_reader for language in _languages_of_sites())
    return is_polite or line.is_personal or line.own_voice.endswith("?")


def _is_button(line: Line) -> bool:
    return bool(line.report.article.words[line.index] <= _LONGEST_BUTTON) and not line.flags & TENSED
