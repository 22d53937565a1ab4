"""JSON arrays and the answers of APIs. All texts are invented."""

import gzip
import json

import pytest
from reading_support import CLEAN, EXPECTED, RECORDS, Reading, jsonl

from beamsum.core.inputs import DataError
from beamsum.transforms.reading import read_queries
from beamsum.transforms.reading.formats import JSON_LINES

ARRAY = json.dumps(RECORDS)
ANSWER = {"status": "ok", "errors": [], "sources": [{"name": "Post"}], "articles": RECORDS}
BY_LINE = b",\n".join(CLEAN.splitlines())
SAME_AS_CLEAN = {
    "array.json": ARRAY.encode(),
    "pretty.json": json.dumps(RECORDS, indent=2).replace("\n", "\r\n").encode("utf-8-sig"),
    "by-line.json": b"[\n" + BY_LINE + b"\n]\n",
    "nan.json": ARRAY.replace("null", "NaN").encode(),
    "powershell.json": json.dumps(ANSWER, indent=4).encode("utf-16"),
    "ANSWER.JSON.GZ": gzip.compress(json.dumps(ANSWER).encode() + b"\n\n"),
    "answer-by-line.json": b'{"articles": [\n' + BY_LINE + b"\n]}",
    "nested.json": json.dumps({"response": ANSWER, "padding": "x" * 70_000}).encode(),
    "lines.json": jsonl({**record, "comments": [{"text": "Good."}]} for record in RECORDS),
    "long-lines.json": jsonl({"comments": [{"text": "Good. " * 20_000}], **record} for record in RECORDS),
}


@pytest.mark.parametrize("name", SAME_AS_CLEAN)
def test_the_same_result_as_json_lines(save, name):
    path = save(SAME_AS_CLEAN[name], name)
    for given_path, input_format in ((path, None), (path.parent, None), (path, "json")):
        reading = Reading(given_path, input_format=input_format)
        assert (reading.documents, reading.rejects, reading.tally.warnings) == (EXPECTED, [], [])
        assert [document.position for document in reading.placed] == [1, 2, 3]


def test_one_line_that_is_a_record_stays_json_lines(save):
    reading = Reading(save(jsonl([{**RECORDS[0], "comments": [{"text": "Good."}]}]), "a.json"))
    assert (reading.documents, reading.parts[0].format) == (EXPECTED[:1], JSON_LINES)
    assert Reading(save(jsonl([{"id": 1, "tags": []}]), "a.json")).rejects[0].reason == "no_text_field"
    assert read_queries(save(jsonl([{"group": 7, "query": "ferry", "tags": []}]), "q.json")) == {"7": "ferry"}


def test_json_lines_that_start_badly_stay_json_lines(save):
    reading = Reading(save(b'{"tags": [{"cut\n' * 2 + CLEAN, "a.json"))
    assert (reading.documents, [reject.position for reject in reading.rejects]) == (EXPECTED, [1, 2])
    path = save(b"\n " + SAME_AS_CLEAN["long-lines.json"], "b.json")
    assert len(Reading(path, max_record_bytes=200_000).documents) == 3


def test_an_answer_without_the_text_field_names_its_articles_fields(save):
    path = save(jsonl([{"status": "ok", "articles": [{"content": "Buses ran."}]}]), "a.json")
    [reject] = Reading(path).rejects
    assert reject.message.endswith("the fields are: articles, status; those in 'articles' are: content")
    assert Reading(path, text_field="content").documents[0].text == "Buses ran."


def test_bad_items_are_placed(save):
    reading = Reading(save(b'[{"text": "Half \\ud83d."}, 7, {"text": null}, {"body": "x"}]', "export"))
    assert [document.text for document in reading.documents] == ["Half \ufffd."]
    reasons = [(reject.position, reject.reason) for reject in reading.rejects]
    assert reasons == [(2, "wrong_type"), (3, "empty_text"), (4, "no_text_field")]


@pytest.mark.parametrize("data", [b"[]", b'{"status": "ok", "articles": []}'])
def test_no_results_are_no_records(save, data):
    assert Reading(save(data, "a.json"), allow_empty=True).tally.counts["read"] == 0


UNUSABLE = [
    (json.dumps({"new": RECORDS, "old": RECORDS}).encode(), "the lists 'new' and 'old' both have the field"),
    (ARRAY[:-30].encode(), "broken JSON at line 1, column"),
    (json.dumps(ANSWER, indent=1)[:-30].encode(), "broken JSON at line 2"),
    (b"// exported\n" + ARRAY.encode(), "it starts with '// exported'"),
    (ARRAY.encode() * 2, "Extra data"),
    (b'[{"body": "x", "key": 1}]', "no text field 'text'; the fields are: body, key"),
    ('[{"text": "Café"}]'.encode("cp1252"), "not UTF-8.*--encoding"),
    (b'[{"a": ' + b"[" * 4000, "nested too deeply"),
    (json.dumps(RECORDS * 20).encode(), "over the limit of 5,000 bytes"),
    (json.dumps({"articles": RECORDS * 20}).encode(), "over the limit of 5,000 bytes"),
    (json.dumps({**RECORDS[0], "tags": []}, indent=1).encode(), "many lines"),
]


@pytest.mark.parametrize(("data", "cause"), UNUSABLE, ids=range(len(UNUSABLE)))
def test_an_unusable_file_is_named_with_the_cause(save, data, cause):
    with pytest.raises(DataError, match=f"a.json.*{cause}"):
        Reading(save(data, "a.json"), max_record_bytes=500)
