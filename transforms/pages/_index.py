"""The index of a folder of nights, and the addresses that stay the same from night to night."""

from dataclasses import dataclass
from urllib.parse import quote
from xml.dom import minidom

from beamsum.core.inputs import hosts_only
from beamsum.transforms.pages._digest import FRONT_PAGE
from beamsum.transforms.pages._render import render

INDEX_FILES = INDEX, LATEST_PAGE, LATEST_FEED = "index.html", "latest.html", "latest.atom"
# In each of those files, which tells it from a file of the user's own.
INDEX_MARK = "beamsum replaces this file with each night"


@dataclass
class IndexedNight:
    """`headlines` has the `headline`, `language` and `group` of its first stories, if it recorded them."""

    folder: str
    time: str | None
    stories: int
    headlines: list[dict[str, str]]

    @property
    def link(self) -> str:
        return f"{quote(self.folder, safe='', errors='surrogateescape')}/{FRONT_PAGE}"


def index_files(title: str, nights: list[IndexedNight], feeds: list[bytes]) -> list[tuple[str, bytes]]:
    """Each file's name and content. The nights and the Atom `feeds` of the last few come latest first."""
    values = {"title": title, "nights": nights, "mark": INDEX_MARK}
    return [
        (INDEX, render(INDEX, **values)),
        (LATEST_PAGE, render(LATEST_PAGE, **values)),
        (LATEST_FEED, _one_feed(feeds)),
    ]


def _one_feed(feeds: list[bytes]) -> bytes:
    """The latest feed with the entries of the others too, so that a reader who was away misses no night."""
    latest, *older = map(minidom.parseString, feeds)
    (root,) = latest.getElementsByTagName("feed")
    latest.insertBefore(latest.createComment(INDEX_MARK), root)
    for feed in older:
        for entry in feed.getElementsByTagName("entry"):
            root.appendChild(entry)
    for entry in root.getElementsByTagName("entry"):
        if not entry.getElementsByTagName("category"):
            _name_feeds_by_host(entry)
    return latest.toxml("utf-8")


def _name_feeds_by_host(note: minidom.Element) -> None:
    """An older night's note on missing input has the whole address of each feed that failed."""
    for content in note.getElementsByTagName("content"):
        for text in content.childNodes:
            if isinstance(text, minidom.Text):
                text.data = hosts_only(text.data)
