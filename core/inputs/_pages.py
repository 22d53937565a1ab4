"""A whole web page as a record: its main text, and what it states of itself. beamsum's own are told apart.

Dates are not left to trafilatura, which drops their time and guesses one from a copyright line or an address.
"""

import html
import json
import logging
import re
from collections.abc import Iterator
from itertools import takewhile
from typing import Any

from w3lib.encoding import html_to_unicode

from beamsum.core.inputs._dates import iso_date
from beamsum.core.inputs._documents import content_id, host_of
from beamsum.core.inputs._errors import BadRecord, require_extra
from beamsum.core.inputs._html import hidden_elements, html_to_text, parse_page, select
from beamsum.core.inputs._values import clean_text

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

# trafilatura falls back on these when an article is short or missing.
_FURNITURE = (
    "nav, footer, noscript, [role=navigation], [role=contentinfo], [role=dialog], [role=alertdialog], "
    "[id*=cookie-], [class*=cookie-banner], [class*=cookie-notice], [id*=consent], .site-info"
)
_MARKS_OF_ARTICLE = "h1, main, [itemprop=articleBody]"
_LAYOUT_TABLES = "//table[.//h1 or .//table or .//td[count(.//p) > 1]]"
_BLANK_LINE = re.compile(r"(<br>\s*){2,}")  # trafilatura would make one line break of it
_INLINE = {"a", "abbr", "b", "br", "cite", "em", "font", "i", "q", "span", "strong", "sub", "sup", "u"}
_FEWEST_CHARACTERS = 20  # less is a label, such as "Loading..." or a server's name

# It warns of each page that has no article, without naming it. The page's reject says more.
logging.getLogger("trafilatura").setLevel(logging.ERROR)

_SEPARATOR = re.compile(r" [-|–—·•»/] | :: |\s?[|｜]\s?")
_BARS = {"|", "｜"}  # a dash may be a part of a headline, but a bar hardly ever is

_NOT_TEXT = re.compile(r"%PDF-|[^<\0]*\0")
_STRAY_BYTES = 3  # so few do not spoil a page

_START = 1 << 16  # bytes, in which every mark lies
_MARKS = (
    # HTML: the policy of every page, and then its first colour.
    r"""(?=<).*?content="default-src 'none'; style-src 'unsafe-inline'(?=.*--paper:)""",
    # Atom: the author of the feed itself, and not that of an entry.
    r"(?=<)(?=.{0,2000}?<(\w+:)?id>\s*urn:uuid:)"
    r"((?!<(\w+:)?(entry|item)[\s>]).){0,2000}?<(\w+:)?name>\s*beamsum\s*<",
    # Mail: the boundary, among the headers.
    r"(?=[\w-]+:|From )([^\n]+\n)*?[^\n]*boundary=\"=_beamsum\"",
    # The search's scripts, and the unseen marks of Markdown and of the text for a chat.
    r"document\.currentScript\.beamsum = |# [^\n]*\n\n[^\n]*\n\n\[beamsum\]: #\n|[^\n]*\u2063\u2060\n",
    # Markdown of an earlier release: the title, and then the extent.
    r"# [^\n]*\n\n([^\n]+ · )?(The top \d+ of )?[\d,]+ stor(y|ies) from [\d,]+ articles?\n",
)
_PAGE = re.compile("|".join(_MARKS), re.DOTALL)
_CHAT = re.compile(
    r"(?P<title>.*)\n(?P<note>Some input is missing, so this digest may lack news\.\n)?"
    r"(?P<stories>(\n.?• .*\n(https?://.*\n)?)*)"
    r"(?P<end>\n(And [\d,]+ more stor(y|ies)|No stories|Nothing new)\.\n)?"
)
_DATED = re.compile(r", \d\d? [A-Z][a-z]+ \d{4}(, \d\d:\d\d UTC)?$")
_DEFAULT_TITLES = ("News digest", "News roundup")


class _Statements:
    """What a parsed page states of itself. Dates are in UTC."""

    def __init__(self, tree: Any) -> None:
        self._root = tree.document
        self._title = _one_line(tree.title)
        self.headings = [text for heading in select(self._root, "h1") if (text := _one_line(heading.text))]
        articles = (one for one in _linked_data(self._root) if _ARTICLE_TYPE.search(str(one.get("@type"))))
        self._article = next(articles, {})
        self._meta: dict[str, str] = {}
        for meta in select(self._root, "meta[content][property], meta[content][name], head meta[itemprop]"):
            name = meta.getattr("property") or meta.getattr("name") or meta.getattr("itemprop") or ""
            self._meta.setdefault(name.lower(), _one_line(meta.getattr("content")))

    def titles(self) -> list[str]:
        """The page's titles, the likeliest to be its headline first. Each may end in the site's name."""
        headline = _one_line(self._article.get("headline"))
        return list(filter(None, (headline, *self._metas("og:title", "twitter:title"), self._title)))

    def site(self) -> str | None:
        publisher = self._article.get("publisher")
        name = _one_line(publisher.get("name") if isinstance(publisher, dict) else publisher)
        return next(filter(None, (*self._metas("og:site_name"), name)), None)

    def address(self) -> str | None:
        """The page's own address. Careless sites give their front page's on every article."""
        links = [_one_line(link.getattr("href")) for link in select(self._root, "link[rel=canonical]")]
        addresses = (*links, *self._metas("og:url"), _one_line(self._article.get("url")))
        return next((one for one in addresses if host_of(one) and not _FRONT_PAGE.fullmatch(one)), None)

    def published(self) -> str | None:
        stated = _most_exact([_one_line(self._article.get("datePublished")), *self._metas(*_PUBLISHED)])
        return stated or self._only_date(_PUBLISHED_MARKUP) or self._only_date(_BYLINE_TIME, _UPDATED_MARKUP)

    def updated(self) -> str | None:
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


def _one_line(value: Any) -> str:
    """Tidies a stated text. Sites escape it for HTML even within JSON."""
    if not isinstance(value, str):
        return ""
    return " ".join(_ENTITY.sub(lambda entity: html.unescape(entity[0]), value).split())


def _main_text(tree: Any, headlines: list[str]) -> str:
    """Gives the paragraphs that follow the headline, or "" if there are none. It changes `tree`."""
    import trafilatura  # slow to import

    if tree.body is None:
        return ""
    for element in (*hidden_elements(tree.body), *select(tree.body, _FURNITURE)):
        # Some sites hide the whole article until a script has run.
        if element.parent is not None and not select(element, _MARKS_OF_ARTICLE):
            element.parent.remove_child(element)
    page = _parse_for_trafilatura(_BLANK_LINE.sub("<p>", tree.document.html))
    _undo_layout_tables(page)
    _wrap_openings(page)
    article = trafilatura.extract(
        page, output_format="html", favor_precision=True, include_comments=False, include_formatting=True
    )
    paragraphs = html_to_text(article or "").split("\n\n")
    if " ".join(paragraphs[0].split()) in headlines:
        del paragraphs[0]
    text = "\n\n".join(paragraphs)
    return text if len(text) >= _FEWEST_CHARACTERS else ""


def _parse_for_trafilatura(html: str) -> Any:
    """Its own parser stops in silence at 256 levels of nesting, which tags left open soon reach."""
    import lxml.html

    parser = lxml.html.HTMLParser(encoding="utf-8", huge_tree=True, remove_comments=True, remove_pis=True)
    page = lxml.html.document_fromstring(html.encode(), parser)
    if parser.error_log.filter_from_fatals():
        raise BadRecord("too_deep", "the page is nested too deeply to parse")
    return page


def _undo_layout_tables(page: Any) -> None:
    """Turns a table that lays out the page into plain blocks. As a cell, an article would be one line."""
    for table in page.xpath(_LAYOUT_TABLES):
        for element in table.xpath(". | ./tbody | ./tbody/tr | ./tbody/tr/td"):
            element.tag = "div"


def _wrap_openings(page: Any) -> None:
    """Makes a paragraph of the bare text before a block's first one. trafilatura would drop it."""
    for first in page.xpath("//*[self::div or self::section or self::article]/p[1]"):
        inline = list(takewhile(lambda each: each.tag in _INLINE, first.itersiblings(preceding=True)))[::-1]
        block, before = first.getparent(), (inline[0] if inline else first).getprevious()
        holder, side = (block, "text") if before is None else (before, "tail")
        bare = [getattr(holder, side), *(each.tail for each in inline)]
        if any(text and text.strip() for text in bare):
            opening = page.makeelement("p")
            opening.text = bare[0]
            setattr(holder, side, None)
            opening.extend(inline)
            first.addprevious(opening)


def _headline_and_site(stated: _Statements, host: str | None) -> tuple[str | None, str | None]:
    """Gives the headline and the site's name, each None if the page does not show it."""
    site = stated.site()
    site_names = {_letters(name) for name in (site, host, host and host.partition(".")[0]) if name}
    headings = [heading for heading in stated.headings if _letters(heading) not in site_names]
    titles = [title for title in stated.titles() if _letters(title) not in site_names]
    splits = [_split(title, headings, site_names) for title in titles]
    headline = splits[0][0] if splits else next(iter(headings), None)
    return headline, site or next((name for _, name in splits if name), None)


def _split(title: str, headings: list[str], site_names: set[str]) -> tuple[str, str | None]:
    """Cuts a title into the headline and the site's name, where something shows which is which."""
    cuts = list(_SEPARATOR.finditer(title))
    if not cuts or title in headings:
        return title, None
    first, last = title[: cuts[0].start()], title[cuts[-1].end() :]
    for cut in cuts:
        before, after = title[: cut.start()], title[cut.end() :]
        if before in headings and len(before) > len(last):  # a shorter heading is the site's logo
            return before, last
        if after in headings and len(after) > len(first):
            return after, first
    without_last, without_first = title[: cuts[-1].start()], title[cuts[0].end() :]
    if _letters(first) in site_names:
        return without_first, first
    is_after_bar = cuts[-1][0].strip() in _BARS and len(last) < len(without_last)
    if _letters(last) in site_names or last in headings or is_after_bar:
        return without_last, last
    return title, None


def _letters(name: str) -> str:
    """Makes "The Harbour Post" equal to the "harbourpost" of an address."""
    return "".join(filter(str.isalnum, name.casefold())).removeprefix("the")


def page_record(data: bytes, address: str | None = None, content_type: str | None = None) -> dict[str, Any]:
    """Gives a page's `id`, main `text`, `title`, `published`, `updated`, `url` and `source`.

    What the page does not state is None, and dates are in UTC. Raises `BadRecord` if there is no main text.
    It contacts nothing, and may be called from several threads.

    Args:
        data: The page as it was served, unpacked.
        address: Where it came from. Without it, `url` is the address that the page states.
        content_type: The HTTP header. As in a browser, its charset outranks the page's own.
    """
    require_extra("web", "reading a web page")
    encoding, html = html_to_unicode(content_type, data, url=address)
    if _NOT_TEXT.match(html):
        raise BadRecord("wrong_type", "this is not a web page, but a binary file")
    if is_own_page(data):
        raise BadRecord("wrong_type", "this is a page that beamsum wrote, not an article")
    tree = parse_page(clean_text(html))
    stated = _Statements(tree)
    url = address or stated.address()
    title, site = _headline_and_site(stated, host_of(url))
    record = {
        "id": url,
        "text": "",
        "title": title,
        "published": stated.published(),
        "updated": stated.updated(),
        "url": url,
        "source": site or host_of(url),
    }
    text = _main_text(tree, headlines=[title or "", *stated.titles(), *stated.headings])
    if not text:
        raise BadRecord("empty_text", "the page has no main text", record)
    beyond_ascii = len(text) - len(text.encode("ascii", errors="ignore"))
    if text.count("\ufffd") > max(beyond_ascii / 2, _STRAY_BYTES):
        raise BadRecord("wrong_encoding", f"the page is not in {encoding}, as it claims to be", record)
    return record | {"id": url or content_id(text, title), "text": text}


def is_own_page(data: bytes, file_name: str = "") -> bool:
    """Whether a file that starts with `data` is a page, a feed or a mail of a digest, roundup or report.

    Each mark has been in its page since the first release that had the page.
    """
    # Without its NULs, markup in UTF-16 reads as ASCII.
    start = data[:_START].replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n")
    text = start.decode(errors="replace").replace("\r\n", "\n")
    return bool(_PAGE.match(text)) or _is_for_chat(text, file_name)


def _is_for_chat(text: str, file_name: str) -> bool:
    """A user's own list may have the same form, so there must be one more sign."""
    chat = _CHAT.fullmatch(text)
    if not chat or not (chat["stories"] or chat["end"]):
        return False
    is_named = file_name == "digest.txt" or chat["title"].startswith(_DEFAULT_TITLES)
    has_dated_links = _DATED.search(chat["title"]) and "\nhttp" in chat["stories"]
    return bool(is_named or has_dated_links or chat["note"] or chat["end"])
