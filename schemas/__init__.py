"""The rows that go in and come out."""

from beamsum.schemas._derived import arrow_schema, json_schema
from beamsum.schemas._rows import (
    Angle,
    Document,
    Keyphrase,
    Match,
    Member,
    Reject,
    Round,
    Sentence,
    Source,
    Story,
    Summary,
    Theme,
    TimelineEntry,
)

__all__ = [
    "Angle",
    "Document",
    "Keyphrase",
    "Match",
    "Member",
    "Reject",
    "Round",
    "Sentence",
    "Source",
    "Story",
    "Summary",
    "Theme",
    "TimelineEntry",
    "arrow_schema",
    "json_schema",
]
