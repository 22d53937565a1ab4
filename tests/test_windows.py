"""The stages keep the caller's windows."""

import apache_beam as beam
import pytest
from apache_beam.options.pipeline_options import PipelineOptions
from apache_beam.testing import test_stream
from apache_beam.testing.util import assert_that, equal_to
from apache_beam.transforms.window import FixedWindows, SlidingWindows, TimestampedValue

from beamsum.core import summarize
from beamsum.schemas import Document
from beamsum.transforms import AddSummary, Summarize, WriteSummaries

EVENTS = [
    (5, Document("a", "The night tram was withdrawn. Drivers said the tram needs brakes.", group="tram")),
    (20, Document("b", "The library opens on Sundays. Readers had asked for it.", group="library")),
    (70, Document("c", "New brakes for the tram arrived. The tram returns on Monday.", group="tram")),
    (40, Document("d", "A bus replaces the night tram. The bus is slower.", group="tram")),  # out of order
]


@pytest.fixture
def streaming():
    return beam.Pipeline(options=PipelineOptions(["--runner=BundleBasedDirectRunner", "--streaming"]))


def stream():
    events = test_stream.TestStream()
    for moment, document in EVENTS:
        events.add_elements([TimestampedValue(document, moment)]).advance_processing_time(1)
    return events.advance_watermark_to_infinity()


def with_window_start(value):
    return beam.Map(lambda row, window=beam.DoFn.WindowParam: (int(window.start), value(row)))


def summary_of(ids):
    return summarize([document for _, document in EVENTS if document.id in ids], max_sentences=2).summary


def test_a_stream_gets_one_summary_for_each_key_and_window(streaming):
    with streaming as pipeline:
        documents = pipeline | stream() | beam.WindowInto(FixedWindows(60))
        rows = documents | Summarize(group_by="group", max_sentences=2)
        expected = [(0, "tram", "ad"), (0, "library", "b"), (60, "tram", "c")]
        assert_that(
            rows | with_window_start(lambda row: (row.group, [d.id for d in row.documents], row.summary)),
            equal_to([(start, (key, list(ids), summary_of(ids))) for start, key, ids in expected]),
        )


def test_single_documents_stay_in_their_windows(streaming):
    expected = [(moment // 60 * 60, summary_of(document.id)) for moment, document in EVENTS]
    with streaming as pipeline:
        documents = pipeline | stream() | beam.WindowInto(FixedWindows(60))
        for label, step in {"Summarize": Summarize, "AddSummary": AddSummary}.items():
            rows = (
                documents
                | step(max_sentences=2)
                | f"{label}Window" >> with_window_start(lambda row: row.summary)
            )
            assert_that(rows, equal_to(expected), label=f"Check{label}")


def test_overlapping_windows_share_a_document(new_pipeline):
    with new_pipeline() as pipeline:
        rows = (
            pipeline
            | beam.Create([event for event in EVENTS if event[1].group == "tram"])
            | beam.MapTuple(lambda moment, document: TimestampedValue(document, moment))
            | beam.WindowInto(SlidingWindows(60, 30))
            | Summarize(group_by="group", max_sentences=2)
        )
        expected = {-30: "a", 0: "ad", 30: "cd", 60: "c"}
        assert_that(
            rows | with_window_start(lambda row: row.summary),
            equal_to([(start, summary_of(ids)) for start, ids in expected.items()]),
        )


def test_write_summaries_refuses_a_stream(streaming, tmp_path):
    with pytest.raises(ValueError, match="WriteToFiles"):
        _ = streaming | stream() | Summarize() | WriteSummaries(tmp_path)
