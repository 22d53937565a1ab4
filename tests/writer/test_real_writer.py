"""`make test-writer`: a digest and a table, worded by a small real model behind llama.cpp on loopback.

The model is too small to write well. It proves the protocol, and gives the checks real work.
"""

import json
import socket
import subprocess
import time
from collections import Counter
from contextlib import suppress
from urllib.request import urlopen

import pytest
from digest_support import NEWS, Night, read_lines
from small_model import save_model

KEY = "invented-key"
NOTICES = [  # invented, and so short that the model can hardly cite the wrong line
    "The library will close early on Friday because of a power cut.",
    "Volunteers planted 400 oak trees along the old railway line.",
    "A seal pup was rescued from the harbour steps and taken to a sanctuary.",
]
NOT_THE_CHECKS = ("unreachable", "timeout", "rejected", "error", "malformed", "stopped")


@pytest.fixture(scope="module")
def flags(tmp_path_factory):
    save_model(model := tmp_path_factory.mktemp("model") / "small.gguf")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = ["llama-server", "--model", model, "--host", "127.0.0.1", "--port", str(port), "--api-key", KEY]
    command += ["--offline", "--parallel", "1", "--ctx-size", "4096", "--temp", "0"]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as server:
        while server.poll() is None:
            with suppress(OSError), urlopen(f"http://127.0.0.1:{port}/health"):
                break
            time.sleep(0.2)
        assert server.poll() is None
        limits = ["--writer-concurrency", 1, "--writer-timeout", 600, "--max-words", 60]
        yield ["--writer", f"http://127.0.0.1:{port}/v1", "--writer-model", "small", *limits]
        server.terminate()


def report(folder, capsys):
    counts = json.loads((folder / "_manifest.json").read_text())["counts"]
    own = Counter(
        {name: n for name, n in counts.items() if name.startswith(("written", "unwritten", "dropped"))}
    )
    with capsys.disabled():
        print(f"\n{dict(own)}")
    assert own and not any(own[f"unwritten_{reason}"] for reason in NOT_THE_CHECKS)


def test_a_wrong_key_is_reported(beamsum, flags, tmp_path, monkeypatch):
    monkeypatch.setenv("BEAMSUM_WRITER_KEY", "wrong")
    result = beamsum("digest", "--input", NEWS / "night-1.jsonl", "--output", tmp_path / "night", *flags)
    assert result.status == 2 and "refuses the key" in result.stderr


def test_a_digest(beamsum, flags, tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("BEAMSUM_WRITER_KEY", KEY)
    night = Night(tmp_path / "night")
    assert (
        beamsum(
            "digest", "--input", NEWS / "night-1.jsonl", "--output", night.folder, "--top", 3, *flags
        ).status
        == 0
    )
    report(night.folder, capsys)
    articles = {each["id"]: each for each in read_lines(NEWS / "night-1.jsonl")}
    for row in night.rows[:3]:
        assert row["summary"] and bool(row["written"]) != bool(row["unwritten"])
        for source in (
            one for each in (row["written"] or {}).get("sentences", ()) for one in each["sources"]
        ):
            whole = articles[source["doc_id"]]["title" if source["index"] < 0 else "text"]
            assert whole[source["start"] : source["end"]] == source["text"]


def test_a_table(beamsum, flags, tmp_path, monkeypatch, capsys, save):
    monkeypatch.setenv("BEAMSUM_WRITER_KEY", KEY)
    source = save("".join(json.dumps({"text": text}) + "\n" for text in NOTICES).encode())
    assert beamsum("enrich", "--input", source, "--output", tmp_path / "table", *flags).status == 0
    report(tmp_path / "table", capsys)
    rows = read_lines(*(tmp_path / "table").glob("*.jsonl"))
    assert len(rows) == 3 and all(row["summary"] for row in rows) and any(row["written"] for row in rows)
