"""The site's own words: pages that are only a paywall or a note, and sentences that an outlet repeats."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from beamsum.core.inputs import BadRecord, outlet_of
from beamsum.core.news._copies import lead_article
from beamsum.core.news._revisions import gists_of
from beamsum.core.news._state import SeenArticle
from beamsum.core.summary import Group, rejected
from beamsum.core.text import (
    BOILERPLATE,
    HEADING,
    TENSED,
    Article,
    Claim,
    Junk,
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

SAMPLED_PER_OUTLET = 200  # articles, so that neither the work nor the result grows with the feed
_MOST_SENTENCES = 200  # of an article, and of an outlet's furniture
_FEWEST_UNRELATED = 2  # articles
_RELATED = 2  # terms that the subjects of two articles have in common
_FEWEST_TITLE_TERMS = 3  # a shorter title does not show what an article is about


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


@dataclass(frozen=True, order=True)
class Page:
    """What the search needs of an article. The order is that of `fingerprint`, and so is a fair sample."""

    fingerprint: bytes
    title: str
    lead: str
    language: str
    gists: bytes


def page_by_outlet(article: SeenArticle) -> Iterator[tuple[str, Page]]:
    """The article's outlet and page, if it has both an outlet and a title."""
    lead = article.lead
    if lead and lead.outlet and lead.title:
        yield lead.outlet, Page(article.fingerprint, lead.title, lead.text, lead.language, article.gists)


def furniture_in(pages: Iterable[Page]) -> frozenset[int]:
    """The gists that one outlet's pages on unrelated things have in common.

    This needs no word list, and so holds in every language and on every site.
    """
    pages = sorted(pages)
    gists = [np.frombuffer(page.gists, "<u4")[:_MOST_SENTENCES].tolist() for page in pages]
    users = Counter(gist for own in gists for gist in set(own))
    unrelated: defaultdict[int, list[frozenset[int]]] = defaultdict(list)
    for page, own in zip(pages, gists, strict=True):
        shared = [gist for gist in own if users[gist] >= _FEWEST_UNRELATED]
        subject = _subject_of(page) if shared else frozenset()
        for gist in shared if subject else ():
            if all(len(subject & other) < _RELATED for other in unrelated[gist]):
                unrelated[gist].append(subject)
    repeated = sorted(
        (-len(each), gist) for gist, each in unrelated.items() if len(each) >= _FEWEST_UNRELATED
    )
    return frozenset(gist for _, gist in repeated[:_MOST_SENTENCES])


def without_furniture(story: Group, furniture: Mapping[str, frozenset[int]]) -> Iterator[Group | Reject]:
    """The story with its outlets' furniture graded as boilerplate, or else rejects if that leaves nothing."""
    articles = [_marked(each, furniture.get(outlet_of(each.document) or "")) for each in story.articles]
    had_text = any(each.grades.min() < BOILERPLATE for each in story.articles)
    if had_text and all(each.grades.min() == BOILERPLATE for each in articles):
        yield from map(no_story, articles)
    else:
        yield replace(story, articles=articles)


def _subject_of(page: Page) -> frozenset[int]:
    """The terms of its title, and of a lead that agrees: an article may have been given a new title."""
    title, lead = Claim(page.title, page.language).terms, Claim(page.lead, page.language).terms
    if len(title) < _FEWEST_TITLE_TERMS:
        return frozenset()
    return title | lead if title & lead else title


def _marked(article: Article, furniture: frozenset[int] | None) -> Article:
    """A sentence that is on the article's own title is kept: it may be the news, quoted elsewhere."""
    if not furniture:
        return article
    places = [place for place, gist in enumerate(gists_of(article).tolist()) if gist in furniture]
    title = Claim(article.document.title or "", article.language).terms if places else frozenset()
    grades, junk = article.grades.copy(), article.junk.copy()
    for place in places:
        if title and len(title & Claim(article.sentence(place), article.language).terms) < _RELATED:
            grades[place], junk[place] = BOILERPLATE, Junk.FURNITURE
    return replace(article, grades=grades, junk=junk)
