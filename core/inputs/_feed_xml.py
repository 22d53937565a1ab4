"""Prepares an XML feed's text, so that feedparser finds each field of an entry."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from beamsum.core.inputs._errors import BadRecord

# feedparser keeps the text of an element that it does not know, under the element's name.
CAPTION, DC_DATE, WRITTEN_ID = "beamsum_caption", "beamsum_date", "beamsum_id"

_TOKEN = re.compile(
    r"<!\[CDATA\[.*?(?:\]\]>|\Z)|<!--.*?(?:-->|\Z)|<(?P<slash>/?)(?P<name>[^\W\d][\w:.-]*+)[^<>]*+>",
    re.DOTALL,
)
_MEDIA_PREFIX = re.compile(r"""xmlns:([\w.-]+)\s*=\s*["']https?://search\.yahoo\.com/mrss""")
_ROOTS = {"rss", "feed", "rdf"}
_ENTRIES = {"item", "entry"}
_TEXTS = {"title", "description", "summary", "content", "encoded", "body", "fullitem"}  # may hold XHTML
_FIELDS = _TEXTS | {"link", "id", "guid", "pubdate", "published", "updated", "modified", "date"}


@dataclass(frozen=True, order=True)
class _Element:
    """Where an element and its content lie in the XML. Its names are in lower case."""

    start: int
    end: int
    content_start: int
    content_end: int
    prefix: str
    name: str


def prepare_xml(xml: str) -> str:
    """Removes what would be taken for an entry's own fields. Raises `BadRecord` unless the feed is whole.

    feedparser goes by an element's name, wherever it stands. So a photo's caption becomes the article, and an
    author's job title the headline. The XML may be malformed, so only its tags are scanned here.
    """
    elements = sorted(_closed_elements(xml))
    if not any(element.name in _ROOTS for element in elements):
        is_started = any(_split(token["name"] or "")[1] in _ROOTS for token in _TOKEN.finditer(xml))
        problem = "the feed is truncated: its closing tag is missing"
        raise BadRecord("bad_feed", problem if is_started else "this is not an RSS or Atom feed")
    pieces, done = [], 0
    for element, replacement in _replacements(xml, elements):
        pieces += [xml[done : element.start], replacement]
        done = element.end
    return "".join(pieces) + xml[done:]


def _closed_elements(xml: str) -> Iterator[_Element]:
    """Pairs the tags. A tag without a partner is passed over."""
    opened: list[re.Match[str]] = []
    open_names: Counter[str] = Counter()
    for tag in _TOKEN.finditer(xml):
        name = (tag["name"] or "").lower()
        if not name:
            continue
        if tag[0].endswith("/>"):
            yield _Element(tag.start(), tag.end(), tag.end(), tag.end(), *_split(name))
        elif not tag["slash"]:
            opened.append(tag)
            open_names[name] += 1
        elif open_names[name]:
            while (opener := opened.pop())["name"].lower() != name:
                open_names[opener["name"].lower()] -= 1
            open_names[name] -= 1
            yield _Element(opener.start(), tag.end(), opener.end(), tag.start(), *_split(name))


def _split(name: str) -> tuple[str, str]:
    prefix, _, local = name.lower().rpartition(":")
    return prefix, local


def _replacements(xml: str, elements: list[_Element]) -> Iterator[tuple[_Element, str]]:
    """Gives the elements to replace, in order and without overlaps, each with its new XML."""
    media_prefixes = {"media", *map(str.lower, _MEDIA_PREFIX.findall(xml))}
    entry_end = child_end = settled_end = 0  # where the current entry and its current child end
    for element in elements:
        if element.start < settled_end:
            continue
        if element.start >= entry_end:
            entry_end = element.end if element.name in _ENTRIES else entry_end
            continue
        is_nested = element.start < child_end
        child_end = max(child_end, element.end)
        is_media = element.prefix in media_prefixes
        if element.name not in _FIELDS or (is_media and element.name == "content"):
            continue
        settled_end = element.end
        content = xml[element.content_start : element.content_end]
        if is_media and element.name == "description":
            yield element, _new_element(CAPTION, content)
        elif is_media or (is_nested and element.name != "encoded"):
            yield element, ""
        elif (element.prefix, element.name) == ("dc", "date"):  # it would overwrite the time of update
            yield element, _new_element(DC_DATE, content)
        elif element.name in ("id", "guid"):  # feedparser resolves even "123" against an xml:base
            yield element, xml[element.start : element.end] + _new_element(WRITTEN_ID, content)


def _new_element(name: str, content: str) -> str:
    return f"<{name}>{content}</{name}>"
