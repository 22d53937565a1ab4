"""Input, output and `--previous` on s3://, against a moto server on loopback."""

import json
import signal

import boto3
import pytest
from cluster import wait_until
from downloads import CHECKOUT
from moto.server import ThreadedMotoServer

NEWS = CHECKOUT / "examples" / "news"


@pytest.fixture(scope="module")
def endpoint():
    server = ThreadedMotoServer("127.0.0.1", port=0, verbose=False)
    server.start()
    yield "http://{}:{}".format(*server.get_host_and_port())
    server.stop()


@pytest.fixture(scope="module")
def flags(endpoint):
    """Given as Beam's options, not in the environment, so that workers must be told them."""
    keys = ["--s3_access_key_id=test", "--s3_secret_access_key=test"]
    return [f"--s3_endpoint_url={endpoint}", "--s3_region_name=us-east-1", *keys]


@pytest.fixture(scope="module")
def bucket(endpoint):
    keys = {"aws_access_key_id": "test", "aws_secret_access_key": "test"}
    bucket = boto3.resource("s3", "us-east-1", endpoint_url=endpoint, **keys).create_bucket(Bucket="news")
    for night in NEWS.glob("*.jsonl"):
        bucket.upload_file(str(night), f"in/{night.name}")
    return bucket


@pytest.fixture
def download(bucket, tmp_path):
    def download(prefix):
        for stored in bucket.objects.filter(Prefix=f"{prefix}/"):
            (tmp_path / stored.key).parent.mkdir(parents=True, exist_ok=True)
            bucket.download_file(stored.key, str(tmp_path / stored.key))
        return tmp_path / prefix

    return download


def test_summarize_with_worker_processes(start, flags, download, output_of):
    job = ["summarize", "--group-by", "group", "--format", "parquet"]
    local = start(*job, "--input", NEWS / "night-1.jsonl")
    stored = [*job, "--input", "s3://news/in/*-1.jsonl", *flags]
    start(*stored, "--max-words", 10, output="s3://news/groups").succeeds()

    again = start(*stored, output="s3://news/groups")
    assert again.status() == 1
    assert "--overwrite" in again.log.read_text()

    start(*stored, "--overwrite", "--workers", 2, output="s3://news/groups").succeeds()
    output_of(download("groups")).assert_equals(local.result())


def test_digest_remembers_the_night_before(start, flags, download, output_of, tmp_path):
    nights = tmp_path / "local"  # named alike inside, since a page links to the night before
    first = start("digest", "--input", NEWS / "night-1.jsonl", output=nights / "1")
    start("digest", "--input", "s3://news/in/night-1.jsonl", *flags, output="s3://news/nights/1").succeeds()
    first.succeeds()

    second = start(
        "digest", "--input", NEWS / "night-2.jsonl", "--previous", first.output, output=nights / "2"
    )
    stored = ["--input", "s3://news/in/night-2.jsonl", "--previous", "s3://news/nights/1", *flags]
    start("digest", *stored, output="s3://news/nights/2").succeeds()

    output = output_of(download("nights/2"))
    output.assert_equals(second.result())
    assert output.counts["seen"] > 0
    assert "continuing" in {json.loads(row)["status"] for row in output.tables["summaries"]}


def test_enrich_with_worker_processes(start, flags, download, enriched_files):
    local = start("enrich", "--input", NEWS / "night-*.jsonl")
    stored = ["enrich", "--input", "s3://news/in", *flags, "--workers", 2]
    start(*stored, output="s3://news/table").succeeds()
    local.succeeds()
    assert enriched_files(download("table")) == enriched_files(local.output)

    again = start(*stored, output="s3://news/table")
    again.succeeds()
    assert "nothing to do" in again.log.read_text()


def test_a_missing_bucket_is_named(start, flags, bucket):
    command = start("summarize", "--input", "s3://elsewhere/in", *flags)
    assert command.status() == 1
    assert "s3://elsewhere/in" in command.log.read_text()


def test_a_busy_folder_is_refused_until_its_run_is_killed(start, flags, bucket, download, output_of):
    job = ["summarize", "--input", "s3://news/in/night-1.jsonl", *flags]

    def keys():
        return [stored.key for stored in bucket.objects.filter(Prefix="busy/")]

    first = start(*job, output="s3://news/busy")
    wait_until(keys, "the claim")
    first.process.send_signal(signal.SIGSTOP)
    second = start(*job, output="s3://news/busy")
    assert second.status() == 1
    assert "another run is writing" in second.log.read_text()

    first.process.kill()
    assert first.status() == -signal.SIGKILL and keys()
    start(*job, output="s3://news/busy").succeeds()
    assert output_of(download("busy")).counts["summaries"] == 12
