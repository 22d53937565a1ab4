"""Sentences that an outlet puts into articles on unrelated things, such as its promotions.

This needs no word list, and so holds in every language and on every site.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np

from beamsum.core.claims import Claim
from beamsum.core.records import outlet_of
from beamsum.core.stages import Group
from beamsum.core.stories._revisions import gists_of
from beamsum.core.stories._state import SeenArticle
from beamsum.core.stories._stubs import no_story
from beamsum.core.text import BOILERPLATE, Article
from beamsum.schemas import Reject

SAMPLED_PER_OUTLET = 200  # articles, so that neither the work nor the result grows with the feed
_MOST_SENTENCES = 200  # of an article, and of an outlet's furniture
_FEWEST_UNRELATED = 2  # articles
_RELATED = 2  # terms that the subjects of two articles have in common
_FEWEST_TITLE_TERMS = 3  # a shorter title does not show what an article is about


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
    """The gists that one outlet's pages on unrelated things have in common."""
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
    grades = article.grades.copy()
    for place in places:
        if title and len(title & Claim(article.sentence(place), article.language).terms) < _RELATED:
            grades[place] = BOILERPLATE
    return replace(article, grades=grades)
