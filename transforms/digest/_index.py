"""Keeps the index of a folder of nights, at a cost that does not grow with the nights' contents.

A catalogue has what the index knows of each edition, so only one whose manifest has changed is read. It is
written last, and every step before it may be repeated.
"""

import html
import json
import posixpath
import re
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import asdict, replace
from typing import Any
from urllib.parse import unquote

from beamsum.core.inputs import BusyDataError, DataError, content_id, from_dict, without_credentials
from beamsum.schemas import Story
from beamsum.transforms import storage
from beamsum.transforms.digest._previous import open_run, time_order
from beamsum.transforms.pages import (
    FEED,
    FILES_PER_VOCABULARY,
    FRONT_PAGE,
    INDEX,
    INDEX_MARK,
    SEARCH_FOLDER,
    Indexed,
    Site,
    as_script,
    card_of,
    from_script,
    index_names,
    page_name,
    page_of,
    rank_of,
    searchable,
    updated_vocabulary,
    with_neighbours,
    without_links_to,
    words_of,
)
from beamsum.transforms.writing import MANIFEST, STAGING, NewerDataError, OutputFolder

_CATALOGUE, _CATALOGUE_VERSION = "_beamsum_index.json", 1
_CLAIM = "_beamsum_index_claim"
_PATIENCE = 120  # seconds to wait for another run that is at the index

_RECENT_NIGHTS = 7  # in the feeds, and with their headlines on the sections' pages
_IN_FULL = re.compile(r'<article id="([^"]*)"')


def has_index(folder: str) -> bool:
    return _is_ours(storage.join(folder, INDEX))


def _is_ours(path: str) -> bool:
    return storage.is_file(path) and INDEX_MARK.encode() in storage.read_bytes(path)


def check_index(folder: str, sections: Iterable[str]) -> None:
    """Refuses to replace a file of the user's own in a folder of nights."""
    for path in (storage.join(folder, name) for name in index_names(sections)):
        if storage.is_file(path) and not _is_ours(path):
            raise DataError(
                f"{path} was not written by beamsum, and is in the index's way; move it elsewhere"
            )


def update_index(edition: OutputFolder, nights: str | None = None) -> None:
    """Adds a finished edition to the index in the folder of `nights`, by default the one above it."""
    folder = OutputFolder(nights or posixpath.dirname(edition.path))
    with _claimed(folder):
        _Index(folder, edition).update()
    storage.delete_folder_if_empty(edition.locate(STAGING))


@contextmanager
def _claimed(folder: OutputFolder) -> Iterator[None]:
    deadline = time.monotonic() + _PATIENCE
    with ExitStack() as held:
        while True:
            try:
                held.enter_context(folder.claimed(_CLAIM))
                break
            except BusyDataError:
                if time.monotonic() > deadline:
                    raise
                time.sleep(1)
        yield


class _Index:
    """One update. Every name is relative to the folder of nights."""

    def __init__(self, folder: OutputFolder, edition: OutputFolder) -> None:
        self._folder, self._drafts = folder, edition.locate(STAGING)
        self._own = posixpath.relpath(f"/{edition.path}", f"/{folder.path}")
        self._known, self._vocabularies = self._read_catalogue()

    def update(self) -> None:
        editions = sorted(self._editions(), key=lambda each: time_order(each.time, each.number, each.folder))
        nights = [each for each in reversed(editions) if not each.is_roundup]
        roundups = [each for each in reversed(editions) if each.is_roundup]
        if not nights:
            return
        check_index(self._folder.path, _sections(nights))
        self._update_search(nights)
        self._update_links(nights, roundups)
        recent = nights[:_RECENT_NIGHTS]
        site = Site(
            nights,
            roundups,
            vocabularies={
                number: f"{_vocabulary(number)}?{own}" for number, own in self._vocabularies.items()
            },
            latest_page=self._read(f"{nights[0].folder}/{FRONT_PAGE}"),
            feeds=[feed for night in recent if (feed := self._read(f"{night.folder}/{FEED}"))],
            recent={night.folder: self._in_sections(night) for night in recent if night.sections},
        )
        for name, content in site.files():
            self._write(name, content)
        stale = set(index_names(_sections(self._known.values()))) - set(index_names(_sections(nights)))
        storage.delete_files(list(filter(_is_ours, map(self._path, stale))))
        listed = [asdict(each) for each in nights + roundups]
        catalogue = {"version": _CATALOGUE_VERSION, "editions": listed, "vocabularies": self._vocabularies}
        self._write(_CATALOGUE, json.dumps(catalogue).encode())

    def _read_catalogue(self) -> tuple[dict[str, Indexed], dict[int, str]]:
        """The editions, and a hash of each vocabulary. Without a sound catalogue, all is read again."""
        with suppress(ValueError, TypeError, KeyError):
            found = json.loads(self._read(_CATALOGUE))
            if found["version"] == _CATALOGUE_VERSION:
                editions = {each["folder"]: Indexed(**each) for each in found["editions"]}
                return editions, {int(number): own for number, own in found["vocabularies"].items()}
        return {}, {}

    def _editions(self) -> Iterator[Indexed]:
        """Those in the folder, and the roundups elsewhere that have joined the index."""
        inside = storage.list_folders(self._folder.path)
        outside = {name for name in (*self._known, self._own) if "/" in name}
        changed = storage.times_changed([self._path(f"{name}/{MANIFEST}") for name in inside])
        for name in outside:  # one by one, lest a store list all that lies between them
            changed |= storage.times_changed([self._path(f"{name}/{MANIFEST}")])
        for name in (*inside, *sorted(outside)):
            if (when := changed.get(self._path(f"{name}/{MANIFEST}"))) is None:
                continue
            if name != self._own and name in self._known and self._known[name].changed == when:
                yield replace(self._known[name])
            elif (edition := self._open(name)) and (edition.is_roundup or name not in outside):
                yield replace(edition, changed=when)

    def _open(self, name: str) -> Indexed | None:
        """None for a damaged folder, or one of another command."""
        folder = OutputFolder(self._path(name))
        try:
            manifest = folder.read_manifest(MANIFEST)
            run = open_run(folder)
        except NewerDataError:
            raise
        except DataError:
            return None
        recorded = manifest.details.get("edition")
        if run and not recorded:  # a night of an earlier release
            recorded = vars(run.night) | {
                "headlines": manifest.details.get("headlines", []),
                "sections": [(each["name"], 0) for each in manifest.options.get("sections", ())],
                "has_search": False,
            }
        title = manifest.options.get("page_title", "News digest")
        own = {"folder": name, "title": title, "stories": manifest.counts.get("summaries", 0)}
        return from_dict(Indexed, recorded | own | {"is_roundup": run is None}) if recorded else None

    def _update_search(self, nights: list[Indexed]) -> None:
        """Gives the files of each new night their slots, and enters their words in the vocabularies."""
        whole = set(storage.list_files(self._path(SEARCH_FOLDER)))
        for night in nights:
            own = [_vocabulary(slot // FILES_PER_VOCABULARY) for slot in night.slots]
            if not whole.issuperset(map(self._path, own if night.has_search else own + night.search_files)):
                night.slot = -1
        kept = {slot for night in nights if night.slot >= 0 for slot in night.slots}
        added, free = dict[int, str](), max(kept, default=-1) + 1
        for night in reversed([night for night in nights if night.slot < 0]):
            night.slot = free
            if not night.has_search:
                self._make_searchable(night)
            added |= dict(zip(night.slots, night.search_files, strict=True))
            free = night.slots.stop
        gone = {slot for night in self._known.values() for slot in night.slots} - kept
        for number in sorted({slot // FILES_PER_VOCABULARY for slot in gone | added.keys()}):
            slots = range(number * FILES_PER_VOCABULARY, (number + 1) * FILES_PER_VOCABULARY)
            self._update_vocabulary(
                number, kept.intersection(slots), {at: added[at] for at in slots if at in added}
            )
        wanted = [
            *map(_vocabulary, self._vocabularies),
            *(name for one in nights for name in one.search_files),
        ]
        storage.delete_files(sorted(whole - set(map(self._path, wanted))))

    def _update_vocabulary(self, number: int, kept: set[int], added: dict[int, str]) -> None:
        old = self._read_script(_vocabulary(number)) if kept else ""
        if old is None or not (kept or added):  # with no vocabulary, the page looks into each of its files
            self._vocabularies.pop(number, None)
            return
        words = {slot: words_of(self._read_script(name) or ()) for slot, name in added.items()}
        text = updated_vocabulary(old, kept, words)
        self._write(_vocabulary(number), as_script(text))
        self._vocabularies[number] = content_id(text)  # in its address, so that no cache gives an older one

    def _make_searchable(self, night: Indexed) -> None:
        """Writes the files that a night of an earlier release lacks, without changing its folder."""
        folder, pages = OutputFolder(self._path(night.folder)), dict[int, list[dict[str, Any]]]()
        front = self._read(f"{night.folder}/{FRONT_PAGE}").decode(errors="replace")
        in_front, totals = set(map(html.unescape, _IN_FULL.findall(front))), Counter[str]()
        with suppress(DataError):  # a damaged night must not fail a later one
            present = folder.sizes()
            stories = (from_dict(Story, without_credentials(row)) for row in folder.rows("summaries"))
            for story in sorted(stories, key=rank_of):
                number = page_of(story)
                page = number if story.group not in in_front and page_name(number) in present else 0
                pages.setdefault(number, []).append(searchable(story, card_of(story), page))
                totals.update(story.sections)
        night.searched, night.sections = list(pages), [(name, totals[name]) for name, _ in night.sections]
        for name, records in zip(night.search_files, pages.values(), strict=True):
            self._write(name, as_script(records))

    def _update_links(self, nights: list[Indexed], roundups: list[Indexed]) -> None:
        """Rewrites the few pages that lead to a night that is gone, or lack one that has come."""
        names: list[str | None] = [None, *(night.folder for night in nights), None]
        for night, after, before in zip(nights, names, names[2:], strict=False):
            if night.neighbours != [before, after]:
                night.neighbours = [before, after]
                self._mend(f"{night.folder}/{FRONT_PAGE}", with_neighbours, night)
        present = set(names)  # with None, which stands for a folder elsewhere
        for edition in nights + roundups:
            gone = [link for link in edition.linked if self._night_at(edition, link) not in present]
            for number in (0, *edition.searched) if gone else ():
                self._mend(f"{edition.folder}/{page_name(number)}", without_links_to, gone)
            edition.linked = [link for link in edition.linked if link not in gone]

    def _mend(self, name: str, mend: Callable[[bytes, Any], bytes], argument: Any) -> None:
        if (page := self._read(name)) and (mended := mend(page, argument)) != page:
            self._write(name, mended)

    def _night_at(self, edition: Indexed, link: str) -> str | None:
        """The name of the folder that an edition's link leads to, if it is in the folder of nights."""
        parent, name = posixpath.split(
            self._path(f"{edition.folder}/{unquote(link, errors='surrogateescape')}")
        )
        return name if name and parent == self._folder.path else None

    def _in_sections(self, night: Indexed) -> list[dict[str, Any]]:
        stories = (story for name in night.search_files for story in self._read_script(name) or ())
        return [story for story in stories if "sections" in story]

    def _path(self, name: str) -> str:
        """Without `..`, which an object store would take for a name."""
        store, separator, path = self._folder.path.rpartition("://")
        return store + separator + posixpath.normpath(storage.join(path, name))

    def _read(self, name: str) -> bytes:
        """A file that was deleted is empty, since it must not fail a later night."""
        return storage.read_bytes(self._path(name)) if storage.is_file(self._path(name)) else b""

    def _read_script(self, name: str) -> Any:
        return from_script(self._read(name))

    def _write(self, name: str, content: bytes) -> None:
        storage.replace_file(self._path(name), content, self._drafts)


def _sections(editions: Iterable[Indexed]) -> set[str]:
    return {name for each in editions if not each.is_roundup for name, _ in each.sections}


def _vocabulary(number: int) -> str:
    return f"{SEARCH_FOLDER}/words-{number}.js"
