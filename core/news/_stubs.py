"""The site's own words: pages that are only a paywall or a note, and sentences that an outlet repeats."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np

from beamsum.core.inputs import BadRecord, outlet_of
from beamsum.core.news._merging import lead_article
from beamsum.core.news._revisions import gists_of
from beamsum.core.news._state import SeenArticle
from beamsum.core.summary import Group, rejected
from beamsum.core.text import BOILERPLATE, HEADING, PERSONAL, TENSED, Article, Claim, fold_word
from beamsum.schemas import Reject

NO_STORY = "no_story"

_LONGEST_STUB = 150  # words
_LONGEST_BUTTON = 5  # words
_ON_ITS_TITLE = 2  # terms of the title that show a sentence to be the story
_FEWEST_MATTERS = 2

_SITE_MATTERS = re.compile(
    r"""subscri | (?:log|sign)[ -]?(?:in|up)\b | password | paywall | regist(?:er|ration)
      | free\ (?:articles|trial)
      | (?:digital|full|unlimited)\ access | (?:continue|keep)\ reading | members\ only | (?:an|your)\ account
      | javascript | cookies | ad[ -]?block | captcha | not\ a\ robot | access\ denied | page\ not\ found
      | this\ (?:article|content|page|story)\ is\ (?:for|only|not?|reserved|exclusive|(?:un)?available)\b
      | abonn | connectez | se\ connecter | mot\ de\ passe | anmelden | einloggen | passwort | weiterlesen
      | suscr[ií] | inici[ae]r?\ sesi | contraseña | abbona | accedi | assinante | assine | inloggen
      | předplat | přihla[sš] | přihlá[sš] | prenumer | zaloguj | подпис[кч] | войдите""",
    re.VERBOSE,
)
_TO_THE_READER = re.compile(r"\b(?:please|thank|sorry|vous|votre|nous|ihre?|usted|tuo|você|uw|jste|вы)\b|\?$")
_AUTHOR = re.compile(
    r"""(?:[A-Z][\w'’.-]+\ ){2,3}
        (?: (?:is|has\ been)\ (?:an?|the|our)\ (?:[\w'’-]+\ ){0,4}
            (?:reporter|writer|editor|correspondent|journalist|columnist|contributor|author|critic)\b
          | (?:covers|writes\ about|reports\ on)\  )""",
    re.VERBOSE,
)
_SPEAKER = re.compile(r"\b(?:said|says|told|warned|announced|according to)\b")
_ABOUT_THE_AUTHOR = re.compile(r"\b(?:[Ss]?[Hh]e|[Hh]er|[Hh]i[sm]|[Tt]hey|[Ff]ollow|[Cc]ontact|[Rr]each)\b")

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
    matters = {found[0] for found in _SITE_MATTERS.finditer(fold_word(text))}
    is_on_an_author = bool(_AUTHOR.search(text))
    if not matters and not is_on_an_author:
        return False
    # A title such as "Log in to your account" is the site's too, and vouches for nothing.
    title = Claim(_SITE_MATTERS.sub(" ", fold_word(article.document.title or "")), article.language).terms
    places = range(len(article.spans))
    if is_on_an_author and _AUTHOR.match(article.sentence(int((article.grades < HEADING).argmax()))):
        return all(_is_of_a_note(article, index, title) for index in places)
    is_plain = len(matters) >= _FEWEST_MATTERS or (
        bool(matters) and any(_addresses_the_reader(article, index) for index in places)
    )
    return is_plain and not any(_may_be_a_report(article, index, title) for index in places)


def _is_of_a_note(article: Article, index: int, title: frozenset[int]) -> bool:
    """Whether it only describes the author. An obituary or an award has its title's words, or a time."""
    text = article.sentence(index)
    claim = Claim(text, article.language)
    if article.grades[index] == BOILERPLATE:
        return True
    is_news = len(claim.terms & title - claim.names) >= _ON_ITS_TITLE or bool(claim.times)
    return not is_news and bool(
        _AUTHOR.match(text) or _ABOUT_THE_AUTHOR.search(text) or _is_button(article, index)
    )


def _may_be_a_report(article: Article, index: int, title: frozenset[int]) -> bool:
    """Whether it has its title's words, names a time or a speaker, or is on anything but the site."""
    if article.grades[index] == BOILERPLATE:
        return False
    text = article.sentence(index)
    claim = Claim(text, article.language)
    if len(claim.terms & title) >= _ON_ITS_TITLE or claim.times or _SPEAKER.search(text):
        return True
    if _addresses_the_reader(article, index) or _is_button(article, index):
        return False
    # With no title to go by, a name is enough: "Streamly lost a million subscribers".
    return not _SITE_MATTERS.search(fold_word(text)) or (not title and bool(claim.figures or claim.names))


def _addresses_the_reader(article: Article, index: int) -> bool:
    text = article.sentence(index)
    is_personal = bool((article.lexicon.tokenize([text]) & PERSONAL).any())
    is_quoted = any(mark in text for mark in '"“„«')
    return not is_quoted and (is_personal or bool(_TO_THE_READER.search(fold_word(text))))


def _is_button(article: Article, index: int) -> bool:
    is_tensed = bool((article.lexicon.tokenize([article.sentence(index)]) & TENSED).any())
    return bool(article.words[index] <= _LONGEST_BUTTON) and not is_tensed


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
    grades = article.grades.copy()
    for place in places:
        if title and len(title & Claim(article.sentence(place), article.language).terms) < _RELATED:
            grades[place] = BOILERPLATE
    return replace(article, grades=grades)
