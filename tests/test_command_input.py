"""Awkward input through the whole command. All texts are invented."""

import json
import random
from uuid import UUID

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from reading_support import jsonl, parquet

from beamsum.transforms.writing import OutputFolder


@pytest.fixture
def out(tmp_path):
    return OutputFolder(tmp_path / "out")


@pytest.fixture
def run(beamsum, out):
    return lambda path, *flags: beamsum("summarize", "--input", path, "--output", out.path, *flags)


def test_a_row_without_a_title_is_written_to_parquet(save, run, out):
    records = [
        {"id": "a", "title": "Ferry halted", "text": "The ferry stopped."},
        {"id": "b", "text": "Buses ran instead."},
    ]
    assert run(save(jsonl(records)), "--format", "parquet", "--language", "en").status == 0
    rows = pq.read_table(out.locate("summaries")).sort_by("group").to_pylist()
    assert [row["documents"][0]["title"] for row in rows] == ["Ferry halted", None]


def test_utf_16_is_read_when_it_is_named(save, run, out):
    path = save('{"id":"a","text":"The café reopened."}\n'.encode("utf-16"))
    assert run(path, "--encoding", "utf-16", "--language", "en").status == 0
    assert [row["summary"] for row in out.rows("summaries")] == ["The café reopened."]


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "cp1252"])
def test_stop_words_in_another_encoding_are_refused(save, run, encoding):
    words = save(("café" if encoding == "cp1252" else "ferry").encode(encoding), "stop.txt")
    result = run(save(jsonl([{"text": "One."}])), "--stop-words", words)
    assert result.status == 1 and "stop.txt: the stop words are not UTF-8" in result.stderr


def test_groups_that_look_alike_or_are_too_large(save, run, out):
    keys = ["Café", "Cafe\u0301", "ferry", "FERRY", "ferry.", "large", "large", "large"]
    records = [{"id": n, "topic": key, "text": "The ferry stopped. Buses ran."} for n, key in enumerate(keys)]
    result = run(save(jsonl(records)), "--group-by", "topic", "--max-group-sentences", 4, "--language", "en")
    assert result.status == 0 and "kept apart: 1 in all, first 'FERRY' and 'ferry'" in result.stderr
    sizes = {row["group"]: len(row["documents"]) for row in out.rows("summaries")}
    assert sizes == {"Café": 2, "ferry": 1, "FERRY": 1, "ferry.": 1}
    assert out.manifest().reject_reasons == {"group_too_large": 3}


@pytest.mark.skipif(pa.cpp_version_info.major < 21, reason="older Arrow cannot write views to Parquet")
def test_newer_arrow_types_can_be_kept(save, run, out):
    key = UUID(int=7)
    table = pa.table(
        {
            "text": pa.array(["The ferry stopped."], pa.string_view()),
            "id": pa.array([key.bytes], pa.uuid()),
        }
    )
    path = save(parquet(table), "news.parquet")
    assert run(path, "--keep", "id", "text", "--format", "parquet", "--language", "en").status == 0
    [row] = out.rows("summaries")
    assert (row["group"], row["documents"][0]["fields"]) == (
        str(key),
        {"id": str(key), "text": "The ferry stopped."},
    )


PIECES = [
    *[
        "The ferry stopped.",
        "Buses ran",
        "Dr.",
        "3.14",
        "?!",
        '"',
        "(",
        "渡轮停航。",
        "नौका रुकी।",
        "İß",
        "😀",
    ],
    *[" ", "\n", "\r\n\r\n", "\0", "\ud83d", "\u0301", "\u200b", "\u2028", "\xa0", "a" * 300],
]
VALUES = [None, True, 0, 1.5, float("nan"), 10**30, "", "x\udc00", "2026-03-05", [], [1, "a"], {"a": {}}]


@pytest.mark.parametrize("flags", [["--format", "parquet"], ["--group-by", "group", "--max-bytes", "30"]])
def test_arbitrary_records_are_all_accounted_for(save, run, out, flags):
    chance = random.Random(7)
    records = [
        {"id": n, "group": n % 9, "text": "".join(chance.choices(PIECES, k=chance.choice([1, 3, 30])))}
        | {
            name: chance.choice(VALUES)
            for name in ("id", "text", "group", "title", "published", "more")
            if chance.random() < 0.1
        }
        for n in range(200)
    ]
    path = save("\n".join(map(json.dumps, records)).encode())
    result = run(path, "--keep", "more", "--keep-text", "--language", "en", *flags)
    assert result.status == 0, result.stderr
    rows, rejects = list(out.rows("summaries")), list(out.rows("rejects"))
    assert rejects and sum(len(row["documents"]) for row in rows) + len(rejects) == len(records)
    for row in rows:
        texts = {source["id"]: source["text"] for source in row["documents"]}
        assert row["summary"]
        assert all(texts[s["doc_id"]][s["start"] : s["end"]] == s["text"] for s in row["sentences"])


def test_several_fields_make_one_group_and_never_run_together(save, run, out):
    pairs = [("a", "b,c"), ("a,b", "c"), ("a", "b,c"), ("d", "c"), ("a", None)]
    records = [
        {"id": n, "desk": desk, "day": day, "text": "Buses ran."} for n, (desk, day) in enumerate(pairs)
    ]
    queries = save(jsonl([{"group": ["a", "b,c"], "query": "buses"}]), "queries.jsonl")
    flags = ["--group-by", "desk", "--group-by", "day", "--queries", queries, "--language", "en"]
    result = run(save(jsonl(records)), *flags)
    sizes = {tuple(json.loads(row["group"])): len(row["documents"]) for row in out.rows("summaries")}
    assert sizes == {("a", "b,c"): 2, ("a,b", "c"): 1, ("d", "c"): 1}
    assert out.manifest().reject_reasons == {"no_group": 1}
    assert "got a general summary: 2 in all" in result.stderr


def test_no_repeated_flag_is_dropped_in_silence(save, run, out):
    words = [f"--stop-words={save(word.encode(), word)}" for word in ("ferry", "buses")]
    flags = ["--query", "port", "--query", "harbour", "--language", "en", "--language", "en", *words]
    result = run(save(jsonl([{"text": "The ferry stopped. Buses ran to the harbour."}])), *flags)
    assert result.stderr.count("Warning") == 1
    assert "--query takes one value, so 'harbour' replaces 'port'" in result.stderr
    options = out.manifest().options
    assert (options["query"], sorted(options["stop_words"])) == ("harbour", ["buses", "ferry"])


def test_a_digest_has_the_password_of_an_address_in_no_file(beamsum, save, tmp_path):
    def record(name, text):
        url = f"https://ann:hush@post.example/{name}"
        return {"id": url, "url": url, "source": "ann:hush@post.example", "title": "Ferry", "text": text}

    text = "The island ferry stopped on Monday after an engine fire. Buses will replace it for two weeks."
    lines = jsonl([record("a", text), record("a", text), record("b", text), record("c", "")])
    path = save(lines + b'{"url": "https:\\/\\/ann:hush@post.example\\/d", "te')
    night = tmp_path / "night"
    assert beamsum("digest", "--input", path, "--output", night, "--keep", "url").status == 0
    written = b"".join(file.read_bytes() for file in night.rglob("*") if file.is_file())
    assert b"https://post.example/c" in written and b"hush" not in written.replace(b"=\r\n", b"")
