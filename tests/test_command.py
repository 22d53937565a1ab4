"""`beamsum summarize` and `WriteSummaries`, end to end. All texts are invented."""

import json
import os
import random
import re
import subprocess
import sys
from dataclasses import asdict
from datetime import UTC, date, datetime
from decimal import Decimal

import apache_beam as beam
import jsonschema
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from apache_beam.testing.test_stream import TestStream as Stream
from apache_beam.transforms.error_handling import CollectingErrorHandler

from beamsum.core import summarize
from beamsum.core.inputs import from_dict, to_dict
from beamsum.schemas import Document, Reject, Summary, arrow_schema, json_schema
from beamsum.transforms import ReadDocuments, Summarize, WriteSummaries
from beamsum.transforms.writing import OutputFolder, _shards

TEXTS = {
    "ferry": [
        "The harbour ferry stopped on Monday after an engine fault. Engineers said the engine needs parts.",
        "The council hired buses to replace the ferry. The buses leave the harbour every hour.",
        "Parts for the ferry engine arrive on Friday. Commuters complained about the buses.",
    ],
    "orchard": [
        "The orchard harvest began early this year. Growers expect a record crop of apples.",
        "Warm nights ripened the apples. Growers need more pickers for the harvest.",
    ],
}
RECORDS = [
    {"id": f"{group}-{day}", "topic": group, "text": text, "published": f"2026-03-0{day}T00:00:00Z"}
    for group, texts in TEXTS.items()
    for day, text in enumerate(texts, 1)
]


def save(path, records, more=""):
    path.parent.mkdir(exist_ok=True)
    path.write_text("".join(json.dumps(record) + "\n" for record in records) + more)
    return path


def rows_of(path):
    return sorted(OutputFolder(path).rows("summaries"), key=lambda row: row["group"])


@pytest.fixture
def news(tmp_path):
    return save(tmp_path / "in/news.jsonl", RECORDS)


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def run(beamsum, out):
    return lambda path, *flags: beamsum(
        "summarize", "--input", path, "--output", out, "--language", "en", *flags
    )


def test_formats_orders_splits_and_interfaces_agree(tmp_path, news, out, run, new_pipeline):
    expected = [
        asdict(
            summarize(
                [
                    Document(r["id"], r["text"], group=group, published=r["published"])
                    for r in RECORDS
                    if r["topic"] == group
                ],
                max_words=25,
                language="en",
            )
        )
        | {"group": group}
        for group in TEXTS
    ]
    assert run(news, "--group-by", "topic", "--max-words", 25).status == 0
    assert rows_of(out) == expected

    shuffled = random.Random(1).sample(RECORDS, len(RECORDS))
    save(tmp_path / "mixed/a.jsonl", shuffled[:2])
    pq.write_table(pa.Table.from_pylist(shuffled[2:]), tmp_path / "mixed/b.parquet", row_group_size=2)
    flags = ["--group-by", "topic", "--max-words", 25, "--format", "parquet", "--overwrite"]
    assert run(tmp_path / "mixed", *flags).status == 0
    table = pq.read_table(out / "summaries")  # fails if a JSONL shard was left
    assert table.sort_by("group").to_pylist() == expected
    assert table.schema == arrow_schema(Summary)

    with new_pipeline() as pipeline:
        documents = pipeline | ReadDocuments(tmp_path / "mixed/*", group_field="topic")
        _ = (
            documents
            | Summarize(group_by="group", max_words=25, language="en")
            | WriteSummaries(tmp_path / "own")
        )
    assert rows_of(tmp_path / "own") == expected
    manifest = OutputFolder(tmp_path / "own").manifest()
    assert (manifest.counts, manifest.options["max_words"]) == (OutputFolder(out).manifest().counts, 25)

    for row in expected:
        jsonschema.validate(row, json_schema(Summary))
        assert to_dict(from_dict(Summary, row | {"added_later": 1})) == row
    assert not jsonschema.Draft202012Validator(json_schema(Summary)).is_valid(expected[0] | {"summary": None})


def test_every_record_is_accounted_for(tmp_path, out, run):
    odd = [
        {
            "id": "odd",
            "topic": "odd",
            "text": "Half a pair \ud83d and a \0 cost nothing.",
            "published": "01/02/2026",
        },
        {"id": "marks", "topic": "odd", "text": "?!"},
        {"id": "lost", "text": "It has no topic."},
        RECORDS[1],
    ]
    path = save(tmp_path / "news.jsonl", RECORDS + odd, more="{broken\n")
    result = run(path, "--group-by", "topic", "--since", "2 March 2026")
    assert (result.status, result.stdout) == (0, "")
    warning, closing = result.stderr.splitlines()
    assert "news.jsonl:6" in warning and "01/02/2026" in warning
    assert re.fullmatch(
        r"Wrote 3 summaries to .* s\. Records: 10 read, 4 used, 4 rejected \(.*\), 2 filtered\.", closing
    )

    manifest = json.loads((out / "_manifest.json").read_text())
    counts = {
        "read": 10,
        "used": 4,
        "rejected": 4,
        "filtered": 2,
        "seen": 0,
        "summaries": 3,
        "unreadable_dates": 1,
    }
    assert (manifest["format_version"], manifest["counts"]) == (1, counts)
    assert {*manifest["files"], "_manifest.json"} == set(OutputFolder(out).sizes())
    rejects = list(OutputFolder(out).rows("rejects"))
    assert {reject["id"] for reject in rejects} == {"marks", "lost", "ferry-2", None}
    for reject in rejects:
        jsonschema.validate(reject, json_schema(Reject))
        assert reject["file"] == str(path) and reject["position"] in (2, 7, 8, 9, 10)


def test_a_step_that_loses_a_record_fails_the_command(news, out, run, monkeypatch):
    def lossy(**options):
        return beam.Filter(lambda document: document.id != "ferry-1") | Summarize(**options)

    monkeypatch.setattr("beamsum.pipelines._runs.Summarize", lossy)
    result = run(news)
    assert (result.status, OutputFolder(out).is_finished()) == (1, False)
    assert "5 records were read, but the run accounts for 4 used" in result.stderr


def test_too_many_rejects_fail_the_run_and_keep_the_old_result(tmp_path, out, run):
    bad = {"id": "x", "body": "Elsewhere."}
    assert run(save(tmp_path / "half.jsonl", [RECORDS[0], bad])).status == 0
    before = OutputFolder(out).sizes()
    result = run(save(tmp_path / "most.jsonl", [RECORDS[1], bad, bad]), "--overwrite")
    [message] = result.stderr.splitlines()
    assert result.status == 1 and "2 of 3 records were rejected" in message
    assert "most.jsonl:2: there is no text field 'text'; the fields are: body, id; see the rejects" in message
    assert {
        name: size for name, size in OutputFolder(out).sizes().items() if "_failed/" not in name
    } == before


def test_an_empty_input(tmp_path, out, run):
    empty = save(tmp_path / "empty.jsonl", [])
    result = run(empty)
    assert (result.status, OutputFolder(out).is_finished()) == (1, False)
    assert (
        result.stderr
        == f"beamsum summarize: the input is empty: no record in {empty} (--allow-empty accepts that)\n"
    )
    assert run(tmp_path / "*.rss", "--allow-empty", "--format", "parquet").status == 0
    assert pq.read_table(out / "summaries").equals(arrow_schema(Summary).empty_table())


def test_parquet_fields_keep_their_types(tmp_path, out, run):
    kept = pa.table(
        {
            "at": pa.array([datetime(2026, 3, 1, tzinfo=UTC), None], pa.timestamp("ns", "UTC")),
            "day": [date(2026, 3, 1), None],
            "never": pa.array([None, None], pa.int8()),
            "place": pa.array([{"depth": 1.5, "tags": ["a"]}, None]),
            "price": pa.array([Decimal("1.50"), None], pa.decimal128(12, 2)),
            "votes": pa.array([{"up": 2}, None], pa.map_(pa.string(), pa.int16())),
        }
    )
    table = kept.append_column("id", [["a", "b"]]).append_column("text", [TEXTS["orchard"]])
    pq.write_table(table, tmp_path / "news.parquet")
    assert run(tmp_path / "news.parquet", "--format", "parquet", "--keep", *kept.column_names).status == 0
    documents = pq.read_table(out / "summaries").sort_by("group")["documents"].combine_chunks().flatten()
    assert pa.Table.from_struct_array(documents.field("fields")).equals(kept)


def test_json_fields_get_one_parquet_type_across_shards(tmp_path, out, run, monkeypatch):
    monkeypatch.setattr(_shards, "ROWS_PER_SHARD", 1)
    first = {"title": "Ferry halted", "score": 1, "mixed": "a", "meta": {"a": 1}, "none": {}}
    second = {"score": 2.5, "mixed": [1], "meta": {"b": ["x"]}}
    path = save(tmp_path / "news.jsonl", [RECORDS[0] | first, RECORDS[1] | second])
    assert run(path, "--format", "parquet", "--keep", "score", "mixed", "--keep", "meta", "none").status == 0
    assert len({pq.read_schema(shard) for shard in (out / "summaries").iterdir()}) == 1
    assert len(OutputFolder(out).paths("summaries")) == 2
    assert [(row["documents"][0]["title"], row["documents"][0]["fields"]) for row in rows_of(out)] == [
        ("Ferry halted", {"score": 1.0, "mixed": "a", "meta": {"a": 1, "b": None}, "none": "{}"}),
        (None, {"score": 2.5, "mixed": "[1]", "meta": {"a": None, "b": ["x"]}, "none": None}),
    ]


def test_queries_stop_words_and_text_reach_the_summaries(tmp_path, news, out, run):
    queries = save(
        tmp_path / "q.jsonl",
        [{"group": "ferry", "query": "commuters"}, {"group": "orchard", "query": "nights"}],
    )
    (tmp_path / "stop.txt").write_bytes("\ufeffApples\r\n\r\nGrowers\r\n".encode())
    flags = ["--queries", queries, "--stop-words", tmp_path / "stop.txt", "--max-sentences", 1, "--keep-text"]
    assert run(news, "--group-by", "topic", *flags).status == 0
    ferry, orchard = rows_of(out)
    assert (ferry["summary"], orchard["summary"]) == (
        "Commuters complained about the buses.",
        "Warm nights ripened the apples.",
    )
    assert orchard["keyphrases"] and not re.search("(?i)apples|growers", str(orchard["keyphrases"]))
    assert [source["text"] for source in ferry["documents"]] == TEXTS["ferry"]


@pytest.mark.parametrize(
    ("flags", "status", "cause"),
    [
        (["--max-word", "5"], 2, "Did you mean --max-words?"),
        (["--over"], 2, "--over"),
        (["--max-words", "0"], 2, "at least 1"),
        (["--max-words", "5", "--ratio", "20%"], 2, "ratio"),
        (["--method", "best"], 2, "best"),
        (["--method-option", "alpha"], 2, "KEY=VALUE"),
        (["--since", "01/02/2026"], 2, "ambiguous"),
        (["--since", "2026-03-02", "--until", "2026-03-01"], 2, "must be before"),
        (["--max-record-bytes", "9" * 30], 2, "2,000,000,000"),
        (["--encoding", "hex"], 2, "unknown encoding"),
        (["--query", "a", "--queries", "b"], 2, "not both"),
        (["--stop-words", "absent.txt"], 1, "absent.txt: No such file"),
        (["--input", "absent/*.jsonl"], 1, "nothing matches the input path absent/*.jsonl"),
    ],
)
def test_mistakes_get_one_line_and_write_nothing(news, out, run, flags, status, cause):
    result = run(news, *flags)
    [message] = result.stderr.splitlines()
    assert (result.status, out.exists()) == (status, False) and cause in message


def test_a_workers_error_gets_one_line(tmp_path, out, run):
    path = tmp_path / "news.jsonl"
    path.write_bytes('{"id":"a","text":"The café reopened."}\n'.encode("utf-16-le"))
    result = run(path)
    assert (result.status, out.exists()) == (1, False)
    assert result.stderr == (
        f"beamsum summarize: {path}: the text is not UTF-8; "
        "name its encoding with --encoding, such as utf-16 or cp1252\n"
    )


@pytest.mark.parametrize(
    "text", ["the cause\n\tat a.Class(A.java)\n}]", "Traceback:\n  File a.py\nthe cause"]
)
def test_a_runners_error_gets_the_line_with_its_cause(news, run, monkeypatch, text):
    def fail(*arguments, **options):
        raise RuntimeError(text)

    monkeypatch.setattr("beamsum.pipelines._runs._run_job", fail)
    result = run(news)
    [message] = result.stderr.splitlines()
    assert result.status == 1 and message.endswith("the cause (--verbose shows the details)")


def test_outputs_that_are_refused(tmp_path, news, beamsum):
    (tmp_path / "link").symlink_to(news.parent)
    OutputFolder(tmp_path / "done").replace("_manifest.json", b"{}")
    (tmp_path / "file").touch()
    for given, output, cause in (
        (news.parent, news.parent, "overlaps the input"),
        (news, tmp_path / "link", "overlaps the input"),
        (news.parent, news.parent / "out", "overlaps the input"),
        (news, tmp_path / "done", "--overwrite"),
        (news, tmp_path / "file", "is a file"),
    ):
        result = beamsum("summarize", "--input", given, "--output", output)
        assert result.status == 1 and cause in result.stderr
    assert os.listdir(news.parent) == ["news.jsonl"]


def test_a_terminal_gets_a_progress_bar(news, run, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    result = run(news)
    assert re.search(r"100%\|.*\| 5 read, 5 summarized", result.stderr)
    assert result.stderr.rsplit("\r", 1)[-1].startswith("Wrote 5 summaries")


def test_help_does_not_import_beam():
    script = (
        "import sys; from beamsum.pipelines import main\n"
        "for command in ([], ['summarize'], ['digest'], ['evaluate'], ['report']):\n"
        "    assert main([*command, '--help']) == 0\n"
        "assert 'apache_beam' not in sys.modules"
    )
    result = subprocess.run([sys.executable, "-P", "-c", script], capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (0, "") and "--group-by" in result.stdout


def test_an_ascii_locale_with_other_scripts_in_the_paths(tmp_path):
    path = save(
        tmp_path / "вести [1]/café.jsonl", [{"id": "é", "text": "The café reopened."}], more="broken\n"
    )
    environment = os.environ | {
        "LC_ALL": "C",
        "PYTHONUTF8": "0",
        "PYTHONCOERCECLOCALE": "0",
        "TZ": "Asia/Tokyo",
    }
    flags = ["--input", path.parent, "--output", tmp_path / "итог [1]", "--language", "en"]
    command = [sys.executable, "-P", "-m", "beamsum.pipelines", "summarize", *flags]
    result = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert (result.returncode, len(result.stderr.splitlines())) == (0, 1), result.stderr
    folder = OutputFolder(tmp_path / "итог [1]")
    assert [row["summary"] for row in folder.rows("summaries")] == ["The café reopened."]
    assert [reject["file"] for reject in folder.rows("rejects")] == [str(path)]


def test_a_pipeline_with_its_own_filter_windows_and_rejects(tmp_path, out, new_pipeline):
    path = save(tmp_path / "news.jsonl", RECORDS, more="broken\n")
    with new_pipeline() as pipeline:
        with CollectingErrorHandler() as errors:
            rows = (
                pipeline
                | ReadDocuments(path, until="2026-03-03", error_handler=errors)
                | beam.Filter(lambda document: document.id.startswith("ferry"))
                | beam.Map(lambda document: beam.window.TimestampedValue(document, document.position))
                | beam.WindowInto(beam.window.FixedWindows(1))
                | Summarize(language="en", error_handler=errors)
            )
        _ = rows | WriteSummaries(out, rejects=errors.output())
    counts = OutputFolder(out).manifest().counts
    assert [counts[name] for name in ("read", "used", "rejected", "filtered", "summaries")] == [4, 2, 1, 1, 2]
    [written] = pipeline.result.metrics().query(beam.metrics.MetricsFilter().with_name("written"))["counters"]
    assert written.committed == 2


def test_a_stream_is_refused(out, new_pipeline):
    rows = new_pipeline() | Stream().add_elements([summarize("The ferry stopped.", language="en")])
    with pytest.raises(ValueError, match=r"bounded input.*WriteToFiles"):
        _ = rows | WriteSummaries(out)


def test_the_help_of_digest_opens_with_the_flags_that_matter(beamsum):
    first = beamsum("digest", "--help").stdout.partition("\ninput:")[0]
    flags = [line.split()[0] for line in first.splitlines() if line.startswith("  --")]
    assert {"--input", "--output", "--previous", "--since", "--top", "--config"} <= set(flags) and len(
        flags
    ) <= 13
