"""HTML as plain text."""

import re
from typing import Any

from resiliparse.extract.html2text import extract_plain_text
from resiliparse.parse.html import HTMLTree

from beamsum.core.markup._hidden import MAY_HIDE, hidden_elements
from beamsum.core.markup._raised import HAS_RAISED, footnote_links, mark_raised, spell_raised
from beamsum.core.records import clean_text

# These become paragraphs: they seldom end in a full stop, and indenting nested lists is quadratic.
_BLOCK = re.compile(r"<(/?)(?:ul|ol|li|dt|dd)(?=[\s/>])", re.IGNORECASE)
# These get unknown names, such as x-a: HTML reopens each unclosed one in every later paragraph, which is
# quadratic too.
_STYLE = re.compile(r"<(/?)([abisu]|big|code|em|font|nobr|small|strike|strong|tt)(?=[\s/>])", re.IGNORECASE)
_DIVISION = re.compile(r"(?=</?div[\s/>])", re.IGNORECASE)  # many editors write one for each paragraph
_BLANK_LINE = re.compile(r"\n\s*\n")


def html_to_text(html: str) -> str:
    """What a browser shows, with a blank line between paragraphs and no scripts, styles or image texts."""
    if "<" not in html:  # RSS cannot say that a description is plain text
        html = _BLANK_LINE.sub("<p>", html)
    html = _STYLE.sub(r"<\1x-\2", clean_text(html))
    has_raised = HAS_RAISED.search(html)
    if has_raised or MAY_HIDE.search(html):
        html = _edit_tree(html)  # before the lists are flattened, which would free their hidden items
    simple = _DIVISION.sub("<p></p>", _BLOCK.sub(r"<\1p", html))
    text: str = extract_plain_text(f"<body>{simple}", alt_texts=False, skip_elements=["title"])
    return (spell_raised(text) if has_raised else text).strip()


def parse_page(html: str) -> Any:
    """Parses a whole page as a browser does, but with its bold, italic and other styles as plain spans."""
    return HTMLTree.parse(_STYLE.sub(lambda tag: tag[0] if tag[2] in "aA" else f"<{tag[1]}span", html))


def _edit_tree(html: str) -> str:
    """Gives the HTML without hidden elements and footnote links, and with its superscripts marked."""
    tree = HTMLTree.parse(f"<body>{html}")
    if tree.body is None:
        return html
    for element in (*hidden_elements(tree.body), *footnote_links(tree.body)):
        if element.parent is not None:  # it may be listed twice
            element.parent.remove_child(element)
    mark_raised(tree)
    edited: str = tree.body.html
    return edited
