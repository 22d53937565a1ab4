"""A file's content, unpacked if it is compressed."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from typing import BinaryIO

import pyarrow as pa

from beamsum.core.records import DataError
from beamsum.transforms.storage import explained, one_line, open_file, shown

_BYTES_SAMPLED = 1 << 23
_CODECS = {b"\x1f\x8b": "gzip", b"BZh": "bz2", b"\x28\xb5\x2f\xfd": "zstd", b"\x50\x2a\x4d\x18": "zstd"}


def _codec_of(stored: io.BufferedReader) -> str | None:
    head = stored.peek(4)
    return next((codec for magic, codec in _CODECS.items() if head.startswith(magic)), None)


@contextmanager
def open_content(path: str) -> Iterator[tuple[BinaryIO, io.BufferedReader]]:
    """Opens a file's content and its stored bytes, which are one object unless it is compressed.

    Arrow unpacks it, because Beam's `CompressedFile` takes a truncated file for a whole one.
    """
    with explained("read", path), open_file(path) as stored:
        codec = _codec_of(stored)
        if codec is None:
            yield stored, stored
            return
        try:
            yield io.BufferedReader(pa.CompressedInputStream(stored, codec), 1 << 16), stored
        except (OSError, pa.ArrowException) as error:
            raise DataError(
                f"{shown(path)}: truncated or damaged {codec} data ({one_line(error)})"
            ) from error


def estimate_count(path: str, size: int, *marks: bytes) -> float:
    """Estimates how often the marks occur in a file of `size` stored bytes, from its first megabytes."""
    with open_content(path) as (content, stored):
        sample = content.read(_BYTES_SAMPLED)
        share_read = max(stored.tell(), 1) / max(size, 1)
    return sum(map(sample.count, marks)) / share_read


def not_in_encoding(encoding: str) -> str:
    """Words the message for text that is not in the expected encoding."""
    return f"the text is not {encoding.upper()}; name its encoding with --encoding, such as utf-16 or cp1252"
