"""The optional writer: the evidence that the user's language model is shown, its requests, and the checks."""

from beamsum.core.writer._checks import why_refused
from beamsum.core.writer._evidence import (
    EVIDENCE_WORDS,
    Assignment,
    Evidence,
    evidence_of_extract,
    evidence_of_row,
    evidence_of_story,
    with_context,
)
from beamsum.core.writer._writer import (
    KEY,
    UNWRITTEN,
    Outcome,
    Writer,
    WriterFunction,
    WriterSettings,
    counts_of,
    read_writer,
    writer_warnings,
)
