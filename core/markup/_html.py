"""HTML as plain text."""

import re

from resiliparse.extract.html2text import extract_plain_text

from beamsum.core.records import clean_text

# These become paragraphs: they seldom end in a full stop, and indenting nested lists is quadratic.
_BLOCK = re.compile(r"<(/?)(?:ul|ol|li|dt|dd)(?=[\s/>])", re.IGNORECASE)
# These become spans: HTML reopens each unclosed one in every later paragraph, which is quadratic too.
_STYLE = re.compile(r"<(/?)(?:[abisu]|big|code|em|font|nobr|small|strike|strong|tt)(?=[\s/>])", re.IGNORECASE)
_DIVISION = re.compile(r"(?=</?div[\s/>])", re.IGNORECASE)  # many editors write one for each paragraph
_BLANK_LINE = re.compile(r"\n\s*\n")


def html_to_text(html: str) -> str:
    """What a browser shows, with a blank line between paragraphs and no scripts, styles or image texts."""
    if "<" not in html:  # RSS cannot say that a description is plain text
        html = _BLANK_LINE.sub("<p>", html)
    simple = _DIVISION.sub("<p></p>", _STYLE.sub(r"<\1span", _BLOCK.sub(r"<\1p", clean_text(html))))
    text: str = extract_plain_text(f"<body>{simple}", alt_texts=False, skip_elements=["title", "[hidden]"])
    return text.strip()
