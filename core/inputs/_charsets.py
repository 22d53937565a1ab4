"""From bytes to text by a charset's label, which means what it does to a browser (the WHATWG table)."""

import codecs
import json
import re

from w3lib.encoding import html_to_unicode, resolve_encoding, to_unicode

_DECLARATION = re.compile(rb"""\s*<\?xml[^>]{0,100}?encoding\s*=\s*["']([\w.:-]+)""")
# A guess cannot tell these from the commonest Latin encoding: it reads an English "£5" as "Ł5".
_LATIN = {"cp1250", "cp1254", "cp1257", "cp1258", "iso8859-2", "iso8859-4", "iso8859-13"}
_GOOD_PER_STRAY = 10  # an encoding fits if it reads this many non-ASCII characters for each that it cannot


def decode_labelled(data: bytes, label: str | None, fallback: str) -> tuple[str, bool]:
    """Gives the text, and whether it fits its encoding but for a stray byte. `fallback` is the user's."""
    if label in ("utf-16", "utf-16le", "utf-16be"):
        return _decode(data, label)[0], _fits(data, label, _GOOD_PER_STRAY)
    # Much mail that says it is ASCII or Latin-1 is UTF-8, which no other text is by chance.
    is_utf_8 = not data.isascii() and _fits(data, "utf-8", _GOOD_PER_STRAY)
    is_unlabelled = label == "us-ascii" and fallback != "utf-8"
    codec = "utf-8" if is_utf_8 else (not is_unlabelled and _codec_named(label)) or fallback
    return _decode(data, codec)[0].removeprefix("\ufeff"), _fits(data, codec, _GOOD_PER_STRAY)


def decode_xml(data: bytes, fallback: str = "utf-8", served_as: str | None = None) -> tuple[str, str | None]:
    """Gives a feed's text, and what was wrong with its encoding, if anything was.

    `fallback` is the user's encoding, for a feed that is neither in UTF-8 nor in the one that it declares.
    `served_as` is the charset of the HTTP response, which outranks the declaration (RFC 7303).

    This is not left to feedparser: for one stray byte it reads a whole UTF-8 feed as Windows-1252, it trusts
    any declaration that happens to decode, and its result depends on whether chardet is installed.
    """
    codec: str = json.detect_encoding(data)  # by a byte order mark, or the NULs of UTF-16 and UTF-32
    if codec == "utf-8":
        declaration = _DECLARATION.match(data)
        label = declaration[1].decode() if declaration else "UTF-8"
        codec = _choose_codec(data, [_codec_named(served_as), _codec_named(label)], fallback)
        if codec != _codec_named(label):
            claim = f"declares the encoding {label}" if declaration else "declares no encoding"
            return _decode(data, codec)[0], f"the feed {claim}, and was read as {codec}"
    text, strays = _decode(data, codec)
    warning = f"the feed has bytes that are not {codec}; U+FFFD stands for {strays:,} of them"
    return text, warning if strays else None


def _choose_codec(data: bytes, claims: list[str | None], fallback: str) -> str:
    others = [codec for codec in claims if codec not in (None, "utf-8")]
    if data.isascii():
        return next(iter(others), None) or "utf-8"
    # Other encodings are seldom valid UTF-8 by chance, so UTF-8 that fits outranks the declaration.
    if _fits(data, "utf-8", _GOOD_PER_STRAY if others else 1):
        return "utf-8"
    for codec in (*others, _codec_named(fallback)):
        if codec and codec != "utf-8" and _fits(data, codec, 1):
            return codec
    guess, _ = html_to_unicode(None, data.replace(b"<", b" "))  # as a browser would, with no declaration
    return "cp1252" if guess in _LATIN else guess


def _codec_named(label: str | None) -> str | None:
    """Finds the codec that a browser would use, or else Python's, which has those of old mail too."""
    if not label:
        return None
    codec = resolve_encoding(label)
    try:
        codec = codecs.lookup(label if codec in (None, "replacement") else str(codec)).name
        # The label was just read as ASCII, so the text is not in UTF-16, whatever it says.
        return codec if b"<?xml".decode(codec, errors="replace") == "<?xml" else None
    except (LookupError, ValueError):  # an unknown codec, or one that is not for text
        return None


def _fits(data: bytes, codec: str, good_per_stray: int) -> bool:
    text, strays = _decode(data, codec)
    good = len(text) - len(text.encode("ascii", errors="ignore")) - strays
    return good >= strays * good_per_stray


def _decode(data: bytes, codec: str) -> tuple[str, int]:
    """Gives the text, and how many of its characters stand for bytes that could not be read."""
    if resolve_encoding(codec) not in (None, "replacement") and not codec.startswith("utf"):
        text = to_unicode(data, codec)  # a browser knows more of its characters than Python does
        return text, text.count("\ufffd")
    text = data.decode(codec, errors="replace")
    return text, len(text) - len(data.decode(codec, errors="ignore"))
