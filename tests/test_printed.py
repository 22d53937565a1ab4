"""`beamsum summarize FILE`, which prints. All texts are invented."""

import gzip
import io
import json
import os
import subprocess
import sys
import threading
from pathlib import Path

import pytest
from reading_support import jsonl

from beamsum.transforms import storage
from beamsum.transforms.writing import OutputFolder

NIGHT = Path(__file__).parents[1] / "examples/news/night-1.jsonl"
MILL = "The tide mill reopened on Sunday."
KILN = "The lime kiln was lit for the first time in years."


@pytest.fixture
def piped(beamsum, monkeypatch):
    def run(data, *flags):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))
        return beamsum("summarize", "-", *flags)

    return run


def test_one_file_gives_its_summary_and_keyphrases_and_no_folder(beamsum, save, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save(MILL.encode(), "a.txt")
    for flags in (["a.txt"], ["--input", "a.txt"], ["a.txt", "--output", "-"], ["--", "a.txt"]):
        result = beamsum("summarize", "--keyphrases", 1, *flags)
        assert (result.status, result.stdout, result.stderr) == (0, f"{MILL}\nKeyphrases: tide mill\n", "")
    assert os.listdir() == ["a.txt"]


def test_several_files_get_headings_and_flags_may_stand_between_them(beamsum, save):
    one, other = save(MILL.encode(), "a.txt"), save(KILN.encode(), "NOTES")
    result = beamsum("summarize", one, "--keyphrases", 0, other)
    assert result.stdout == f"== NOTES\n{KILN}\n\n== a.txt\n{MILL}\n"


@pytest.mark.parametrize("flags", [[], ["--group-by", "group", "--keep", "source", "--max-words", 30]])
def test_the_rows_are_those_of_a_pipeline(beamsum, tmp_path, flags):
    printed = beamsum("summarize", NIGHT, "--json", *flags)
    written = beamsum("summarize", NIGHT, "--output", tmp_path / "out", "--runner", "FnApiRunner", *flags)
    assert printed.status == written.status == 0
    rows = (map(json.loads, printed.stdout.splitlines()), OutputFolder(tmp_path / "out").rows("summaries"))
    one, other = (sorted(each, key=lambda row: row["group"]) for each in rows)
    assert len(one) > 5 and one == other


@pytest.mark.parametrize(
    "data",
    [
        MILL.encode(),
        MILL.encode("utf-16"),
        gzip.compress(MILL.encode()),
        jsonl([{"text": MILL}]),
        json.dumps([{"text": MILL}], indent=2).encode(),
        f"id,text\n1,{MILL}\n".encode(),
        f"<!doctype html><html><body><article><p>{MILL}</p></article></body></html>".encode(),
        f"Subject: Mill\nContent-Type: text/html\n\n<p>{MILL}</p>".encode(),
    ],
    ids=["text", "utf-16", "gzip", "lines", "array", "csv", "page", "mail"],
)
def test_standard_input_is_told_by_its_content(piped, data):
    result = piped(data, "--keyphrases", 0)
    assert (result.stdout, result.stderr) == (f"{MILL}\n", "")


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_pipe_is_read(beamsum, tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    threading.Thread(target=pipe.write_text, args=[MILL], daemon=True).start()
    assert beamsum("summarize", pipe, "--keyphrases", 0).stdout == f"{MILL}\n"


def test_nothing_is_lost_in_silence(beamsum, piped, save):
    result = piped(jsonl([{"text": MILL}, {"text": KILN}, {"text": "…"}]), "--json")
    assert result.status == 0 and len(result.stdout.splitlines()) == 2
    assert result.stderr.startswith("Warning: standard input:3: ")
    result = piped(jsonl([{"body": MILL}] * 30), "--json")
    assert (result.status, result.stdout) == (1, "") and result.stderr.count("the fields are: body") == 10
    assert result.stderr.endswith("30 of 30 records were rejected (--max-rejects)\n")
    assert piped(b"").stderr == "beamsum summarize: standard input: the file is empty\n"

    paths = save(b"\x89PNG\r\n", "scan.png"), save(MILL.encode(), "z.txt")
    result = beamsum("summarize", *paths)
    assert result.status == 1 and MILL in result.stdout and "scan.png: this is a picture" in result.stderr
    assert beamsum("summarize", *paths, "--reject-bad-files").status == 0


def test_a_text_cannot_steer_the_terminal(piped):
    result = piped(
        jsonl([{"id": key, "title": "\x1b[2J", "text": "The mill\x1b[2J re\u200copened."} for key in "ab"])
    )
    assert "\x1b" not in result.stdout and "re\u200copened" in result.stdout


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["summarize"], "name a file"),
        (["summarize", NIGHT, "--max-word", 3], "Did you mean --max-words?"),
        (["summarize", "--input", NIGHT, "--runner=FlinkRunner"], "no --output knows the argument --runner"),
        (["summarize", NIGHT, "--format", "parquet"], "--format needs --output"),
        (["summarize", NIGHT, "--input", NIGHT], "in one place"),
        (["summarize", "-", "--output", "out"], "cannot read standard input"),
        (["digest", "--input", NIGHT, "--output", "-"], "--output cannot be -"),
    ],
)
def test_wrong_usage_is_named(beamsum, flags, message):
    result = beamsum(*flags)
    assert result.status == 2 and message in result.stderr


def test_a_typed_file_takes_the_settings_but_not_the_places_of_a_config(beamsum, save):
    config = save(b"input = 'feeds'\noutput = 'out'\nkeyphrases = 0\nrunner = 'FlinkRunner'", "desk.toml")
    assert beamsum("summarize", save(MILL.encode(), "a.txt"), "--config", config).stdout == f"{MILL}\n"


def test_beam_is_not_imported(save):
    check = "import sys; from beamsum.pipelines import main; sys.exit(main() or 'apache_beam' in sys.modules)"
    command = [sys.executable, "-P", "-c", check, "summarize", save(MILL.encode(), "a.txt")]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 0 and MILL in result.stdout


def test_a_file_on_any_file_system_is_printed(beamsum, store):
    storage.make_folder(folder := storage.absolute(store.root))
    storage.write_bytes(storage.join(folder, "a.txt"), MILL.encode())
    assert beamsum("summarize", f"{store.root}/a.txt", "--keyphrases", 0, *store.flags).stdout == f"{MILL}\n"
