"""Tables 1 and 2 and Figures 3 to 5 of Cai, Li, Ouyang and Yan (2010)."""

from collections.abc import Iterator
from statistics import median

from quality_output import Bench, draw, scores, table
from quality_runs import Task

_GENERIC = Task.recall("duc2004", "bytes", 665)
_QUERIED = Task.recall("duc2006", "words", 250)

# The paper's ROUGE-1 and ROUGE-2 recall.
_PUBLISHED = {
    "duc2004": {
        "reinforced": (37.08, 8.35),
        "cluster-hits": (36.46, 7.63),
        "local-rank": (36.29, 7.35),
        "global-rank": (35.73, 6.89),
    },
    "duc2006": {
        "reinforced": (39.53, 8.96),
        "cluster-hits": (38.32, 8.63),
        "local-rank": (38.10, 8.84),
        "global-rank": (37.48, 8.53),
    },
}
_FORMS = {"default": {}, "literal": {"method_options": {"literal": True}}}
_ROUNDS = [1, 2, 3, 5, 10]
_SHARES = [0.1, 0.3, 0.5, 0.7, 0.9]


def tables(bench: Bench) -> Iterator[str]:
    rows = []
    for task in (_GENERIC, _QUERIED):
        corpus, published = bench.load(task), _PUBLISHED[task.corpus]
        rows.append(
            [f"`{task.corpus}`, paper", *("{:.2f}/{:.2f}".format(*each) for each in published.values())]
        )
        for form, options in _FORMS.items():
            reinforced, *others = (
                bench.judge.result(corpus, corpus.run(method=method, keyphrases=0, **options))
                for method in published
            )
            rows.append([form, scores(reinforced), *(scores(each, reinforced) for each in others)])
    yield table(["", *(f"`{method}`" for method in _PUBLISHED["duc2004"])], rows)


def rounds(bench: Bench) -> Iterator[str]:
    quan, rouge, rows = {}, {}, []
    for task in (_GENERIC, _QUERIED):
        corpus = bench.load(task)
        runs = [
            corpus.run(method="reinforced", keyphrases=0, explain=True, method_options={"rounds": limit})
            for limit in _ROUNDS
        ]
        rouge[task.corpus] = [corpus.means(run) for run in runs]
        traces = [row["trace"] for row in runs[-1].values()]
        # A group that has converged keeps its last value.
        quan[task.corpus] = [
            median(trace[:n][-1]["quan"] for trace in traces) for n in range(1, _ROUNDS[-1] + 1)
        ]
        rising = sum(trace[-1]["quan"] > trace[0]["quan"] for trace in traces)
        rows.append(
            [f"`{task.corpus}`", str(len(traces)), f"{median(map(len, traces)):g}", str(rising)]
            + [f"{rouge[task.corpus][0][n]:.2f} → {rouge[task.corpus][-1][n]:.2f}" for n in (0, 1)]
        )
    with bench.plot("cai-figure-3", panels=2) as panels:
        for axes, (name, values) in zip(panels, quan.items(), strict=True):
            draw(
                axes,
                range(1, len(values) + 1),
                {name: values},
                title=name,
                xlabel="Round",
                ylabel="Median quan",
            )
    with bench.plot("cai-figure-4", panels=2) as panels:
        for n, axes in enumerate(panels):
            lines = {name: [pair[n] for pair in pairs] for name, pairs in rouge.items()}
            draw(axes, _ROUNDS, lines, xlabel="Rounds allowed", ylabel=f"ROUGE-{n + 1} recall")
    yield "![Cluster quality in each round](images/cai-figure-3.svg)"
    yield "![ROUGE against the number of rounds](images/cai-figure-4.svg)"
    spans = [f"ROUGE-{n}, first → last round" for n in (1, 2)]
    yield table(["Corpus", "Groups", "Median rounds run", "Groups where `quan` rose", *spans], rows)


def clusters(bench: Bench) -> Iterator[str]:
    corpus = bench.load(_GENERIC)
    rouge = {
        method: [
            corpus.means(corpus.run(method=method, keyphrases=0, method_options={"theme_share": share}))
            for share in _SHARES
        ]
        for method in ("reinforced", "cluster-hits", "local-rank")
    }
    with bench.plot("cai-figure-5", panels=2) as panels:
        for n, axes in enumerate(panels):
            lines = {method: [pair[n] for pair in pairs] for method, pairs in rouge.items()}
            draw(axes, _SHARES, lines, xlabel="Clusters per sentence, ε", ylabel=f"ROUGE-{n + 1} recall")
    yield "![ROUGE against the number of clusters](images/cai-figure-5.svg)"
