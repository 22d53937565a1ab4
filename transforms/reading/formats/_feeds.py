"""A saved feed in RSS, Atom or JSON Feed, with one record for each entry."""

import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import PurePath
from typing import Any

from beamsum.core.inputs import BadRecord, decode_xml, hosts_only, json_feed_records, xml_feed_records
from beamsum.transforms.reading import base
from beamsum.transforms.reading.base import FileWarning, Format, Head, Part, ReadSettings, Records
from beamsum.transforms.reading.formats._json import LINE_SUFFIXES

_SUFFIXES = frozenset({".rss", ".atom", ".rdf", ".xml"})
_ROOT = re.compile(rb"<(\w+:)?(rss|feed|RDF)[\s>]")
# The root is the first element: only a declaration, comments and a document type stand before it.
_STARTS_AS_FEED = re.compile(rb"(?>\s+|<!--.*?-->|<[?!][^<>]*>?|\]\s*>)*+" + _ROOT.pattern, re.DOTALL)
_TEXT_SUFFIXES = {".html", ".htm", ".md"}  # such a file may just quote a feed

_VERSION = re.compile(r'"version"\s*:\s*"https?:(\\?/){2}jsonfeed\.org')
_ITEMS = re.compile(r'"items"\s*:\s*\[')


def _is_xml_feed(head: Head) -> bool:
    # A download that failed leaves an error page under the feed's name. That is a bad feed, not a bad run.
    if head.suffixes & _SUFFIXES:
        return not head.ascii.startswith(b"{")
    if head.suffixes & _TEXT_SUFFIXES:
        return bool(_STARTS_AS_FEED.match(head.ascii))
    return head.ascii.startswith(b"<") and (".json" in head.suffixes or bool(_ROOT.search(head.ascii)))


def _why_not_xml(head: Head) -> str | None:
    return None if head.ascii.startswith(b"<") or _is_xml_feed(head) else "this is not a feed"


def _is_json_feed(head: Head) -> bool:
    if _why_not_json(head):
        return False
    if _VERSION.search(head.text):
        return True
    # The version may stand at the end, beyond what was read or what was saved.
    return bool(_ITEMS.search(head.text)) and '"feed_url"' in head.text and not head.suffixes & LINE_SUFFIXES


def _why_not_json(head: Head) -> str | None:
    is_json_lines = len(head.lines) > 1 and base.is_json_object(head.lines[0])
    return "this is not a feed" if is_json_lines or not head.text.startswith("{") else None


def _xml_entries(data: bytes, encoding: str, name: str) -> list[Any]:
    xml, problem = decode_xml(data, encoding)
    return xml_feed_records(xml, name) + ([FileWarning(problem)] if problem else [])


def _json_entries(data: bytes, encoding: str, name: str) -> list[Any]:
    try:
        text = data.decode(encoding)
    except UnicodeError:
        raise BadRecord(
            "bad_feed", f"the feed is truncated or is not {encoding.upper()} (--encoding)"
        ) from None
    return json_feed_records(text, name)


def _read_xml(part: Part, settings: ReadSettings) -> Records:
    return _read(_xml_entries, part, settings)


def _read_json(part: Part, settings: ReadSettings) -> Records:
    return _read(_json_entries, part, settings)


def _read(entries_in: Callable[[bytes, str, str], list[Any]], part: Part, settings: ReadSettings) -> Records:
    """Gives the entries, or one bad record for the whole feed."""
    limit = base.whole_file_limit(settings)
    data = base.read_at_most(part.path, limit)
    try:
        if len(data) > limit:
            raise BadRecord("too_large", f"the feed is over {limit:,} bytes, ten times --max-record-bytes")
        records = entries_in(data, settings.encoding, PurePath(part.path).name)
    except BadRecord as error:
        yield None, error, hosts_only(data[: base.EXCERPT].decode(errors="replace"))
        return
    for position, record in enumerate(records, 1):
        yield None if isinstance(record, FileWarning) else position, record, None


XML_FEED = Format(
    name="feed",
    title="a feed",
    suffixes=_SUFFIXES,
    recognises=_is_xml_feed,
    objection=_why_not_xml,
    read=_read_xml,
    marks=(b"</item>", b"</entry>"),
    fixed_fields=True,
    is_snapshot=True,
)
JSON_FEED = replace(
    XML_FEED,
    suffixes=frozenset({".json"}),
    recognises=_is_json_feed,
    objection=_why_not_json,
    read=_read_json,
    marks=(b'"date_published"',),
)
