"""A cluster's worker decodes beamsum's rows as named tuples. They must give the same output as the rows."""

import json

import apache_beam as beam
import pytest
from apache_beam.coders import RowCoder, registry
from apache_beam.transforms.error_handling import CollectingErrorHandler
from digest_support import NEWS

from beamsum.transforms import Digest, ReadDocuments, Summarize, WriteDigest, WriteSummaries


def as_on_a_worker(row):
    coder = registry.get_coder(type(row))
    schema = type(coder.schema).FromString(coder.schema.SerializeToString())
    give_unknown_ids(schema)
    decoded = RowCoder(schema).decode(coder.encode(row))
    assert isinstance(decoded, tuple)
    return decoded


def give_unknown_ids(schema):
    schema.id += "-elsewhere"
    for field in schema.fields:
        if field.type.array_type.element_type.HasField("row_type"):
            give_unknown_ids(field.type.array_type.element_type.row_type.schema)


def summarize(documents, errors, step, folder):
    rows = documents | Summarize(group_by="group", explain=True, error_handler=errors) | "Rows" >> step
    errors.close()
    _ = rows | WriteSummaries(folder, rejects=errors.output() | "Rejects" >> step)


def digest(documents, errors, step, folder):
    rows = documents | Digest(error_handler=errors) | "Rows" >> step
    errors.close()
    _ = rows | WriteDigest(folder, rejects=errors.output() | "Rejects" >> step)


def contents(folder):
    files = (path for path in folder.rglob("*.*") if path.name != "_manifest.json")
    return sorted(line for path in files for line in path.read_bytes().splitlines())


@pytest.mark.parametrize("job", [summarize, digest])
@pytest.mark.slow
def test_named_tuples_give_the_same_output(job, new_pipeline, save, tmp_path):
    bad = json.dumps({"id": "dots", "group": "ferry", "text": "..."}).encode()
    source = save((NEWS / "night-1.jsonl").read_bytes() + bad)
    for name, decode in {"rows": lambda row: row, "tuples": as_on_a_worker}.items():
        with new_pipeline() as p:
            errors, step = CollectingErrorHandler(), beam.Map(decode).with_output_types(beam.typehints.Any)
            documents = p | ReadDocuments(source, keep=["source"], error_handler=errors) | "Documents" >> step
            job(documents, errors, step, tmp_path / name)
    assert contents(tmp_path / "tuples") == contents(tmp_path / "rows")
    assert any((tmp_path / "tuples" / "rejects").iterdir())
