"""The record of tuned numbers, the script that refits it, and the shared average link. Texts are invented."""

import pickle
from itertools import combinations

import numpy as np
import pytest
import refit
from invented_corpora import write_corpora
from quality_runs import Corpus, Task

from beamsum.core.genres import DEFAULT_TUNING, Tuning, _tuning
from beamsum.core.numerics import AverageLink, closest, join
from beamsum.core.summary import Options


def changed(step, **numbers):
    return DEFAULT_TUNING.changed(**{step: numbers})


@pytest.fixture(scope="module")
def corpora(tmp_path_factory):
    folder = tmp_path_factory.mktemp("corpora")
    write_corpora(folder)
    return folder


@pytest.fixture(scope="module")
def news(corpora):
    return refit.Trials(Corpus.load(corpora, Task.recall("duc2003", "words", 100)))


def test_options_travel_without_the_record_and_find_it_again():
    pickled = pickle.dumps(Options(max_words=20))
    assert len(pickled) < len(pickle.dumps(DEFAULT_TUNING)) / 5
    assert pickle.loads(pickled).knobs.tuning == DEFAULT_TUNING


def test_trials_under_the_default_give_the_rows_of_summarize(news):
    expected = news.corpus.run()
    assert {key: row | {"group": key} for key, row in news.run(DEFAULT_TUNING).items()} == expected


@pytest.mark.parametrize(
    ("tuning", "column"),
    [
        (changed("salience", depth_power=9.0), "summary"),
        (changed("concepts", pair_with_stop_word=0.0, other_pair=0.0, word_ceiling=9.0), "summary"),
        (changed("gains", sentence_charge=-9.0), "summary"),
        (changed("search", base_pool=1, pool_per_room=0), "summary"),
        (changed("repeats", rewording_terms=0, rewording_cosine=0.0), "summary"),
        (changed("phrase_shape", starts_like_noun=9.0), "keyphrases"),
        (changed("keyphrases", one_word=9.0), "keyphrases"),
        (changed("cuts", segment_charge=-9.0), "themes"),
        (changed("merging", other_document_bonus=9.0), "themes"),
    ],
    ids=Tuning._fields,
)
def test_each_part_steers_its_step_and_leaves_no_trace(news, tuning, column):
    def values(tuning):
        return [row[column] for row in news.run(tuning).values()]

    before = values(DEFAULT_TUNING)
    assert values(tuning) != before
    assert values(DEFAULT_TUNING) == before


def test_the_search_climbs_to_a_planted_optimum_and_moves_nothing_else():
    def score(tuning):
        return -abs(tuning.gains.aside_words - 30) - abs(tuning.gains.score_power - 0.05)

    found = refit.search(score, ("gains",), trials=400, seed=0).gains
    assert (found.aside_words, found.score_power) == pytest.approx((30, 0.05), rel=0.12)
    assert found._replace(aside_words=15.0, score_power=0.13) == DEFAULT_TUNING.gains


def test_the_search_keeps_shares_within_one_and_counts_as_they_are():
    found = refit.search(lambda tuning: sum(tuning.search), ("search",), 50, seed=0).search
    assert found.late_opening == 1 < found.set_cost_power
    assert found.base_pool == DEFAULT_TUNING.search.base_pool


def test_the_seed_decides_the_result():
    def found(seed):
        return refit.search(lambda tuning: sum(tuning.gains), ("gains",), 9, seed)

    assert found(1) == found(1) != found(2)


@pytest.mark.parametrize(
    ("name", "task"),
    [
        ("recall", Task.recall("duc2006", "words", 100)),
        ("f1", Task.f1("writer_summaries", 60)),
        ("keyphrases", Task.keyphrases("duc2001_keyphrases")),
        ("themes", Task.themes("choi")),
    ],
)
def test_the_printed_record_has_the_printed_scores(corpora, capsys, name, task):
    words = str(task.options.get("max_words", 100))
    refit.main(
        [
            str(corpora / task.corpus),
            "--task",
            name,
            "--max-words",
            words,
            "--trials",
            "12" if name == "f1" else "4",
        ]
    )
    table, source = capsys.readouterr().out.split("\n\n")
    tuning = eval(source, vars(_tuning).copy())
    if name == "f1":  # the other invented corpora leave next to nothing to gain
        assert tuning != DEFAULT_TUNING
    rows = [[cell.strip() for cell in line.split("|")[2:-1]] for line in table.splitlines()[2:]]
    corpus = Corpus.load(corpora, task)
    for half, part in [("tuning", corpus.every(2)), ("held out", corpus.held_out())]:
        printed = [[float(row[column]) for row in rows if row[0] == half] for column in (3, 4)]
        assert printed[0] == pytest.approx(part.means(part.run()), abs=0.006)
        assert printed[1] == pytest.approx(part.means(refit.Trials(part).run(tuning)), abs=0.006)


def test_several_corpora_count_the_same_and_each_is_reported(corpora, capsys, monkeypatch):
    scores = []

    def search(score, *_):
        scores.append(score(DEFAULT_TUNING))
        return DEFAULT_TUNING

    monkeypatch.setattr(refit, "search", search)
    names = ["duc2001_keyphrases", "semeval2017"]
    refit.main([*(str(corpora / name) for name in names), "--task", "keyphrases"])
    table, _ = capsys.readouterr().out.split("\n\n")
    rows = [[cell.strip() for cell in line.split("|")[1:-1]] for line in table.splitlines()[2:]]
    assert [row[:2] for row in rows] == [[name, half] for name in names for half in ("tuning", "held out")]
    news, abstracts = (float(row[4]) for row in rows[::2])
    assert news != abstracts and scores == [pytest.approx((news + abstracts) / 2, abs=0.006)]


def test_a_record_is_printed_as_python():
    tuning = DEFAULT_TUNING.changed(gains={"aside_words": 9.0}, cuts={"pseudo_count": 0.5})
    assert eval(refit.as_source(tuning), vars(_tuning).copy()) == tuning


@pytest.mark.parametrize(
    ("corpus", "task", "cause"),
    [("nowhere", "recall", "documents.jsonl.gz"), ("duc2003", "keyphrases", "needs keyphrases")],
)
def test_an_unfit_corpus_is_refused_with_the_cause(corpora, capsys, corpus, task, cause):
    with pytest.raises(SystemExit):
        refit.main([str(corpora / corpus), "--task", task])
    assert cause in capsys.readouterr().err


def test_average_link_always_joins_the_pair_with_the_highest_weighted_mean():
    rng = np.random.default_rng(0)
    points, sizes = rng.random((9, 3)), rng.integers(1, 6, 9)
    similarities = points @ points.T
    clusters, members = AverageLink.of(similarities.copy(), sizes), {item: [item] for item in range(9)}

    def mean(pair):
        a, b = members[pair[0]], members[pair[1]]
        return np.average(similarities[np.ix_(a, b)], weights=np.outer(sizes[a], sizes[b]))

    while len(members) > 1:
        a, b = max(combinations(members, 2), key=mean)
        assert closest(clusters, 0.0) == (a, b, pytest.approx(mean((a, b))))
        join(clusters, a, b)
        members[a] += members.pop(b)
        assert np.flatnonzero(clusters.labels == a).tolist() == sorted(members[a])
