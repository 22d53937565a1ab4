"""What XML and JSON feeds share. A feed is parsed whole, so a broken one is a single reject."""

from collections.abc import Callable, Iterable
from typing import Any

from beamsum.core.inputs import BadRecord, hosts_only
from beamsum.transforms.reading.base._format import EXCERPT, Part, ReadSettings, Records, whole_file_limit
from beamsum.transforms.reading.base._streams import open_content


def read_feed(part: Part, settings: ReadSettings, parse: Callable[[bytes], Iterable[Any]]) -> Records:
    """Gives the entries that `parse` finds in a file's bytes, or one bad record if it raises `BadRecord`."""
    limit = whole_file_limit(settings)
    with open_content(part.path) as (content, _):
        data = content.read(limit + 1)
    try:
        if len(data) > limit:
            raise BadRecord("too_large", f"the feed is over {limit:,} bytes, ten times --max-record-bytes")
        records = parse(data)
    except BadRecord as error:
        yield None, error, hosts_only(data[:EXCERPT].decode(errors="replace"))
        return
    for position, record in enumerate(records, 1):
        yield position, record, None
