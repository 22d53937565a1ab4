"""From an XML feed's bytes to text in which feedparser finds each field of an entry."""

import codecs
import json
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from resiliparse.parse.encoding import detect_encoding, map_encoding_to_html5

from beamsum.core.inputs._errors import BadRecord

_DECLARATION = re.compile(rb"""\s*<\?xml[^>]{0,100}?encoding\s*=\s*["']([\w.:-]+)""")
# Publishers declare the first and write its Windows superset.
_SUPERSETS = {"iso8859-11": "cp874", "shift_jis": "cp932", "gbk": "gb18030", "euc_kr": "cp949"}
_ASCII = bytes(range(128))
_NON_LATIN_WORD = re.compile(rb"[\x80-\xff]{4,}")  # accented letters seldom stand four in a row
_LATIN = {"utf-8", "cp1250", "cp1252", "cp1254", "cp1257", "iso8859-2", "iso8859-3", "iso8859-15"}
_GOOD_PER_STRAY = 10  # an encoding fits if it reads this many non-ASCII characters for each that it cannot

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


def decode_xml(data: bytes, fallback: str = "utf-8") -> tuple[str, str | None]:
    """Gives a feed's text, and what was wrong with its encoding, if anything was.

    `fallback` is the user's encoding, for a feed that is neither in UTF-8 nor in the one that it declares.

    This is not left to feedparser: for one stray byte it reads a whole UTF-8 feed as Windows-1252, it trusts
    any declaration that happens to decode, and its result depends on whether chardet is installed.
    """
    marked = json.detect_encoding(data)  # by a byte order mark, or the NULs of UTF-16 and UTF-32
    if marked != "utf-8":
        text, strays = _decode(data, marked)
        return text, _stray_warning(marked, strays)
    declaration = _DECLARATION.match(data)
    label = declaration[1].decode() if declaration else "UTF-8"
    declared = _codec_named(label)
    codec = _choose_codec(data, declared, fallback)
    text, strays = _decode(data, codec)
    if codec != declared or not _is_codec(label):
        claim = f"declares the encoding {label}" if declaration else "declares no encoding"
        return text, f"the feed {claim}, and was read as {codec}"
    return text, _stray_warning(codec, strays)


def _stray_warning(codec: str, strays: int) -> str | None:
    return (
        f"the feed has bytes that are not {codec}; U+FFFD stands for {strays:,} of them" if strays else None
    )


def _choose_codec(data: bytes, declared: str | None, fallback: str) -> str:
    if data.isascii():
        return declared or "utf-8"
    # Other encodings are seldom valid UTF-8 by chance, so UTF-8 that fits outranks the declaration.
    if _fits(data, "utf-8", 1 if declared in (None, "utf-8") else _GOOD_PER_STRAY):
        return "utf-8"
    for codec in (declared, _codec_named(fallback)):
        if codec and codec != "utf-8" and _fits(data, codec, 1):
            return codec
    non_latin = sum(map(len, _NON_LATIN_WORD.findall(data)))
    if non_latin * 2 < len(data.translate(None, _ASCII)):
        return "cp1252"  # detection cannot tell the Latin encodings apart, and this is the commonest
    detected = _codec_named(detect_encoding(data) or "utf-8")
    if detected and detected not in _LATIN and _fits(data, detected, _GOOD_PER_STRAY):
        return detected
    raise BadRecord(
        "bad_feed", "the feed is not in the encoding that it declares (UTF-8, if none); see --encoding"
    )


def _codec_named(label: str) -> str | None:
    """Finds the codec that a browser would use, or else Python's. None if it cannot be the file's."""
    codec: str = map_encoding_to_html5(label, fallback_utf8=False) or label
    if not _is_codec(codec):
        return None
    codec = codecs.lookup(_SUPERSETS.get(codec, codec)).name
    try:
        # The declaration was just read as ASCII, so the file is not in UTF-16, whatever it says.
        return codec if b"<?xml".decode(codec, errors="replace") == "<?xml" else None
    except (LookupError, UnicodeError):  # a codec that is not for text
        return None


def _is_codec(label: str) -> bool:
    try:
        codecs.lookup(label)
    except LookupError:
        return False
    return True


def _fits(data: bytes, codec: str, good_per_stray: int) -> bool:
    text, strays = _decode(data, codec)
    good = len(text) - len(text.encode("ascii", errors="ignore")) - strays
    return good >= strays * good_per_stray


def _decode(data: bytes, codec: str) -> tuple[str, int]:
    """Gives the text, and how many of its characters stand for bytes that could not be read."""
    text = data.decode(codec, errors="replace")
    return text, len(text) - len(data.decode(codec, errors="ignore"))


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
