"""How sites are treated when pages are fetched: robots.txt, Retry-After, pauses and a limit for each run."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from threading import Lock

from protego import Protego
from urllib3.util import Url

from beamsum.pipelines.fetching._addresses import Reach, is_this_machine, origin_of
from beamsum.pipelines.fetching._client import AGENT, Client
from beamsum.pipelines.fetching._errors import FetchError

_PAUSE = 1.0  # seconds between requests to a host, unless its robots.txt asks for more
_MOST_REQUESTS = 100  # to one host in one run
_MOST_FAILURES = 5  # temporary ones in a row, after which a host is left alone until the next run
_SECONDS_FOR_PAGES = 600  # so that a run ends well before the next
_LARGEST_ROBOTS = 2_000_000  # bytes


class NotNow(Exception):
    """The page has to wait for a later run. That is not a failure."""


@dataclass
class _Host:
    lock: Lock = field(default_factory=Lock)
    requests: int = 0
    failures: int = 0
    last_request: float | None = None


class Manners:
    """Gives one run's requests their turns. It adds to `retry_at`, which has a time for each site."""

    def __init__(self, client: Client, retry_at: dict[str, float]) -> None:
        self._client = client
        self._retry_at = retry_at
        self._deadline = time.monotonic() + _SECONDS_FOR_PAGES
        self._hosts: dict[str | None, _Host] = {}
        self._robots: dict[tuple[object, ...], Protego | FetchError] = {}

    @contextmanager
    def turn(self, url: Url, reach: Reach) -> Iterator[None]:
        """Waits until a request may be made, and holds others back. Raises `NotNow` or `FetchError`."""
        host, origin = self._hosts.setdefault(url.host, _Host()), origin_of(url)
        with host.lock:
            is_spent = host.requests >= _MOST_REQUESTS or host.failures >= _MOST_FAILURES
            if is_spent or self._retry_at.get(origin, 0) > time.time() or time.monotonic() > self._deadline:
                raise NotNow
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
                raise NotNow
            time.sleep(max(host.last_request + seconds - time.monotonic(), 0))

    def _robots_of(self, origin: str, reach: Reach) -> Protego:
        key = origin, reach.listed.host, reach.reached  # what may be reached depends on the feed
        if key not in self._robots:
            self._robots[key] = self._get_robots(origin, reach)
        robots = self._robots[key]
        if isinstance(robots, FetchError):
            raise robots
        return robots

    def _get_robots(self, origin: str, reach: Reach) -> Protego | FetchError:
        """Follows RFC 9309: a missing file allows everything, and one that cannot be reached nothing."""
        try:
            data = self._client.get(f"{origin}/robots.txt", reach, _LARGEST_ROBOTS, {}).data
        except FetchError as error:
            if error.is_temporary:
                return FetchError(f"{error}, for robots.txt", is_temporary=True, retry_at=error.retry_at)
            data = b""
        return Protego.parse(data.decode("utf-8-sig", errors="replace"))
