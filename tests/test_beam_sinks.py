"""beamsum's rows in Beam's own sinks and DataFrames, read back from the files. All text is invented."""

import json
from dataclasses import asdict, replace
from datetime import UTC, datetime
from decimal import Decimal

import apache_beam as beam
import pyarrow.parquet
import pytest
from apache_beam.dataframe.convert import to_dataframe, to_pcollection
from apache_beam.options.pipeline_options import PipelineOptions
from apache_beam.testing.util import assert_that, equal_to
from apache_beam.transforms.error_handling import CollectingErrorHandler
from invented import FERRY, FLOOD
from test_beam_examples import NIGHT, PROVIDERS, beam_yaml, rows_in, run_yaml

from beamsum.core import summarize
from beamsum.pipelines.local._engine import servers_on_loopback
from beamsum.schemas import Document, Story, Summary
from beamsum.transforms import Digest, ReadDocuments, Summarize, ToBeamRows, WriteDigest
from beamsum.transforms.reading.base import to_records

KEPT = {"desk": 'Café "Nord"', "stars": 3, "tags": ["a", "é"], "meta": {"paid": True}, "editor": None}
KEPT_AS_TEXT = KEPT | {"stars": "3", "tags": '["a","é"]', "meta": '{"paid":true}'}
DOCUMENTS = [Document("a", FERRY, fields=KEPT), Document("b", FLOOD[0].text)]
RECORD = json.dumps({"id": "a", "text": FERRY} | KEPT).encode()
OPTIONS = {"method": "reinforced", "explain": True, "max_words": 30}  # these fill the themes and the trace
SINKS = {"WriteToJson": KEPT, "WriteToParquet": KEPT_AS_TEXT}


@pytest.fixture(params=SINKS)
def sink(request):
    return request.param


def write(rows, sink, folder):
    if sink == "WriteToParquet" and rows.element_type in (Document, Story, Summary):
        rows |= f"Plain {folder.name}" >> ToBeamRows()
    return rows | f"To {folder.name}" >> getattr(beam.io, sink)(str(folder / "rows"))


def read(sink, folder):
    paths = sorted(folder.glob("rows*"))
    if sink == "WriteToJson":
        rows = rows_in(*paths)
    else:
        rows = [row for batch in pyarrow.parquet.read_table(paths).to_batches() for row in to_records(batch)]
    return sorted(rows, key=lambda row: row.get("group") or row.get("id"))


def expected(sink, **options):
    first, second = (summarize(document, **options) for document in DOCUMENTS)
    first.documents = [replace(first.documents[0], fields=SINKS[sink])]
    return [asdict(first), asdict(second)]


def test_summaries_come_out_as_values_and_stay_dataclasses(new_pipeline, sink, tmp_path):
    with new_pipeline() as p:
        rows = p | beam.Create(DOCUMENTS) | Summarize(**OPTIONS)
        write(rows, sink, tmp_path)
        assert rows.element_type is Summary
        assert_that(rows, equal_to([summarize(document, **OPTIONS) for document in DOCUMENTS]))
    written = read(sink, tmp_path)
    assert written == expected(sink, **OPTIONS)
    assert all(written[0][name] for name in ("sentences", "keyphrases", "themes", "trace"))


def test_a_worker_that_knows_only_the_schema_writes_the_same(tmp_path):
    flags = ["--runner=FnApiRunner", "--direct_running_mode=multi_processing", "--direct_num_workers=1"]
    with servers_on_loopback(), beam.Pipeline(options=PipelineOptions(flags)) as p:
        rows = p | beam.Create(DOCUMENTS) | Summarize() | beam.Reshuffle()
        for sink in SINKS:
            write(rows | sink >> ToBeamRows(), sink, tmp_path / sink)
    for sink in SINKS:
        assert read(sink, tmp_path / sink) == expected("WriteToParquet")


def test_stories_are_the_rows_of_the_digests_folder(new_pipeline, sink, tmp_path):
    with new_pipeline() as p:
        stories = p | ReadDocuments(str(NIGHT), keep=["group"]) | Digest()
        assert stories.element_type is Story
        write(stories, sink, tmp_path / "sink")
        _ = stories | WriteDigest(str(tmp_path / "digest"))
    stored = sorted(rows_in(*tmp_path.glob("digest/summaries/*")), key=lambda row: row["group"])
    assert read(sink, tmp_path / "sink") == stored
    assert len(stored) > 1


def test_documents_and_rejects_can_be_written_too(new_pipeline, save, sink, tmp_path):
    path = save(RECORD + b'\n{"id": "b", "text": ""}\n')
    with new_pipeline() as p:
        with CollectingErrorHandler() as errors:
            write(p | ReadDocuments(path, keep=list(KEPT), error_handler=errors), sink, tmp_path / "good")
        write(errors.output(), sink, tmp_path / "bad")
    assert [(row["text"], row["fields"]) for row in read(sink, tmp_path / "good")] == [(FERRY, SINKS[sink])]
    assert [(row["id"], row["reason"]) for row in read(sink, tmp_path / "bad")] == [("b", "empty_text")]


def test_parquet_spells_kept_dates_and_decimals_in_full(new_pipeline, tmp_path):
    kept = {"at": datetime(2026, 3, 2, 8, 30, tzinfo=UTC), "price": Decimal("1.10"), "id": 2**70}
    with new_pipeline() as p:
        write(p | beam.Create([Document("a", FERRY, fields=kept)]) | Summarize(), "WriteToParquet", tmp_path)
    [row] = read("WriteToParquet", tmp_path)
    spelled = {"at": "2026-03-02T08:30:00+00:00", "price": "1.10", "id": "1180591620717411303424"}
    assert row["documents"][0]["fields"] == spelled


def test_a_callers_own_values_still_cross_a_shuffle(new_pipeline):
    document = Document("a", FERRY, published=datetime(2026, 3, 2, tzinfo=UTC), source=7, fields={1: 2})
    with new_pipeline() as p:
        documents = p | beam.Create([document]) | "Before" >> beam.Reshuffle()
        assert_that(documents | Summarize() | "After" >> beam.Reshuffle(), equal_to([summarize(document)]))


def test_a_dataframe_has_lists_of_dicts(new_pipeline):
    with new_pipeline() as p:
        frame = to_dataframe(p | beam.Create(DOCUMENTS[1:]) | Summarize() | ToBeamRows())
        rows = to_pcollection(frame) | beam.Map(lambda row: row._asdict())
        assert_that(rows, equal_to([asdict(summarize(document)) for document in DOCUMENTS[1:]]))


@pytest.mark.parametrize(
    "columns", [None, ["group", "keyphrases", "documents", "relevance"]], ids=["whole", "chosen"]
)
def test_summaries_in_yaml(save, sink, columns, tmp_path):
    path = save(RECORD)
    choose = {"type": "MapToFields", "config": {"fields": {name: name for name in columns or ()}}}
    run_yaml(
        {"type": "ReadDocuments", "config": {"path": str(path), "keep": list(KEPT)}},
        {"type": "Summarize"},
        *([{"type": "ToBeamRows"}] if sink == "WriteToParquet" else []),
        *([choose] if columns else []),
        {"type": sink, "config": {"path": str(tmp_path / "rows")}},
    )
    row = expected(sink)[0]
    assert read(sink, tmp_path) == [{name: row[name] for name in columns or row}]


def test_stories_and_rejects_in_yaml(save, sink, tmp_path):
    path = save(NIGHT.read_bytes() + b'{"id": "no-word", "text": "..."}\n')
    steps = [
        {"type": "ReadDocuments", "config": {"path": str(path)}},
        {"type": "Digest", "input": "ReadDocuments", "config": {"error_handling": {"output": "bad"}}},
        {"type": "ToBeamRows", "input": "Digest"},
        {"type": sink, "name": "A", "input": "ToBeamRows", "config": {"path": str(tmp_path / "good/rows")}},
        {"type": sink, "name": "B", "input": "Digest.bad", "config": {"path": str(tmp_path / "bad/rows")}},
    ]
    pipeline = {"pipeline": {"transforms": steps}, "providers": [{"include": PROVIDERS}]}
    beam_yaml.run([f"--yaml_pipeline={json.dumps(pipeline)}", "--runner=FnApiRunner"])
    stories = read(sink, tmp_path / "good")
    assert sorted(story["rank"] for story in stories) == list(range(1, len(stories) + 1))
    assert stories[0]["sentences"][0]["text"] in stories[0]["summary"]
    assert [row["id"] for row in read(sink, tmp_path / "bad")] == ["no-word"]


def test_to_beam_rows_says_how_to_give_it_a_type(new_pipeline):
    with pytest.raises(TypeError, match="with_output_types"):
        _ = new_pipeline() | beam.Create([{"text": FERRY}]) | ToBeamRows()
