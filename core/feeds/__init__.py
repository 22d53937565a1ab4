"""From an RSS, Atom or JSON feed to records. Slow to import, so import it where a feed is read."""

from beamsum.core.feeds._entries import json_feed_records, xml_feed_records

__all__ = ["json_feed_records", "xml_feed_records"]
