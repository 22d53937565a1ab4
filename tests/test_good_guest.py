"""beamsum leaves Beam as it finds it, and works where a later Beam lacks what only the commands use."""

import json
import subprocess
import sys
from importlib.metadata import PackageNotFoundError

import apache_beam as beam
import pytest
from apache_beam.runners.portability.fn_api_runner import worker_handlers
from apache_beam.transforms import core
from digest_support import NEWS, Night

from beamsum.core.inputs import _errors
from beamsum.pipelines.local import _engine, _shuffles_on_disk
from beamsum.transforms import Digest, ReadDocuments, Summarize, WriteDigest, WriteSummaries

NIGHT = NEWS / "night-1.jsonl"
UNCHANGED_BY_IMPORT = """
import sys
import apache_beam.dataframe.convert, apache_beam.typehints.arrow_type_compatibility
from apache_beam.typehints.batch import BATCH_CONVERTER_REGISTRY

def state():
    modules = [module for name, module in list(sys.modules.items()) if name.startswith("apache_beam")]
    classes = [each for module in modules for each in vars(module).values() if isinstance(each, type)]
    found = {(id(owner), name): value for owner in modules + classes for name, value in vars(owner).items()}
    return {key: value for key, value in found.items() if callable(value)} | BATCH_CONVERTER_REGISTRY

before = state()
import beamsum.transforms
after = state()
assert len(before) > 1000 and "beamsum.pipelines" not in sys.modules
sys.exit(", ".join(str(key) for key, value in before.items() if after[key] is not value) or 0)
"""


def test_importing_the_transforms_replaces_nothing_of_beams():
    result = subprocess.run([sys.executable, "-P", "-c", UNCHANGED_BY_IMPORT], capture_output=True, text=True)
    assert result.returncode == 0, result.stderr


def test_a_partition_before_the_writer_keeps_the_manifest_whole(new_pipeline, tmp_path):
    with new_pipeline() as p:
        rows = p | ReadDocuments(NIGHT, since="2000-01-01") | Summarize(max_words=20)
        assert type(rows) is beam.PCollection
        _, kept = rows | beam.Partition(lambda row, count: 1, 2)
        _ = kept | WriteSummaries(tmp_path / "out")
    manifest = json.loads((tmp_path / "out/_manifest.json").read_text())
    assert (manifest["options"]["max_words"], manifest["counts"]["summaries"]) == (20, 12)
    assert [each["path"] for each in manifest["inputs"]] == [str(NIGHT)]


def test_a_digests_state_reaches_the_writer_through_partitions_and_joins(new_pipeline, tmp_path):
    with new_pipeline() as p:
        halves = p | ReadDocuments(NIGHT) | Digest() | beam.Partition(lambda story, count: story.rank % 2, 2)
        _ = tuple(halves) | beam.Flatten() | WriteDigest(tmp_path / "out")
    night = Night(tmp_path / "out")
    assert len(night.rows) == 6 and len(night.table("state")) == 12 + 6


def test_this_beam_has_every_hook():
    assert _engine.can_listen_on_loopback() and _shuffles_on_disk.fits_this_beam()
    assert hasattr(core, "get_function_args_defaults")


def test_shuffles_stay_in_memory_where_beam_has_other_buffers(beamsum, tmp_path, monkeypatch):
    monkeypatch.setattr(_shuffles_on_disk, "GroupingBuffer", type("Other", (), {}))
    monkeypatch.setattr(_shuffles_on_disk, "shuffles_on_disk", None)
    result = beamsum("summarize", "--input", NIGHT, "--group-by", "group", "--output", tmp_path / "out")
    assert result.status == 0 and "cannot keep shuffles on disk" in result.stderr


def test_workers_are_refused_where_their_ports_might_be_open(beamsum, tmp_path, monkeypatch):
    monkeypatch.setattr(worker_handlers.GrpcServer, "__init__", lambda self: None)
    flags = "summarize", "--input", NIGHT, "--output", tmp_path / "out"
    refused = beamsum(*flags, "--workers", 2)
    assert refused.status == 1 and "Leave out --workers" in refused.stderr
    assert beamsum(*flags).status == 0


@pytest.mark.parametrize("fault", ["missing", "too old"])
def test_what_needs_the_extra_web_names_it_and_rejects_nothing(beamsum, save, tmp_path, monkeypatch, fault):
    def version(name):
        if name == "trafilatura" and fault == "missing":
            raise PackageNotFoundError(name)
        return "1.11.0" if name == "trafilatura" else "99"

    monkeypatch.setattr(_errors, "version", version)
    monkeypatch.setattr(_errors, "_is_installed", _errors._is_installed.__wrapped__)
    page, archive = save(b"<html><p>The ferry stopped.</p></html>", "a.html"), save(b"WARC/1.0\r\n", "a.warc")
    for flags in (
        ["digest", "--input", NIGHT, page],
        ["digest", "--input", NIGHT, archive],
        ["fetch", "--feeds", save(b"", "feeds.txt")],
    ):
        result = beamsum(*flags, "--output", tmp_path / "out")
        assert result.status == 1 and result.stderr.endswith(
            "needs the extra `web`: pip install 'beamsum[web]'\n"
        )
    assert beamsum("digest", "--input", NIGHT, "--output", tmp_path / "out").status == 0


def test_the_library_and_a_digest_import_nothing_of_the_extra_web(tmp_path):
    check = (
        "import sys; sys.modules.update(dict.fromkeys(['lxml', 'protego', 'trafilatura', 'warcio'])); "
        "from beamsum.pipelines import main; sys.exit(main(sys.argv[1:]))"
    )
    command = [sys.executable, "-P", "-c", check, "digest", "--input", NIGHT, "--output", tmp_path / "out"]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
