"""Corpora, runs over them, and their scores, for the quality benchmark and the quality test."""

import gzip
import json
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from beamsum.core import summarize
from beamsum.core.evaluation import Estimate, Scoring, reference_from_record, resample, score_group
from beamsum.schemas import Document

Row = dict[str, Any]
Run = dict[str, Row]  # summary rows by group


@dataclass(frozen=True)
class Task:
    """A corpus, the options it is run with, and how its runs are scored."""

    corpus: str
    options: dict[str, Any]
    measures: tuple[str, ...]
    scoring: Scoring
    scorer_arguments: str

    @classmethod
    def recall(cls, corpus: str, unit: str, limit: int, language: str = "en") -> "Task":
        """ROUGE recall at the budget's length."""
        budget: dict[str, Any] = {f"max_{unit}": limit}
        arguments = f"{'rouge' if language == 'en' else 'unicode'} --{unit} {limit}"
        return cls(
            corpus,
            budget,
            ("rouge1_recall", "rouge2_recall"),
            Scoring(**budget, language=language),
            arguments,
        )

    @classmethod
    def f1(cls, corpus: str, words: int) -> "Task":
        """ROUGE F1 on whole texts."""
        measures = ("rouge1_f1", "rouge2_f1")
        return cls(corpus, {"max_words": words}, measures, Scoring(language="en"), "rouge --full")

    @classmethod
    def themes(cls, corpus: str) -> "Task":
        return cls(corpus, {"explain": True}, ("themes_accuracy",), Scoring(), "themes")

    @classmethod
    def keyphrases(cls, corpus: str) -> "Task":
        return cls(corpus, {"keyphrases": 10}, ("keyphrases_f1",), Scoring(language="en"), "keyphrases")


def read(path: Path) -> list[Row]:
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def _write(path: Path, rows: Iterable[Row]) -> None:
    with gzip.open(path, "wt", encoding="utf-8", compresslevel=1) as lines:
        lines.writelines(json.dumps(row) + "\n" for row in rows)


@dataclass(frozen=True)
class Corpus:
    """A task's documents and references. `references`, in sorted order, says which groups count."""

    task: Task
    documents: dict[str, list[Document]]
    references: dict[str, Row]

    @classmethod
    def load(cls, corpora: Path, task: Task) -> "Corpus":
        records = read(corpora / task.corpus / "documents.jsonl.gz")
        documents = defaultdict(list)
        for record in records:
            # Where there are labelled sentences, the text's blank lines would give the sections away.
            names = ("id", "sentences") if "labels" in record else ("id", "text", "title", "published")
            documents[record["group"]].append(Document(**{n: record[n] for n in names if n in record}))
        if "labels" in records[0]:
            references = [{name: record[name] for name in ("id", "group", "labels")} for record in records]
        else:
            references = read(corpora / task.corpus / "references.jsonl.gz")
        return cls(
            task, documents, {row["group"]: row for row in sorted(references, key=lambda r: r["group"])}
        )

    def every(self, step: int, start: int = 0) -> "Corpus":
        return replace(self, references=dict(list(self.references.items())[start::step]))

    def held_out(self) -> "Corpus":
        return self.every(2, start=1)

    def run(self, per_group: Callable[[Row], Row] = lambda reference: {}, **options: Any) -> Run:
        """Summarizes each group, under its query if it has one. `per_group` gives further options."""
        rows = {}
        for group, reference in self.references.items():
            given = {**self.task.options, "query": reference.get("query"), **per_group(reference), **options}
            rows[group] = asdict(summarize(self.documents[group], **given)) | {"group": group}
        return rows

    def scores(self, run: Run) -> list[dict[str, float]]:
        """Each group's scores on the task's measures."""
        scores = []
        for group, record in self.references.items():
            [found] = score_group(run.get(group), [reference_from_record(record)], self.task.scoring).values()
            scores.append({name: found[name] for name in self.task.measures})
        return scores

    def means(self, run: Run) -> list[float]:
        """Each measure's mean, in percent."""
        scores = self.scores(run)
        return [100 * sum(group[name] for group in scores) / len(scores) for name in self.task.measures]


@dataclass(frozen=True)
class Result:
    """A run's figures, one for each measure of its task."""

    estimates: list[Estimate]
    samples: list[Any]

    def less(self, other: "Result") -> list[Estimate]:
        """The paired differences, by beamsum's own measures."""
        return [Estimate.of(ours - theirs) for ours, theirs in zip(self.samples, other.samples, strict=True)]


@dataclass
class Judge:
    """Scores a run by the measures of `beamsum evaluate`, with their intervals.

    If there is a `scorer`, its figures take the place of ours, and `gaps` records how far apart they were.
    It is a Python script, run as `SCORER MEASURE CORPUS_FOLDER ROWS_FILE FLAGS` with the measure and flags
    of the task's `scorer_arguments`. Its last line is a JSON object of the task's measures, in percent.
    """

    scorer: Path | None
    gaps: dict[str, list[float]] = field(default_factory=lambda: defaultdict(list))
    was_asked: bool = False

    def result(self, corpus: Corpus, run: Run) -> Result:
        self.was_asked = True
        samples = list(resample(corpus.scores(run)).values())
        estimates = [Estimate.of(each) for each in samples]
        if self.scorer is None:
            return Result(estimates, samples)
        figures = self._independent(corpus, run)
        for name, ours, theirs in zip(corpus.task.measures, estimates, figures, strict=True):
            self.gaps[name.partition("_")[0]].append(abs(ours.value - theirs))
        return Result([replace(e, value=v) for e, v in zip(estimates, figures, strict=True)], samples)

    def _independent(self, corpus: Corpus, run: Run) -> list[float]:
        measure, *flags = corpus.task.scorer_arguments.split()
        with tempfile.TemporaryDirectory() as folder:
            answers = "documents" if measure == "themes" else "references"
            _write(Path(folder, f"{answers}.jsonl.gz"), corpus.references.values())
            output = Path(folder, "run.jsonl.gz")
            _write(output, (run[group] for group in corpus.references if group in run))
            command = [sys.executable, str(self.scorer), measure, folder, str(output), *flags]
            *remarks, last = subprocess.check_output(command, text=True).splitlines()
        for remark in remarks:
            print(f"  {corpus.task.corpus}: {remark}", file=sys.stderr)
        return list(json.loads(last).values())
