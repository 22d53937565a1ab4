"""From an RSS, Atom or JSON feed to records. Slow to import, so import it where a feed is read."""

from beamsum.core.feeds._decoding import decode_xml
from beamsum.core.feeds._failures import FAILURES_FILE, STATE_FILE, FailureLog
from beamsum.core.feeds._json_feed import json_feed_records
from beamsum.core.feeds._privacy import FeedAddress, hosts_only
from beamsum.core.feeds._served import feed_records
from beamsum.core.feeds._xml_feed import xml_feed_records

__all__ = [
    "FAILURES_FILE",
    "STATE_FILE",
    "FailureLog",
    "FeedAddress",
    "decode_xml",
    "feed_records",
    "hosts_only",
    "json_feed_records",
    "xml_feed_records",
]
