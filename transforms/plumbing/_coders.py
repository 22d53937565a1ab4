"""Makes the rows cross shuffles as Beam schema rows rather than as pickles."""

from apache_beam import coders

from beamsum.schemas import Document, Reject, Story, Summary


def register_row_coders() -> None:
    for row_type in (Document, Reject, Story, Summary):
        coders.registry.register_coder(row_type, coders.RowCoder)
