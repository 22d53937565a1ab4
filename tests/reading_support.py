"""What the tests of the reader share. All texts are invented.

`Reading` plans and reads the parts directly, as the transform's steps do, to spare a pipeline's start-up.
"""

import io
import json
from dataclasses import replace

import fastavro
import pyarrow as pa
import pyarrow.parquet as pq
from hypothesis import HealthCheck, settings

from beamsum.schemas import Document, Reject
from beamsum.transforms.plumbing import Tally, merge_tallies
from beamsum.transforms.reading import ReadDocuments
from beamsum.transforms.reading._choose import count_records, number_parts, plan_parts
from beamsum.transforms.reading._documents import PartOutcome, close_file, close_tally, read_part
from beamsum.transforms.reading._find import find_inputs

seeded = settings(
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=60,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
RECORDS = [
    {
        "id": "1",
        "group": "7",
        "title": "Café",
        "text": "The café reopened.",
        "published": "2026-03-01T08:00:00Z",
    },
    {"id": "2", "group": "7", "title": "Паром", "text": "Паром стоит.", "published": "2026-03-02T08:00:00Z"},
    {"id": "3", "group": "8", "title": None, "text": "Buses ran instead.", "published": None},
]
EXPECTED = [Document(**record) for record in RECORDS]


def jsonl(records, ending="\n"):
    return "".join(json.dumps(record, ensure_ascii=False) + ending for record in records).encode()


CLEAN = jsonl(RECORDS)


class Reading:
    def __init__(self, path, workers=1, **arguments):
        settings = ReadDocuments(path, **arguments)._settings
        inputs = find_inputs([str(path)], settings.allow_empty)
        self.parts, results = [], []
        for file in inputs.files:
            planned = plan_parts(file, settings, workers)
            parts = list(number_parts((part, count_records(part)) for part in planned))
            read = [result for part in parts for result in read_part(part, settings, {})]
            outcomes = [result for result in read if isinstance(result, PartOutcome)]
            self.parts += parts
            results += [*read, *(close_file(outcomes, settings) if outcomes else ())]
        self.placed = [result for result in results if isinstance(result, Document)]
        self.documents = [replace(document, file=None, position=None) for document in self.placed]
        self.rejects = [result for result in results if isinstance(result, Reject)]
        tally = merge_tallies(result for result in results if isinstance(result, Tally))
        self.tally = close_tally(tally, settings, [str(path)], inputs.unmatched, failed_feeds=[])
        assert (
            self.tally.counts["read"] == len(self.placed) + len(self.rejects) + self.tally.counts["filtered"]
        )


def parquet(table, **options):
    sink = pa.BufferOutputStream()
    pq.write_table(table, sink, **options)
    return sink.getvalue().to_pybytes()


def avro(fields, records, **options):
    """`fields` has each field's Avro type by its name."""
    schema = {"type": "record", "name": "Row", "fields": [{"name": n, "type": t} for n, t in fields.items()]}
    sink = io.BytesIO()
    fastavro.writer(sink, schema, records, **options)
    return sink.getvalue()
