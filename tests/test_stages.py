"""The stages as Beam transforms. All text is invented."""

import subprocess
import sys
from dataclasses import asdict, replace

import apache_beam as beam
import pytest
from apache_beam.testing.util import assert_that, equal_to
from apache_beam.transforms.error_handling import CollectingErrorHandler
from invented import FERRY, FLOOD

from beamsum.core import summarize, summarize_many
from beamsum.schemas import Document
from beamsum.transforms import (
    BuildMatrices,
    ClusterSentences,
    GroupDocuments,
    RankSentences,
    SelectSentences,
    SplitSentences,
    Summarize,
)

LONE = Document("lone", FERRY, group="ferry")


def later_stages(groups, **options):
    return groups | BuildMatrices() | ClusterSentences() | RankSentences() | SelectSentences(**options)


@pytest.mark.parametrize("method", ["coverage", "reinforced", "mutual"])
def test_the_chain_the_composite_and_the_function_agree(new_pipeline, method):
    options = {"method": method, "max_words": 30, "explain": True}
    with new_pipeline() as p:
        documents = p | beam.Create([FLOOD[0], LONE, FLOOD[1]])
        grouped = equal_to([summarize(FLOOD, **options), summarize([LONE], **options)])
        assert_that(
            later_stages(documents | SplitSentences(**options) | GroupDocuments()), grouped, label="chain"
        )
        assert_that(documents | "Grouped" >> Summarize(group_by="group", **options), grouped, label="grouped")
        alone = equal_to([summarize(document, **options) for document in (*FLOOD, LONE)])
        assert_that(documents | "Alone" >> Summarize(**options), alone, label="alone")


def test_a_step_of_the_users_can_read_a_group_between_stages(new_pipeline):
    def facts(group):
        row = dict(zip(group.terms, group.matrix.toarray()[2], strict=True))
        return (
            group.sentences[2],
            sorted(term for term in row if row[term]),
            len(group.themes),
            len(group.scores),
        )

    with new_pipeline() as p:
        groups = p | beam.Create([LONE]) | SplitSentences(max_sentences=1) | BuildMatrices()
        ranked = (
            groups
            | beam.Filter(lambda group: len(group.sentences) > 2)
            | ClusterSentences()
            | RankSentences()
        )
        expected = (
            "The council hired buses to replace the ferry.",
            ["buses", "council", "ferry", "hired", "replace"],
            3,
            3,
        )
        assert_that(ranked | beam.Map(facts), equal_to([expected]))
        assert_that(ranked | SelectSentences(), equal_to([summarize(LONE, max_sentences=1)]), label="options")


def test_stages_cannot_disagree_about_an_option(new_pipeline):
    documents = new_pipeline() | beam.Create([LONE])
    with pytest.raises(ValueError, match="an earlier stage 30"):
        later_stages(documents | SplitSentences(max_words=30), max_words=50)
    with pytest.raises(ValueError, match="language comes too late"):
        later_stages(new_pipeline() | beam.Create([LONE]) | SplitSentences(), language="fr")
    with pytest.raises(ValueError, match="max_words must be"):
        Summarize(max_words=-1)


def test_every_record_that_is_left_out_reaches_the_error_handler(new_pipeline):
    stale = replace(LONE, text=FERRY.replace("Monday", "Sunday"), published="2030-01-01")
    records = [
        replace(LONE, published="2031-01-01"),
        stale,
        Document("blank", " ", group="x"),
        Document("stray", FERRY),
    ]
    with new_pipeline() as p:
        with CollectingErrorHandler() as handler:
            rows = (
                p
                | beam.Create([*map(asdict, [*records, *FLOOD])])
                | Summarize(group_by="group", max_group_sentences=6, error_handler=handler)
            )
        assert_that(rows | beam.Map(lambda row: row.summary), equal_to([FERRY]))
        reasons = [("lone", "duplicate_id"), ("blank", "empty_text"), ("stray", "no_group")]
        reasons += [("early", "group_too_large"), ("late", "group_too_large")]
        found = handler.output() | beam.Map(lambda reject: (reject.id, reject.reason))
        assert_that(found, equal_to(reasons), label="rejects")


def test_a_bad_record_fails_a_pipeline_with_no_error_handler(new_pipeline):
    with pytest.raises(Exception, match=r"empty_text \(id blank\)"), new_pipeline() as p:
        _ = p | beam.Create([Document("blank", "...")]) | Summarize()


def test_core_needs_no_beam_no_nltk_data_and_no_network(tmp_path):
    program = f"""
import sys
sys.addaudithook(lambda event, _: event in ("socket.connect", "socket.getaddrinfo") and sys.exit(event))
import nltk
nltk.data.path.clear()
from beamsum.core import summarize
print(summarize({FERRY!r}, method="reinforced").summary, "apache_beam" in sys.modules)
"""
    assert (
        subprocess.check_output([sys.executable, "-c", program], text=True, cwd=tmp_path)
        == f"{FERRY} False\n"
    )


@pytest.mark.parametrize("by", [None, "source"])
def test_no_row_or_reject_has_the_password_of_an_address(new_pipeline, by):
    def documents(site):
        url = f"https://{site}/ferry"
        return [Document(f"{url}/{len(text)}", text, url=url, source=site) for text in (FERRY, " ")]

    good, blank = documents("ann:hush@post.example")
    with new_pipeline() as p:
        with CollectingErrorHandler() as handler:
            given = p | beam.Create([good, blank, asdict(replace(good, id="")), asdict(blank)])
            rows = given | Summarize(group_by=by, error_handler=handler)
        texts = [rows | "Rows" >> beam.Map(repr), handler.output() | "Rejects" >> beam.Map(repr)]
        shown = texts | "Both" >> beam.Flatten()
        seen = shown | beam.Map(lambda text: ("https://post.example/ferry" in text, "hush" in text))
        assert_that(seen, equal_to([(True, False)] * (3 if by else 4)))
    expected = summarize(documents("post.example")[0])
    assert summarize(good) == summarize([good]) == summarize_many([good])[0] == expected


@pytest.mark.parametrize("by", [None, "id"])
def test_a_column_steers_the_summary_only_if_it_is_named(new_pipeline, by):
    steering = {"query": "buses", "language": "fr", "sentences": ["Buses ran.", "Trams did not."]}
    unrelated = [
        steering,
        {"Query": "buses", "LANGUAGE": "de", "sentences": 4},
        {"genre": "email", "snapshot": 1, "file": [], "position": "goalkeeper", "fields": 7},
        {"group": ["a"], "updated": "by Ann"},
        {"Group": 1, "GROUP": 2, "Source": 1, "SOURCE": 2, "Published": 1, "PUBLISHED": 2},
    ]
    rows = [{"id": str(number), "text": FERRY} | columns for number, columns in enumerate(unrelated)]
    named = {f"{name}_field": name for name in steering}
    with new_pipeline() as p:
        plain = p | beam.Create(rows) | Summarize(group_by=by, max_sentences=1)
        assert_that(plain, equal_to([summarize(Document(row["id"], FERRY), max_sentences=1) for row in rows]))
        steered = p | "One" >> beam.Create(rows[:1]) | "Steered" >> Summarize(group_by=by, **named)
        assert_that(steered, equal_to([summarize(Document("0", FERRY, **steering))]), label="steered")


def test_a_named_field_is_refused_where_it_would_be_ignored(new_pipeline):
    with pytest.raises(ValueError, match="language_field='lang' is for dicts"):
        _ = new_pipeline() | beam.Create([LONE]) | Summarize(language_field="lang")
    with pytest.raises(ValueError, match="query or query_field"):
        SplitSentences(query="buses", query_field="question")


def test_grouping_by_a_kept_column_that_is_named_like_an_attribute(new_pipeline):
    kept = {"genre": "jazz", "position": "left", "file": "A7"}
    with new_pipeline() as p:
        given = p | beam.Create([replace(LONE, file="a.jsonl", position=1, fields=kept)])
        groups = given | Summarize(group_by=list(kept)) | beam.Map(lambda row: row.group)
        assert_that(groups, equal_to(['["jazz","left","A7"]']))
