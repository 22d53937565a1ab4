"""The input formats. Each is a `Format` that a file here makes, and one entry of `FORMATS`."""

from beamsum.transforms.reading.base import Format
from beamsum.transforms.reading.formats._blocks import ARROW, AVRO
from beamsum.transforms.reading.formats._csv import CSV
from beamsum.transforms.reading.formats._delta import DELTA
from beamsum.transforms.reading.formats._feeds import JSON_FEED, XML_FEED
from beamsum.transforms.reading.formats._json import JSON, JSON_LINES
from beamsum.transforms.reading.formats._mail import MAIL, MAILBOX, has_mail_headers
from beamsum.transforms.reading.formats._office import PDF, WORD, WORKBOOK
from beamsum.transforms.reading.formats._pages import HTML, WARC
from beamsum.transforms.reading.formats._parquet import PARQUET, open_parquet
from beamsum.transforms.reading.formats._text import TEXT

# The first that recognises a file wins. A file that none recognises is tried as JSON lines.
FORMATS: list[Format] = [
    *(DELTA, PARQUET, AVRO, ARROW, WARC, WORD, WORKBOOK, PDF, MAIL, MAILBOX),
    *(XML_FEED, JSON_FEED, HTML, JSON, CSV, TEXT, JSON_LINES),
]
