"""A job manager and two task manager processes, each with Python workers in processes of their own."""

import pytest
from cluster import Flink
from downloads import CHECKOUT
from grow import write_grown

NIGHT = CHECKOUT / "examples" / "news" / "night-1.jsonl"
HEAVY_BYTES = 20e6
LONG_SECONDS = 20


@pytest.fixture(scope="module")
def flink(tmp_path_factory):
    with Flink(tmp_path_factory.mktemp("flink")) as cluster:
        yield cluster


def assert_reading_was_shared(flink):
    """The step that reads the parts of the file, and splits their text, ran on two task managers."""
    steps = flink.steps_of_last_job()
    reading = next(step for step in steps if "ReadDocuments" in step["name"] and is_summarizing(step))
    parts = {task["taskmanager-id"]: task["metrics"]["read-records"] for task in reading["subtasks"]}
    shuffles = [step for step in steps if "GroupReduce" in step["name"] or step["name"] == "Partition"]
    shuffled = sum(task["metrics"]["read-bytes"] for step in shuffles for task in step["subtasks"])
    print(f"Parts of the file read: {parts}. Shuffled: {shuffled:,} bytes.")
    assert len(parts) == 2
    assert min(parts.values()) >= sum(parts.values()) / 4 > 0


def assert_heavy_steps_were_shared(flink):
    """Each step that reads much has two fair parts, and those of a long step ran on two task managers.

    Flink may run both parts of a short step on one, while it waits to get the other's slot back.
    """
    heavy = [step for step in flink.steps_of_last_job() if sum(bytes_read(step)) > HEAVY_BYTES]
    print("MB read, the smaller part, seconds of the longer part, task managers, step")
    for step in heavy:
        read, seconds, places = bytes_read(step), seconds_of(step), len(task_managers_of(step))
        figures = f"{sum(read) / 1e6:4.0f} {min(read) / sum(read):4.0%} {seconds:4.0f} {places}"
        print(figures, step["name"][:150])
    heavy = [step for step in heavy if "Plan" not in step["name"]]  # which one worker does by design
    long = [step for step in heavy if seconds_of(step) > LONG_SECONDS]
    assert all(len(read) == 2 and min(read) > sum(read) / 4 for read in map(bytes_read, heavy))
    assert long and all(len(task_managers_of(step)) == 2 for step in long)


def bytes_read(step):
    return [task["metrics"]["read-bytes"] for task in step["subtasks"]]


def seconds_of(step):
    return max(task["duration"] for task in step["subtasks"]) / 1000


def task_managers_of(step):
    return {task["taskmanager-id"] for task in step["subtasks"]}


def is_summarizing(step):
    return "Summarize" in step["name"] or "SplitSentences" in step["name"]


def test_mixed_input(flink, mixed_job, same_as_local):
    assert same_as_local(mixed_job, flink.flags).counts["rejected"] == 3
    # This cluster retries a task that finds too little network memory. By default, Flink fails the job.
    assert "Insufficient number of network buffers" not in (flink.folder / "job-manager.log").read_text()


@pytest.mark.parametrize(
    "job",
    ["per-document", *(pytest.param(job, marks=pytest.mark.everything) for job in ("grouped", "digest"))],
)
def test_ten_thousand_articles_in_one_file(flink, job, large_jobs, same_as_local):
    assert same_as_local(large_jobs[job], flink.flags).counts["read"] == 10_000
    assert_reading_was_shared(flink)


@pytest.mark.everything
def test_a_second_night_of_fifty_thousand(flink, corpora, start, same_as_local, tmp_path):
    """Of its articles, 2,500 were in the first night too, and some stories go on."""
    write_grown(corpora / "multiling2011_en", 57_500, tmp_path / "grown.jsonl")
    lines = (tmp_path / "grown.jsonl").read_bytes().splitlines(keepends=True)
    first, second = lines[:15_000:2] + lines[15_000:17_500], lines[1:15_000:2] + lines[15_000:]
    for name, night in {"first": first, "second": second}.items():
        (tmp_path / f"{name}.jsonl").write_bytes(b"".join(night))
    start("digest", "--input", tmp_path / "first.jsonl", output=tmp_path / "night-1").succeeds()
    job = ("digest", "--input", tmp_path / "second.jsonl", "--previous", tmp_path / "night-1")
    counts = same_as_local(job, flink.flags).counts
    assert counts["read"] == 50_000 and counts["seen"] > 2_000
    assert_heavy_steps_were_shared(flink)


def test_a_task_manager_is_killed_while_rows_are_written(flink, large_jobs, start, start_locally):
    local = start_locally(*large_jobs["grouped"])
    command = start(*large_jobs["grouped"], *flink.flags)
    command.await_first_rows()
    flink.kill("task-manager-1")
    flink.add_task_manager("task-manager-3")

    command.result().assert_equals(local.result())
    assert local.result().counts["used"] == 10_000
    tasks = [task for step in flink.steps_of_last_job() for task in step["subtasks"]]
    assert any(task["attempt"] > 0 for task in tasks)
    assert_reading_was_shared(flink)


def test_enrich(flink, enriches_as_local, mixed_input):
    enriches_as_local(mixed_input, flink.flags)


def test_a_roundup(flink, start, same_as_local, tmp_path):
    start("digest", "--input", NIGHT, output=tmp_path / "night-1").succeeds()
    assert "digest.html" in same_as_local(("roundup", "--digests", tmp_path), flink.flags).pages


def test_a_flag_that_the_job_server_does_not_know_is_refused(flink, start):
    command = start("summarize", "--input", NIGHT, *flink.flags, "--checkpointing_intervall=5")
    assert command.status() == 2
    assert "Did you mean --checkpointing_interval?" in command.log.read_text()


@pytest.mark.everything
def test_a_workers_error_reaches_the_user(flink, start):
    command = start("summarize", "--input", NIGHT, "--max-record-bytes", 10, *flink.flags)
    assert command.status() == 1
    [message] = command.log.read_text().splitlines()
    assert "12 of 12 records were rejected" in message
    assert not (command.output / "_manifest.json").exists()
