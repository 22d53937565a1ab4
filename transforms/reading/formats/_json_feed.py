"""JSON Feed: a saved feed, with one record for each item."""

import re
from pathlib import PurePath

from beamsum.core.inputs import BadRecord, json_feed_records
from beamsum.transforms.reading.base import (
    Format,
    Head,
    InputFile,
    Part,
    ReadSettings,
    Records,
    estimate_count,
    is_json_object,
    read_feed,
)
from beamsum.transforms.reading.formats._jsonl import LINE_SUFFIXES

_VERSION = re.compile(r'"version"\s*:\s*"https?:(\\?/){2}jsonfeed\.org')
_ITEMS = re.compile(r'"items"\s*:\s*\[')


def _recognises(head: Head) -> bool:
    if _objection(head):
        return False
    if _VERSION.search(head.text):
        return True
    # The version may stand at the end, beyond what was read or what was saved.
    return bool(_ITEMS.search(head.text)) and '"feed_url"' in head.text and not head.suffixes & LINE_SUFFIXES


def _objection(head: Head) -> str | None:
    is_json_lines = len(head.lines) > 1 and is_json_object(head.lines[0])
    return "this is not a feed" if is_json_lines or not head.text.startswith("{") else None


def _read(part: Part, settings: ReadSettings) -> Records:
    name = PurePath(part.path).name
    return read_feed(part, settings, lambda data: json_feed_records(_decode(data, settings.encoding), name))


def _decode(data: bytes, encoding: str) -> str:
    try:
        return data.decode(encoding)
    except UnicodeError:
        problem = f"the feed is truncated or is not {encoding.upper()} (--encoding)"
        raise BadRecord("bad_feed", problem) from None


def _estimate(file: InputFile) -> float:
    return estimate_count(file.path, file.size, b'"date_published"')


JSON_FEED = Format(
    name="feed",
    title="a feed",
    suffixes=frozenset({".json"}),
    recognises=_recognises,
    objection=_objection,
    read=_read,
    estimate=_estimate,
    fixed_fields=True,
    is_snapshot=True,
)
