"""What a page states about itself: in JSON-LD, in `<meta>` elements and in its markup.

Dates are not left to trafilatura, which drops their time and guesses one from a copyright line or an address.
"""

import html
import json
import re
from collections.abc import Iterator
from typing import Any

from beamsum.core.inputs._dates import host_of, iso_date
from beamsum.core.inputs._html import select

# Names of `<meta>` elements in lower case, the most exact first.
_PUBLISHED = (
    *("article:published_time", "og:article:published_time", "og:published_time", "datepublished"),
    *("parsely-pub-date", "sailthru.date", "pubdate", "publishdate", "publish-date", "publish_date"),
    *("dcterms.issued", "dc.date.issued", "dcterms.created", "dc.date", "date"),
)
_UPDATED = ("article:modified_time", "og:updated_time", "datemodified", "dcterms.modified")
_PUBLISHED_MARKUP = "[itemprop=datePublished], time[pubdate], time.published, time.dt-published"
_UPDATED_MARKUP = "[itemprop=dateModified], time.updated, time.dt-updated"
_BYLINE_TIME = "article header time, article h1 ~ time, article h1 + * time, [class*=byline] time"
_OTHER_STORIES = "aside *, nav *, footer *, [class*=related] *, #comments *, .comments *, .comment *"
_ARTICLE_TYPE = re.compile(r"Article|Posting|Report")  # of schema.org, such as NewsArticle and BlogPosting
_HAS_ZONE = re.compile(r"\d:\d\d.*(Z|[+-]\d\d(:?\d\d)?| [A-Z]{3,4})$")
_FRONT_PAGE = re.compile(r"https?://[^/?]+/?", re.IGNORECASE)
_ENTITY = re.compile(r"&#?\w+;")  # only whole ones: "&copy=1" in an address is none


class Statements:
    """The statements of one parsed page."""

    def __init__(self, tree: Any) -> None:
        self._root = tree.document
        self._title = _one_line(tree.title)
        self._headings = [_one_line(heading.text) for heading in select(self._root, "h1")]
        self._article = _own_article(list(_linked_data(self._root)))
        self._meta: dict[str, str] = {}
        for meta in select(self._root, "meta[content][property], meta[content][name], head meta[itemprop]"):
            name = meta.getattr("property") or meta.getattr("name") or meta.getattr("itemprop") or ""
            self._meta.setdefault(name.lower(), _one_line(meta.getattr("content")))

    def headings(self) -> list[str]:
        """The texts of the `<h1>` elements."""
        return list(filter(None, self._headings))

    def titles(self) -> list[str]:
        """The page's titles, the likeliest to be its headline first. Each may end in the site's name."""
        headline = _one_line(self._article.get("headline"))
        return list(filter(None, (headline, *self._metas("og:title", "twitter:title"), self._title)))

    def site(self) -> str | None:
        """The name of the site."""
        publisher = self._article.get("publisher")
        name = _one_line(publisher.get("name") if isinstance(publisher, dict) else publisher)
        return next(filter(None, (*self._metas("og:site_name"), name)), None)

    def address(self) -> str | None:
        """The page's own address. Careless sites give their front page's on every article."""
        links = [_one_line(link.getattr("href")) for link in select(self._root, "link[rel=canonical]")]
        addresses = (*links, *self._metas("og:url"), _one_line(self._article.get("url")))
        return next((one for one in addresses if host_of(one) and not _FRONT_PAGE.fullmatch(one)), None)

    def published(self) -> str | None:
        """When the article was published, in UTC."""
        stated = _most_exact([_one_line(self._article.get("datePublished")), *self._metas(*_PUBLISHED)])
        return stated or self._only_date(_PUBLISHED_MARKUP) or self._only_date(_BYLINE_TIME, _UPDATED_MARKUP)

    def updated(self) -> str | None:
        """When the article was last changed, in UTC."""
        stated = _most_exact([_one_line(self._article.get("dateModified")), *self._metas(*_UPDATED)])
        return stated or self._only_date(_UPDATED_MARKUP)

    def _metas(self, *names: str) -> list[str]:
        return [self._meta[name] for name in names if name in self._meta]

    def _only_date(self, selector: str, *unless: str) -> str | None:
        """The date in the matching elements. If they differ, only the headline's `<article>` can decide."""
        own = f":is({selector}):not({', '.join([_OTHER_STORIES, *unless])})"
        headed = [article for article in select(self._root, "article") if select(article, "h1")]
        return _agreed_date(self._root, own) or (_agreed_date(headed[0], own) if len(headed) == 1 else None)


def _agreed_date(root: Any, selector: str) -> str | None:
    dates = {
        iso_date(element.getattr("datetime") or element.getattr("content") or element.text)
        for element in select(root, selector)
    }
    return dates.pop() if len(dates) == 1 else None


def _most_exact(dates: list[str]) -> str | None:
    """Picks the first date with a zone, or else the first with a time, or else the first."""
    readable = filter(iso_date, dates)
    return iso_date(max(readable, key=lambda date: (bool(_HAS_ZONE.search(date)), ":" in date), default=None))


def _linked_data(root: Any) -> Iterator[dict[str, Any]]:
    """Gives the outermost things of the page's JSON-LD. Those nested deeper are often other articles."""
    for script in select(root, 'script[type="application/ld+json"]'):
        try:
            data = json.loads(script.text, strict=False)  # sites leave line breaks in strings
        except (ValueError, RecursionError):
            continue  # the other statements may still serve
        for thing in _objects(data):
            yield thing
            yield from _objects(thing.get("@graph"))


def _objects(value: Any) -> list[dict[str, Any]]:
    return [one for one in (value if isinstance(value, list) else [value]) if isinstance(one, dict)]


def _own_article(things: list[dict[str, Any]]) -> dict[str, Any]:
    return next((thing for thing in things if _ARTICLE_TYPE.search(str(thing.get("@type")))), {})


def _one_line(value: Any) -> str:
    """Tidies a stated text. Sites escape it for HTML even within JSON."""
    if not isinstance(value, str):
        return ""
    return " ".join(_ENTITY.sub(lambda entity: html.unescape(entity[0]), value).split())
