"""The real command, stopped by signals and by a full disk."""

import json
import multiprocessing
import os
import signal
import sys

import pytest

from beamsum.pipelines import main
from beamsum.transforms import storage
from beamsum.transforms.storage._files import LocalDisk
from beamsum.transforms.writing import OutputFolder
from beamsum.transforms.writing._shards import Shard


@pytest.fixture
def command(tmp_path):
    records = [
        {"id": name, "text": f"The {name} ferry stopped. Buses ran instead."} for name in ("north", "south")
    ]
    (tmp_path / "new.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))
    paths = ["--input", str(tmp_path / "new.jsonl"), "--output", str(tmp_path / "out")]
    return ["summarize", *paths, "--language", "en", "--overwrite"]


def groups(tmp_path):
    folder = OutputFolder(tmp_path / "out")
    return sorted(row["group"] for row in folder.rows("summaries")) if folder.is_finished() else None


def run_and_signal(command, log, number, moment):
    """In a process of its own: the command, which gets a real signal at a chosen moment."""
    os.dup2(os.open(log, os.O_WRONLY | os.O_CREAT | os.O_TRUNC), 2)
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell's background jobs start without it
    owner, name, calls = {"writing": (Shard, "add", 2), "swapping": (LocalDisk, "move", 3)}[moment]
    original, seen = getattr(owner, name), []

    def step(*arguments):
        seen.append(name)
        if len(seen) == calls:
            os.kill(os.getpid(), number)
        return original(*arguments)

    setattr(owner, name, step)
    sys.exit(main(command))


def test_signals_leave_the_old_result_or_no_manifest(tmp_path, command, beamsum):
    assert beamsum(*command, "--id-field", "text").status == 0
    old, log = groups(tmp_path), tmp_path / "log"
    processes = multiprocessing.get_context("forkserver")
    processes.set_forkserver_preload(["beamsum.pipelines._job"])
    for number, moment, status, left in (
        (signal.SIGINT, "writing", 130, old),
        (signal.SIGKILL, "writing", -9, old),
        (signal.SIGKILL, "swapping", -9, None),
    ):
        process = processes.Process(target=run_and_signal, args=(command, log, number, moment))
        process.start()
        process.join(120)
        assert (process.exitcode, groups(tmp_path)) == (status, left), log.read_text()
        assert log.read_text() == ("beamsum summarize: interrupted\n" if number == signal.SIGINT else "")

    assert beamsum(*command).status == 0
    assert groups(tmp_path) == ["north", "south"]
    assert sorted(os.listdir(tmp_path / "out")) == ["_manifest.json", "rejects", "summaries"]


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
def test_a_full_disk(tmp_path, command, beamsum, monkeypatch):
    assert beamsum(*command, "--id-field", "text").status == 0
    old, create = groups(tmp_path), storage.create_file
    for full_at, format, left in ((1, "parquet", old), (3, "jsonl", None)):  # a shard, and the manifest
        streams = []

        def create_until_full(path, streams=streams, full_at=full_at):
            streams.append(open("/dev/full", "wb") if len(streams) + 1 >= full_at else create(path))  # noqa: SIM115
            return streams[-1]

        with monkeypatch.context() as patch:
            for module in (storage, storage._files):
                patch.setattr(module, "create_file", create_until_full)
            result = beamsum(*command, "--format", format)
        assert (result.status, groups(tmp_path)) == (1, left)
        [message] = result.stderr.splitlines()
        assert f"cannot write {tmp_path / 'out'}" in message and message.endswith("No space left on device")
        assert all(stream.closed for stream in streams)

    assert beamsum(*command).status == 0
    assert groups(tmp_path) == ["north", "south"]
