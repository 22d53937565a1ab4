"""A document's row never depends on its batch, in a call or in a pipeline. All text is invented."""

import pickle
import random
from dataclasses import dataclass

import apache_beam as beam
import pytest
from apache_beam.testing.util import assert_that, equal_to
from apache_beam.transforms.window import FixedWindows, SlidingWindows, TimestampedValue
from hypothesis import given, settings
from hypothesis import strategies as st
from invented import FERRY, FLOOD, METHODS, planted

from beamsum.core import summarize, summarize_many
from beamsum.core.summary import (
    BATCH_SIZE,
    Options,
    batches_of,
    build_matrices,
    cluster_sentences,
    rank_sentences,
    select_sentences,
    split_documents,
    summarize_batch,
)
from beamsum.schemas import Document
from beamsum.transforms import Summarize

SENTENCES = [
    *planted([0, 1, 2], each=6)[0],
    *FERRY.replace(". ", ".|").split("|"),
    *(each.text for each in FLOOD),
    *(
        "He said so.",
        "But it is not waterproof.",
        "It is.",
        "Version 2.3 is affected.",
        "Version 2.4 is not.",
    ),
    *(
        "Photo: Getty Images\n\n",
        "THE HARBOUR\n\n",
        "OSLO (AP) - ",
        "Sign up for our newsletter.",
        "...",
        "\n\n",
    ),
    *("Le bac ne circule plus depuis lundi.", "渡轮停航了。", "I love it, the battery is great!"),
    *("\nAnna: Is the pier shut?\nBen: It is shut until May.\nAnna: Thanks.\n", "\n# Ferry\n\n**Now** shut."),
]
texts = st.lists(st.sampled_from(SENTENCES), min_size=1, max_size=60).map(" ".join)
documents = st.builds(
    Document,
    id=st.just("d"),
    text=texts | st.sampled_from(SENTENCES),
    title=st.none() | st.sampled_from(SENTENCES),
    query=st.none() | st.sampled_from(["ferry engine", "glacier", "zeppelin"]),
)
BUDGETS = [{}, {"max_words": 12}, {"max_sentences": 2}, {"ratio": 0.9}, {"max_bytes": 200}]
OTHERS = [{}, {}, {"themes": 3}, {"depth": 2}, {"stop_words": ["ferry"]}, {"clusterer": "kmeans"}]


def alone(document, **options):
    try:
        return summarize(document, **options)
    except ValueError:
        return None


@settings(derandomize=True, database=None, deadline=None, max_examples=150)
@given(
    st.lists(documents, min_size=2, max_size=8),
    st.sampled_from(METHODS[:1] * 12 + METHODS),
    st.sampled_from(BUDGETS),
    st.sampled_from(OTHERS),
)
def test_a_row_does_not_depend_on_its_batch(batch, method, budget, others):
    options = {"method": method, "explain": True, **budget, **others}
    assert summarize_many(batch, **options) == [alone(document, **options) for document in batch]


@pytest.mark.parametrize("method", METHODS)
def test_new_columns_are_those_of_the_whole_row(method):
    draw = random.Random(0)
    batch = [Document("d", " ".join(draw.choices(SENTENCES[:26], k=30)), query="ferry") for _ in range(4)]
    whole, bare = (
        summarize_batch(batch, Options(method=method, max_words=40), flag) for flag in (True, False)
    )
    for name in ("summary", "keyphrases", "relevance"):
        assert [getattr(row, name) for row in bare] == [getattr(row, name) for row in whole]
    assert all(row.themes for row in whole) and not any(row.themes for row in bare)


def test_groups_may_change_batch_or_process_between_stages():
    draw = random.Random(1)
    batch = [Document(str(n), " ".join(draw.choices(SENTENCES[:26], k=20)), query="ferry") for n in range(9)]
    groups = split_documents(batch, Options())
    for stage in (build_matrices, cluster_sentences, rank_sentences):
        groups = stage(groups[:4]) + stage(groups[4:])
        groups[0] = pickle.loads(pickle.dumps(groups[0]))
        draw.shuffle(groups)
    assert sorted(select_sentences(groups), key=lambda row: row.group) == list(map(summarize, batch))


def test_a_group_crosses_a_shuffle_without_the_rest_of_its_batch():
    short, long = Document("a", FERRY), Document("b", " ".join(planted([0, 1], each=500)[0]))
    together, by_itself = (
        build_matrices(split_documents(each, Options())) for each in ([short, long], [short])
    )
    assert together[0].graph.batch is together[1].graph.batch
    assert len(pickle.dumps(together[0])) == len(pickle.dumps(by_itself[0]))


def test_a_subclass_of_document_is_read_like_one():
    @dataclass
    class Ticket(Document):
        priority: int = 0

    assert summarize_many([Ticket("", FERRY, priority=2)]) == [summarize(FERRY)]


def test_a_huge_text_has_a_batch_of_its_own():
    sizes = [10, 20, 5 * BATCH_SIZE, 30, BATCH_SIZE - 30, 40]
    assert list(batches_of(sizes, int)) == [sizes[:2], sizes[2:3], sizes[3:5], sizes[5:]]


@pytest.mark.parametrize(("windows", "starts"), [(FixedWindows(10), [0]), (SlidingWindows(10, 5), [0, -5])])
def test_each_row_keeps_its_time_and_windows(new_pipeline, windows, starts):
    def placed(row, time=beam.DoFn.TimestampParam, window=beam.DoFn.WindowParam):
        return row.group, int(time), int(window.start)

    times = range(0, 3000, 10)  # enough for several batches
    with new_pipeline() as pipeline:
        stamped = (
            pipeline
            | beam.Create(times)
            | beam.Map(lambda time: TimestampedValue(Document(str(time), FERRY * 5), time + 2))
        )
        rows = stamped | beam.WindowInto(windows) | Summarize() | beam.Map(placed)
        assert_that(rows, equal_to([(str(at), at + 2, at + start) for at in times for start in starts]))
