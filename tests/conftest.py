"""Fixtures that several test files share."""

import os
from dataclasses import dataclass

import pytest

# Set before NumPy loads: BLAS threads only fight over the cores on matrices this small.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ["AWS_EC2_METADATA_DISABLED"] = "true"


@dataclass
class Result:
    status: int
    stdout: str
    stderr: str


@pytest.fixture
def beamsum(capsys):
    """Runs the command in this process, which saves importing Beam each time."""
    from beamsum.pipelines import main

    def run(*arguments):
        capsys.readouterr()
        status = main([str(argument) for argument in arguments])
        return Result(status, *capsys.readouterr())

    return run


@pytest.fixture
def new_pipeline():
    """Makes pipelines on Beam's in-process engine. A bare `beam.Pipeline()` would try to download Prism."""
    import apache_beam as beam
    from apache_beam.options.pipeline_options import PipelineOptions

    return lambda: beam.Pipeline(options=PipelineOptions(["--runner=FnApiRunner"]))


@pytest.fixture
def save(tmp_path):
    """Writes bytes to a file under the test's folder, and gives its path."""

    def write(data, name="news.jsonl"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
        return path

    return write


@pytest.fixture(params=["disk", "windows", "s3", "hdfs"])
def store(request, tmp_path, monkeypatch):
    """Each file system of tests/storage_support.py in turn, with Beam's options set to reach it."""
    from apache_beam.io.filesystems import FileSystems
    from apache_beam.options.pipeline_options import PipelineOptions
    from storage_support import STORES

    with STORES[request.param](tmp_path, monkeypatch) as store:
        FileSystems.set_options(PipelineOptions(store.flags))
        yield store
    FileSystems.set_options(None)


@pytest.fixture
def site():
    """An invented news site on loopback: see tests/site_support.py."""
    from site_support import Site

    with Site() as site:
        yield site


@pytest.fixture
def desk(beamsum, tmp_path):
    """Runs `beamsum fetch` and `beamsum digest` in the test's folder: see tests/fetch_support.py."""
    from fetch_support import Desk

    return Desk(beamsum, tmp_path)
