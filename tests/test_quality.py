"""The default method must not get worse on the open corpora."""

from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
CORPORA = ROOT.parent / "shared" / "corpora" / "open"

# In percent, a little under what is measured: ROUGE-1 and ROUGE-2 recall at 250 words, or theme accuracy.
FLOORS = {
    "multiling2011_en": [50.5, 20.5],
    "multiling2011_fr": [50.5, 21.7],
    "multiling2011_cs": [38.7, 16.7],
    "multiling2011_hi": [43.7, 12.8],
    "wiki300": [58.0],  # every tenth document
}


@pytest.mark.skipif(not CORPORA.is_dir(), reason="the open corpora are not in ../shared")
@pytest.mark.parametrize("name", FLOORS)
def test_default_method_keeps_its_quality(name, monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "benchmarks")
    from quality_runs import Corpus, Task

    if name == "wiki300":
        corpus = Corpus.load(CORPORA, Task.themes(name)).every(10)
    else:
        corpus = Corpus.load(CORPORA, Task.recall(name, "words", 250, language=name[-2:]))
    measured = [round(mean, 2) for mean in corpus.means(corpus.run())]
    assert all(mean >= floor for mean, floor in zip(measured, FLOORS[name], strict=True)), measured
