"""The default method must not get worse, and the benchmarks must work in a bare clone.

The floors on invented text are always checked. Those on real text are added when BEAMSUM_CORPORA is set.
"""

import gzip
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from corpora import INVENTED_NOTICE, VARIABLE, corpora_or_invented, given_corpora
from grow import write_grown
from invented_corpora import write_corpora
from quality_runs import Corpus, Task, read

ROOT = Path(__file__).resolve().parents[1]


def multiling(language, words):
    return Task.recall(f"multiling2011_{language}", "words", words, language)


# A task, its floors in percent, and the step between the groups that are scored. The floors lie a little
# under what is measured. On invented news, they lie well above what `lead` and `lexrank` reach.
FLOORS = {
    "invented": [
        (multiling("en", 100), [61.5, 40.5], 1),
        (multiling("fr", 100), [58.5, 39.5], 1),
        (multiling("cs", 100), [57.5, 37.0], 1),
        (multiling("hi", 100), [55.0, 35.5], 1),
        (Task.themes("wiki300"), [94.0], 1),
        (Task.keyphrases("duc2001_keyphrases"), [43.0], 1),
    ],
    "real": [
        (multiling("en", 250), [50.5, 20.5], 1),
        (multiling("fr", 250), [50.5, 21.7], 1),
        (multiling("cs", 250), [38.7, 16.7], 1),
        (multiling("hi", 250), [43.7, 12.8], 1),
        (Task.themes("wiki300"), [58.0], 10),
    ],
}
CASES = [
    pytest.param(text, task, floors, step, id=f"{text}-{task.corpus}")
    for text in (["invented", "real"] if given_corpora() else ["invented"])
    for task, floors, step in FLOORS[text]
]


@pytest.fixture(scope="module")
def invented(tmp_path_factory):
    folder = tmp_path_factory.mktemp("invented")
    write_corpora(folder)
    return folder


@pytest.mark.parametrize(("text", "task", "floors", "step"), CASES)
def test_default_method_keeps_its_quality(invented, text, task, floors, step):
    corpus = Corpus.load(invented if text == "invented" else given_corpora(), task).every(step)
    measured = [round(mean, 2) for mean in corpus.means(corpus.run())]
    assert all(mean >= floor for mean, floor in zip(measured, floors, strict=True)), measured


def test_the_benchmarks_score_as_the_evaluate_command_does(invented, beamsum, tmp_path):
    task = Task.recall("duc2004", "words", 100)
    documents, references = (
        invented / task.corpus / f"{name}.jsonl.gz" for name in ("documents", "references")
    )
    beamsum("summarize", "--input", documents, "--group-by", "group", "--output", tmp_path / "run")
    result = beamsum(
        "evaluate", "--summaries", tmp_path / "run", "--references", references, "--max-words", 100, "--json"
    )
    scores = json.loads(result.stdout)["runs"][0]["scores"]

    corpus = Corpus.load(invented, task)
    by_command = [scores[measure]["value"] for measure in task.measures]
    assert corpus.means(corpus.run()) == pytest.approx(by_command, abs=0.01)


def test_figures_on_invented_text_are_marked_and_stay_out_of_the_docs(tmp_path):
    page = tmp_path / "quality.md"
    page.write_text(before := (ROOT / "docs/measurements.md").read_text("utf-8"), "utf-8")
    command = [sys.executable, ROOT / "benchmarks/quality.py", "--only", "phrases-and-themes", "--page", page]
    done = subprocess.run(command, env=os.environ | {VARIABLE: ""}, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "| `choi` | 40 | theme accuracy |" in done.stdout
    assert INVENTED_NOTICE in done.stderr
    assert page.read_text("utf-8") == before


def test_a_wrong_path_does_not_fall_back_to_invented_text(tmp_path):
    with pytest.raises(NotADirectoryError, match="misspelt"), corpora_or_invented(tmp_path / "misspelt"):
        pass


def test_stand_ins_never_replace_a_corpus(save, tmp_path):
    real = save(gzip.compress(b'{"id": "real"}\n'), "duc2003/documents.jsonl.gz")
    with pytest.raises(FileExistsError):
        write_corpora(tmp_path)
    assert read(real) == [{"id": "real"}]


def test_a_grown_corpus_keeps_its_shape_and_has_no_copies(invented, tmp_path):
    source = read(invented / "duc2003/documents.jsonl.gz")
    write_grown(invented / "duc2003", 100, tmp_path / "grown.jsonl")
    grown = [json.loads(line) for line in (tmp_path / "grown.jsonl").read_text().splitlines()]
    assert len({row["id"] for row in grown}) == len({row["text"] for row in grown}) == 100
    assert len({row["group"] for row in grown}) == 10
    first, repeat = source[0]["text"].split(), grown[len(source)]["text"].split()
    assert [word == "with" for word in first] == [word == "with" for word in repeat]
