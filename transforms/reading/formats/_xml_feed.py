"""RSS and Atom: a saved feed, with one record for each entry."""

import re
from pathlib import PurePath
from typing import Any

from beamsum.core.inputs import decode_xml, xml_feed_records
from beamsum.transforms.reading.base import (
    PAGE_SUFFIXES,
    FileWarning,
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
# The root is the first element: only a declaration, comments and a document type stand before it.
_STARTS_AS_FEED = re.compile(rb"(?>\s+|<!--.*?-->|<[?!][^<>]*>?|\]\s*>)*+" + _ROOT.pattern, re.DOTALL)
_TEXT_SUFFIXES = PAGE_SUFFIXES | {".md"}  # such a file may just quote a feed


def _recognises(head: Head) -> bool:
    # A download that failed leaves an error page under the feed's name. That is a bad feed, not a bad run.
    if head.suffixes & _SUFFIXES:
        return not head.ascii.startswith(b"{")
    if head.suffixes & _TEXT_SUFFIXES:
        return bool(_STARTS_AS_FEED.match(head.ascii))
    return head.ascii.startswith(b"<") and (".json" in head.suffixes or bool(_ROOT.search(head.ascii)))


def _objection(head: Head) -> str | None:
    return None if head.ascii.startswith(b"<") or _recognises(head) else "this is not a feed"


def _read(part: Part, settings: ReadSettings) -> Records:
    def parse(data: bytes) -> list[Any]:
        xml, problem = decode_xml(data, settings.encoding)
        records = xml_feed_records(xml, PurePath(part.path).name)
        return [*records, FileWarning(problem)] if problem else records

    for position, record, source in read_feed(part, settings, parse):
        yield None if isinstance(record, FileWarning) else position, record, source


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
    is_snapshot=True,
)
