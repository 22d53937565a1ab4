"""Gets the pages of queued entries, and puts their text in the place of the teasers."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from functools import partial
from multiprocessing.pool import ThreadPool
from threading import Lock
from urllib.parse import urljoin

from beamsum.core.inputs import BadRecord, host_of, page_record
from beamsum.core.news import is_stub, lead_article
from beamsum.core.summary import Options, split_document
from beamsum.pipelines.fetching._addresses import Reach, origin_of
from beamsum.pipelines.fetching._client import Answer, Client
from beamsum.pipelines.fetching._entries import add_page
from beamsum.pipelines.fetching._errors import FetchError
from beamsum.pipelines.fetching._manners import Manners, NotNow
from beamsum.pipelines.fetching._poll import THREADS
from beamsum.pipelines.fetching._state import Queued, Record, State
from beamsum.schemas import Document

_MOST_TRIES = 3
_LARGEST_PAGE = 5_000_000  # bytes, unpacked
_ACCEPT = {"Accept": "text/html, application/xhtml+xml, */*;q=0.1"}
_ONE_AT_A_TIME = Lock()  # parsing gains nothing from threads, and a large page takes much memory


@dataclass
class _Page:
    """A wanted page, the reach of a feed that links to it, and the entries that do."""

    address: str
    reach: Reach
    entries: list[Queued] = field(default_factory=list)


def get_pages(reaches: dict[str, Reach], state: State, client: Client) -> Counter[str | None]:
    """Tries each wanted page once, the newest first. Counts why teasers stay, and the others under None."""
    by_host: defaultdict[str | None, list[_Page]] = defaultdict(list)
    for page in _wanted_pages(reaches, state):
        by_host[host_of(page.address)].append(page)
    manners = Manners(client, state.sites)

    def try_all(pages: list[_Page]) -> list[str | None]:
        return [cause for page in pages for cause in _try(page, client, manners)]

    with ThreadPool(THREADS) as pool:
        return Counter(cause for causes in pool.imap(try_all, by_host.values()) for cause in causes)


def _wanted_pages(reaches: dict[str, Reach], state: State) -> list[_Page]:
    queue = [(one, reach) for key, reach in reaches.items() for one in state.feeds[key].queue.values()]
    queue.sort(key=lambda pair: (not pair[0].is_saved, pair[0].record["published"] or ""), reverse=True)
    pages: dict[tuple[object, ...], _Page] = {}
    for queued, reach in queue:
        if queued.wants_page:
            address = _page_address(queued.record["url"], reach)
            # Feeds that have the same rights share one request.
            key = address, origin_of(reach.listed), reach.listed.auth, reach.reached
            pages.setdefault(key, _Page(address, reach)).entries.append(queued)
    return list(pages.values())


def _page_address(link: str, reach: Reach) -> str:
    """A link is saved as a relative one where it would otherwise show part of the feed's address."""
    try:
        return urljoin((reach.served or reach.listed).url, link)
    except ValueError:
        return link


def _try(page: _Page, client: Client, manners: Manners) -> list[str | None]:
    """Gives for each entry the reason why its teaser stays, or None if it is replaced."""
    turn = partial(manners.turn, reach=page.reach)
    try:
        answer = client.get(page.address, page.reach, _LARGEST_PAGE, _ACCEPT, turn)
    except NotNow:
        return ["the site's turn comes in a later run"] * len(page.entries)
    except FetchError as error:
        return [_keep_teaser(queued, error) for queued in page.entries]
    return [_replace_teaser(queued, answer) for queued in page.entries]


def _replace_teaser(queued: Queued, answer: Answer) -> str | None:
    try:
        add_page(queued, _article(answer, queued.record))
    except FetchError as error:
        return _keep_teaser(queued, error)
    queued.wants_page = False
    return None


def _keep_teaser(queued: Queued, error: FetchError) -> str:
    queued.failures += 1
    queued.wants_page = error.is_temporary and queued.failures < _MOST_TRIES
    return str(error)


def _article(answer: Answer, entry: Record) -> Record:
    """Reads a page, and raises `FetchError` unless it is better than the entry."""
    try:
        with _ONE_AT_A_TIME:
            page = page_record(answer.data, answer.url.url, answer.headers.get("Content-Type"))
            document = Document(entry["id"], page["text"], title=entry["title"])
            is_paywall = is_stub(lead_article(split_document(document, Options())))
    except BadRecord as error:
        raise FetchError("the page has no readable text") from error
    except Exception as error:  # whatever one page holds, the entries must be saved
        raise FetchError(f"the page could not be parsed: {type(error).__name__}") from error
    if is_paywall:
        raise FetchError("the page is a paywall or the like")
    if len(page["text"]) <= len(entry["text"]):
        raise FetchError("the page has no more text than the feed")
    return page
