"""Table 1 and Figure 2 of Zha (2002): clustering accuracy, and GCV, against the link strength alpha."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from quality_output import Bench, draw, scores, table
from quality_runs import Corpus, Row, Run, Task

from beamsum.core.summary import Options, build_matrices, split_document
from beamsum.core.summary._spectral import gcv

_ALPHAS = [0, 0.1, 0.25, 0.63, 1.6, 4, 10, 25, 63, 160]
_STEPS = {"choi": 20, "wiki300": 12}  # the plots take every so-manyth document


def _true_k(reference: Row) -> Row:
    return {"themes": len(set(reference["labels"]))}


def _run(corpus: Corpus, clusterer: str = "spectral", **method_options: Any) -> Run:
    return corpus.run(
        _true_k, method="mutual", keyphrases=0, clusterer=clusterer, method_options=method_options
    )


def _equal_blocks(corpus: Corpus) -> Run:
    """A baseline that never reads the text."""
    run = {}
    for group, reference in corpus.references.items():
        blocks = np.array_split(range(len(reference["labels"])), _true_k(reference)["themes"])
        themes = [
            {"id": n, "parent": None, "members": [{"doc_id": group, "index": i} for i in block.tolist()]}
            for n, block in enumerate(blocks)
        ]
        run[group] = {"group": group, "language": "en", "themes": themes}
    return run


def accuracy(bench: Bench) -> Iterator[str]:
    rows = []
    for name in _STEPS:
        corpus = bench.load(Task.themes(name))
        runs = {
            "spectral, α by GCV": _run(corpus, alpha="gcv"),
            "spectral, no prior": _run(corpus, alpha=0),
            "`segments`": _run(corpus, "segments"),
            "equal blocks": _equal_blocks(corpus),
        }
        by_gcv, *others = (bench.judge.result(corpus, run) for run in runs.values())
        rows.append([f"`{name}`", scores(by_gcv), *(scores(other, by_gcv) for other in others)])
    yield table(["Accuracy", *runs], rows)


def _gcv_of_runs(corpus: Corpus, group: str, runs: list[Run]) -> list[float]:
    """Eq. 1 for one document's partition in each run."""
    options = Options(method="mutual")
    vectors = build_matrices([split_document(corpus.documents[group][0], options)])[0].graph.vectors
    has_terms = np.unique(vectors.rows)
    values = []
    for run in runs:
        labels = np.zeros(vectors.height, dtype=np.int64)
        for theme in run[group]["themes"]:
            labels[[member["index"] for member in theme["members"]]] = theme["id"]
        values.append(
            gcv(vectors.take(has_terms), labels[has_terms], _true_k(corpus.references[group])["themes"])
        )
    return values


def link_strength(bench: Bench) -> Iterator[str]:
    rows = []
    with bench.plot("zha-figure-2", panels=2) as (accuracy_axes, gcv_axes):
        accuracies, gcvs = {}, {}
        for name, step in _STEPS.items():
            corpus = bench.load(Task.themes(name)).every(step)
            runs = [_run(corpus, alpha=alpha) for alpha in _ALPHAS]
            percents = 100 * np.array(
                [[each["themes_accuracy"] for each in corpus.scores(run)] for run in runs]
            )
            accuracies[name] = percents.mean(axis=1)
            criterion = np.array([_gcv_of_runs(corpus, group, runs) for group in corpus.references])
            gcvs[name] = (criterion / criterion.max(axis=1, keepdims=True)).mean(axis=0)
            figures = [
                percents[0].mean(),
                *corpus.means(_run(corpus, alpha="gcv")),
                percents.max(axis=0).mean(),
            ]
            rows.append([f"`{name}`", str(len(corpus.references)), *(f"{x:.1f}" for x in figures)])
        draw(accuracy_axes, _ALPHAS, accuracies, xlabel="Link strength, α", ylabel="Accuracy")
        draw(gcv_axes, _ALPHAS, gcvs, xlabel="Link strength, α", ylabel="GCV, as a share of its maximum")
        for axes in (accuracy_axes, gcv_axes):
            axes.set_xscale("symlog", linthresh=0.1, linscale=0.4)
            axes.set_xlim(-0.03, 220)
    yield "![Accuracy and GCV against the link strength](images/zha-figure-2.svg)"
    yield table(["Corpus", "Documents", "No prior", "α by GCV", "Each document's best plotted α"], rows)
