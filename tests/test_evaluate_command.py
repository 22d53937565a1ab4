"""`beamsum evaluate` on real output folders. All text is invented."""

import gzip
import json
import shutil

import pytest

from beamsum.pipelines import main

FERRY = ["The ferry stopped on Monday.", "Engineers ordered new parts."]
BREAD = ["Bakers raised bread prices.", "Flour costs more this winter."]
DOCUMENTS = [
    {"id": "a", "topic": 1, "sentences": FERRY},
    {"id": "b", "topic": 2, "sentences": BREAD[:1]},
    {"id": "c", "topic": 2, "sentences": BREAD[1:]},
]


def write(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    return path


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    """Each topic's first sentence as JSON lines, and both its sentences as Parquet."""
    folder = tmp_path_factory.mktemp("runs [1]")
    common = ["summarize", "--input", str(write(folder / "in.jsonl", DOCUMENTS)), "--group-by", "topic"]
    common += ["--sentences-field", "sentences", "--method", "lead", "--themes", "1", "--language", "en"]
    for name, flags in {"short": "--max-sentences 1 --explain", "long": "--format parquet"}.items():
        assert main([*common, "--output", str(folder / name), *flags.split()]) == 0
    return folder / "short", folder / "long"


def test_every_kind_of_reference_as_users_save_it(beamsum, runs, tmp_path):
    rows = [
        {"Group": 1, "Summary": FERRY[0]},
        {"group": "1", "summaries": ["Snow closed the mountain roads."], "keyphrases": ["snow"]},
        {"group": "absent", "summary": "Nothing was summarized."},
        {"group": 1.0, "id": "a", "labels": ["stop", "repair"]},
        *({"id": name, "group": "one story"} for name in "abcd"),
    ]
    references = tmp_path / "references [1].jsonl.gz"
    references.write_bytes(gzip.compress("\r\n".join(map(json.dumps, rows)).encode("utf-8-sig")))
    scratch = tmp_path / "scratch"
    result = beamsum(
        "evaluate", "--summaries", runs[0], "--references", references, "--json", f"--temp_location={scratch}"
    )
    assert result.status == 0
    assert "lacks output for 2 of the references' groups, such as 'absent'" in result.stderr
    found = json.loads(result.stdout)
    assert found["groups"] == {"rouge": 2, "keyphrases": 1, "themes": 1, "stories": 1}
    assert found["difference"] is None
    [run] = found["runs"]
    assert run["missing"] == {"rouge": 1, "keyphrases": 0, "themes": 0, "stories": 1}
    assert run["scores"]["rouge1_recall"] == {"value": 30, "low": 0, "high": 60}
    values = {name: score["value"] for name, score in run["scores"].items()}
    assert (values["keyphrases_f1"], values["themes_accuracy"]) == (0, 50)
    assert (values["stories_precision"], values["stories_recall"]) == (75, 31.25)
    assert list(scratch.iterdir()) == []


def test_two_runs_are_compared_in_a_table(beamsum, runs, tmp_path):
    rows = [{"group": 1, "summary": " ".join(FERRY)}, {"group": 2, "summary": " ".join(BREAD)}]
    references = write(tmp_path / "references.jsonl", rows)
    result = beamsum("evaluate", "--summaries", *runs, "--references", references, "--max-words", 8)
    lines = [" ".join(line.split()) for line in result.stdout.splitlines()]
    assert lines[:2] == [f"A: {runs[0]}", f"B: {runs[1]}"]
    assert (
        "ROUGE-1 recall 56.25 (50.00 to 62.50) 100.00 (100.00 to 100.00) -43.75 (-50.00 to -37.50) *" in lines
    )
    assert next(line for line in lines if line.startswith("ROUGE-1 precision")).endswith("(+0.00 to +0.00)")
    assert "ROUGE is taken on the first 8 words of each text." in lines


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([], "holds no references"),
        ([{"group": 1, "summary": "Fine."}, {"group": 2, "abstract": "Odd."}], "line 2: it needs summaries"),
        ([{"id": "a", "summary": "By document."}], "nothing for any group of the references, such as 'a'"),
        ([{"id": "a", "group": "x"}, {"id": "a", "group": "y"}], "has the document 'a' 2 times"),
    ],
)
def test_unusable_references_fail_with_the_cause(beamsum, runs, tmp_path, rows, message):
    result = beamsum("evaluate", "--summaries", runs[0], "--references", write(tmp_path / "r.jsonl", rows))
    assert (result.status, result.stdout) == (1, "")
    assert message in result.stderr
    assert "Traceback" not in result.stderr


def test_an_unfinished_or_newer_folder_is_refused(beamsum, runs, tmp_path):
    folder = shutil.copytree(runs[0], tmp_path / "run")
    references = write(tmp_path / "references.jsonl", [{"group": 1, "summary": FERRY[0]}])
    manifest = folder / "_manifest.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"format_version": 99}))
    newer = beamsum("evaluate", "--summaries", folder, "--references", references)
    manifest.unlink()
    unfinished = beamsum("evaluate", "--summaries", runs[0], folder, "--references", references)
    assert (newer.status, unfinished.status) == (1, 1)
    assert "99" in newer.stderr.replace(str(folder), "")
    assert "manifest" in unfinished.stderr


@pytest.mark.parametrize(
    "flags", ["--summaries b c", "--max-words 0", "--max-words 5 --max-bytes 5", "--max-wrds 5"]
)
def test_wrong_usage(beamsum, flags):
    assert beamsum("evaluate", "--summaries", "a", "--references", "r", *flags.split()).status == 2
