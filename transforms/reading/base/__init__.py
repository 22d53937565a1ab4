"""What formats are built from: the `Format` record, and helpers for streams, lines, columns and pages."""

from beamsum.transforms.reading.base._arrow import (
    find_columns,
    kept_types,
    plain_type,
    records_of,
    to_records,
)
from beamsum.transforms.reading.base._avro_types import ArrowType, arrow_type
from beamsum.transforms.reading.base._codecs import CORRUPTION, Unpacked
from beamsum.transforms.reading.base._columns import NoTextDataError, lists_in, no_text_field, require_columns
from beamsum.transforms.reading.base._delimited import Layout, find_layout, looks_like_table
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
    whole_file_limit,
)
from beamsum.transforms.reading.base._head import Head, InputFile, TableEntry, is_json_object, read_head
from beamsum.transforms.reading.base._lines import (
    BAD_BYTE,
    count_lines,
    is_own_turn,
    open_text,
    plan_ranges,
    plan_shares,
    read_lines,
)
from beamsum.transforms.reading.base._markup import has_markup, without_markup
from beamsum.transforms.reading.base._pages import PAGE_SUFFIXES, read_page
from beamsum.transforms.reading.base._partitions import partition_fields
from beamsum.transforms.reading.base._streams import (
    DamagedStream,
    encoding_of,
    estimate_count,
    not_in_encoding,
    open_content,
)

__all__ = [
    "BAD_BYTE",
    "CORRUPTION",
    "EXCERPT",
    "MAX_RECORD_BYTES",
    "PAGE_SUFFIXES",
    "ArrowType",
    "Batches",
    "DamagedStream",
    "FileWarning",
    "Format",
    "Head",
    "InputFile",
    "Layout",
    "NoTextDataError",
    "Part",
    "ReadSettings",
    "Records",
    "TableEntry",
    "Unpacked",
    "arrow_type",
    "count_lines",
    "encoding_of",
    "estimate_count",
    "find_columns",
    "find_layout",
    "has_markup",
    "is_json_object",
    "is_longer",
    "is_own_turn",
    "kept_types",
    "lists_in",
    "looks_like_table",
    "no_text_field",
    "not_in_encoding",
    "open_content",
    "open_text",
    "partition_fields",
    "plain_type",
    "plan_ranges",
    "plan_shares",
    "read_feed",
    "read_head",
    "read_lines",
    "read_page",
    "records_of",
    "require_columns",
    "to_records",
    "too_large",
    "whole_file_limit",
    "without_markup",
]
