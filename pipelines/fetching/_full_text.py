"""Gets the pages of queued entries for their text, with regard for robots.txt, Retry-After and pauses."""

import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from multiprocessing.pool import ThreadPool
from threading import Lock
from typing import NamedTuple
from urllib.parse import urljoin

from protego import Protego
from urllib3.util import Url

from beamsum.core.inputs import BadRecord, host_of, page_record
from beamsum.core.summary import Options, split_document
from beamsum.pipelines.fetching._addresses import FetchError, Reach, is_this_machine, origin_of
from beamsum.pipelines.fetching._client import AGENT, Answer, Client
from beamsum.pipelines.fetching._folder import Queued, Record, State
from beamsum.pipelines.fetching._poll import THREADS, add_page
from beamsum.schemas import Document

_PAUSE = 1.0  # seconds between requests to a host, unless its robots.txt asks for more
_MOST_REQUESTS = 100  # to one host in one run
_MOST_FAILURES = 5  # temporary ones in a row, after which a host is left alone until the next run
_SECONDS_FOR_PAGES = 600  # so that a run ends well before the next
_LARGEST_ROBOTS = 2_000_000  # bytes that are read. RFC 9309 asks for 500 KiB at least

_MOST_TRIES = 3
_LARGEST_PAGE = 5_000_000  # bytes, unpacked
_ACCEPT = {"Accept": "text/html, application/xhtml+xml, */*;q=0.1"}
_ONE_AT_A_TIME = Lock()  # parsing gains nothing from threads, and a large page takes much memory


class _NotNow(Exception):
    """The page has to wait for a later run. That is not a failure."""


@dataclass
class _Host:
    lock: Lock = field(default_factory=Lock)
    requests: int = 0
    failures: int = 0
    last_request: float | None = None


class _Manners:
    """Gives one run's requests their turns. It adds to `retry_at`, which has a time for each site."""

    def __init__(self, client: Client, retry_at: dict[str, float]) -> None:
        self._client = client
        self._retry_at = retry_at
        self._deadline = time.monotonic() + _SECONDS_FOR_PAGES
        self._hosts: dict[str | None, _Host] = {}
        self._robots: dict[tuple[object, ...], Protego | FetchError] = {}

    @contextmanager
    def turn(self, url: Url, reach: Reach) -> Iterator[None]:
        """Waits until a request may be made, and holds others back. Raises `_NotNow` or `FetchError`."""
        host, origin = self._hosts.setdefault(url.host, _Host()), origin_of(url)
        with host.lock:
            is_spent = host.requests >= _MOST_REQUESTS or host.failures >= _MOST_FAILURES
            if is_spent or self._retry_at.get(origin, 0) > time.time() or time.monotonic() > self._deadline:
                raise _NotNow
            try:
                robots = self._robots_of(origin, reach)
                if not robots.can_fetch(url.url, AGENT):
                    raise FetchError("robots.txt forbids it")
                self._pause(host, max(robots.crawl_delay(AGENT) or 0, 0 if is_this_machine(url) else _PAUSE))
                host.requests += 1
                yield
                host.failures = 0
            except FetchError as error:
                host.failures = host.failures + 1 if error.is_temporary else 0
                if error.retry_at:
                    self._retry_at[origin] = error.retry_at
                raise
            finally:
                host.last_request = time.monotonic() if host.requests else None

    def _pause(self, host: _Host, seconds: float) -> None:
        if host.last_request is not None:
            if host.last_request + seconds > self._deadline:
                raise _NotNow
            time.sleep(max(host.last_request + seconds - time.monotonic(), 0))

    def _robots_of(self, origin: str, reach: Reach) -> Protego:
        key = origin, reach.listed.host, reach.reached  # what may be reached depends on the feed
        if key not in self._robots:
            self._robots[key] = self._get_robots(origin, reach)
        if isinstance(robots := self._robots[key], FetchError):
            raise robots
        return robots

    def _get_robots(self, origin: str, reach: Reach) -> Protego | FetchError:
        """Follows RFC 9309: a missing file allows everything, and one that cannot be reached nothing."""
        try:
            data = self._client.get(f"{origin}/robots.txt", reach, _LARGEST_ROBOTS, {}, may_cut=True).data
        except FetchError as error:
            if error.is_temporary:
                return FetchError(f"{error}, for robots.txt", is_temporary=True, retry_at=error.retry_at)
            data = b""
        if len(data) > _LARGEST_ROBOTS:  # a rule that is cut short would mean another path
            data = data[: max(data.rfind(end, 0, _LARGEST_ROBOTS) for end in b"\r\n")]
        return Protego.parse(data.decode("utf-8-sig", errors="replace"))


class _Page(NamedTuple):
    """A wanted page, the reach of a feed that links to it, and the entries that do."""

    address: str
    reach: Reach
    entries: list[Queued]


def get_pages(reaches: dict[str, Reach], state: State, client: Client) -> Counter[str | None]:
    """Tries each wanted page once, the newest first. Counts why teasers stay, and the others under None."""
    by_host: defaultdict[str | None, list[_Page]] = defaultdict(list)
    for page in _wanted_pages(reaches, state):
        by_host[host_of(page.address)].append(page)
    manners = _Manners(client, state.sites)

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
            # A link is saved as a relative one where it would otherwise show part of the feed's address.
            address = queued.record["url"]
            with suppress(ValueError):
                address = urljoin((reach.served or reach.listed).url, address)
            # Feeds that have the same rights share one request.
            key = address, origin_of(reach.listed), reach.listed.auth, reach.reached
            pages.setdefault(key, _Page(address, reach, [])).entries.append(queued)
    return list(pages.values())


def _try(page: _Page, client: Client, manners: _Manners) -> list[str | None]:
    """Gives for each entry the reason why its teaser stays, or None if it is replaced."""
    turn = partial(manners.turn, reach=page.reach)
    try:
        answer = client.get(page.address, page.reach, _LARGEST_PAGE, _ACCEPT, turn)
    except _NotNow:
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
    from beamsum.core.news import is_stub, lead_article  # which a run with no pages need not wait for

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
