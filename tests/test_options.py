"""How options reach the stages, and what callers are told about them. All text is invented."""

import inspect
import json
import pickle

import apache_beam as beam
import pytest
from apache_beam.pvalue import AsList
from apache_beam.testing.util import assert_that, equal_to
from invented import FERRY, FLOOD

from beamsum import transforms as t
from beamsum.core import summarize, summarize_many
from beamsum.core.summary import CLUSTERERS, METHODS, OPTIONS, Options
from beamsum.schemas import Document

CHAINS = [summarize, summarize_many, t.Summarize, t.AddSummary, t.Digest]
STAGES = [
    t.SplitSentences,
    t.GroupDocuments,
    t.BuildMatrices,
    t.ClusterSentences,
    t.RankSentences,
    t.SelectSentences,
]


def ranked(groups):
    return groups | t.BuildMatrices() | t.ClusterSentences() | t.RankSentences()


def through_a_side_input(groups):
    return groups.pipeline | "One" >> beam.Create([None]) | beam.FlatMap(lambda _, all: all, AsList(groups))


def test_options_pass_through_a_side_input(new_pipeline):
    expected = summarize(FLOOD, max_words=20)
    assert len(expected.summary.split()) <= 20 < len(summarize(FLOOD).summary.split())
    with new_pipeline() as p:
        groups = through_a_side_input(p | beam.Create(FLOOD) | t.SplitSentences(max_words=20))
        assert_that(ranked(groups | t.GroupDocuments()) | t.SelectSentences(), equal_to([expected]))


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"max_words": 50}, "max_words=50, but an earlier stage 20"),
        ({"keyphrases": 3}, "keyphrases=3, but an earlier stage 10"),
        ({"max_sentences": 1}, "one budget"),
        ({"query": "buses"}, "query comes too late for SelectSentences"),
    ],
)
def test_a_conflict_is_an_error_even_where_only_the_group_knows(new_pipeline, given, message):
    with pytest.raises(Exception, match=message), new_pipeline() as p:
        groups = through_a_side_input(
            p | beam.Create([FERRY]) | t.SplitSentences(max_words=20, keyphrases=10)
        )
        _ = ranked(groups) | t.SelectSentences(**given)


def test_a_later_stage_adds_options_and_may_repeat_a_ranker(new_pipeline):
    last_first = lambda counts: range(counts.shape[0])  # noqa: E731
    with new_pipeline() as p:
        groups = p | beam.Create(FLOOD) | t.SplitSentences(ranker=last_first) | t.GroupDocuments()
        rows = ranked(groups) | t.SelectSentences(max_sentences=1, ranker=last_first)
        expected = summarize(FLOOD, max_sentences=1, ranker=last_first)
        assert expected.sentences[0].index > 0
        assert_that(rows, equal_to([expected]))


def test_groups_with_different_options_cannot_be_merged(new_pipeline):
    with pytest.raises(Exception, match=r"different options \(max_words\)"), new_pipeline() as p:
        halves = [
            p | f"Create{n}" >> beam.Create([FLOOD[n]]) | f"Split{n}" >> t.SplitSentences(max_words=20 + n)
            for n in (0, 1)
        ]
        _ = halves | beam.Flatten() | t.GroupDocuments()


def test_summaries_with_different_budgets_go_into_one_folder(new_pipeline, save, tmp_path):
    records = [{"id": "a", "text": FERRY}, {"id": "old", "text": FERRY, "published": "2001-01-01"}]
    path = save("\n".join(map(json.dumps, records)).encode(), "in/news.jsonl")
    with new_pipeline() as p:
        documents = p | t.ReadDocuments(path, since="2020-01-01")
        both = [documents | f"Words{words}" >> t.Summarize(max_words=words) for words in (12, 40)]
        _ = both | beam.Flatten() | t.WriteSummaries(tmp_path / "out")
    lines = [
        line for shard in (tmp_path / "out/summaries").iterdir() for line in shard.read_text().splitlines()
    ]
    assert {json.loads(line)["summary"] for line in lines} == {summarize(FERRY, max_words=12).summary, FERRY}
    manifest = json.loads((tmp_path / "out/_manifest.json").read_text())
    assert manifest["options"]["method"] == "coverage" and "max_words" not in manifest["options"]
    assert manifest["counts"]["filtered"] == 1


OTTERS = (
    "Otters have returned to the lower river after forty years, the wildlife trust said. "
    "The trust filmed two otters and a cub on the lower river last spring. "
    "Anglers fear for the trout at the hatchery beside the weir. "
    "They want a fence. "
    "Anglers fear for the trout at the hatchery beside the old weir. "
    "A survey of the banks will start in the autumn."
)


@pytest.mark.parametrize(
    ("scores", "budget", "chosen"),
    [
        ([0, 0, 0, 0, 0, 1], {"max_sentences": 1}, [5]),
        ([0.2, 0.1, 0.3, 0.1, 0.1, 0.9], {"max_sentences": 1}, [5]),
        ([-9, -8, -1, -7, -9, -6], {"max_words": 14}, [2]),
        ([0, 0, 0, 1, 0, 0.5], {"max_sentences": 1}, [5]),  # "They" would dangle
        ([0, 0, 0.9, 0, 1, 0.5], {"max_sentences": 2}, [4, 5]),  # the second best is a repeat
    ],
)
def test_a_users_scores_choose_but_the_summary_still_reads_well(new_pipeline, scores, budget, chosen):
    with new_pipeline() as p:
        groups = ranked(p | beam.Create([OTTERS]) | t.SplitSentences(**budget))
        rows = groups | beam.Map(lambda group: group.with_scores(scores)) | t.SelectSentences()
        assert_that(rows | beam.Map(lambda row: [each.index for each in row.sentences]), equal_to([chosen]))


@pytest.mark.parametrize("scores", [[1, 2], [1, 2, float("nan")]])
def test_scores_must_be_one_finite_number_for_each_sentence(new_pipeline, scores):
    with pytest.raises(Exception, match="one finite score for each of the 3"), new_pipeline() as p:
        groups = ranked(p | beam.Create([Document("a", FERRY)]) | t.SplitSentences())
        _ = groups | beam.Map(lambda group: group.with_scores(scores))


@pytest.mark.parametrize("public", CHAINS + STAGES)
def test_every_option_is_listed_with_its_type_default_and_meaning(public):
    parameters = inspect.signature(public).parameters
    assert not [each for each in parameters.values() if each.kind is each.VAR_KEYWORD]
    for name in OPTIONS:
        default = "briefing" if (public.__name__, name) == ("Digest", "method") else getattr(Options, name)
        assert parameters[name].default == (default if public in CHAINS else None)
    for name, parameter in parameters.items():
        assert parameter.annotation is not parameter.empty
        assert name == "documents" or f" {name}: " in public.__doc__
    assert all(f'"{name}"' in public.__doc__ for name in (*METHODS, *CLUSTERERS))
    with pytest.raises(TypeError, match="did you mean max_words"):
        public(max_word=3)


def test_options_with_a_lambda_survive_pythons_pickle():
    options = Options(max_words=7, stop_words=["ferry"], ranker=lambda counts: "mine")
    copy = pickle.loads(pickle.dumps(options))
    assert (copy.max_words, copy.stop_words, copy.ranker(None)) == (7, ("ferry",), "mine")
