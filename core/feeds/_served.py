"""A feed as a server gives it: in any of the formats, and with an address of its own."""

from typing import Any

from beamsum.core.feeds._decoding import decode_xml
from beamsum.core.feeds._json_feed import json_feed_records
from beamsum.core.feeds._xml_feed import xml_feed_records


def feed_records(data: bytes, address: str, listed: str, name: str, charset: str) -> list[Any]:
    """Reads the entries of the feed at `listed`, which was served at `address`, or raises `BadRecord`.

    `name` is their source if nothing in the feed names it. `charset` is the one in the server's header.
    """
    text, _ = decode_xml(data, charset)
    read = json_feed_records if text.lstrip("\ufeff \t\r\n").startswith("{") else xml_feed_records
    return read(text, name, [address, listed])
