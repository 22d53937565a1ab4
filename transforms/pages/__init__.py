"""Pages for people: an edition in its several forms, the index of nights, and the report of any run."""

from beamsum.transforms.pages._digest import FEED, FRONT_PAGE, front_files, stories_page
from beamsum.transforms.pages._edition import (
    LISTED,
    Best,
    EarlierNight,
    Edition,
    Front,
    lay_out,
    page_of,
    rank_of,
)
from beamsum.transforms.pages._index import INDEX, INDEX_FILES, INDEX_MARK, IndexedNight, index_files
from beamsum.transforms.pages._mail import Envelope
from beamsum.transforms.pages._report import report_page

__all__ = [
    "FEED",
    "FRONT_PAGE",
    "INDEX",
    "INDEX_FILES",
    "INDEX_MARK",
    "LISTED",
    "Best",
    "EarlierNight",
    "Edition",
    "Envelope",
    "Front",
    "IndexedNight",
    "front_files",
    "index_files",
    "lay_out",
    "page_of",
    "rank_of",
    "report_page",
    "stories_page",
]
