"""From a record as users have it to a `Document`: fields, ids and dates."""

from beamsum.core.records._dates import iso_date
from beamsum.core.records._documents import FieldNames, content_id, document_from_record
from beamsum.core.records._errors import DataError
from beamsum.core.records._values import clean_text

__all__ = ["DataError", "FieldNames", "clean_text", "content_id", "document_from_record", "iso_date"]
