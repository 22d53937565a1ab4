"""From records, feeds, mail and HTML to documents."""

from beamsum.core.inputs._charsets import decode_xml
from beamsum.core.inputs._dates import (
    LONGEST_GAP,
    SLACK,
    calendar_of,
    date_argument,
    is_clock_zero,
    is_misdated,
    iso_date,
    time_of,
)
from beamsum.core.inputs._documents import (
    PLAIN_NAMES,
    FieldNames,
    address_of_record,
    content_id,
    date_of_record,
    document_from_record,
    document_without_credentials,
    genre_shown_by,
    group_key,
    host_of,
    id_of_record,
    outlet_of,
    text_of,
    without_credentials,
)
from beamsum.core.inputs._errors import (
    BadRecord,
    BusyDataError,
    DataError,
    ExistingDataError,
    MissingExtra,
    MissingInput,
    NoDataError,
    RejectedDataError,
    StagedFile,
    StorageDataError,
    Tally,
    attempt,
    merge_tallies,
    require_extra,
)
from beamsum.core.inputs._feed_entries import FeedAddress, Origin, body_text, hosts_only
from beamsum.core.inputs._feeds import feed_records, records_of_feed
from beamsum.core.inputs._fetch_folder import (
    FAILURES_FILE,
    STATE_FILE,
    FailureLog,
    fetch_folders,
    is_bookkeeping,
    is_fetched,
    time_of_fetch,
    times_of_arrival,
    without_feed_address,
)
from beamsum.core.inputs._html import html_to_text, raised, without_note_marks
from beamsum.core.inputs._mail import FORWARD_PREFIX, mail_record
from beamsum.core.inputs._pages import is_own_page, page_record
from beamsum.core.inputs._values import (
    MISSING,
    Lookup,
    Unreadable,
    as_label,
    as_mapping,
    clean_text,
    clean_value,
    fold_name,
    from_dict,
    kind_of,
    normalized,
    parse_json,
    to_dict,
    to_json,
    without_accents,
)
