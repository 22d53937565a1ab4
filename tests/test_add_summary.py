import dataclasses
import datetime
import decimal
import typing

import apache_beam as beam
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from apache_beam.testing.util import assert_that, equal_to
from apache_beam.transforms.error_handling import CollectingErrorHandler
from apache_beam.typehints.schemas import schema_from_element_type
from apache_beam.utils.timestamp import Timestamp

from beamsum.core import summarize
from beamsum.schemas import Document
from beamsum.transforms import AddSummary, Summarize

TEXT = (
    "The night tram to the docks was withdrawn on Friday. Drivers said the tram needs new brakes. "
    "A bus will run to the docks until the brakes arrive."
)
SUMMARY = summarize(TEXT, max_sentences=1).summary


class Page(typing.NamedTuple):
    body: str | None


class Article(typing.NamedTuple):
    number: np.int32
    price: decimal.Decimal
    seen: Timestamp
    tags: typing.Sequence[str]
    ratio: np.float32 | None
    page: Page


def test_dicts_keep_every_row_and_value(new_pipeline):
    others = {"id": {"not": "a label"}, "sentences": 3, "seen": datetime.date(2025, 3, 1), "raw": b"\xff"}
    unusable = [{"body": value} for value in (None, "", " \n", "?!", 7, float("nan"), [TEXT], b"\xff")] + [{}]
    usable = [{"body": TEXT, **others}, {"body": TEXT, **others}, {"body": TEXT.encode()}]
    with new_pipeline() as pipeline:
        rows = pipeline | beam.Create(usable + unusable) | AddSummary("body", "gist", max_sentences=1)
        expected = [row | {"gist": SUMMARY} for row in usable] + [row | {"gist": None} for row in unusable]
        assert_that(rows | beam.Map(repr), equal_to(list(map(repr, expected))))


def test_schema_rows_keep_their_types_across_a_shuffle(new_pipeline):
    values = (1, decimal.Decimal("2.50"), Timestamp(3), ["a"], None)
    with new_pipeline() as pipeline:
        given = pipeline | beam.Create([Article(*values, Page(TEXT)), Article(*values, Page(None))])
        rows = given | AddSummary(text_field="page.body", max_sentences=1)
        *kept, added = schema_from_element_type(rows.element_type).fields
        assert kept == list(schema_from_element_type(Article).fields)
        assert (added.name, added.type.nullable) == ("summary", True)
        flat = rows | beam.Reshuffle() | beam.Map(lambda row: (*row[:5], row.page.body, row.summary))
        assert_that(flat, equal_to([(*values, TEXT, SUMMARY), (*values, None, None)]))


@dataclasses.dataclass
class Note:
    text: str
    _version: int


@pytest.mark.skipif(beam.__version__.startswith("2.75."), reason="that Beam refuses a field named _version")
@pytest.mark.parametrize("row", [beam.Row(text=TEXT, _version=2), Note(TEXT, 2)])
@pytest.mark.parametrize("is_typed", [True, False])
def test_other_kinds_of_row(new_pipeline, row, is_typed):
    with new_pipeline() as pipeline:
        given = pipeline | beam.Create([row])
        if not is_typed:
            given.element_type = typing.Any
        rows = (
            given | AddSummary(max_sentences=1) | beam.Map(lambda row: (row.text, row._version, row.summary))
        )
        assert_that(rows, equal_to([(TEXT, 2, SUMMARY)]))


def test_there_is_no_shuffle(new_pipeline):
    pipeline = new_pipeline()
    _ = pipeline | beam.Impulse() | beam.Map(lambda _: {"text": TEXT}) | AddSummary()
    kinds = {step.spec.urn for step in pipeline.to_runner_api().components.transforms.values()}
    assert "beam:transform:pardo:v1" in kinds
    assert "beam:transform:group_by_key:v1" not in kinds


@pytest.mark.parametrize(
    "options", [{"max_words": 0}, {"method": "best"}, {"max_words": 5, "ratio": 0.5}, {"output_field": ""}]
)
def test_options_are_checked_at_construction(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        AddSummary(**options)


def test_a_schema_is_checked_before_the_run(new_pipeline):
    rows = new_pipeline() | beam.Create([Page(TEXT)])
    with pytest.raises(ValueError, match="no text field 'text'; the fields are: body"):
        rows | "Missing" >> AddSummary()
    with pytest.raises(ValueError, match="already have a column 'body'"):
        rows | "Taken" >> AddSummary("body", "body")


@pytest.mark.parametrize(
    ("row", "message"),
    [({"text": TEXT, "summary": "Mine."}, "already have a column"), (TEXT, "dicts or schema")],
)
def test_what_cannot_be_widened_fails(new_pipeline, row, message):
    with pytest.raises(Exception, match=message), new_pipeline() as pipeline:
        _ = pipeline | beam.Create([row]) | AddSummary()


@pytest.mark.parametrize("as_row", [dict, beam.Row])
def test_keyphrases_and_each_rows_own_title_and_query(new_pipeline, as_row):
    asked = ["brakes needed by drivers", "bus"]
    fields = {
        "keyphrases_field": "topics",
        "relevance_field": "match",
        "title_field": "head",
        "query_field": "ask",
    }
    expected = []
    for ask in asked:
        row = summarize(Document("", TEXT, title="Night tram", query=ask), max_sentences=1, keyphrases=2)
        expected.append((ask, row.summary, [phrase.text for phrase in row.keyphrases], row.relevance))
    assert expected[0][1] != expected[1][1] and len(expected[0][2]) == 2

    def columns(row):
        row = row if isinstance(row, dict) else row._asdict()
        return row["ask"], row["summary"], list(row["topics"]), row["match"]

    with new_pipeline() as pipeline:
        given = pipeline | beam.Create([as_row(text=TEXT, head="Night tram", ask=ask) for ask in asked])
        rows = given | AddSummary(max_sentences=1, keyphrases=2, **fields) | beam.Reshuffle()
        assert_that(rows | beam.Map(columns), equal_to(expected))


def test_options_that_no_column_shows_are_not_ignored_in_silence(new_pipeline, caplog):
    with pytest.warns(UserWarning, match="keyphrases_field"):
        AddSummary(keyphrases=5)
    with pytest.raises(ValueError, match="query or query_field"):
        AddSummary(relevance_field="match")
    with new_pipeline() as pipeline:
        _ = pipeline | beam.Create([{"text": TEXT, "query": "bus"}]) | AddSummary()
    assert "only if query_field names it" in caplog.text


@pytest.mark.parametrize("mistyped", [{"text_field": "txet"}, {"query_field": "aks"}])
def test_a_field_that_no_dict_has_fails(new_pipeline, mistyped):
    [name] = mistyped.values()
    message = f"No row has the field '{name}'; the fields are: ask, text"
    with pytest.raises(Exception, match=message), new_pipeline() as pipeline:
        _ = pipeline | beam.Create([{"text": TEXT, "ask": "bus"}] * 2) | AddSummary(**mistyped)


def test_a_handler_is_told_of_each_row_that_gets_nulls(new_pipeline):
    given = [{"id": "a", "text": TEXT}, {"id": "b", "text": " "}, {"id": "c"}]
    with new_pipeline() as pipeline:
        with CollectingErrorHandler() as errors:
            rows = pipeline | beam.Create([*given, 7]) | AddSummary(max_sentences=1, error_handler=errors)
        summaries = [SUMMARY, None, None]
        assert_that(
            rows, equal_to([row | {"summary": one} for row, one in zip(given, summaries, strict=True)])
        )
        reasons = errors.output() | beam.Map(lambda reject: (reject.id, reject.reason))
        expected = [("b", "empty_text"), ("c", "no_text_field"), (None, "wrong_type")]
        assert_that(reasons, equal_to(expected), label="Rejects")


def test_its_rows_go_to_beams_own_sink(new_pipeline, tmp_path):
    with new_pipeline() as pipeline:
        given = pipeline | beam.Create([beam.Row(text=TEXT), beam.Row(text="")])
        rows = given | AddSummary(keyphrases_field="topics", max_sentences=1)
        _ = rows | beam.io.WriteToParquet(str(tmp_path / "rows.parquet"), shard_name_template="")
    topics = [phrase.text for phrase in summarize(TEXT, max_sentences=1).keyphrases]
    assert sorted(pq.read_table(tmp_path / "rows.parquet").to_pylist(), key=lambda row: row["text"]) == [
        {"text": "", "summary": None, "topics": None},
        {"text": TEXT, "summary": SUMMARY, "topics": topics},
    ]


@pytest.mark.parametrize("kind", [pa.RecordBatch, pa.Table])
def test_arrow_batches_come_back_with_their_own_columns(new_pipeline, kind):
    seen = pa.array([1, 2, None], pa.timestamp("ns", "UTC"))
    given = kind.from_pydict(
        {"id": ["a", "b", "c"], "seen": seen, "page": [{"body": TEXT}, None, {"body": TEXT}]}
    )
    expected = given.append_column("summary", pa.array([SUMMARY, None, SUMMARY]))
    with new_pipeline() as pipeline:
        with CollectingErrorHandler() as errors:
            add = AddSummary("page.body", max_sentences=1, error_handler=errors)
            batches = pipeline | beam.Create([given, given[:0], given[1:]]) | add
        shapes = batches | beam.Map(lambda batch: (type(batch), batch.schema, batch["summary"].to_pylist()))
        summaries = ([SUMMARY, None, SUMMARY], [], [None, SUMMARY])
        assert_that(shapes, equal_to([(kind, expected.schema, each) for each in summaries]))
        assert_that(
            errors.output() | beam.Map(lambda reject: reject.id), equal_to(["b"] * 2), label="Rejects"
        )
    with pytest.raises(Exception, match="the fields are: id, page, seen"), new_pipeline() as pipeline:
        _ = pipeline | beam.Create([given]) | AddSummary()


@pytest.mark.parametrize("as_row", [dict, beam.Row, Page])
def test_a_keyed_row_keeps_its_key(new_pipeline, as_row):
    def summary(row):
        return row["summary"] if isinstance(row, dict) else row.summary

    with new_pipeline() as pipeline:
        pairs = pipeline | beam.Create([("tram", as_row(body=TEXT)), ("bus", as_row(body=""))])
        grouped = pairs | AddSummary("body", max_sentences=1) | beam.GroupByKey()
        flat = grouped | beam.MapTuple(lambda key, rows: (key, list(map(summary, rows))))
        assert_that(flat, equal_to([("tram", [SUMMARY]), ("bus", [None])]))


def test_keyphrases_alone(new_pipeline):
    topics = [phrase.text for phrase in summarize(TEXT).keyphrases]
    with new_pipeline() as pipeline:
        given = pipeline | beam.Create([{"text": TEXT, "summary": "Mine."}])
        rows = given | AddSummary(output_field=None, keyphrases_field="topics")
        assert_that(rows, equal_to([{"text": TEXT, "summary": "Mine.", "topics": topics}]))
    with pytest.raises(ValueError, match="give keyphrases_field"):
        AddSummary(output_field=None)


def test_an_element_that_raises_goes_to_the_dead_letters_alone(new_pipeline):
    def ranker(counts):
        if counts.shape[0] == 2:
            raise ArithmeticError("two sentences")
        return np.ones(counts.shape[0])

    fine, taken, two = (
        {"text": TEXT},
        {"text": TEXT, "summary": ""},
        {"text": "Trams ran late. Buses did not."},
    )
    add = AddSummary(max_sentences=1, ranker=ranker)
    with new_pipeline() as pipeline:
        given = pipeline | beam.Create([fine, 7, taken, two, {"text": ""}])
        good, bad = given | add.with_exception_handling()
        assert_that(good | beam.Map(lambda row: bool(row["summary"])), equal_to([True, False]))
        letters = bad | beam.MapTuple(lambda element, error: (element, error[0]))
        assert_that(
            letters, equal_to([(7, TypeError), (taken, ValueError), (two, ArithmeticError)]), label="Bad"
        )
        with CollectingErrorHandler() as errors:
            rows = given | "Handled" >> add.with_exception_handling(error_handler=errors)
        assert_that(rows | "Rows" >> beam.combiners.Count.Globally(), equal_to([2]), label="Good")
        assert_that(
            errors.output() | "Errors" >> beam.combiners.Count.Globally(), equal_to([3]), label="Others"
        )


def test_summarize_takes_each_rows_id_from_a_named_field(new_pipeline):
    given = [{"id": "mine", "key": "a", "text": TEXT}, {"key": "b", "text": " "}]
    with new_pipeline() as pipeline:
        with CollectingErrorHandler() as errors:
            rows = pipeline | beam.Create(given) | Summarize(id_field="key", error_handler=errors)
        assert_that(rows | beam.Map(lambda row: (row.group, row.documents[0].id)), equal_to([("a", "a")]))
        assert_that(errors.output() | beam.Map(lambda reject: reject.id), equal_to(["b"]), label="Rejects")
