"""The input formats. Each is a `Format` that a file here makes, and one entry of `FORMATS`."""

from beamsum.transforms.reading.base import Format
from beamsum.transforms.reading.formats._blocks import ARROW, AVRO
from beamsum.transforms.reading.formats._csv import CSV
from beamsum.transforms.reading.formats._json import JSON, JSON_LINES
from beamsum.transforms.reading.formats._parquet import DELTA, PARQUET, open_parquet
from beamsum.transforms.reading.formats._prose import MAIL, MAILBOX, PDF, TEXT, WORD, has_mail_headers
from beamsum.transforms.reading.formats._sheets import WORKBOOK
from beamsum.transforms.reading.formats._web import FEED, HTML, WARC

# The first that recognises a file wins. A file that none recognises is tried as JSON lines.
FORMATS: list[Format] = [
    *(DELTA, PARQUET, AVRO, ARROW, WARC, WORD, WORKBOOK, PDF, MAIL, MAILBOX),
    *(FEED, HTML, JSON, CSV, TEXT, JSON_LINES),
]
