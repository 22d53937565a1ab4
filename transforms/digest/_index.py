"""Keeps the index of a folder of nights."""

import posixpath
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from beamsum.core.inputs import DataError
from beamsum.transforms import storage
from beamsum.transforms.digest._previous import EarlierRun, history_of, in_time_order
from beamsum.transforms.pages import FEED, INDEX_FILES, INDEX_MARK, Front, IndexedNight, index_files
from beamsum.transforms.writing import MANIFEST, STAGING, OutputFolder

_HEADLINES = 3  # of each night
_NIGHTS_IN_FEED = 7


def check_index(night: OutputFolder) -> None:
    """Refuses to replace a file of the user's own beside a night's folder."""
    for path in (storage.join(posixpath.dirname(night.path), name) for name in INDEX_FILES):
        if storage.is_file(path) and INDEX_MARK.encode() not in storage.read_bytes(path):
            raise DataError(
                f"{path} was not written by beamsum, and is in the index's way; move it elsewhere"
            )


def headlines_for_index(front: Front) -> list[dict[str, Any]]:
    """What a night's manifest records for the index, which then need not read any rows."""
    first = front.shown[:_HEADLINES]
    return [{"group": one.group, "headline": one.headline, "language": one.language} for one in first]


def update_index(manifest_path: str, night: OutputFolder, title: str) -> str:
    """Lists the nights that are beside this finished one now. Passes the path of its manifest on."""
    check_index(night)
    parent = posixpath.dirname(night.path)
    runs = in_time_order(history_of(parent, None, None).runs)[::-1]
    for name, content in index_files(title, list(map(_indexed, runs)), list(_feeds(runs[:_NIGHTS_IN_FEED]))):
        storage.replace_file(storage.join(parent, name), content, night.locate(STAGING))
    storage.delete_folder_if_empty(night.locate(STAGING))
    return manifest_path


def _indexed(run: EarlierRun) -> IndexedNight:
    manifest = OutputFolder(run.path).read_manifest(MANIFEST)
    stories, headlines = manifest.counts.get("summaries", 0), manifest.details.get("headlines", [])
    return IndexedNight(posixpath.basename(run.path), run.night.time, stories, headlines)


def _feeds(runs: list[EarlierRun]) -> Iterator[bytes]:
    for run in runs:
        with suppress(DataError):  # a night whose feed was deleted must not fail a later one
            yield storage.read_bytes(storage.join(run.path, FEED))
