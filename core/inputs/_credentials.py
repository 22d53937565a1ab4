"""Takes `user:password@` out of addresses, since rows, pages and mail go to other people."""

import re
from dataclasses import replace
from typing import Any
from urllib.parse import quote

from beamsum.schemas import Document

# At the start of a value that is known to be an address, so it may have any character, and no scheme.
_OF_AN_ADDRESS = re.compile(
    r"\s*(?:(?:https?:|ftps?:)?//|(?!mailto:|tag:|urn:)(?=[^/:@]*:[^/]))([^/?#]*@)", re.IGNORECASE
)
# Within any text, such as a line of JSON or CSV. Outside the web a lone name is no secret, and may be needed:
# `abfss://container@account` is an example.
_WITHIN_TEXT = re.compile(
    r"""
    (?<=:) (?P<slashes> (?:\\?/){2} )
    [^\s"/?\#:\[,;|]* :  # the user
    (?: [^\s"/?\#]* | (?!\d*[\\/?\#]) [^\s"@:]* ) @  # the password, even with a raw slash, but not a port
    | (?P<web> (?:https?|ftps?): (?:\\?/){2} ) [^\s"/?\#:,;|]* @ (?![^\s"/?\#]*@)
    """,
    re.IGNORECASE | re.VERBOSE,
)


def without_credentials(value: Any, address: Any = None) -> Any:
    """A string, list or dict with no credentials in any address that it holds.

    Args:
        address: That of the value's record. Its credentials go even where no scheme marks them, as in a
            `source` that was cut out of it.
    """
    if isinstance(value, dict):
        return {key: without_credentials(item, address) for key, item in value.items()}
    if isinstance(value, list):
        return [without_credentials(item, address) for item in value]
    if not isinstance(value, str) or not ("@" in value or "%40" in value):
        return value
    if isinstance(address, str) and (found := _OF_AN_ADDRESS.match(address)) and ":" in found[1]:
        value = value.replace(found[1], "").replace(quote(found[1], safe="", errors="replace"), "")
    return _WITHIN_TEXT.sub(r"\g<slashes>\g<web>", value)


def document_without_credentials(document: Document) -> Document:
    """The text stays as it is, since the offsets of sentences count in it."""
    given = {name: getattr(document, name) for name in ("id", "title", "group", "url", "source", "fields")}
    clean = without_credentials(given, document.url)
    return document if clean == given else replace(document, **clean)
