"""The rows that go in and come out."""

from beamsum.schemas._derived import arrow_schema, json_schema
from beamsum.schemas._rows import (
    Document,
    Keyphrase,
    Member,
    Reject,
    Round,
    Sentence,
    Source,
    Story,
    Summary,
    Theme,
)

__all__ = [
    "Document",
    "Keyphrase",
    "Member",
    "Reject",
    "Round",
    "Sentence",
    "Source",
    "Story",
    "Summary",
    "Theme",
    "arrow_schema",
    "json_schema",
]
