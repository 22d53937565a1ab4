"""Saved feeds. A feed is parsed whole, so a broken one is a single reject and the run goes on."""

from beamsum.core.records import BadRecord
from beamsum.transforms.reading._parts import EXCERPT, Part, ReadSettings, Records
from beamsum.transforms.reading._streams import open_content

_RECORDS_PER_FEED = 10  # a feed may be this many times as large as a record
_LARGEST_FEED = 2_000_000_000


def read_feed(part: Part, settings: ReadSettings) -> Records:
    from beamsum.core.feeds import json_feed_records, xml_feed_records  # slow to import

    limit = min(settings.max_record_bytes * _RECORDS_PER_FEED, _LARGEST_FEED)
    with open_content(part.path) as (content, _):
        data = content.read(limit + 1)
    try:
        if len(data) > limit:
            raise BadRecord("too_large", f"the feed is over {limit:,} bytes, ten times --max-record-bytes")
        is_xml = part.kind == "xml_feed"
        records = xml_feed_records(data) if is_xml else json_feed_records(_decode(data, settings.encoding))
    except BadRecord as error:
        yield None, error, data[:EXCERPT].decode(errors="replace")
        return
    for position, record in enumerate(records, 1):
        yield position, record, None


def _decode(data: bytes, encoding: str) -> str:
    try:
        return data.decode(encoding)
    except UnicodeError:
        raise BadRecord(
            "bad_feed", f"the feed is truncated or is not {encoding.upper()} (--encoding)"
        ) from None
