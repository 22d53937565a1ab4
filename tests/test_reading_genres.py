"""The files and records in which mail and conversations come. All of it is invented."""

from email.message import EmailMessage

import pyarrow as pa
import pytest
from reading_support import jsonl, parquet

from beamsum.core.inputs import BadRecord, document_from_record
from beamsum.transforms.writing import OutputFolder

TURNS = [("front desk", "The boiler broke\non Monday."), ("ben@a.example", "A plumber comes on Friday.")]
TOLD = "front desk: The boiler broke on Monday. ben@a.example: A plumber comes on Friday."


def mail(text, day, subtype="plain", charset="utf-8", **headers):
    message = EmailMessage()
    for name, value in {"Subject": "Café export", "Date": f"{day} Mar 2031 09:00 +0100", **headers}.items():
        message[name.replace("_", "-")] = value
    message.set_content(text, subtype, charset, cte="quoted-printable")
    message.add_attachment(b"An attached log is never told.", "text", "plain", filename="log.txt")
    return message.as_bytes()


def summarized(beamsum, tmp_path, *flags):
    result = beamsum("summarize", "--input", tmp_path / "in", "--output", tmp_path / "out", *flags)
    assert result.status == 0, result.stderr
    return list(OutputFolder(tmp_path / "out").rows("summaries"))


def test_saved_mail_is_grouped_into_its_thread(beamsum, save, tmp_path):
    problem, outcome = "The café's export fails since Tuesday.", "A new certificate fixed it."
    save(mail(problem, 2, charset="cp1252", Message_ID="<1@a.example>"), "in/z.eml")
    save(mail(f"<p>Hi,</p><p>{outcome}</p>", 3, "html", References="<1@a.example> <2@a.example>"), "in/a.EML")
    save(mail("Caf\xe9", 4, charset="cp1252").replace(b"cp1252", b"utf-8"), "in/mislabelled.eml")
    [row] = summarized(beamsum, tmp_path, "--group-by", "group")
    assert (row["group"], row["genre"], row["summary"]) == ("<1@a.example>", "email", f"{problem} {outcome}")
    first = row["documents"][0]
    assert (first["id"], first["title"], first["published"]) == (
        "z.eml",
        "Café export",
        "2031-03-02T08:00:00Z",
    )
    assert OutputFolder(tmp_path / "out").manifest().reject_reasons == {"wrong_encoding": 1}


def test_subtitles_are_read_from_their_files(beamsum, save, tmp_path):
    cue = "00:00:01{0}000 --> 00:00:02{0}000\r\nAna: The launch moves to May.\r\n"
    save(("\ufeffWEBVTT\r\n\r\n" + cue.format(".")).encode(), "in/a.vtt")
    save(("1\r\n" + cue.format(",")).encode("utf-16"), "in/b.srt")
    rows = summarized(beamsum, tmp_path, "--format", "parquet")
    assert [(row["summary"], row["sentences"][0]["speaker"]) for row in rows] == [
        ("Ana: The launch moves to May.", "Ana")
    ] * 2


def test_a_list_of_turns_is_a_conversation(beamsum, enrich, save, tmp_path):
    save(jsonl([{"text": [{"role": who, "content": said} for who, said in TURNS]}]), "in/a.jsonl")
    turns = [{"speaker": who, "text": said} for who, said in TURNS]
    save(parquet(pa.table({"text": [[*turns, {"speaker": "Ana", "text": None}]]})), "in/b.parquet")
    assert [row["summary"] for row in summarized(beamsum, tmp_path)] == [TOLD] * 2
    enrich.output = tmp_path / "table"
    enrich("--max-sentences", 2)
    assert [row["summary"] for row in enrich.rows()] == [TOLD] * 2


@pytest.mark.parametrize(
    "turn", [{"speaker": "Ana", "words": "Hello."}, {"speaker": {"id": 1}, "text": "Hi."}]
)
def test_a_turn_that_cannot_be_read_is_named(turn):
    with pytest.raises(BadRecord, match="turn 2 of field 'text'"):
        document_from_record({"text": [{"speaker": "Ben", "text": "Hello."}, turn]})
