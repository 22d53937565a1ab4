"""The fields that Spark, Hive and pandas move out of the records and into folder names."""

from urllib.parse import unquote

from beamsum.transforms.storage import shown, with_slashes

_NULL = "__HIVE_DEFAULT_PARTITION__"


def partition_fields(path: str) -> dict[str, str | None]:
    """Reads the fields in a path: `news/desk=sport/part-0.parquet` gives `{"desk": "sport"}`."""
    pairs = (folder.partition("=") for folder in shown(with_slashes(path)).split("/")[:-1] if "=" in folder)
    return {unquote(name): None if value == _NULL else unquote(value) for name, _, value in pairs}
