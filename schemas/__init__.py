"""The rows that go in and come out."""

from beamsum.schemas._derived import arrow_schema, json_schema
from beamsum.schemas._rows import (
    Angle,
    Citation,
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
    Written,
    WrittenSentence,
)

__all__ = [
    "Angle",
    "Citation",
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
    "Written",
    "WrittenSentence",
    "arrow_schema",
    "json_schema",
]
