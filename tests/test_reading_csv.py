"""CSV and TSV as people save them. All texts are invented."""

import csv
import gzip
import io
import tracemalloc

import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st
from reading_support import EXPECTED, RECORDS, Reading, seeded

from beamsum.core.inputs import DataError
from beamsum.transforms.reading.base import _lines

ROWS = [list(RECORDS[0]), *(list(record.values()) for record in RECORDS)]


def table(rows=ROWS, separator=",", ending="\n", **options):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator=ending, **options).writerows(rows)
    return text.getvalue()


CLEAN = table()
SAME_AS_CLEAN = {
    "news.csv": CLEAN.encode(),
    "NEWS.CSV.GZ": gzip.compress(CLEAN.encode()),
    "news.tsv": table(separator="\t").encode(),
    "semicolons.csv": table(separator=";", ending="\r\n").encode("utf-8-sig"),
    "bars.csv": table(separator="|", ending="\r").encode(),
    "hint.csv": ("sep=~\r\n" + table(separator="~")).encode("utf-8-sig"),
    "unicode-text.txt": table(separator="\t", ending="\r\n").encode("utf-16"),
    "big-endian.csv": ("\ufeff" + CLEAN).encode("utf-16-be"),
    "quoted.csv": table(quoting=csv.QUOTE_ALL).encode("utf-8-sig"),
    "title.csv": ("News of the port, March 2026\n\n" + CLEAN).encode(),
    "title-as-a-field.csv": ("Text\n" + CLEAN).encode(),
    "padded-title.csv": ("Articles, text, dates;;;;\n;;;;\n" + table(separator=";")).encode(),
    "blank-rows.csv": ("\n" + table(ending="\n\n,,,,\n \n") + "\x1a").encode(),
    "trailing.csv": table(ending=",,\n").encode(),
    "trailing-in-rows.csv": (table(ROWS[:1]) + table(ROWS[1:], ending=",\n")).encode(),
    "trailing-in-header.csv": (table(ROWS[:1], ending=",\n") + table(ROWS[1:])).encode(),
    "spaced.csv": table(quoting=csv.QUOTE_ALL).replace('","', '", "').encode(),
    "index.csv": table([[at or "", *row] for at, row in enumerate(ROWS)]).encode(),
    "joined.csv": table(ROWS[:2]).encode("utf-8-sig") + table([ROWS[0], *ROWS[2:]]).encode("utf-8-sig"),
    "letter-case.csv": table([[f"{name.title()} " for name in ROWS[0]], *ROWS[1:]]).rstrip().encode(),
}


@pytest.mark.parametrize("name", SAME_AS_CLEAN)
def test_the_same_result_as_a_clean_file(save, name):
    path = save(SAME_AS_CLEAN[name], name)
    for given_path in (path, path.parent):
        reading = Reading(given_path)
        assert (reading.documents, reading.rejects, reading.tally.warnings) == (EXPECTED, [], [])


def test_a_file_with_no_extension_and_another_encoding(save):
    path = save("id;text\n1;Café.\n".encode("cp1252"), "part-0")
    for given_path, input_format in ((path, None), (path.parent, "csv")):
        [document] = Reading(given_path, encoding="cp1252", input_format=input_format).documents
        assert document.text == "Café."


@seeded
@given(
    texts=st.lists(st.text('ab ,;|\t"\r\né').map("x".__add__), min_size=1, max_size=20),
    separator=st.sampled_from(",;\t|"),
)
def test_any_cell_comes_back_once_with_its_first_line(save, monkeypatch, texts, separator):
    monkeypatch.setattr(_lines, "SMALLEST_PART", 4)
    monkeypatch.setattr(_lines, "_LINES_PER_TURN", 2)
    rows = [table([row], separator, "\r\n") for row in [("id", "text"), *enumerate(texts)]]
    lines = [len("".join(rows[:at]).splitlines()) + 1 for at in range(1, len(rows))]
    reading = Reading(save("".join(rows).encode(), "a.csv"), workers=3)
    assert len(reading.parts) == 3
    assert sorted((each.position, each.text) for each in reading.placed) == list(
        zip(lines, texts, strict=True)
    )


def test_bad_rows_are_placed_and_the_rest_goes_on(save):
    lines = [
        b"Export",
        b"id,text,note",
        b'a,"Two\nlines.",',
        b"b,Buses ran, and so did trams.,x",
        b"c,Buses ran, and so did trams.,",
        b'd,"She said "no" to it.",',
        b"e,Caf\xe9.,",
        b"Total",
        b"f,,",
        b'g,A 6" pipe burst.,',
        b"h,It lacks a cell.",
    ]
    reading = Reading(save(b"\n".join(lines), "a.csv"))
    assert [(each.position, each.text) for each in reading.placed] == [
        (3, "Two\nlines."),
        (11, 'A 6" pipe burst.'),
        (12, "It lacks a cell."),
    ]
    assert [(each.position, each.reason) for each in reading.rejects] == [
        *((line, "invalid_csv") for line in (5, 6, 7)),
        (8, "wrong_encoding"),
        (9, "invalid_csv"),
        (10, "empty_text"),
    ]
    assert reading.rejects[0].record == lines[3].decode()
    assert reading.rejects[0].message == "the header has 3 cells, and the row 4: a separator is not quoted"
    assert "a.csv:12: the header has 3 cells, and the row 2" in reading.tally.warnings[-1]


def test_one_column_and_a_dump_with_no_quoting(save):
    texts = ["Pictures, text, and film were lost.", '"No," she said.']
    assert Reading(save(f"text\n{texts[0]}\n".encode(), "a.csv")).documents[0].text == texts[0]
    dump = "id\ttext\n" + "".join(f"1\t{text}\n" for text in texts)
    assert [each.text for each in Reading(save(dump.encode(), "a.tsv")).documents] == texts


def dump(rows, separator="\t"):
    """As a database or a script writes a table: with no quoting."""
    return "".join(separator.join(map(str, row)) + "\n" for row in rows).encode()


OPENING, CLOSING = '"Not this year: the coach', 'The pipe measures 6"'
LONE_QUOTES = {
    "closed by a later row": [OPENING, "Buses ran.", "", CLOSING, "Trams ran."],
    "closed by the next row": [OPENING, CLOSING],
    "never closed": [OPENING, "Buses ran.", "Trams ran."],
    "in the last row": ["Buses ran.", OPENING],
    "before a quotation": [OPENING, "Buses ran.", 'She said "no" to it.', '"Wholly quoted."'],
    "twice": [OPENING, "Buses ran.", OPENING, CLOSING],
    "over the limit": [OPENING, *["Buses ran."] * 99, CLOSING],
    "far down": [*["Buses ran."] * 9000, OPENING, "Trams ran.", CLOSING, "Buses ran."],
}


@pytest.mark.parametrize("name", LONE_QUOTES)
@pytest.mark.parametrize(
    ("file", "separator", "header"),
    [("a.tsv", "\t", "id text"), ("a.txt", "\t", "id text note"), ("a.csv", "|", "text id")],
)
def test_a_lone_quote_in_an_unquoted_table_is_text(save, name, file, separator, header):
    records = [{"id": f"n{at}", "text": text, "note": "x"} for at, text in enumerate(LONE_QUOTES[name])]
    rows = [header.split(), *([record[column] for column in header.split()] for record in records)]
    reading = Reading(save(dump(rows, separator), file), max_record_bytes=500)
    assert [(each.position, each.text) for each in reading.placed] == [
        (line, text) for line, text in enumerate(LONE_QUOTES[name], 2) if text
    ]


@pytest.mark.parametrize("name", LONE_QUOTES)
@pytest.mark.parametrize("separator", ",;")
def test_a_lone_quote_in_csv_is_named(save, name, separator):
    texts = LONE_QUOTES[name]
    path = save(dump([("id", "text"), *enumerate(texts)], separator), "a.csv")
    with pytest.raises(DataError, match=f"line {texts.index(OPENING) + 2} "):
        Reading(path, max_record_bytes=500)


@pytest.mark.parametrize("separator", ",\t")
def test_lines_that_may_be_a_cell_or_rows_are_refused_unless_the_file_shows_which(save, separator):
    cell = f"Scores\nAnn{separator}won"
    rows = [("id", "text"), ("a", cell), *[("b", "Buses ran.")] * 6000]

    def first_text(content):
        return Reading(save(content.encode(), "a.csv")).documents[0].text

    with pytest.raises(DataError, match="opens in line 2 and closes in line 3, but each of these lines"):
        first_text(table(rows, separator))
    for sign in ("Two\nlines.", 'A "quotation".', f"One{separator}two."):
        assert first_text(table([*rows, ("c", sign)], separator)) == cell
    assert first_text(table(rows, separator, quoting=csv.QUOTE_ALL)) == cell
    assert first_text(table([rows[0], (1, cell)], separator)) == cell


@pytest.mark.parametrize("text", ["Dear Ann\nThanks, Bob", "Sales were\n9,500 units", "It cost 1,000\nor so"])
@pytest.mark.parametrize("order", [1, -1])
def test_commas_in_a_cell_of_several_lines_make_no_rows(save, text, order):
    texts = ["Buses, too.", text, "Trams ran."]
    path = save(table([row[::order] for row in [("id", "text"), *enumerate(texts, 5)]]).encode(), "a.csv")
    assert [each.text for each in Reading(path).documents] == texts


def test_enrich_gives_an_unquoted_table_back_to_the_letter(enrich, save):
    rows = [("Buses ran.", '"Ann"', "a"), (OPENING, "", "b"), ("Trams ran.", CLOSING, "c")]
    save(dump([("text", "note", "id"), *rows]), "in/a.tsv")
    enrich("--rows-per-file", 2)
    assert [(row["text"], row["note"], row["id"]) for row in enrich.rows()] == rows


UNUSABLE = [
    (b'id,text\n1,Fine.\n2,"Never closed.\n3,Swallowed.\n', "line 3 has a quote that is not closed"),
    (b'id,text\n1,"Never closed.\n2,"Quoted."\n', "line 2 has a quote that is not closed"),
    (b'id,text\n1,"She said "no" and\nleft, at once."\n', "line 2 has a quote"),
    (b'id,text\n1,"Never closed.\n' + b"2,Swallowed.\n" * 99, "line 2 has a quote that is not closed"),
    (b'id\ttext\n1\t"Two\nlines."\n2\t"Cut sho', "line 4 has a quote that is not closed"),
    (b'id\ttext\n1\t"Cut after\ntwo li', "line 2 has a quote that is not closed"),
    (b'id,text\n1,"No, she said\n2,Buses ran.\n3,It is 6"\n4,"Yes, he said."\n', "opens in line 2"),
    (b"Export\nid,text,id\n1,Fine.,2\n", "line 2 has 'id' twice"),
    (b"id,kind,body\n1,text,Fine.\n2,text,Fine.\n", "no text field 'text'; the fields are: body, id, kind"),
    (b",kind,body\n0,text,Fine.\n1,text,Fine.\n", "the fields are: body, column_1, kind"),
    (b"Export\nid;body\n1;Pictures, text, film\n", "no text field 'text'; the fields are: body, id"),
    (CLEAN.encode("utf-16-le"), "not UTF-8.*--encoding"),
    ("año,text\n1,Fine.\n".encode("cp1252"), "not UTF-8.*--encoding"),
    (gzip.compress(CLEAN.encode())[:-5], "truncated"),
    (b"<html><body>Not found, sorry</body></html>", "a web page"),
    (b"PK\x03\x04", "archive"),
    (b"id,text\n", "--allow-empty"),
]


@pytest.mark.parametrize(("data", "cause"), UNUSABLE, ids=range(len(UNUSABLE)))
def test_an_unusable_file_is_named_with_the_cause(save, data, cause):
    with pytest.raises(DataError, match=f"a.csv.*{cause}"):
        Reading(save(data, "a.csv"), max_record_bytes=500)


@pytest.mark.parametrize("line", ["a" * 20_000_000, "a" * 9_999 + "\r\n"], ids=["one line", "many"])
def test_a_long_cell_is_read_and_one_over_the_limit_is_not_held(save, line):
    huge, long = line * (20_000_000 // len(line)), "Long, " * 30_000
    path = save(table([["text", "id"], [long, 1], [huge, 2], ["Last.", 3]], ending="\r\n").encode(), "a.csv")
    tracemalloc.start()
    reading = Reading(path, max_record_bytes=200_000)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert [(each.position, each.text) for each in reading.placed] == [
        (2, long),
        (4 + huge.count("\n"), "Last."),
    ]
    assert [(each.position, each.reason) for each in reading.rejects] == [(3, "too_large")]
    assert peak < 8_000_000


def test_the_limit_is_exact_and_spares_the_header(save):
    reading = Reading(save("text,a long name\r\nCafé,\r\nCafés,\r\n".encode(), "a.csv"), max_record_bytes=6)
    assert [(reject.position, reject.reason) for reject in reading.rejects] == [(3, "too_large")]


def test_enrich_keeps_every_column_as_a_string(enrich, save):
    save(b";Zip;Text;Price\n0;00123;The ferry stopped.;1,50\n1;04000;;\n", "in/a.csv")
    enrich()
    made = pq.read_table(enrich.output).drop_columns(["summary", "keyphrases"])
    assert list(made.to_pydict().items()) == [
        ("column_1", ["0", "1"]),
        ("Zip", ["00123", "04000"]),
        ("Text", ["The ferry stopped.", ""]),
        ("Price", ["1,50", ""]),
    ]


def test_a_letter_with_commas_is_no_table(save):
    letter = "Hello Una, hello Bo\nThe pier is shut, but not for long.\nCome in May, says the board.\n"
    assert Reading(save(letter.encode(), "a.txt")).documents[0].text == letter
    assert Reading(save(b"id, text\n1, One.\n", "a.txt")).documents[0].text == "One."


def test_a_header_below_rows_that_are_as_wide(save):
    rows = "Report,Harbours\nMade by,Una\n{}id,text\n1,One.\n"
    assert Reading(save(rows.format(",\n").encode(), "a.csv")).documents[0].text == "One."
    with pytest.raises(DataError, match="if line 3 is the header, delete the rows above it"):
        Reading(save(rows.format("").encode(), "a.csv"))
