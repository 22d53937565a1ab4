"""The writer in each command and transform, against a scripted server on loopback. The news is invented."""

import json
import socket
import threading
from itertools import count

import apache_beam as beam
import pyarrow.parquet as pq
import pytest
from apache_beam.internal import pickler
from apache_beam.testing.util import assert_that, equal_to
from digest_support import NEWS, Night, read_lines
from writer_support import MODEL, ChatServer, completion, evidence_in, faithful

from beamsum.core import summarize, summarize_many
from beamsum.core.summary import Options
from beamsum.core.writer import _writer
from beamsum.transforms import AddSummary, Summarize, ToBeamRows
from beamsum.transforms.stages import RunWriter

TEXTS = [f"The ferry to island number {n} stopped after an engine fault." for n in range(2, 10)]
SECRET = "sk-invented-0123456789"


@pytest.fixture
def server(monkeypatch):
    for name in ("BEAMSUM_WRITER_KEY", "OPENAI_API_KEY"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("NO_PROXY", "*")
    server = ChatServer()
    yield server
    server.close()


def reasons(server, texts=TEXTS[:1], **options):
    rows = summarize_many(texts, writer=server.url, writer_model=MODEL, **options)
    assert [row.summary for row in rows] == texts
    return [row.unwritten for row in rows]


def manifest_in(folder):
    return json.loads((folder / "_manifest.json").read_text())


def test_a_request_holds_the_model_to_the_schema(server):
    row = summarize(TEXTS[0], writer=server.url, writer_model=MODEL)
    assert (row.written.sentences[0].text, row.written.model) == (f"Now, {TEXTS[0]}", MODEL)
    (request,) = server.requests
    assert request["response_format"]["json_schema"]["schema"]["required"] == ["headline", "sentences"]


@pytest.mark.parametrize(
    ("answer", "reason"),
    [
        (completion(None, refusal="I cannot."), "refusal"),
        (completion('{"headline": "Fer', "length"), "cut_off"),
        (completion("The ferry stopped."), "malformed"),
        (completion(None), "malformed"),
        (completion('{"headline": 1, "sentences": [3]}'), "malformed"),
        ({"headline": "Ferry", "sentences": []}, "malformed"),
        ((200, {}, "<html>"), "malformed"),
        ((200, {"Content-Type": "text/html"}, "<html>"), "malformed"),
        ((200, {}, '{"choices": []}'), "malformed"),
        ((400, {}, "{}"), "rejected"),
        ((500, {"Retry-After": "0.01"}, "{}"), "error"),
        ((429, {"Retry-After": "0.01"}, "{}"), "rate_limit"),
    ],
)
def test_a_failure_gives_the_quoted_row_and_its_reason(server, answer, reason):
    server.answer = lambda messages: answer
    assert reasons(server) == [reason]


def test_a_dead_or_silent_server_loses_no_row(server, monkeypatch):
    monkeypatch.setattr(_writer, "_RETRIES", 0)
    server.answer = lambda messages: threading.Event().wait(2)
    assert reasons(server, writer_timeout=1) == ["timeout"]
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        server.url = f"http://127.0.0.1:{unused.getsockname()[1]}/v1"
        assert reasons(server, TEXTS, writer_concurrency=1) == ["unreachable"] * 5 + ["stopped"] * 3


def test_a_function_that_raises_loses_no_row():
    row = summarize(TEXTS[0], writer=lambda messages: 1 / 0)
    assert (row.summary, row.unwritten) == (TEXTS[0], "error")


def test_a_retry_waits_as_long_as_the_server_asks(server):
    answers = iter([(429, {"Retry-After": "1"}, "{}")])
    server.answer = lambda messages: next(answers, None) or faithful(messages)
    assert reasons(server) == [None]
    assert server.times[1] - server.times[0] >= 1


def test_requests_are_open_side_by_side_up_to_the_limit(server):
    meeting, open_now = threading.Barrier(2, timeout=20), threading.Semaphore(2)

    def answer(messages):
        assert open_now.acquire(blocking=False)
        meeting.wait()
        open_now.release()
        return faithful(messages)

    server.answer = answer
    assert set(reasons(server, TEXTS, writer_concurrency=2)) == {None} and len(server.asked) == len(TEXTS)


@pytest.mark.parametrize("cap", [{"writer_max_requests": 3}, {"writer_max_tokens": 1600}])
def test_a_cap_guards_the_bill(server, cap):
    found = reasons(server, TEXTS, writer_concurrency=1, **cap)
    asked = len(server.asked)
    assert 0 < asked < len(TEXTS) and found == [None] * asked + ["cap"] * (len(TEXTS) - asked)


def test_openais_key_goes_to_no_other_host(server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", SECRET)
    monkeypatch.setattr(_writer, "_OPENAI_HOSTS", ("api.openai.example",))
    assert reasons(server) == [None] and SECRET not in server.keys


@pytest.mark.parametrize("command", ["summarize", "digest", "enrich"])
@pytest.mark.parametrize(
    ("model", "key", "words"), [(MODEL, "other", "refuses the key"), ("x", SECRET, "no model")]
)
def test_a_wrong_key_or_model_is_reported_before_the_work(
    beamsum, server, tmp_path, monkeypatch, command, model, key, words
):
    monkeypatch.setenv("BEAMSUM_WRITER_KEY", SECRET)
    server.key = key
    flags = ["--writer", server.url, "--writer-model", model]
    result = beamsum(command, "--input", NEWS / "night-1.jsonl", "--output", tmp_path / "out", *flags)
    assert result.status == 2 and words in result.stderr and SECRET not in result.stderr
    assert not (tmp_path / "out").exists() and not server.asked


@pytest.mark.parametrize(
    "options",
    [
        {"writer": "localhost:8080", "writer_model": MODEL},
        {"writer": "http://127.0.0.1:1/v1"},
        {"writer": f"http://me:{SECRET}@127.0.0.1:1/v1", "writer_model": MODEL},
        {"writer": f"http://127.0.0.1:1/v1?key={SECRET}", "writer_model": MODEL},
        {"writer_model": MODEL},
    ],
)
def test_wrong_settings_are_refused(options):
    with pytest.raises(ValueError, match="writer") as error:
        summarize(TEXTS[0], **options)
    assert SECRET not in str(error.value)


def test_a_digest_writes_what_it_shows_and_pays_for_nothing_twice(beamsum, server, tmp_path, monkeypatch):
    monkeypatch.setenv("BEAMSUM_WRITER_KEY", SECRET)
    server.key, calls = SECRET, count()
    server.answer = lambda messages: faithful(messages) if next(calls) else (400, {}, "{}")
    night = Night(tmp_path / "nights" / "1")
    command = [
        "digest",
        "--input",
        NEWS / "night-1.jsonl",
        "--output",
        night.folder,
        "--top",
        2,
        "--overwrite",
    ]
    command += [*server.flags, "--writer-concurrency", 1]

    first = beamsum(*command)
    assert [row["unwritten"] for row in night.rows[:2]] == ["rejected", None] and len(server.asked) == 2
    assert [bool(row["written"]) for row in night.rows[:3]] == [False, True, False]
    assert "1 of 2 are quoted" in first.stderr
    assert manifest_in(night.folder)["counts"].items() >= {"written": 1, "unwritten_rejected": 1}.items()

    assert beamsum(*command).status == 0 and len(server.asked) == 3
    texts = {each["id"]: each for each in read_lines(NEWS / "night-1.jsonl")}
    said = {text for row in night.table("state") for text, _ in row.get("said", ())}
    for row in night.rows[:2]:
        (sentence,) = row["written"]["sentences"]
        (source,) = sentence["sources"]
        assert texts[source["doc_id"]]["text"][source["start"] : source["end"]] == source["text"]
        assert source["text"] in said and sentence["text"][:20] in (night.folder / "digest.md").read_text()
    assert not any(SECRET.encode() in content for content in night.files().values())

    server.asked.clear()
    later = [
        "--input",
        NEWS / "night-2.jsonl",
        "--output",
        tmp_path / "nights" / "2",
        "--previous",
        night.folder,
    ]
    assert beamsum("digest", *later, *server.flags, "--format", "parquet").status == 0
    assert any("an earlier briefing" in each[-1]["content"] for each in server.asked)

    week = Night(tmp_path / "week")
    result = beamsum(
        "roundup", "--digests", tmp_path / "nights", "--output", week.folder, "--top", 1, *server.flags
    )
    assert result.status == 0 and [bool(row["written"]) for row in week.rows[:2]] == [True, False]


def test_summarize_writes_each_row_in_a_folder_or_on_the_terminal(beamsum, server, save, tmp_path):
    source = save("".join(json.dumps({"text": text}) + "\n" for text in TEXTS).encode())
    for _ in range(2):
        beamsum("summarize", "--input", source, "--output", tmp_path / "out", "--overwrite", *server.flags)
        assert manifest_in(tmp_path / "out")["counts"]["written"] == len(TEXTS) == len(server.requests) - 1
    printed = beamsum("summarize", save(TEXTS[0].encode(), "a.txt"), *server.flags).stdout
    assert printed.startswith(f"Now, {TEXTS[0]} (Machine-written by {MODEL}.)")


@pytest.mark.parametrize("format", ["jsonl", "parquet"])
def test_enrich_adds_a_column_and_retries_only_the_rows_that_fell_back(
    beamsum, server, save, tmp_path, format
):
    source = save("".join(json.dumps({"text": text}) + "\n" for text in [*TEXTS, TEXTS[0], ""]).encode())
    out = tmp_path / "out"

    def written(*flags):
        assert (
            beamsum(
                "enrich", "--input", source, "--output", out, "--format", format, *server.flags, *flags
            ).status
            == 0
        )
        rows = read_lines(*out.glob("*.jsonl")) or pq.read_table(next(out.glob("*.parquet"))).to_pylist()
        assert [row["summary"] for row in rows] == [*TEXTS, TEXTS[0], None]
        return [row["written"] for row in rows]

    assert sum(map(bool, written("--writer-max-requests", 3, "--writer-concurrency", 1))) == 4
    assert manifest_in(out)["counts"]["unwritten_cap"] == 5 and "5 cap" in manifest_in(out)["warnings"][0]
    assert written() == [*(f"Now, {text}" for text in [*TEXTS, TEXTS[0]]), None]
    assert sorted(evidence_in(each)[1] for each in server.asked) == TEXTS
    assert (manifest_in(out)["counts"]["written"], manifest_in(out)["warnings"]) == (9, [])
    before = len(server.requests)
    assert written()[0] and len(server.requests) == before


def test_the_transforms_take_a_function_and_keep_no_key_in_the_graph(
    new_pipeline, server, monkeypatch, tmp_path
):
    monkeypatch.setenv("BEAMSUM_WRITER_KEY", SECRET)
    with new_pipeline() as pipeline:
        rows = pipeline | beam.Create([{"text": TEXTS[0], "group": "a"}])
        added = rows | AddSummary(writer=server.url, writer_model=MODEL, written_field="gist")
        assert_that(added | beam.Map(lambda row: row["gist"]), equal_to([f"Now, {TEXTS[0]}"]))
        summaries = rows | Summarize(group_by="group", writer=lambda messages: faithful(messages))
        _ = summaries | ToBeamRows() | beam.io.WriteToParquet(str(tmp_path / "rows"))
    (row,) = pq.read_table(next(tmp_path.glob("rows*"))).to_pylist()
    assert row["written"]["sentences"][0]["sources"][0]["text"] == TEXTS[0]
    assert server.keys == {SECRET}
    writer = RunWriter.of(Options(writer=server.url, writer_model=MODEL), None)
    writer.get().check()
    assert pickler.loads(pickler.dumps(writer))._held is None and SECRET not in repr(writer.settings)
