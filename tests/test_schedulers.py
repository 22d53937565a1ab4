"""What a scheduler sees of a command: its closing object, retries, progress lines and the manifest."""

import json
import re
import time
from datetime import UTC, datetime

import pytest
from enrich_support import records
from reading_support import jsonl

from beamsum.core.summary import _columns
from beamsum.pipelines import _job
from beamsum.transforms.enrich import _tasks
from beamsum.transforms.writing import OutputFolder


@pytest.fixture
def run(beamsum, save, tmp_path):
    """Gives a command's closing object, which must be all of its standard output."""
    save(jsonl(records(1, 2)))

    def run(command, *flags):
        result = beamsum(
            command, "--input", tmp_path / "news.jsonl", "--output", tmp_path / "out", "--json", *flags
        )
        [line] = result.stdout.splitlines()
        status = json.loads(line)
        assert (status["command"], status["exit_status"]) == (command, result.status)
        assert status["message"] in result.stderr
        return status

    return run


@pytest.mark.parametrize("command", ["summarize", "digest"])
def test_a_retry_succeeds_only_under_skip_if_done_and_with_the_same_options(run, tmp_path, command):
    done = run(command, "--skip-if-done", "--max-words", 30)
    assert (done["status"], done["cause"], done["counts"]["read"]) == ("done", None, 2)
    manifest = (tmp_path / "out/_manifest.json").read_bytes()

    assert run(command, "--max-words", 30)["cause"] == "output_exists"
    for flags in ([], ["--overwrite"]):
        skipped = run(command, "--skip-if-done", "--max-words", 30, *flags)
        assert (skipped["status"], skipped["exit_status"], skipped["counts"]) == (
            "skipped",
            0,
            done["counts"],
        )
    other = run(command, "--skip-if-done", "--max-words", 31, "--id-field", "n")
    assert other["cause"] == "output_exists" and "another id_field, max_words" in other["message"]
    assert (tmp_path / "out/_manifest.json").read_bytes() == manifest
    assert run(command, "--skip-if-done", "--max-words", 31, "--overwrite")["status"] == "done"


def test_a_run_that_has_lost_a_file_is_not_done(run, tmp_path):
    run("summarize")
    assert run("digest", "--skip-if-done")["cause"] == "output_exists"
    next((tmp_path / "out/summaries").iterdir()).unlink()
    assert "is missing" in run("summarize", "--skip-if-done")["message"]
    assert run("summarize", "--skip-if-done", "--overwrite")["status"] == "done"


@pytest.mark.parametrize(
    ("data", "flags", "cause", "exit_status"),
    [
        (None, [], "no_input", 1),
        (b"", [], "no_input", 1),
        (b'{"text": ""}\n', [], "too_many_rejects", 1),
        (b"PAR1 and no more", [], "bad_data", 1),
        (b"", ["--max-words", "many"], "usage", 2),
        (b"", ["--max-wrods", "5"], "usage", 2),
        (b"", ["--config", "none.toml"], "usage", 2),
    ],
)
def test_each_failure_has_its_cause(run, save, data, flags, cause, exit_status):
    save(b"").unlink() if data is None else save(data)
    status = run("summarize", *flags)
    assert (status["status"], status["cause"], status["exit_status"]) == ("failed", cause, exit_status)


def test_a_roundup_closes_with_an_object_too(run, beamsum, tmp_path):
    run("digest")
    result = beamsum("roundup", "--digests", tmp_path, "--output", tmp_path / "week", "--json")
    assert json.loads(result.stdout)["status"] == "done"


@pytest.mark.parametrize("command", ["summarize", "digest", "enrich"])
def test_the_manifest_has_the_start_the_duration_and_the_input(run, tmp_path, command):
    before = int(time.time())
    run(command)
    manifest, path = OutputFolder(tmp_path / "out").manifest(), tmp_path / "news.jsonl"
    started = datetime.fromisoformat(manifest.started)
    assert started.tzinfo == UTC and before <= started.timestamp() < started.timestamp() + manifest.seconds
    assert started.timestamp() + manifest.seconds <= time.time()
    assert manifest.inputs == [{"path": str(path), "bytes": path.stat().st_size}]


def test_a_log_gets_a_line_of_progress_now_and_then(beamsum, save, tmp_path, monkeypatch):
    monkeypatch.setattr(_job, "_SECONDS_TO_FIRST_LINE", 0.01)
    monkeypatch.setattr(_job, "_MOST_SECONDS_PER_LINE", 0.01)
    lines, summarize_batch = [], _columns.summarize_batch
    monkeypatch.setattr(_job, "print", lambda line, **_: lines.append(line), raising=False)

    def waiting_for_a_line(documents, *others, **named):
        for _ in range(3000 if len(documents) == 8 else 0):  # the second batch
            if any("32 enriched" in line for line in lines):
                break
            time.sleep(0.01)
        return summarize_batch(documents, *others, **named)

    monkeypatch.setattr(_tasks, "_size_of", lambda row: _tasks._BATCH_BYTES // 32)
    monkeypatch.setattr(_columns, "summarize_batch", waiting_for_a_line)
    assert (
        beamsum("enrich", "--input", save(jsonl(records(*range(40)))), "--output", tmp_path / "out").status
        == 0
    )
    assert any(re.fullmatch(r"Progress after 0:00:\d\d: 32 enriched, about 80%\.", line) for line in lines)
