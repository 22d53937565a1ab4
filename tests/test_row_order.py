"""Beam's `RowCoder` builds rows by position, so every schema must have the class's order."""

from dataclasses import fields

import pytest
from apache_beam.coders import RowCoder, registry
from test_rows_on_workers import as_on_a_worker

from beamsum.schemas import Keyphrase, Match, Round, Source, Story, Summary, arrow_schema, json_schema
from beamsum.transforms.plumbing import restored

SUMMARY = {
    "group": "ferry",
    "summary": "The ferry is back.",
    "sentences": [],
    "keyphrases": [Keyphrase("ferry", 1.0)],
    "themes": [],
    "documents": [Source("a")],
    "language": "en",
    "trace": [Round(0.5, 0.25)],
}
STORY = SUMMARY | {
    "rank": 3,
    "headline": "Ferry back",
    "status": "new",
    "sections": ["Boats"],
    "matches": [Match("Boats", "ferry")],
    "first_seen": "2026-03-02",
    "timeline": [],
    "untranslated": True,
}
ROWS = pytest.mark.parametrize(("row_type", "released"), [(Summary, SUMMARY), (Story, STORY)])


@ROWS
def test_a_row_needs_none_of_the_later_fields(row_type, released):
    row = row_type(**released)
    assert isinstance(row, Summary) and row.relevance is None
    assert arrow_schema(row_type).names == [field.name for field in fields(row)]
    assert "relevance" not in json_schema(row_type)["required"]


@ROWS
def test_every_field_comes_back_from_a_shuffle_in_its_place(row_type, released):
    row, coder = row_type(**released, relevance=0.75), registry.get_coder(row_type)
    assert isinstance(coder, RowCoder)
    assert coder.decode(coder.encode(row)) == row
    assert restored(as_on_a_worker(row)) == row
