"""Pages for people: an edition in its several forms, the index of nights, and the report of any run."""

from beamsum.transforms.pages._card import card_of
from beamsum.transforms.pages._digest import Envelope, Paging, front_files, later_files
from beamsum.transforms.pages._edition import (
    FEED,
    FRONT_PAGE,
    LISTED,
    Best,
    EarlierNight,
    Edition,
    Front,
    address_on,
    lay_out,
    page_name,
    page_of,
    rank_of,
)
from beamsum.transforms.pages._render import PAGE_LANGUAGES, checked_language, language_for_readers
from beamsum.transforms.pages._report import report_page
from beamsum.transforms.pages._search import (
    FILES_PER_VOCABULARY,
    as_script,
    from_script,
    searchable,
    updated_vocabulary,
    words_of,
)
from beamsum.transforms.pages._site import (
    INDEX,
    INDEX_MARK,
    SEARCH_FOLDER,
    Indexed,
    Site,
    for_index,
    index_names,
    with_neighbours,
    without_links_to,
)
