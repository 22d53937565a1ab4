"""The ports of `--workers`, as the kernel lists them while a pipeline runs."""

import ipaddress
import json
import os
import struct
from pathlib import Path

import apache_beam as beam
import pytest

from beamsum.pipelines._runner import pipeline_options

LISTENING = "0A"


def address_of(hexadecimal):
    words = [int(hexadecimal[start : start + 8], 16) for start in range(0, len(hexadecimal), 8)]
    address = ipaddress.ip_address(struct.pack(f"={len(words)}I", *words))
    return getattr(address, "ipv4_mapped", None) or address


@pytest.mark.skipif(not os.path.exists("/proc/net/tcp"), reason="reads Linux's table of sockets")
def test_the_command_and_its_workers_listen_on_loopback_only(tmp_path):
    command, found = os.getpid(), tmp_path / "found.json"

    def note_listening_sockets(_):  # in a worker
        links = [link for process in (command, os.getpid()) for link in Path(f"/proc/{process}/fd").iterdir()]
        ours = {os.path.basename(os.path.realpath(link)) for link in links}
        tables = [table for table in (Path("/proc/net/tcp"), Path("/proc/net/tcp6")) if table.exists()]
        rows = [line.split() for table in tables for line in table.read_text().splitlines()[1:]]
        found.write_text(
            json.dumps([row[1] for row in rows if row[3] == LISTENING and f"socket:[{row[9]}]" in ours])
        )

    with beam.Pipeline(options=pipeline_options([], workers=2)) as pipeline:
        _ = pipeline | beam.Impulse() | beam.Map(note_listening_sockets)
    sockets = [socket.split(":") for socket in json.loads(found.read_text())]
    assert len({port for _, port in sockets}) >= 5  # control, data, state, and the logs
    assert [address for address, _ in sockets if not address_of(address).is_loopback] == []
