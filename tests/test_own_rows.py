"""`text_field` and keys of several fields, on the caller's own rows. All text is invented."""

import json
from dataclasses import replace

import apache_beam as beam
import pytest
from apache_beam.testing.util import assert_that, equal_to
from apache_beam.transforms.error_handling import CollectingErrorHandler
from invented import FERRY, FLOOD
from test_beam_examples import rows_in, run_yaml
from test_stages import later_stages

from beamsum.core import summarize
from beamsum.schemas import Document
from beamsum.transforms import GroupDocuments, ReadDocuments, SplitSentences, Summarize

DECOY = "This sentence is in the wrong column."
ARTICLES = [
    {"id": "a", "desk": "port", "day": 2, "body": FERRY},
    {"id": "b", "desk": " port", "day": 2.0, "body": FLOOD[0].text},
    {"id": "c", "desk": "port", "day": 3, "body": FLOOD[1].text},
    {"id": "d", "desk": 'café "2",', "day": 3, "body": FERRY},
]
GROUPS = [('["port","2"]', ["a", "b"]), ('["port","3"]', ["c"]), ('["café \\"2\\",","3"]', ["d"])]


def members(row):
    return row.group, [source.id for source in row.documents]


@pytest.mark.parametrize("make", [dict, beam.Row])
def test_the_text_comes_from_the_named_field_and_from_no_other(new_pipeline, make):
    row = make(id="a", desk="port", text=DECOY, sentences=[DECOY], article=make(body=FERRY))
    alone = summarize(Document("a", FERRY), max_words=12)
    options = {"text_field": "article.body", "max_words": 12}
    with new_pipeline() as p:
        rows = p | beam.Create([row])
        assert_that(rows | "Alone" >> Summarize(**options), equal_to([alone]), label="alone")
        assert_that(later_stages(rows | SplitSentences(**options)), equal_to([alone]), label="chain")
        grouped = rows | "Grouped" >> Summarize(group_by="desk", **options)
        assert_that(grouped, equal_to([replace(alone, group="port")]), label="grouped")


def test_a_mistyped_text_field_is_told_with_the_fields_that_there_are(new_pipeline):
    with pytest.raises(Exception, match="no text field 'bdy'; the fields are: body"), new_pipeline() as p:
        _ = p | beam.Create(ARTICLES) | Summarize(text_field="bdy")


@pytest.mark.parametrize("element", [FERRY, Document("a", FERRY, group="port")], ids=["string", "document"])
@pytest.mark.parametrize(
    ("transform", "more"), [(SplitSentences, {}), (Summarize, {}), (Summarize, {"group_by": "group"})]
)
def test_a_text_field_is_refused_for_documents_and_strings(new_pipeline, element, transform, more):
    message = "text_field='body' is for dicts and schema rows"
    with pytest.raises(ValueError, match=message):  # before the pipeline runs
        _ = new_pipeline() | beam.Create([element]) | transform(text_field="body", **more)
    with pytest.raises(Exception, match=message), new_pipeline() as p:
        untyped = p | beam.Create([element]).with_output_types(beam.typehints.Any)
        _ = untyped | transform(text_field="body", **more)


def test_several_fields_give_the_groups_that_the_reader_gives(new_pipeline, save):
    path = save("\n".join(map(json.dumps, ARTICLES)).encode())
    by = ["desk", "day", "desk"]
    with new_pipeline() as p:
        keyed = p | "Keyed" >> ReadDocuments(path, text_field="body", group_field=by)
        kept = p | "Kept" >> ReadDocuments(path, text_field="body", keep=by)
        ways = {
            "reader": keyed | "ByGroup" >> Summarize(group_by=["group"]),
            "dicts": p | beam.Create(ARTICLES) | "Dicts" >> Summarize(text_field="body", group_by=by),
            "documents": kept | "Documents" >> Summarize(group_by=tuple(by)),
            "chain": later_stages(kept | SplitSentences() | GroupDocuments(by)),
        }
        for name, rows in ways.items():
            assert_that(rows | f"Members of {name}" >> beam.Map(members), equal_to(GROUPS), label=name)


def test_a_row_needs_every_field_of_the_key(new_pipeline):
    rows = [ARTICLES[0] | {"day": None}, ARTICLES[1] | {"day": [2]}]
    with new_pipeline() as p:
        with CollectingErrorHandler() as errors:
            summarize_desks = Summarize(text_field="body", group_by=["desk", "day"], error_handler=errors)
            assert_that(p | beam.Create(rows) | summarize_desks, equal_to([]))
        told = errors.output() | beam.Map(lambda reject: (reject.reason, "'day'" in reject.message))
        assert_that(told, equal_to([("no_group", True), ("wrong_type", True)]), label="rejects")


@pytest.mark.parametrize(
    "given",
    [{"group_by": by} for by in ([], ["desk", ""], ["desk", len], {"desk", "day"})]
    + [{"text_field": name} for name in (None, " ", ["title", "body"])],
)
def test_what_names_no_field_is_refused(given):
    with pytest.raises(ValueError, match="must be the name of a field"):
        Summarize(**given)


def test_both_are_keys_in_yaml(tmp_path):
    run_yaml(
        {"type": "Create", "config": {"elements": [row | {"day": int(row["day"])} for row in ARTICLES]}},
        {"type": "Summarize", "config": {"text_field": "body", "group_by": ["desk", "day"]}},
        {"type": "WriteSummaries", "config": {"path": str(tmp_path / "out")}},
    )
    rows = rows_in(*tmp_path.glob("out/summaries/*"))
    assert {row["group"]: [source["id"] for source in row["documents"]] for row in rows} == dict(GROUPS)
