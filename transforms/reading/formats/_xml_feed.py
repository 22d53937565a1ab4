"""RSS and Atom: a saved feed, with one record for each entry."""

import re

from beamsum.transforms.reading.base import (
    Format,
    Head,
    InputFile,
    Part,
    ReadSettings,
    Records,
    estimate_count,
    read_feed,
)

_SUFFIXES = frozenset({".rss", ".atom", ".rdf", ".xml"})
_ROOT = re.compile(rb"<(\w+:)?(rss|feed|RDF)[\s>]")


def _recognises(head: Head) -> bool:
    # A download that failed leaves an error page under the feed's name. That is a bad feed, not a bad run.
    if head.suffixes & _SUFFIXES:
        return not head.ascii.startswith(b"{")
    return head.ascii.startswith(b"<") and (".json" in head.suffixes or bool(_ROOT.search(head.ascii)))


def _objection(head: Head) -> str | None:
    return None if head.ascii.startswith(b"<") or _recognises(head) else "this is not a feed"


def _read(part: Part, settings: ReadSettings) -> Records:
    from beamsum.core.feeds import xml_feed_records  # slow to import

    return read_feed(part, settings, xml_feed_records)


def _estimate(file: InputFile) -> float:
    return estimate_count(file.path, file.size, b"</item>", b"</entry>")


XML_FEED = Format(
    name="feed",
    title="a feed",
    suffixes=_SUFFIXES,
    recognises=_recognises,
    objection=_objection,
    read=_read,
    estimate=_estimate,
    fixed_fields=True,
)
