"""The input formats. Each is one file here that makes a `Format`, and one row of `FORMATS`."""

from beamsum.transforms.reading.base import Format
from beamsum.transforms.reading.formats._avro import AVRO
from beamsum.transforms.reading.formats._csv import CSV
from beamsum.transforms.reading.formats._delta import DELTA
from beamsum.transforms.reading.formats._html import HTML
from beamsum.transforms.reading.formats._json import JSON
from beamsum.transforms.reading.formats._json_feed import JSON_FEED
from beamsum.transforms.reading.formats._jsonl import JSON_LINES
from beamsum.transforms.reading.formats._mail import MAIL
from beamsum.transforms.reading.formats._parquet import PARQUET, open_parquet
from beamsum.transforms.reading.formats._text import TEXT, why_text_is_skipped
from beamsum.transforms.reading.formats._warc import WARC
from beamsum.transforms.reading.formats._xml_feed import XML_FEED

# The first row that recognises a file wins. A file that none recognises is tried as JSON lines.
FORMATS: list[Format] = [
    DELTA,
    PARQUET,
    AVRO,
    WARC,
    MAIL,
    XML_FEED,
    JSON_FEED,
    HTML,
    JSON,
    CSV,
    TEXT,
    JSON_LINES,
]
