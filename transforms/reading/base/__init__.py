"""What formats are built from: the `Format` record, and helpers for streams, lines and columns."""

from beamsum.transforms.reading.base._columns import (
    NoTextDataError,
    find_columns,
    kept_types,
    no_text_field,
    only_fields,
    partition_fields,
    read_rows,
    require_columns,
    to_records,
)
from beamsum.transforms.reading.base._content import (
    COMPRESSED,
    CORRUPTION,
    DamagedStream,
    Head,
    InputFile,
    TableEntry,
    Unpacked,
    estimate_count,
    is_json_object,
    not_in_encoding,
    open_content,
    read_at_most,
    read_head,
)
from beamsum.transforms.reading.base._format import (
    EXCERPT,
    MAX_RECORD_BYTES,
    Batches,
    FileWarning,
    Format,
    Part,
    ReadSettings,
    Records,
    excerpt_of,
    is_longer,
    open_document,
    prepare_text,
    too_large,
    whole_file_limit,
)
from beamsum.transforms.reading.base._lines import (
    BAD_BYTE,
    count_lines,
    is_own_turn,
    open_text,
    plan_ranges,
    plan_shares,
    read_lines,
)
