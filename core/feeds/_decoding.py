"""From an XML feed's bytes to its text, even where the declared encoding is wrong.

This is not left to feedparser: for one stray byte it reads a whole UTF-8 feed as Windows-1252, it trusts any
declaration that happens to decode, and its result depends on whether chardet is installed.
"""

import codecs
import json
import re

from resiliparse.parse.encoding import detect_encoding, map_encoding_to_html5

from beamsum.core.records import BadRecord

_DECLARATION = re.compile(rb"""\s*<\?xml[^>]{0,100}?encoding\s*=\s*["']([\w.:-]+)""")
# Publishers declare the first and write its Windows superset.
_SUPERSETS = {"iso8859-11": "cp874", "shift_jis": "cp932", "gbk": "gb18030", "euc_kr": "cp949"}
_ASCII = bytes(range(128))
_NON_LATIN_WORD = re.compile(rb"[\x80-\xff]{4,}")  # accented letters seldom stand four in a row
_LATIN = {"utf-8", "cp1250", "cp1252", "cp1254", "cp1257", "iso8859-2", "iso8859-3", "iso8859-15"}
_GOOD_PER_STRAY = 10  # an encoding fits if it reads this many non-ASCII characters for each that it cannot


def decode_xml(data: bytes, fallback: str = "utf-8") -> tuple[str, str | None]:
    """Gives a feed's text, and what was wrong with its encoding, if anything was.

    `fallback` is the user's encoding, for a feed that is neither in UTF-8 nor in the one that it declares.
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
