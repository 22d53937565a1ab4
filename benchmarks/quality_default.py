"""The default method against the baselines and against published systems."""

from collections.abc import Iterator
from pathlib import Path

from quality_output import Bench, figure, scores, table
from quality_runs import Corpus, Run, Task, read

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
    rows = []
    for task, systems in _TASKS:
        corpus = bench.load(task)
        runs = [corpus.run(method=method) for method in ("coverage", "lead", "lexrank")]
        default, *baselines = (bench.judge.result(corpus, run) for run in runs)
        published = [
            f"{name} {scores(bench.judge.result(corpus, _published(bench.corpora, task, name)), default)}"
            for name in systems
        ]
        held_out = ["", ""]
        if task.corpus != TUNING_CORPUS:
            own, lead = (bench.judge.result(corpus.held_out(), run) for run in runs[:2])
            held_out = [scores(own), scores(lead, own)]
        beside = [scores(each, default) for each in baselines]
        rows.append([_title(corpus), scores(default), *beside, ", ".join(published), *held_out])
    systems = ["`coverage`", "`lead`", "`lexrank`", "Best published"]
    yield table(["Corpus, words", *systems, "Held out: `coverage`", "`lead`"], rows)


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
    return f"`{corpus.task.corpus}`, {corpus.task.options['max_words']}"
