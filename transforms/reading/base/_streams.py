"""A file's content, unpacked if it is compressed."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from typing import BinaryIO

from w3lib.encoding import read_bom

from beamsum.core.inputs import DataError
from beamsum.transforms.reading.base._codecs import CORRUPTION, Unpacked, codec_of
from beamsum.transforms.storage import explained, one_line, open_file, shown

_BYTES_SAMPLED = 1 << 23
_BUFFER = 1 << 16


class DamagedStream(DataError):
    """A streamed file is cut short or corrupt. Its first `sound_bytes` stored bytes are not affected."""

    sound_bytes = 0


@contextmanager
def open_content(path: str, *, checked: bool = False) -> Iterator[tuple[BinaryIO, io.BufferedReader]]:
    """Opens a file's content and its stored bytes, which are one object unless it is compressed.

    Corrupt data unpacks to wrong text long before a checksum shows it. So a caller that keeps what it read
    before an error must ask for `checked`, which unpacks the file twice and gives none of that text.
    """
    with explained("read", path), open_file(path) as stored:
        codec = codec_of(stored)
        if codec is None:
            yield stored, stored
            return
        unpacked = Unpacked(stored, codec, _find_corruption(stored, codec) if checked else None)
        try:
            yield io.BufferedReader(unpacked, _BUFFER), stored
        except (EOFError, *CORRUPTION) as error:
            damage = DamagedStream(f"{shown(path)}: truncated or damaged {codec} data ({one_line(error)})")
            damage.sound_bytes = stored.tell() if isinstance(error, EOFError) else unpacked.members_end
            raise damage from error


def _find_corruption(stored: io.BufferedReader, codec: str) -> tuple[int, Exception] | None:
    """Gives the number of sound members before a corrupt one, with its error."""
    unpacked = Unpacked(stored, codec)
    try:
        while unpacked.read(_BUFFER):
            pass
    except EOFError:
        pass  # all that comes before a cut is sound
    except CORRUPTION as error:
        return unpacked.members, error
    finally:
        stored.seek(0)
    return None


def estimate_count(path: str, size: int, *marks: bytes) -> float:
    """Estimates how often the marks occur in a file of `size` stored bytes, from its first megabytes."""
    with open_content(path) as (content, stored):
        sample = content.read(_BYTES_SAMPLED)
        share_read = max(stored.tell(), 1) / max(size, 1)
    return sum(map(sample.count, marks)) / share_read


def encoding_of(data: bytes, otherwise: str) -> str:
    """Names the encoding that a byte order mark declares, as in Excel's and Notepad's Unicode text."""
    return read_bom(data)[0] or otherwise


def not_in_encoding(encoding: str) -> str:
    """Words the message for text that is not in the expected encoding."""
    return f"the text is not {encoding.upper()}; name its encoding with --encoding, such as utf-16 or cp1252"
