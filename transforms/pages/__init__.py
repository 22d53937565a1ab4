"""Pages for people: an edition in its several forms, the index of nights, and the report of any run."""

from beamsum.transforms.pages._card import headline_of
from beamsum.transforms.pages._digest import (
    FEED,
    FRONT_PAGE,
    INDEX,
    INDEX_FILES,
    INDEX_MARK,
    Envelope,
    IndexedNight,
    front_files,
    index_files,
    stories_page,
)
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
from beamsum.transforms.pages._report import report_page
