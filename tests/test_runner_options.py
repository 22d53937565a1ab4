"""Beam's options on the command line. tests/runners has the checks that start other processes."""

import json
from pathlib import Path

import pytest

NIGHT = Path(__file__).parent.parent / "examples" / "news" / "night-1.jsonl"


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--runner=DaskRunner"], "wrong answers"),
        (["--runner", "apache_beam.runners.dask.dask_runner.DaskRunner"], "wrong answers"),
        (["--runner=Flnk"], "FlinkRunner"),
        (["--runner=no.such.Runner"], "Cannot load"),
        (["--paralelism=2"], "Did you mean --parallelism?"),
        (["--parallelism=two"], "invalid int"),
        (["--checkpointing_interval=5"], "--checkpointing_interval"),
        (["--runner=FlinkRunner", "--max-wrds=5"], "Did you mean --max-words?"),
        (["--runner=FlinkRunner", "--workers=2"], "--parallelism"),
        (["--job_name=x", "stray"], "stray"),
    ],
)
def test_wrong_usage_is_refused_before_anything_runs(beamsum, tmp_path, flags, message):
    result = beamsum("summarize", "--input", NIGHT, "--output", tmp_path / "out", *flags)
    assert result.status == 2
    assert message in result.stderr
    assert not (tmp_path / "out").exists()


def test_the_default_engine_never_looks_for_prism(beamsum, tmp_path, monkeypatch):
    attempts = []
    monkeypatch.setattr(
        "apache_beam.runners.portability.prism_runner.PrismRunner.run_pipeline", lambda *_: attempts.append(1)
    )
    assert beamsum("summarize", "--input", NIGHT, "--output", tmp_path, "--job_name=nightly").status == 0
    assert json.loads((tmp_path / "_manifest.json").read_text())["counts"]["summaries"] == 12
    assert not attempts
