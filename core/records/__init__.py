"""From a record as users have it to a `Document`: fields, ids and dates."""

from beamsum.core.records._credentials import document_without_credentials, without_credentials
from beamsum.core.records._dates import date_argument, iso_date
from beamsum.core.records._documents import (
    PLAIN_NAMES,
    FieldNames,
    address_of_record,
    content_id,
    date_of_record,
    document_from_record,
    genre_shown_by,
    group_key,
    id_of_record,
    text_of,
)
from beamsum.core.records._errors import (
    BadRecord,
    BusyDataError,
    DataError,
    ExistingDataError,
    NoDataError,
    RejectedDataError,
    StorageDataError,
    attempt,
)
from beamsum.core.records._json import parse_json, to_json
from beamsum.core.records._misdated import LONGEST_GAP, SLACK, is_clock_zero, is_misdated
from beamsum.core.records._origin import host_of, outlet_of, time_of
from beamsum.core.records._own_output import is_own_page
from beamsum.core.records._rows import from_dict, to_dict
from beamsum.core.records._unicode import normalized, without_accents
from beamsum.core.records._values import (
    MISSING,
    Lookup,
    Unreadable,
    as_label,
    as_mapping,
    clean_text,
    clean_value,
    fold_name,
    kind_of,
)

__all__ = [
    "LONGEST_GAP",
    "MISSING",
    "PLAIN_NAMES",
    "SLACK",
    "BadRecord",
    "BusyDataError",
    "DataError",
    "ExistingDataError",
    "FieldNames",
    "Lookup",
    "NoDataError",
    "RejectedDataError",
    "StorageDataError",
    "Unreadable",
    "address_of_record",
    "as_label",
    "as_mapping",
    "attempt",
    "clean_text",
    "clean_value",
    "content_id",
    "date_argument",
    "date_of_record",
    "document_from_record",
    "document_without_credentials",
    "fold_name",
    "from_dict",
    "genre_shown_by",
    "group_key",
    "host_of",
    "id_of_record",
    "is_clock_zero",
    "is_misdated",
    "is_own_page",
    "iso_date",
    "kind_of",
    "normalized",
    "outlet_of",
    "parse_json",
    "text_of",
    "time_of",
    "to_dict",
    "to_json",
    "without_accents",
    "without_credentials",
]
