"""Fits the tuned numbers of core/genres/_tuning.py again, on corpora with references.

python benchmarks/refit.py CORPUS_FOLDER --task recall --max-words 100
python benchmarks/refit.py CORPORA/duc2001_keyphrases CORPORA/semeval2017 --task keyphrases

It tunes on the groups at even places in sorted order, and holds the others out. Each corpus counts the same,
whatever its size. It prints both halves' scores and the record that it found, and changes no file.
"""

import argparse
import random
import sys
from collections.abc import Callable, Iterator
from dataclasses import asdict, replace
from pathlib import Path
from statistics import fmean

from quality_runs import Corpus, Run, Task

from beamsum.core.evaluation import Estimate, resample
from beamsum.core.genres import DEFAULT_TUNING, Tuning
from beamsum.core.genres._tuning import Share
from beamsum.core.summary import (
    Group,
    Options,
    build_matrices,
    cluster_sentences,
    merge_groups,
    rank_sentences,
    select_sentences,
    split_document,
)

_SUMMARY_STEPS = ("salience", "concepts", "gains", "search")
# The parts of `Tuning` that each task fits by default. `repeats` is for the reader: ROUGE cannot judge it.
STEPS = {
    "recall": _SUMMARY_STEPS,
    "f1": _SUMMARY_STEPS,
    "keyphrases": ("phrase_shape", "keyphrases"),
    "themes": ("cuts", "merging"),
}
_SUMMARY_FIELDS = {"summaries", "summary"}  # of a reference
_FACTORS = (0.6, 0.8, 1.25, 1.6)  # by which one trial may change a number
_DIGITS = 3  # significant ones, of a new number


def tuned_options(tuning: Tuning, **given: object) -> Options:
    """Makes options whose knobs have this tuning.

    No option sets it, so it is written into the frozen record, and a pickled copy has the default again.
    """
    options = Options(**given)
    options.knobs = replace(options.knobs, tuning=tuning)
    return options


class Trials:
    """Summarizes and scores one corpus under any tuning. The matrices depend on none, and are built once."""

    def __init__(self, corpus: Corpus) -> None:
        self.corpus = corpus
        self._groups = {key: self._prepare(key) for key in corpus.references}

    def run(self, tuning: Tuning) -> Run:
        """Gives each group's row."""
        rows = {}
        for key, group in self._groups.items():
            tuned = replace(group, options=self._options(key, tuning))
            rows[key] = asdict(select_sentences(rank_sentences(cluster_sentences([tuned])))[0])
        return rows

    def score(self, tuning: Tuning) -> float:
        """Gives what the search maximizes: the sum of the task's measures, in percent."""
        return sum(self.corpus.means(self.run(tuning)))

    def _options(self, key: str, tuning: Tuning) -> Options:
        query = self.corpus.references[key].get("query")
        return tuned_options(tuning, query=query, **self.corpus.task.options)

    def _prepare(self, key: str) -> Group:
        options = self._options(key, DEFAULT_TUNING)
        if not self.corpus.documents.get(key):
            raise ValueError(f"the references name the group {key!r}, which has no documents")
        alone = [split_document(document, options) for document in self.corpus.documents[key]]
        first, *_ = merge_groups(key, alone)
        if not isinstance(first, Group):
            raise ValueError(first.message)
        return build_matrices([first])[0]


def search(score: Callable[[Tuning], float], steps: tuple[str, ...], trials: int, seed: int) -> Tuning:
    """Changes one number at a time, from the default on, and keeps each change that raises the score."""
    best, best_score = DEFAULT_TUNING, score(DEFAULT_TUNING)
    for trial, (step, name, factor) in zip(range(1, trials + 1), _moves(steps, seed), strict=False):
        candidate = _scaled(best, step, name, factor)
        if candidate != best and (found := score(candidate)) > best_score:
            best, best_score = candidate, found
            value = getattr(getattr(best, step), name)
            print(f"trial {trial}: {step}.{name} = {value} scores {found:.2f}", file=sys.stderr)
    return best


def _moves(steps: tuple[str, ...], seed: int) -> Iterator[tuple[str, str, float]]:
    """Yields every number with every factor, shuffled, over and over. Counts are left as they are."""
    moves = [
        (step, name, factor)
        for step in steps
        for name, value in getattr(DEFAULT_TUNING, step)._asdict().items()
        if not isinstance(value, int)
        for factor in _FACTORS
    ]
    shuffler = random.Random(seed)
    while True:
        yield from shuffler.sample(moves, len(moves))


def _scaled(tuning: Tuning, step: str, name: str, factor: float) -> Tuning:
    """Gives the tuning with one number multiplied by the factor."""
    part = getattr(tuning, step)
    value = float(f"{getattr(part, name) * factor:.{_DIGITS}g}")
    if type(part).__annotations__[name] == Share:
        value = min(value, 1.0)
    return tuning.changed(**{step: {name: value}})


def as_source(tuning: Tuning) -> str:
    """Writes the record in Python, with only the numbers that differ from the default."""
    lines = []
    for step, numbers in tuning._asdict().items():
        default = getattr(DEFAULT_TUNING, step)
        if changed := [
            f"{name}={new}" for name, new in numbers._asdict().items() if new != getattr(default, name)
        ]:
            lines.append(f"    {step}={type(default).__name__}({', '.join(changed)}),\n")
    return f"Tuning(\n{''.join(lines)})" if lines else "Tuning()"


def _comparison(half: str, trials: Trials, refitted: Tuning) -> Iterator[str]:
    """Yields a table row for each measure, with the gain's 95% interval from a paired bootstrap."""
    before, after = (resample(trials.corpus.scores(trials.run(each))) for each in (DEFAULT_TUNING, refitted))
    for measure in before:
        old, new, gain = map(Estimate.of, (before[measure], after[measure], after[measure] - before[measure]))
        yield (
            f"| {trials.corpus.task.corpus} | {half} | {len(trials.corpus.references)} | {measure} "
            f"| {old.value:.2f} | {new.value:.2f} | {gain.value:+.2f} ({gain.low:+.2f} to {gain.high:+.2f}) |"
        )


def _task(name: str, corpus: str, words: int) -> Task:
    """Gives the task, scored in each row's own language."""
    task = {
        "recall": Task.recall(corpus, "words", words),
        "f1": Task.f1(corpus, words),
        "keyphrases": Task.keyphrases(corpus),
        "themes": Task.themes(corpus),
    }[name]
    return replace(task, scoring=replace(task.scoring, language="auto"))


def _halves(folder: Path, task: str, words: int) -> tuple[Trials, Trials]:
    """Gives the half of a corpus to tune on, and the half to hold out."""
    corpus = Corpus.load(folder.parent, _task(task, folder.name, words))
    if len(corpus.references) < 2:
        raise ValueError("it takes two groups with references: one to tune on, and one to hold out")
    wanted = {"keyphrases": {"keyphrases"}, "themes": {"labels"}}.get(task, _SUMMARY_FIELDS)
    if not all(wanted & reference.keys() for reference in corpus.references.values()):
        raise ValueError(f"--task {task} needs {' or '.join(sorted(wanted))} for every group")
    return Trials(corpus.every(2)), Trials(corpus.held_out())


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument(
        "corpora", type=Path, nargs="+", help="folders with documents.jsonl.gz and references.jsonl.gz"
    )
    parser.add_argument("--task", choices=STEPS, default="recall", help="what is scored (default: recall)")
    parser.add_argument("--max-words", type=int, default=100, help="the summaries' budget (default: 100)")
    parser.add_argument(
        "--steps",
        nargs="+",
        choices=Tuning._fields,
        help="the parts of the record to fit (default: those of the task)",
    )
    parser.add_argument("--trials", type=int, default=300, help="how many changes to try (default: 300)")
    parser.add_argument("--seed", type=int, default=0, help="decides the order of the changes (default: 0)")
    return parser


def main(argv: list[str] | None = None) -> None:
    parser = _parser()
    arguments = parser.parse_args(argv)
    halves = []
    for folder in arguments.corpora:
        try:
            halves.append(_halves(folder.resolve(), arguments.task, arguments.max_words))
        except (OSError, ValueError) as error:
            parser.error(f"cannot use {folder}: {error}")

    def score(tuning: Tuning) -> float:
        return fmean(tuning_half.score(tuning) for tuning_half, _ in halves)

    steps = tuple(arguments.steps or STEPS[arguments.task])
    refitted = search(score, steps, arguments.trials, arguments.seed)
    print("| Corpus | Half | Groups | Measure | Default | Refitted | Gain |\n|---|---|---|---|---|---|---|")
    for tuning_half, held_out in halves:
        print(*_comparison("tuning", tuning_half, refitted), sep="\n")
        print(*_comparison("held out", held_out, refitted), sep="\n")
    print(f"\n{as_source(refitted)}")


if __name__ == "__main__":
    main()
