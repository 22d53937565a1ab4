"""Gets what is at an address: redirects, limits, and a few plain words for each way that it can fail."""

import socket
import ssl
import time
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from http import HTTPStatus
from importlib.metadata import version
from urllib.parse import urljoin

import urllib3
from urllib3.exceptions import DecodeError, HTTPError, InvalidHeader, ProxyError, SSLError
from urllib3.util import Url

from beamsum.pipelines.fetching._addresses import Reach, login_for, web_address
from beamsum.pipelines.fetching._connection import request
from beamsum.pipelines.fetching._errors import FetchError

AGENT = "beamsum"
_MOST_REDIRECTS = 5
_LONGEST_WAIT = 7 * 24 * 3600  # seconds, so that a mistaken Retry-After does not end a feed for good
_TEMPORARY = (HTTPStatus.REQUEST_TIMEOUT, HTTPStatus.TOO_MANY_REQUESTS)  # and all the server's own errors
_RECORDINGS = ("audio/", "video/", "image/")
_CAUSES: list[tuple[type[Exception], str]] = [
    (ProxyError, "the proxy failed"),
    (socket.gaierror, "its host name was not found"),
    (ConnectionRefusedError, "the connection was refused"),
    (ssl.SSLCertVerificationError, "its certificate is not trusted"),
    (SSLError, "the secure connection failed"),
    (DecodeError, "its compression is damaged"),
]

Turn = Callable[[Url], AbstractContextManager[object]]


@dataclass(frozen=True)
class Answer:
    """The last answer, and where it came from. `data` is unpacked, and empty if nothing has changed."""

    url: Url
    is_unchanged: bool
    headers: Mapping[str, str]
    data: bytes


class Client:
    """Makes requests of at most `seconds` each. Threads may share it."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._tls = ssl.create_default_context()
        self._agent = f"{AGENT}/{version('beamsum')} (feed reader)"

    def get(
        self,
        address: str,
        reach: Reach,
        most_bytes: int,
        headers: Mapping[str, str],
        turn: Turn = nullcontext,
    ) -> Answer:
        """Gets an address within a feed's `reach`, or raises `FetchError`.

        Each request, a redirected one too, is made within its `turn`, which may wait or refuse.
        """
        for _ in range(_MOST_REDIRECTS + 1):
            url = web_address(address)
            if url is None:
                raise FetchError("it leads to something other than an http or https address")
            url = url._replace(auth=None, fragment=None)
            with turn(url):
                answer = self._ask(url, reach, most_bytes, headers)
            if isinstance(answer, Answer):
                return answer
            address = answer
        raise FetchError(f"it redirects more than {_MOST_REDIRECTS} times")

    def _ask(self, url: Url, reach: Reach, most_bytes: int, headers: Mapping[str, str]) -> Answer | str:
        """Gives the answer to one request, or the address that it redirects to."""
        own = urllib3.make_headers(
            accept_encoding=True,
            user_agent=self._agent,
            basic_auth=login_for(url, reach.listed),
            basic_auth_encoding="utf-8",
        )
        try:
            with request(url, reach, {**own, **headers}, self._seconds, self._tls) as response:
                if location := response.get_redirect_location():
                    # Headers are read as Latin-1, but servers write addresses in UTF-8.
                    return urljoin(url.url, location.encode("latin-1").decode(errors="surrogateescape"))
                if response.status == HTTPStatus.NOT_MODIFIED:
                    return Answer(url, True, response.headers, b"")
                if response.status >= HTTPStatus.MULTIPLE_CHOICES:
                    raise _refusal(response)
                return Answer(url, False, response.headers, _read(response, most_bytes))
        except (HTTPError, OSError) as error:
            raise FetchError(self._cause(error), is_temporary=True) from error
        except ValueError as error:
            raise FetchError("it leads to a malformed address") from error

    def _cause(self, error: Exception) -> str:
        reasons = (error, *error.args)  # urllib3 wraps the system's error
        if any(isinstance(reason, TimeoutError) for reason in reasons):
            return f"no whole answer within {self._seconds:g} s"
        known = (cause for kind, cause in _CAUSES if any(isinstance(reason, kind) for reason in reasons))
        return next(known, "the connection failed")


def _refusal(response: urllib3.BaseHTTPResponse) -> FetchError:
    status = response.status
    phrase = next((known.phrase for known in HTTPStatus if known == status), "")
    try:
        wait = urllib3.Retry(retry_after_max=_LONGEST_WAIT).get_retry_after(response)
    except (InvalidHeader, ValueError):
        wait = None
    is_temporary = bool(wait) or status in _TEMPORARY or status >= HTTPStatus.INTERNAL_SERVER_ERROR
    retry_at = time.time() + wait if wait else 0
    return FetchError(f"HTTP {status} {phrase}".strip(), is_temporary=is_temporary, retry_at=retry_at)


def _read(response: urllib3.BaseHTTPResponse, most_bytes: int) -> bytes:
    if response.headers.get("Content-Type", "").lower().startswith(_RECORDINGS):
        raise FetchError("it is a picture or a recording")
    data = bytearray()
    for piece in response.stream():
        data += piece
        if len(data) > most_bytes:
            raise FetchError(f"it is larger than {most_bytes:,} bytes")
    return bytes(data)
