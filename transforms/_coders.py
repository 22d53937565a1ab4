"""Importing this module makes the rows cross shuffles as Beam schema rows rather than as pickles."""

from apache_beam import coders

from beamsum.schemas import Document, Reject, Story, Summary

for _row_type in (Document, Reject, Story, Summary):
    coders.registry.register_coder(_row_type, coders.RowCoder)
