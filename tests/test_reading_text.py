"""Folders of text files, and the notes and side tables that lie beside data. All texts are invented."""

import gzip

import pytest
from reading_support import CLEAN, EXPECTED, Reading, avro

from beamsum.core.inputs import DataError, NoDataError
from beamsum.transforms.plumbing import MissingInput
from beamsum.transforms.reading import find_inputs

MARKDOWN = '# Ferry\n\nIt **stopped**.\n\nDay|Boats\nMon|0\n\n```\n{"text": "An example."}\n```\n'


def texts(reading):
    return {document.id: document.text for document in reading.documents}


def test_each_file_is_a_document_named_by_its_path(save, tmp_path):
    save(MARKDOWN.encode(), "2026/ferry.md")
    save("Dear all,\r\nThe café, at last, reopened.".encode("utf-16"), "2026/CAFE.TXT")
    save(gzip.compress("Buses ran.".encode("utf-8-sig")), "buses.txt.gz")
    save(b"<h1>Feeds</h1>\n<rss> is a tag.", "feeds.md")
    save(b"# About these", "README.md")
    save(b"\x89PNG\0\0", "2026/ferry.png")
    save(b"", "DONE")
    reading = Reading(tmp_path)
    assert texts(reading) == {
        "2026/CAFE.TXT": "Dear all,\r\nThe café, at last, reopened.",
        "2026/ferry.md": MARKDOWN,
        "buses.txt.gz": "Buses ran.",
        "feeds.md": "<h1>Feeds</h1>\n<rss> is a tag.",
    }
    assert "skipped: 2 in all" in reading.tally.warnings[0]
    assert list(texts(Reading(tmp_path / "*/*.md"))) == ["2026/ferry.md"]
    assert list(texts(Reading(tmp_path / "README.md"))) == ["README.md"]


def test_files_of_one_name_in_several_paths_have_their_own_ids(save):
    paths = [str(save(b"Buses ran.", "a/x.txt").parent), str(save(b"Trams ran.", "ab/x.txt"))]
    assert [file.name for file in find_inputs(paths, False).files] == ["a/x.txt", "ab/x.txt"]


def test_unusable_texts_are_rejects(save, tmp_path):
    save("Café.".encode("cp1252"), "a.txt")
    save("No mark.".encode("utf-16-le"), "b.txt")
    save(b"", "c.txt")
    save(b"Long. " * 20, "d.md")
    assert [(reject.id, reject.reason) for reject in Reading(tmp_path, max_record_bytes=99).rejects] == [
        ("a.txt", "wrong_encoding"),
        ("b.txt", "wrong_encoding"),
        ("c.txt", "empty_text"),
        ("d.md", "too_large"),
    ]
    assert texts(Reading(tmp_path / "a.txt", encoding="cp1252")) == {"a.txt": "Café."}


@pytest.mark.parametrize("data", ["news.jsonl", "day=1/part-0", "lines.txt"])
@pytest.mark.parametrize("note", [b"Ask the desk.", b"id\ttext\n1\tAsk the desk.\n"])
def test_a_note_beside_data_is_skipped(save, tmp_path, data, note):
    save(CLEAN, data)
    save(note, "notes.txt")
    save(b'{"title": "Plans",\n"draft": true}\nAsk the desk.', "plans.md")
    for path in (tmp_path, tmp_path / "*"):
        reading = Reading(path)
        assert (reading.documents, reading.rejects) == (EXPECTED, [])
        [warning] = reading.tally.warnings
        assert "2 in all" in warning and "notes.txt: it is text beside data files" in warning


def test_a_note_that_a_shell_named_with_the_data_is_read_with_a_warning(beamsum, save, tmp_path):
    paths = save(CLEAN), save(b"Ask the desk.", "notes.txt")
    result = beamsum("summarize", "--input", *paths, "--output", tmp_path / "out", "--language", "en")
    assert "4 used" in result.stderr and "notes.txt: it is text among data files" in result.stderr


def test_a_night_with_no_data_stays_empty(save, tmp_path):
    save(b"", "a/news.jsonl")
    save(b"Ask the desk.", "a/notes.txt")
    save(b"", "b/lines.txt")
    save(b"# About", "c/README.md")
    for folder in ("a", "b", "c", "missing"):
        with pytest.raises(NoDataError):
            Reading(tmp_path / folder)


def test_the_named_format_reads_any_text(save, tmp_path):
    save(b"Day,Boats\nMonday,None\n", "boats.txt")
    save(b"Buses ran.", "10234")
    assert list(texts(Reading(tmp_path, input_format="text"))) == ["10234", "boats.txt"]


SIDE_TABLES = {
    "sources.csv": b"name,url\nPost,post.example\n",
    "sources.json": b'[{"name": "Post", "url": "post.example"}]',
    "sources.avro": avro({"name": "string", "url": "string"}, [{"name": "Post", "url": "post.example"}]),
}


@pytest.mark.parametrize("name", SIDE_TABLES)
def test_a_table_with_no_text_is_skipped_only_beside_other_data(save, tmp_path, name):
    problem = f"{name}: there is no text field 'text'; the fields are: name, url"
    path = save(SIDE_TABLES[name], name)
    with pytest.raises(DataError, match=problem) as alone:
        Reading(tmp_path)
    assert "skipped" not in str(alone.value)
    save(CLEAN)
    reading = Reading(tmp_path)
    assert reading.documents == EXPECTED and reading.tally.warnings[0].endswith(problem)
    assert reading.tally.missing == [
        MissingInput(str(path), "it was skipped, since it only lies beside the data")
    ]
