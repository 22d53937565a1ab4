"""The examples of streaming, schema rows and Beam YAML, and the YAML provider."""

import json
import runpy
from importlib.resources import files
from pathlib import Path

import pyarrow.parquet
import pytest
from apache_beam.yaml import main as beam_yaml

from beamsum.core import summarize
from beamsum.transforms import _yaml

EXAMPLES = Path(__file__).parent.parent / "examples"
NIGHT = EXAMPLES / "news" / "night-1.jsonl"
PROVIDERS = str(files("beamsum.transforms") / "providers.yaml")


def rows_in(*paths):
    return [json.loads(line) for path in paths for line in path.read_text(encoding="utf-8").splitlines()]


def run_example(name, *arguments):
    runpy.run_path(str(EXAMPLES / name))["main"](*map(str, arguments))


def run_yaml(*transforms):
    pipeline = {
        "pipeline": {"type": "chain", "transforms": transforms},
        "providers": [{"include": PROVIDERS}],
    }
    beam_yaml.run([f"--yaml_pipeline={json.dumps(pipeline)}", "--runner=FnApiRunner"])


def test_streaming(tmp_path):
    night = EXAMPLES / "news" / "night-2.jsonl"
    run_example("streaming.py", night, tmp_path)
    written = [
        (path.name.removeprefix("summaries-")[:10], row["group"])
        for path in tmp_path.glob("summaries-*")
        for row in rows_in(path)
    ]
    assert sorted(written) == sorted({(row["published"][:10], row["group"]) for row in rows_in(night)})
    assert len({day for day, _ in written}) > 1


def test_schema_rows(tmp_path):
    run_example("schema_rows.py", NIGHT, tmp_path)
    articles = rows_in(NIGHT)
    [table] = map(pyarrow.parquet.read_table, tmp_path.glob("articles*"))
    assert table.to_pylist() == [
        row | {"summary": summarize(row["text"], max_words=30).summary} for row in articles
    ]
    lines = [line for path in tmp_path.glob("stories*") for line in path.read_text().splitlines()]
    assert sorted(line.split("\t")[0] for line in lines) == sorted({row["group"] for row in articles})


def test_yaml_gives_the_rows_and_rejects_of_the_command(beamsum, tmp_path):
    news, by_yaml, by_command = tmp_path / "a: b.jsonl", tmp_path / "yaml", tmp_path / "command"
    news.write_bytes(NIGHT.read_bytes() + b'{"id": \n{"id": "no-word", "group": "g", "text": "..."}\n')
    variables = json.dumps({"input": str(news), "output": str(by_yaml), "providers": PROVIDERS})
    example = f"--yaml_pipeline_file={EXAMPLES / 'pipeline.yaml'}"
    beam_yaml.run([example, f"--jinja_variables={variables}", "--runner=FnApiRunner"])
    beamsum("summarize", "--input", news, "--output", by_command, "--group-by", "group", "--max-words", 60)

    for table, count in {"summaries": 6, "rejects": 2}.items():
        ours, theirs = (sorted(rows_in(*run.glob(f"{table}/*")), key=str) for run in (by_yaml, by_command))
        assert ours == theirs
        assert len(ours) == count


def test_yaml_rows_pass_to_and_from_beams_own_transforms(tmp_path):
    run_yaml(
        {
            "type": "Create",
            "config": {"elements": [{"id": "a", "body": "The tram stopped. It needs brakes."}]},
        },
        {
            "type": "AddSummary",
            "config": {"text_field": "body", "output_field": "text", "method": "lead", "max_words": 3},
        },
        {"type": "Summarize"},
        {
            "type": "MapToFields",
            "config": {"language": "python", "fields": {"key": "group", "gist": "summary"}},
        },
        {"type": "WriteToJson", "config": {"path": str(tmp_path / "rows")}},
    )
    assert rows_in(*tmp_path.glob("rows*")) == [{"key": "a", "gist": "The tram stopped."}]


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({}, "no word"),
        ({"max_wrds": 5}, "max_wrds"),
        ({"error_handling": {"output": "bad"}}, "Unconsumed error output"),
    ],
)
def test_yaml_drops_nothing_in_silence(config, message):
    with pytest.raises(Exception, match=message):
        run_yaml(
            {"type": "Create", "config": {"elements": [{"id": "a", "text": "..."}]}},
            {"type": "Summarize", "config": config},
            {"type": "LogForTesting"},
        )


def test_yaml_refuses_a_threshold_that_it_would_ignore():
    with pytest.raises(ValueError, match="takes one key"):
        _yaml.summarize(error_handling={"output": "bad", "threshold": 0.1})
