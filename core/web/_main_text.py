"""A page's main text. trafilatura finds it, and `html_to_text` words it as it does a feed's entries."""

import logging
import re
from itertools import takewhile
from typing import Any

import lxml.html
import trafilatura

from beamsum.core.markup import hidden_elements, html_to_text, select
from beamsum.core.records import BadRecord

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


def main_text(tree: Any, headlines: list[str]) -> str:
    """Gives the paragraphs that follow the headline, or "" if there are none. It changes `tree`."""
    if tree.body is None:
        return ""
    _remove_furniture(tree.body)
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


def _remove_furniture(body: Any) -> None:
    for element in (*hidden_elements(body), *select(body, _FURNITURE)):
        # Some sites hide the whole article until a script has run.
        if element.parent is not None and not select(element, _MARKS_OF_ARTICLE):
            element.parent.remove_child(element)


def _parse_for_trafilatura(html: str) -> Any:
    """Its own parser stops in silence at 256 levels of nesting, which tags left open soon reach."""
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
