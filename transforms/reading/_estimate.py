"""About how many records the input has, from a sample, for a progress bar."""

from beamsum.transforms.reading._parquet import open_parquet
from beamsum.transforms.reading._parts import InputFile
from beamsum.transforms.reading._streams import open_content

_FILES_SAMPLED = 8
_BYTES_SAMPLED = 1 << 23
_ENTRY_MARKS = (b"</item>", b"</entry>", b'"date_published"')


def estimate_records(files: list[InputFile]) -> int:
    sample = files[:: len(files) // _FILES_SAMPLED + 1]
    per_byte = sum(map(_records_in, sample)) / max(sum(file.size for file in sample), 1)
    return round(per_byte * sum(file.size for file in files))


def _records_in(file: InputFile) -> float:
    with open_content(file.path) as (content, stored):
        head = content.read(_BYTES_SAMPLED)
        share_read = max(stored.tell(), 1) / max(file.size, 1)
    if head.startswith(b"PAR1"):
        with open_parquet(file.path) as parquet:
            return float(parquet.metadata.num_rows)
    return (sum(map(head.count, _ENTRY_MARKS)) or head.count(b"\n")) / share_read
