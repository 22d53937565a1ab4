"""What formats are built from: the `Format` record, and helpers for streams, lines, columns and pages."""

from beamsum.transforms.reading.base._arrow import find_columns, plain_type, to_records
from beamsum.transforms.reading.base._captures import Capture, read_captures
from beamsum.transforms.reading.base._feeds import read_feed
from beamsum.transforms.reading.base._format import (
    EXCERPT,
    MAX_RECORD_BYTES,
    Batches,
    FileWarning,
    Format,
    Part,
    ReadSettings,
    Records,
    is_longer,
    too_large,
)
from beamsum.transforms.reading.base._head import Head, InputFile, is_json_object, read_head
from beamsum.transforms.reading.base._lines import count_lines, plan_ranges, plan_shares, read_lines
from beamsum.transforms.reading.base._markup import has_markup, without_markup
from beamsum.transforms.reading.base._pages import PAGE_SUFFIXES, read_page
from beamsum.transforms.reading.base._partitions import partition_fields
from beamsum.transforms.reading.base._responses import Response
from beamsum.transforms.reading.base._streams import (
    DamagedStream,
    estimate_count,
    not_in_encoding,
    open_content,
)

__all__ = [
    "EXCERPT",
    "MAX_RECORD_BYTES",
    "PAGE_SUFFIXES",
    "Batches",
    "Capture",
    "DamagedStream",
    "FileWarning",
    "Format",
    "Head",
    "InputFile",
    "Part",
    "ReadSettings",
    "Records",
    "Response",
    "count_lines",
    "estimate_count",
    "find_columns",
    "has_markup",
    "is_json_object",
    "is_longer",
    "not_in_encoding",
    "open_content",
    "partition_fields",
    "plain_type",
    "plan_ranges",
    "plan_shares",
    "read_captures",
    "read_feed",
    "read_head",
    "read_lines",
    "read_page",
    "to_records",
    "too_large",
    "without_markup",
]
