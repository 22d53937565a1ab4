"""PDF, Word, Excel and Arrow, and files that beamsum can only name. All texts are invented."""

import io
import json
import zipfile
from datetime import datetime

import docx
import fpdf
import openpyxl
import pyarrow as pa
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from PIL import Image
from reading_support import CLEAN, EXPECTED, RECORDS, Reading

from beamsum.core import summarize
from beamsum.core.inputs import DataError, MissingExtra, _errors
from beamsum.transforms.reading import estimate_records, find_inputs
from beamsum.transforms.reading.formats import _parquet

PARAGRAPHS = [
    f"The board looked at the {thing} in Orle Harbour with the Wendle Pilots and the Quay Trust, and "
    f"found that the {thing} would last for another {years} years if the Harbour Office had it painted every "
    "spring, which is what Captain Roe and Doctor Amsel had asked for."
    for years, thing in enumerate(
        ["pier", "crane", "sluice", "slipway", "beacon", "wall", "ramp", "gate", "buoy", "shed"], 11
    )
]


def saved(document):
    document.save(stream := io.BytesIO())
    return stream.getvalue()


class Report(fpdf.FPDF):
    def header(self):
        self.set_font("Times", size=9)
        self.cell(text=f"Part {'ABCDEFGH'[self.page]} of the review {self.page + 6}")
        self.ln(12)

    def footer(self):
        self.set_font("Times", size=9)
        self.text(10, self.h - 12, "The board keeps this review for its members.")
        self.text(10, self.h - 6, f"Page {self.page} of 9")


def pdf_of_lines(*lines, **options):
    pdf = fpdf.FPDF()
    if options:
        pdf.set_encryption("owner", **options)
    pdf.add_page()
    pdf.set_font("Times", size=12)
    for line in lines:
        pdf.write_html(line) if "<" in line else pdf.cell(h=5, text=line, new_x="LMARGIN", new_y="NEXT")
    return pdf


def text_of(save, data, name):
    [document] = Reading(save(bytes(data), name)).documents
    return document.text


@pytest.mark.parametrize(
    ("columns", "align", "spacing"), [(1, "LEFT", 1.2), (2, "JUSTIFY", 1.2), (1, "LEFT", 2)]
)
def test_a_pdf_gives_whole_paragraphs_without_heads_and_page_numbers(save, columns, align, spacing):
    pdf = Report(format=(130, 95))
    pdf.add_page()
    pdf.set_font("Times", size=11)
    with pdf.text_columns(ncols=columns, text_align=align, line_height=spacing) as text:
        for paragraph in PARAGRAPHS:
            with text.paragraph(bottom_margin=4) as block:
                block.write(paragraph)
    assert pdf.page > 2 and text_of(save, pdf.output(), "a.pdf").split("\n\n") == PARAGRAPHS


def test_a_broken_word_is_joined_and_a_raised_number_stays_apart(save):
    lines = ["The pier had its last inspec-", "tion by a well-", "known firm in May of", "2029."]
    pdf = pdf_of_lines(*lines, "<p>It holds 10<sup>6</sup> bolts.<sup>2</sup> They rust.</p>")
    assert text_of(save, pdf.output(), "download").split() == [
        "The",
        "pier",
        "had",
        "its",
        "last",
        "inspection",
        "by",
        "a",
        "well-known",
        "firm",
        "in",
        "May",
        "of",
        "2029.",
        "It",
        "holds",
        "10⁶",
        "bolts.",
        "They",
        "rust.",
    ]


def test_a_table_of_contents_is_left_out(save):
    entries = [f"{name} . . . . . . . . {page}" for page, name in enumerate(["Piers", "Cranes", "Gates"], 2)]
    assert (
        text_of(save, pdf_of_lines(*entries, "The pier is sound.").output(), "a.pdf") == "The pier is sound."
    )


def test_a_scan_says_so(save):
    for lines in ([], ["The pier is sound.", "So is the crane."]):
        pdf = pdf_of_lines(*lines)
        pdf.add_page()
        pdf.image(Image.new("L", (9, 9)))
        reading = Reading(save(bytes(pdf.output()), "a.pdf"))
        [message] = reading.tally.warnings if lines else [reject.message for reject in reading.rejects]
        assert ("1 of its 2 pages" if lines else "no text layer") in message


def word(*paragraphs):
    document = docx.Document()
    for paragraph in paragraphs:
        document.add_paragraph(paragraph)
    return document


def test_word_gives_what_it_shows_with_changes_accepted(save):
    document = word()
    document.add_heading("Harbour review", 0)
    document.sections[0].header.paragraphs[0].text = "A running head"
    run = "<w:r><w:rPr>{}</w:rPr><w:t xml:space='preserve'>{}</w:t></w:r>".format
    box = f"<w:txbxContent><w:p>{run('', 'Keep out.')}</w:p></w:txbxContent>"
    runs = [
        run("", "The pier is "),
        "<w:del><w:r><w:delText>not </w:delText></w:r></w:del>",
        f"<w:moveFrom>{run('', 'still ')}</w:moveFrom>",
        run("<w:vanish/>", "hardly "),
        f"<w:ins>{run('', 'safe for 10')}</w:ins>",
        run("<w:vertAlign w:val='superscript'/>", "3"),
        f"<w:hyperlink>{run('', ' people.')}</w:hyperlink>",
        f"<w:r xmlns:mc='urn:mc'><mc:Choice>{box}</mc:Choice><mc:Fallback>{box}</mc:Fallback></w:r>",
    ]
    document.element.body.insert(1, parse_xml(f"<w:p {nsdecls('w')}>{''.join(runs)}</w:p>"))
    document.add_table(1, 1).cell(0, 0).text = "The crane is sold."
    [found] = Reading(save(saved(document), "download")).documents
    assert (
        found.text == "Harbour review\n\nThe pier is safe for 10³ people.\n\nKeep out.\n\nThe crane is sold."
    )
    assert found.title == "Harbour review"


def test_a_manual_is_told_by_its_purpose_and_not_by_its_notices(save):
    purpose = "This manual describes how the harbour is kept."
    front = ["Copyright 2031 Orle Harbour Board, the board of the harbour.", "# paint --all", *PARAGRAPHS * 3]
    [document] = Reading(save(saved(word(*front, purpose)), "a.docx")).documents
    row = summarize(document, max_words=70)
    assert row.genre == "document" and purpose in row.summary and "Copyright" not in row.summary


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return book


def test_a_workbook_gives_the_rows_of_each_shown_sheet_that_has_the_text(save):
    header = ["id", "Text", "published"]
    book = workbook(
        Notes=[["kind", "count"], ["text", 2]],
        March=[
            ["Exported by", "Una", "today"],
            [],
            header,
            [7, "One._x000D_\nTwo.", datetime(2026, 3, 1, 8)],
            [],
            [8, "#N/A"],
        ],
        April=[header, [123, "Three."]],
        Old=[header, [9, "Hidden."]],
    )
    book["Old"].sheet_state, book["April"]["A2"].number_format = "hidden", "00000"
    reading = Reading(save(saved(book), "a.xlsx"))
    assert [(each.position, each.id, each.text, each.published) for each in reading.placed] == [
        (4, "7", "One.\r\nTwo.", "2026-03-01T08:00:00Z"),
        (8, "00123", "Three.", None),
    ]
    assert [(reject.position, reject.reason) for reject in reading.rejects] == [(6, "empty_text")]
    assert "the sheet 'Notes' has no field 'text'" in reading.tally.warnings[0]


def test_documents_are_read_together_but_are_notes_beside_data(save, tmp_path):
    save(bytes(pdf_of_lines("The pier is sound.").output()), "a.pdf")
    save(saved(word("The crane is sold.")), "b.docx")
    save(b"The gate is shut.", "c.pdf.txt")
    save(saved(workbook(Sums=[["year", "cost"], [2031, 4]])), "d.xlsx")
    assert [each.id for each in Reading(tmp_path).documents] == ["a.pdf", "b.docx", "c.pdf.txt"]
    save(CLEAN)
    assert Reading(tmp_path).documents == EXPECTED


def test_without_the_extra_a_named_file_fails_and_a_found_one_is_skipped(save, tmp_path, monkeypatch):
    monkeypatch.setattr(_errors, "_is_installed", lambda extra: False)
    save(b"The gate is shut.", "a.txt")
    with pytest.raises(MissingExtra, match="an Excel workbook needs the extra `documents`"):
        Reading(save(saved(workbook(A=[])), "a.xlsx"))
    assert "beamsum[documents]" in Reading(tmp_path).tally.warnings[0]


def zipped(members, method=zipfile.ZIP_STORED):
    with zipfile.ZipFile(stream := io.BytesIO(), "w", method) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return stream.getvalue()


def arrow(opener, records=RECORDS):
    table = pa.Table.from_pylist(records)
    with opener(sink := io.BytesIO(), table.schema) as writer:
        writer.write_table(table, max_chunksize=2)
    return sink.getvalue()


OLE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
UNUSABLE = {
    "large.docx": (zipped({"word/document.xml": b" " * 2_000_000}, zipfile.ZIP_DEFLATED), "unpacks to over"),
    "cut.docx": (saved(word("One."))[:-99], "cut short or damaged"),
    "cut.pdf": (b"%PDF-1.7\n1 0 obj", "cut short or damaged"),
    "cut.arrow": (arrow(pa.ipc.new_file)[:-9], "damaged Arrow"),
    "locked.pdf": (bytes(pdf_of_lines("One.", user_password="x").output()), "needs a password"),
    "page.pdf": (b"<html><body>Sign in</body></html>", "not a PDF, but a web page"),
    "body.xlsx": (saved(workbook(A=[["Export"], ["key", "body"], [1, "One."]])), "the fields are: body, key"),
    "twice.xlsx": (saved(workbook(A=[["text", "text"]])), "two columns of one name"),
    "locked.xlsx": (OLE, "with a password"),
    "a.xls": (OLE, "Excel 97 workbook; save it as .xlsx"),
    "a.msg": (OLE, "Outlook message; save it as .eml"),
    "slides": (zipped({"[Content_Types].xml": "", "ppt/presentation.xml": ""}), "PowerPoint"),
    "a.odt": (zipped({"mimetype": "application/vnd.oasis.opendocument.text"}), "OpenDocument text"),
    "a.rtf": (rb"{\rtf1 One.}", "RTF"),
    "a.zip": (zipped({"a.docx": saved(word("One."))}), "an archive"),
}


@pytest.mark.parametrize("name", UNUSABLE)
def test_an_unusable_file_is_called_by_its_name(save, name):
    data, cause = UNUSABLE[name]
    with pytest.raises(DataError, match=f"{name}: .*{cause}"):
        Reading(save(data, name), max_record_bytes=100_000)


@pytest.mark.parametrize("opener", [pa.ipc.new_file, pa.ipc.new_stream])
def test_arrow_under_any_name(save, opener):
    reading = Reading(save(arrow(opener), "rows"))
    assert reading.documents == EXPECTED and [each.position for each in reading.placed] == [1, 2, 3]


@pytest.mark.parametrize("opener", [pa.ipc.new_file, pa.ipc.new_stream])
@pytest.mark.parametrize("codec", ["lz4", "zstd"])
@pytest.mark.parametrize("kind", ["record batch", "dictionary"])
def test_an_arrow_block_of_oversized_rows_is_refused_unpacked(save, monkeypatch, opener, codec, kind):
    monkeypatch.setattr(_parquet, "_LARGEST_OVERSIZED_COLUMN", 10_000)
    texts = pa.array(["a" * 1_000_000, None, "b" * 1_000_000])
    table = pa.table({"text": texts.dictionary_encode() if kind == "dictionary" else texts})
    with opener(
        sink := io.BytesIO(), table.schema, options=pa.ipc.IpcWriteOptions(compression=codec)
    ) as writer:
        writer.write_table(table)
    path = save(sink.getvalue(), "a.arrow")
    with pytest.raises(DataError, match=rf"a\.arrow: a {kind} unpacks to 2,000,0.*--max-record-bytes"):
        Reading(path, max_record_bytes=100_000)
    assert len(Reading(path, max_record_bytes=1_100_000).documents) == 2
    assert estimate_records(find_inputs([str(path)], False).files) == pytest.approx(3, abs=1)


def test_a_pdf_stream_that_unpacks_past_the_limit_is_refused_unless_it_is_a_picture(save):
    drawn, pictured = pdf_of_lines("The pier is sound."), pdf_of_lines("The pier is sound.")
    for _ in range(5000):
        drawn.line(10, 100, 20, 100)
    pictured.image(Image.new("RGB", (500, 500)), w=20)
    with pytest.raises(DataError, match=r"a\.pdf: it unpacks to over 50,000 bytes"):
        Reading(save(bytes(drawn.output()), "a.pdf"), max_record_bytes=5000)
    assert Reading(save(bytes(pictured.output()), "b.pdf"), max_record_bytes=5000).documents


def test_categories_as_polars_saves_them(enrich, save):
    names = pa.array(["7", "8"], pa.string_view())
    groups = pa.DictionaryArray.from_arrays(pa.array([0, 0, 1], pa.uint32()), names)
    table = pa.Table.from_pylist(RECORDS).set_column(1, "group", groups)
    with pa.ipc.new_file(sink := io.BytesIO(), table.schema) as writer:
        writer.write_table(table)
    assert Reading(save(sink.getvalue(), "in/a.arrow")).documents == EXPECTED
    enrich()
    assert [row["group"] for row in enrich.rows()] == ["7", "7", "8"]


def test_a_saved_dataset_gives_only_the_shards_that_it_lists(save, tmp_path):
    save(b'{"splits": ["train"]}', "dataset_dict.json")
    save(b'{"features": {"text": {"dtype": "string"}}}', "train/dataset_info.json")
    save(json.dumps({"_data_files": [{"filename": "data-0.arrow"}]}, indent=2).encode(), "train/state.json")
    save(arrow(pa.ipc.new_stream), "train/cache-1f.arrow")
    shard = save(arrow(pa.ipc.new_stream), "train/data-0.arrow")
    reading = Reading(tmp_path)
    assert (reading.documents, reading.tally.warnings) == (EXPECTED, [])
    shard.unlink()
    with pytest.raises(DataError, match=r"data-0\.arrow is missing"):
        Reading(tmp_path)


@pytest.mark.parametrize("name", ["a.xlsx", "a.arrow"])
def test_enrich_takes_the_new_tables(enrich, save, name):
    rows = [["id", "text"], ["1", "The pier is sound."]]
    table = [dict(zip(*rows, strict=True))]
    save(saved(workbook(A=rows)) if "xlsx" in name else arrow(pa.ipc.new_file, table), f"in/{name}")
    enrich()
    assert [(row["id"], row["summary"]) for row in enrich.rows()] == [tuple(rows[1])]
