"""A run survives damaged input, and says what it had to do without. All texts are invented."""

import bz2
import gzip
import random

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import zstandard
from reading_support import CLEAN, EXPECTED, RECORDS, Reading, jsonl, parquet

from beamsum.core.inputs import DataError
from beamsum.transforms.plumbing import MissingInput, RejectLog, Tally, merge_tallies
from beamsum.transforms.writing import OutputFolder
from beamsum.transforms.writing._commit import judge_counts

PACKERS = [gzip.compress, bz2.compress, zstandard.ZstdCompressor(write_checksum=True).compress]
MANY = [{"id": str(n), "text": random.Random(n).randbytes(250).hex()} for n in range(600)]
LARGE_PARQUET = parquet(pa.Table.from_pylist(MANY), row_group_size=100, write_page_checksum=True)


def night(path, **arguments):
    return Reading(path, error_handler=RejectLog(), **arguments)


def judge(reading, max_rejects=0.5):
    """Judges a run in which every document is used."""
    written = Tally()
    written.counts.update(used=len(reading.documents), rejected=len(reading.rejects))
    for reject in reading.rejects:
        written.reject_reasons[reject.reason] += 1
        written.note(reject.reason, reject.file, reject.position, reject.message)
    return judge_counts(merge_tallies([reading.tally, written]), max_rejects, True, ())


def flipped(data, *places):
    return bytes(byte ^ 1 if place in places else byte for place, byte in enumerate(data))


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize(
    ("encoding", "bad"),
    [("utf-8", b"\xe9"), ("cp1252", b"\x81"), ("gbk", b"\x81 "), ("utf-16-le", b"\0\xd8")],
)
def test_a_line_in_another_encoding_is_one_reject(save, pack, encoding, bad):
    text = jsonl(
        {"id": n, "text": f"The café opened{mark}."} for n, mark in enumerate(["", "@", ""])
    ).decode()
    data = text.encode(encoding).replace("@".encode(encoding), bad)
    reading = Reading(save(pack(data)), encoding=encoding)
    assert [document.text for document in reading.documents] == ["The café opened."] * 2
    [reject] = reading.rejects
    assert (reject.position, reject.id, reject.reason) == (2, "1", "wrong_encoding")
    assert "--encoding" in reject.message and "--encoding" in reading.tally.warnings[0]


@pytest.mark.parametrize("encoding", ["cp1251", "shift_jis", "utf-16-le"])
def test_a_whole_file_in_another_encoding_fails_and_names_the_flag(save, encoding):
    with pytest.raises(DataError, match="--encoding"):
        judge(night(save(jsonl([RECORDS[1]] * 3).decode().encode(encoding))))


BAD_FILES = {
    "limit.json": b"Rate limit exceeded",
    "gateway.jsonl": b"<!DOCTYPE html>\n<html><p>Try again later.</p>\n" + b"<br>" * 9000,
    "gateway.xml": b"<!DOCTYPE html>\n<html><p>Try again later.</p>\n" + b"<br>" * 9000,
    "script.json": b'<html><script type="application/ld+json">\n{"name": "Down"}\n</script>\n<p>\n</html>\n',
    "noise.jsonl": random.Random(1).randbytes(4000) + b"\n{" + random.Random(2).randbytes(4000),
    "nothing.jsonl.gz": b"",
    "cut.jsonl.gz": gzip.compress(CLEAN)[:30],
    "cut.parquet": parquet(pa.Table.from_pylist(RECORDS))[:-20],
    "other-columns.parquet": parquet(pa.table({"body": ["Buses ran."]})),
    "news.zip": b"PK\x03\x04",
}


@pytest.mark.parametrize("name", BAD_FILES)
def test_an_unreadable_file_is_one_reject_beside_the_good_ones(save, tmp_path, name):
    save(CLEAN)
    path = str(save(BAD_FILES[name], name))
    reading = night(tmp_path)
    assert reading.documents == EXPECTED
    assert [(reject.file, reject.position) for reject in reading.rejects] == [(path, None)]
    assert reading.tally.missing == [MissingInput(path, "it could not be read")]
    assert judge(reading).counts["read"] == 4


def test_a_file_that_cannot_be_opened_is_one_reject(save, tmp_path):
    save(CLEAN)
    (tmp_path / "gone.jsonl").symlink_to(tmp_path / "nowhere")
    [reject] = night(tmp_path).rejects
    assert (reject.reason, reject.message) == ("bad_file", "No such file or directory")
    with pytest.raises(DataError, match="cannot read"):
        night(tmp_path, reject_bad_files=False)


def test_an_empty_file_is_named_but_never_fails_the_run(save, tmp_path):
    save(CLEAN)
    for name in ("late.jsonl", "part-00001.json", "DONE"):
        save(b"", name)
    reading = night(tmp_path)
    assert [reject.reason for reject in reading.rejects] == ["empty_file"]
    assert judge(reading, max_rejects=0).counts["rejected"] == 1
    allowed = night(tmp_path, allow_empty=True)
    assert allowed.rejects == []
    missing = [MissingInput(str(tmp_path / "late.jsonl"), "it is empty")]
    assert reading.tally.missing == allowed.tally.missing == missing


@pytest.mark.parametrize("workers", [1, 3])
@pytest.mark.parametrize("pack", PACKERS)
def test_the_records_before_a_cut_are_used(save, monkeypatch, pack, workers):
    monkeypatch.setattr("beamsum.transforms.reading.base._lines.SMALLEST_PART", 4)
    data = pack(jsonl(MANY[:200])) + pack(jsonl(MANY[200:]))
    reading = night(save(data[:-20_000]), workers=workers)
    read = sorted(reading.placed, key=lambda document: document.position)
    assert 200 <= len(read) < len(MANY) and len(reading.parts) == workers
    assert [{"id": document.id, "text": document.text} for document in read] == MANY[: len(read)]
    assert judge(reading).counts["rejected"] == 1
    assert [missing.cause for missing in reading.tally.missing] == ["it could be read only in part"]


def test_a_small_file_that_is_cut_gives_its_whole_lines(save):
    reading = night(save(gzip.compress(CLEAN, compresslevel=0)[:-20]))
    assert (reading.documents, len(reading.rejects)) == (EXPECTED[:2], 1)


@pytest.mark.parametrize("pack", PACKERS)
def test_text_that_fails_its_checksum_is_never_used(save, pack):
    sound = pack(CLEAN)
    reading = night(save(flipped(sound + pack(jsonl(MANY)), len(sound) + 100_000)))
    assert reading.documents == EXPECTED
    assert [reject.reason for reject in reading.rejects] == ["bad_file"]
    with pytest.raises(DataError, match="bytes could not be read"):
        judge(reading)


def test_damaged_row_groups_are_one_reject_and_the_others_are_used(save):
    metadata = pq.read_metadata(pa.BufferReader(LARGE_PARQUET))
    places = [metadata.row_group(index).column(1).dictionary_page_offset + 900 for index in (1, 4)]
    reading = night(save(flipped(LARGE_PARQUET, *places), "news.parquet"))
    assert {(document.position - 1) // 100 for document in reading.placed} == {0, 2, 3, 5}
    assert judge(reading).counts["rejected"] == 1
    with pytest.raises(DataError, match="bytes could not be read"):
        judge(reading, max_rejects=0.3)


@pytest.mark.parametrize(
    "data", [LARGE_PARQUET[:-20], b"<rss><channel>" + b"<item>" * 9000], ids=["rows", "feed"]
)
def test_the_run_fails_if_most_of_its_bytes_are_unreadable(save, tmp_path, data):
    save(CLEAN)
    save(data, "most.parquet" if data.startswith(b"PAR1") else "most.xml")
    with pytest.raises(DataError, match=r"bytes could not be read.*--max-rejects.*most\."):
        judge(night(tmp_path))
    save(jsonl(MANY * 2))
    assert judge(night(tmp_path)).counts["rejected"] == 1


@pytest.mark.parametrize(("name", "cause"), [("a.json", "no record could be read"), ("a.dat", "was skipped")])
def test_input_of_which_nothing_was_read_is_no_quiet_night(save, tmp_path, name, cause):
    save(b"Service unavailable", name)
    with pytest.raises(DataError, match=f"{cause}.*{name}"):
        night(tmp_path, allow_empty=True)


def test_records_outside_the_dates_are_filtered_and_do_not_dilute_the_rejects(save, tmp_path):
    old = [{"text": "Buses ran."}, {"text": ""}, {"body": "x"}, {"text": "x", "id": []}, {"text": "Café"}]
    save(jsonl({**record, "published": "2020-05-01"} for record in old).decode().encode("cp1252"))
    save(b'{"text": \n', "published=2020-05-02/a.jsonl")
    reading = night(tmp_path, since="2026-01-01")
    assert (judge(reading).counts["filtered"], reading.rejects, reading.tally.missing) == (6, [], [])
    save(jsonl([{"body": "Buses ran.", "published": "2026-03-01"}]), "tonight.jsonl")
    with pytest.raises(DataError, match="1 of 1 records within the dates"):
        judge(night(tmp_path, since="2026-01-01"))


def test_missing_input_is_listed_with_whole_losses_first(save, tmp_path, monkeypatch):
    monkeypatch.setattr("beamsum.transforms.reading.base._lines.SMALLEST_PART", 50)
    for number in range(30):
        save(b'{"cut\n' + CLEAN + b'{"cut\n', f"a{number:02}.jsonl")
    save(b"\1\2", "z.bin")
    save(b"# Notes\n", "README.md")
    tally = night(tmp_path).tally
    assert (len(tally.missing), tally.missing_total) == (20, 31)
    assert tally.missing[:2] == [
        MissingInput(str(tmp_path / "z.bin"), "it was skipped, since its format is unknown"),
        MissingInput(str(tmp_path / "a00.jsonl"), "2 records were rejected", in_part=True),
    ]


def test_input_without_records_is_listed_as_missing(save, tmp_path):
    no_rows = save(parquet(pa.table({"text": pa.array([], pa.string())})), "a.parquet")
    for path, cause in ((tmp_path / "*.xml", "no file was found there"), (no_rows, "it has no records")):
        assert night(path, allow_empty=True).tally.missing == [MissingInput(str(path), cause)]


@pytest.mark.parametrize(
    ("command", "status"), [(["digest"], 0), (["summarize", "--reject-bad-files"], 0), (["summarize"], 1)]
)
def test_which_commands_go_on(save, beamsum, tmp_path, command, status):
    save(CLEAN, "in/news.jsonl")
    save(gzip.compress(CLEAN)[:30], "in/cut.jsonl.gz")
    out = OutputFolder(tmp_path / "out")
    result = beamsum(*command, "--input", tmp_path / "in", "--output", out.path, "--language", "en")
    assert result.status == status and "cut.jsonl.gz: truncated or damaged gzip" in result.stderr
    if status == 0:
        assert [out.manifest().counts[name] for name in ("read", "used", "rejected")] == [4, 3, 1]
        assert [row["reason"] for row in out.rows("rejects")] == ["bad_file"]


@pytest.mark.parametrize("pack", [bytes, zstandard.compress])
def test_zstd_that_starts_with_its_dictionary_as_a_warc_may(save, pack):
    samples = [CLEAN.replace(b"7", b"%d" % number) for number in range(99)]
    dictionary = zstandard.train_dictionary(1024, samples)
    stored, compress = pack(dictionary.as_bytes()), zstandard.ZstdCompressor(dict_data=dictionary).compress
    frames = b"".join(map(compress, CLEAN.splitlines(keepends=True)))
    data = b"\x5d\x2a\x4d\x18" + len(stored).to_bytes(4, "little") + stored + frames
    assert Reading(save(data, "a.zst")).documents == EXPECTED
