"""About how many records the input has, for a progress bar."""

from beamsum.transforms.reading._choose import guess_format
from beamsum.transforms.reading.base import InputFile, read_head

_FILES_SAMPLED = 8


def estimate_records(files: list[InputFile]) -> int:
    """Estimates the records in all files from the records per byte in a few of them."""
    sample = files[:: len(files) // _FILES_SAMPLED + 1]
    records = sum(guess_format(read_head(file)).estimate(file) for file in sample)
    per_byte = records / max(sum(file.size for file in sample), 1)
    return round(per_byte * sum(file.size for file in files))
