"""The DAG of docs/etl.md, in Airflow with a SQLite database and no server. All text is invented."""

import json
import os
import runpy
import subprocess
import sys
from datetime import UTC, datetime
from pathlib import Path

import pytest
from invented import FERRY
from recipes import recipe

from beamsum.core import summarize

MORNING = datetime(2026, 3, 3, 5, tzinfo=UTC)
SETTINGS = {
    "AIRFLOW__CORE__LOAD_EXAMPLES": "false",
    "AIRFLOW__METRICS__OTEL_ON": "false",
    "AIRFLOW__METRICS__STATSD_ON": "false",
    "AIRFLOW__SENTRY__SENTRY_ON": "false",
    "AIRFLOW__TRACES__OTEL_ON": "false",
    "OTEL_SDK_DISABLED": "true",
}


@pytest.fixture(scope="module")
def dag_file(tmp_path_factory):
    """The names that the recipe defines. Airflow reads its settings when it is imported, which is here."""
    home = tmp_path_factory.mktemp("airflow")
    path = home / "dags" / "summaries.py"
    path.parent.mkdir()
    path.write_text(recipe("Airflow"), encoding="utf-8")
    programs = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    with pytest.MonkeyPatch.context() as patch:
        for name, value in (SETTINGS | {"AIRFLOW_HOME": str(home), "PATH": programs}).items():
            patch.setenv(name, value)
        subprocess.run(["airflow", "db", "migrate"], check=True)
        yield runpy.run_path(str(path))


@pytest.fixture
def folders(tmp_path, save):
    """The DAG's parameters, with names that a shell would take apart, and yesterday's articles."""
    articles, summaries = "it's $HOME; news", 'the "short" `ones`'
    save(json.dumps({"id": "a", "body": FERRY}).encode(), f"{articles}/dt=2026-03-02/news.jsonl")
    return {"articles": str(tmp_path / articles), "summaries": str(tmp_path / summaries)}


def run_task(dag_file, folders):
    [task] = dag_file["dag"].test(logical_date=MORNING, run_conf=folders).get_task_instances()
    return task


def test_a_day_is_summarized_once(dag_file, folders):
    output = Path(folders["summaries"]) / "dt=2026-03-02"
    for status in ("done", "skipped"):
        task = run_task(dag_file, folders)
        closing = task.xcom_pull(task.task_id)
        assert (task.state, closing["status"], closing["output"]) == ("success", status, str(output))
    [path] = output.glob("summaries/*")
    assert json.loads(path.read_bytes())["summary"] == summarize(FERRY).summary


def test_bad_data_fails_the_task_with_no_retry(dag_file, folders):
    [path] = Path(folders["articles"]).glob("*/news.jsonl")
    path.write_text(json.dumps({"id": "a", "body": "..."}))
    task = run_task(dag_file, folders)
    assert (task.state, task.try_number) == ("failed", 1)


def test_only_a_cause_that_may_pass_is_tried_again(dag_file, tmp_path):
    paths = [f"--input={tmp_path / 'late'}", f"--output={tmp_path / 'out'}"]
    with pytest.raises(RuntimeError, match=r"^no_input: .*late"):
        dag_file["run_beamsum"]("digest", *paths)
    with pytest.raises(dag_file["AirflowFailException"], match=r"^usage: .*--max-wrds"):
        dag_file["run_beamsum"]("summarize", *paths, "--max-wrds=5")


def test_a_killed_command_is_tried_again(dag_file, save, monkeypatch):
    killed = save(b"#!/bin/sh\nkill -KILL $$\n", "beamsum")
    killed.chmod(0o755)
    monkeypatch.setenv("PATH", str(killed.parent))
    with pytest.raises(RuntimeError, match="status -9"):
        dag_file["run_beamsum"]("summarize")


def test_enrich_runs_the_same_way(dag_file, folders):
    paths = [f"--input={folders['articles']}", f"--output={folders['summaries']}"]
    assert dag_file["run_beamsum"]("enrich", *paths, "--text-field=body")["counts"]["files_enriched"] == 1
