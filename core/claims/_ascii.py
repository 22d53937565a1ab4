"""Quick ways to find the words of a text in ASCII, with a table of bytes in place of a regular expression."""

import string

_TYPOGRAPHIC_MARKS = "‘’“”–—"


def keeping(characters: str) -> bytes:
    """A table for `bytes.translate`, which turns all but these characters into spaces."""
    return bytes(code if chr(code) in characters else ord(" ") for code in range(256))


_LETTERS_IN_LOWER_CASE = keeping(string.ascii_letters).lower()


def in_ascii(text: str) -> bytes | None:
    """The text with a space for each curly quotation mark or dash, or None if it is still not ASCII."""
    for mark in () if text.isascii() else _TYPOGRAPHIC_MARKS:
        text = text.replace(mark, " ")
    return text.encode() if text.isascii() else None


def ascii_words(text: str) -> list[str]:
    """The runs of the letters a to z in any text, in lower case."""
    return text.encode("ascii", "replace").translate(_LETTERS_IN_LOWER_CASE).decode().split()
