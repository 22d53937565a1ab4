"""The files that span a folder of nights, and the links by which its nights' own pages are kept up to date.

In every page a user's text has its quotes and angle brackets escaped, so the patterns here meet only markup.
"""

import posixpath
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import quote
from xml.dom import minidom

from beamsum.core.inputs import content_id, hosts_only
from beamsum.transforms.pages._card import headline_of
from beamsum.transforms.pages._digest import urn
from beamsum.transforms.pages._edition import FRONT_PAGE, LISTED, Edition, Front, page_name
from beamsum.transforms.pages._render import cut_short, plain, render, words_in
from beamsum.transforms.pages._search import SEARCH_PAGE, search_file, search_page

INDEX, _LATEST_PAGE, _LATEST_FEED = "index.html", "latest.html", "latest.atom"
# In each of the index's pages and feeds, which tells it from a file of the user's own.
INDEX_MARK = "beamsum replaces this file with each night"
SEARCH_FOLDER = "beamsum-search"

_HEADLINES = 3  # of each night
_SIMPLE_NAME = re.compile(r"[A-Z][a-z0-9]*( [a-z0-9]+)*")  # no two of these give one file name
_SLUG, _HASH = 40, 8  # characters of a section's file name
_BETWEEN_NIGHTS = re.compile(rb'<nav id="nights".*?</nav>\n', re.DOTALL)
_RELATIVE_ADDRESS = re.compile(rb'( (?:href|action)=")(?!https?:)([^"#?]+)', re.IGNORECASE)


@dataclass
class Indexed:
    """What the index knows of a night or a roundup. `folder` is the way to it from the index."""

    folder: str
    title: str
    time: str | None
    number: int
    stories: int
    first_time: str | None = None
    is_roundup: bool = False
    language: str = "en"
    headlines: list[dict[str, Any]] = field(default_factory=list)  # of its first stories
    sections: list[tuple[str, int]] = field(default_factory=list)  # each with its number of stories
    searched: list[int] = field(default_factory=list)  # the numbers of its files for the search
    has_search: bool = True  # else it is of an earlier release, and the index has those files
    linked: list[str] = field(default_factory=list)  # the addresses of the nights that its timelines lead to
    changed: float = 0  # when its manifest did
    slot: int = -1  # that of its first file in the vocabularies
    neighbours: list[str | None] = field(default_factory=list)  # the nights that its front page leads to

    @property
    def address(self) -> str:
        return quote(self.folder, errors="surrogateescape")

    @property
    def slots(self) -> range:
        return range(self.slot, self.slot + len(self.searched))

    @property
    def search_files(self) -> list[str]:
        """Their paths from the index."""
        if self.has_search:
            return [f"{self.folder}/{search_file(number)}" for number in self.searched]
        return [f"{SEARCH_FOLDER}/{search_file(slot)}" for slot in self.slots]

    def label(self, language: str) -> str:
        return words_in(language).dates(self.first_time, self.time) or cut_short(plain(self.folder))


def for_index(front: Front, edition: Edition, searched: list[int]) -> dict[str, Any]:
    """The fields of `Indexed` that a manifest records, so that the index need not read any rows."""
    first = {story.group: headline_of(story) for story in front.top[:_HEADLINES]}
    return {
        "time": edition.night,
        "number": edition.number,
        "first_time": edition.first_night,
        "language": edition.language,
        "headlines": [
            {"group": id, "headline": one.text, "language": one.language, "notes": one.notes}
            for id, one in first.items()
        ],
        "sections": [(part.name, part.total) for part in front.sections],
        "searched": searched,
        "linked": [night.folder for night in edition.earlier if night.pages],
    }


def _section_file(name: str) -> str:
    """A section's page and feed in the index, without the extension. Any file system takes the name."""
    slug = "-".join(re.findall("[a-z0-9]+", name.lower()))[:_SLUG]
    is_simple = _SIMPLE_NAME.fullmatch(name) and len(name) <= _SLUG
    return f"section-{slug}" if is_simple else f"section-{slug}_{content_id(name)[:_HASH]}"


def index_names(sections: Iterable[str]) -> list[str]:
    """The index's pages and feeds, where its nights have these sections."""
    own = [f"{_section_file(name)}.{extension}" for name in sections for extension in ("html", "atom")]
    return [INDEX, _LATEST_PAGE, _LATEST_FEED, SEARCH_PAGE, *own]


@dataclass
class Site:
    """A folder of nights. Every list has the latest first."""

    nights: list[Indexed]
    roundups: list[Indexed]
    vocabularies: Mapping[int, str]  # each one's address, by its number
    latest_page: bytes
    feeds: list[bytes]  # of the last few nights
    recent: Mapping[str, list[dict[str, Any]]]  # their stories that are in any section, by folder

    def files(self) -> Iterator[tuple[str, bytes]]:
        latest = self.nights[0]
        language, title = latest.language, cut_short(words_in(latest.language).title(latest.title))
        sections = list(dict.fromkeys(name for night in self.nights for name, _ in night.sections))
        values: dict[str, Any] = {"title": title, "sections": sections, "mark": INDEX_MARK}
        for name in sections:
            page = render("section.html", language, **values, **self._section(name))
            yield f"{_section_file(name)}.html", page
        searched = [_for_search(night, language) for night in self.nights]
        yield SEARCH_PAGE, search_page(language, searched, self.vocabularies, edition=None, **values)
        yield _LATEST_PAGE, _at_the_index(self.latest_page, latest)
        if self.feeds:
            yield _LATEST_FEED, self._feed(title)
            yield from ((f"{_section_file(name)}.atom", self._feed(title, name)) for name in sections)
        yield INDEX, render(INDEX, language, site=self, section_file=_section_file, **values)

    def _section(self, name: str) -> dict[str, Any]:
        nights = []
        for night in self.nights:
            stories = [one for one in self.recent.get(night.folder, ()) if name in one["sections"]][:LISTED]
            for number, (own, total) in enumerate(night.sections, 1):
                if own == name and total:
                    link = f"{night.address}/{FRONT_PAGE}#section-{number}"
                    nights.append({"night": night, "link": link, "total": total, "stories": stories})
        return {"name": name, "file": _section_file(name), "nights": nights, "page_name": page_name}

    def _feed(self, title: str, section: str | None = None) -> bytes:
        """The latest feed with the others' entries too, so that a reader who was away misses no night."""
        latest, *older = map(minidom.parseString, self.feeds)
        (root,) = latest.getElementsByTagName("feed")
        latest.insertBefore(latest.createComment(INDEX_MARK), root)
        for entry in [entry for feed in older for entry in feed.getElementsByTagName("entry")]:
            root.appendChild(entry)
        for entry in root.getElementsByTagName("entry"):
            # A story's first category is its status, and the others are its sections.
            terms = [each.getAttribute("term") for each in entry.getElementsByTagName("category")]
            if not terms:
                _name_feeds_by_host(entry)
            elif section and plain(section) not in map(plain, terms[1:]):
                root.removeChild(entry)
        if section:
            own = {"id": urn("section", self.nights[0].title, section), "title": f"{title}: {section}"}
            for name, text in own.items():
                element = root.getElementsByTagName(name)[0]
                element.childNodes.clear()
                element.appendChild(latest.createTextNode(cut_short(plain(text))))
        return latest.toxml("utf-8")


def _for_search(night: Indexed, language: str) -> dict[str, Any]:
    return {
        "folder": night.address,
        "label": night.label(language),
        "sections": [name for name, total in night.sections if total],
        "files": [quote(path, errors="surrogateescape") for path in night.search_files],
        "slot": night.slot,
    }


def _name_feeds_by_host(note: minidom.Element) -> None:
    """An older night's note on missing input has the whole address of each feed that failed."""
    for content in note.getElementsByTagName("content"):
        for text in content.childNodes:
            if isinstance(text, minidom.Text):
                text.data = hosts_only(text.data)


def with_neighbours(page: bytes, night: Indexed, is_latest_page: bool = False) -> bytes:
    """A night's front page, leading to the nights that are now before and after it."""
    previous, next = (each and f"../{quote(each, errors='surrogateescape')}" for each in night.neighbours)
    values = {"previous": previous, "next": next, "index": "..", "is_latest_page": is_latest_page}
    return _BETWEEN_NIGHTS.sub(lambda _: render("nights.html", night.language, **values), page, count=1)


def without_links_to(page: bytes, folders: Iterable[str]) -> bytes:
    """A page with plain text in the place of each link into these folders."""
    gone = b"|".join(re.escape(folder.encode()) for folder in folders)
    return re.sub(rb'<a href="(?:%b)/[^"]*">(.*?)</a>' % gone, rb"\1", page)


def _at_the_index(page: bytes, night: Indexed) -> bytes:
    """A copy of a front page for the folder above it. A redirect would leave bookmarks on one night."""

    def moved(link: re.Match[bytes]) -> bytes:
        return link[1] + posixpath.normpath(night.address.encode() + b"/" + link[2])

    page = _RELATIVE_ADDRESS.sub(moved, with_neighbours(page, night, is_latest_page=True))
    return page + f"<!-- {INDEX_MARK} -->\n".encode()
