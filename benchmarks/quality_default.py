"""The default method against the baselines and against published systems."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from quality_output import Bench, difference, figure, table, within_noise
from quality_runs import Corpus, Result, Run, Task, read

TUNING_CORPUS = "duc2003"
MULTILING = {
    code: Task.recall(f"multiling2011_{code}", "words", 250, code) for code in ("en", "fr", "cs", "hi")
}

# Each task, with the published systems that score highest on its ROUGE-1 and on its ROUGE-2.
_TASKS = [
    (Task.recall(TUNING_CORPUS, "words", 100), []),
    (Task.recall("duc2004", "words", 100), ["DPP", "ICSISumm"]),
    (Task.recall("duc2006", "words", 250), ["24"]),
    (Task.f1("multinews", 250), []),
    (Task.f1("writer_summaries", 60), []),
    (MULTILING["en"], ["ID2", "ID3"]),
    (MULTILING["fr"], ["ID2", "ID3"]),
    (MULTILING["cs"], ["ID2", "ID3"]),
    (MULTILING["hi"], ["ID2"]),
]
_SYSTEMS_FOLDER = {"duc2004": "sumrepo_duc2004"}


def summaries(bench: Bench) -> Iterator[str]:
    whole: dict[str, dict[str, Result]] = {}
    held_out: dict[str, dict[str, Result]] = {}
    for task, systems in _TASKS:
        corpus = bench.load(task)
        runs = {f"`{method}`": corpus.run(method=method) for method in ("coverage", "lead", "lexrank")}
        runs |= {f"published: {name}": _published(bench.corpora, task, name) for name in systems}
        for results, part in [(whole, corpus), (held_out, corpus.held_out())]:
            if results is whole or task.corpus != TUNING_CORPUS:
                results[_title(part)] = {name: bench.judge.result(part, run) for name, run in runs.items()}
    yield "### All groups"
    yield _verdicts(whole)
    yield _comparison(whole)
    yield "### Held-out groups"
    yield _verdicts(held_out)
    yield _comparison(held_out)


def phrases_and_themes(bench: Bench) -> Iterator[str]:
    rows = []
    for task, measure in [
        (Task.keyphrases("duc2001_keyphrases"), "keyphrase F1@10"),
        (Task.keyphrases("semeval2017"), "keyphrase F1@10"),
        (Task.themes("choi"), "theme accuracy"),
        (Task.themes("wiki300"), "theme accuracy"),
    ]:
        corpus = bench.load(task)
        run = corpus.run()
        figures = [figure(*bench.judge.result(part, run).estimates) for part in (corpus, corpus.held_out())]
        rows.append([f"`{task.corpus}`", str(len(run)), measure, *figures])
    yield table(["Corpus", "Documents", "Measure", "All", "Held out"], rows)


def _published(corpora: Path, task: Task, system: str) -> Run:
    rows = read(corpora / _SYSTEMS_FOLDER.get(task.corpus, task.corpus) / "systems.jsonl.gz")
    return {row["group"]: row for row in rows if row["system"] == system}


def _title(corpus: Corpus) -> str:
    statistic = corpus.task.measures[0].partition("_")[2].replace("f1", "F1")
    words = corpus.task.options["max_words"]
    return f"`{corpus.task.corpus}`, {len(corpus.references)} groups, {words} words, {statistic}"


def _comparison(corpora: dict[str, dict[str, Result]]) -> str:
    rows = []
    for title, results in corpora.items():
        (name, default), *others = results.items()
        rows.append([title, name, *map(figure, default.estimates), "", ""])
        rows += [
            ["", name, *map(figure, other.estimates), *map(difference, default.less(other))]
            for name, other in others
        ]
    gains = [f"`coverage` gains, ROUGE-{n}" for n in (1, 2)]
    return table(["Corpus", "System", "ROUGE-1", "ROUGE-2", *gains], rows)


def _verdicts(corpora: dict[str, dict[str, Result]]) -> str:
    rows = []
    for baseline in ("`lead`", "`lexrank`"):
        names = defaultdict(list)
        for title, results in corpora.items():
            gain = results["`coverage`"].less(results[baseline])[1]
            verdict = "level" if within_noise(gain) else "ahead" if gain.value > 0 else "behind"
            names[verdict].append(title.partition(",")[0])
        rows.append([baseline, *(", ".join(names[v]) or "none" for v in ("ahead", "level", "behind"))])
    return table(["ROUGE-2 against", "`coverage` is ahead on", "Within the noise on", "Behind on"], rows)
