"""Gets what is at an address that was checked: redirects, limits, and a few plain words for each failure.

urllib3's own timeouts are for each read, so a server that sends a byte now and then would never meet them.
"""

import gzip
import http.client
import io
import os
import socket
import ssl
import time
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext, suppress
from http import HTTPStatus
from http.cookiejar import CookieJar
from importlib.metadata import version
from threading import Timer
from typing import Any, NamedTuple
from urllib.parse import unquote, urljoin
from urllib.request import Request, getproxies, proxy_bypass

import certifi
import urllib3
from urllib3.connection import HTTPConnection, HTTPSConnection
from urllib3.exceptions import DecodeError, HTTPError, InvalidHeader, ProxyError, SSLError
from urllib3.util import Url

from beamsum.pipelines.fetching._addresses import (
    FetchError,
    Reach,
    is_this_machine,
    login_for,
    port_of,
    web_address,
)

_PRIVATE = "it leads to a private address other than the feed's own"

AGENT = "beamsum"
_MOST_REDIRECTS = 5
_LONGEST_WAIT = 7 * 24 * 3600  # seconds, so that a mistaken Retry-After does not end a feed for good
_PERMANENT = (HTTPStatus.MOVED_PERMANENTLY, HTTPStatus.PERMANENT_REDIRECT)
_GZIP = b"\x1f\x8b"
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


@contextmanager
def _request(
    url: Url, reach: Reach, headers: dict[str, str], seconds: float, tls: ssl.SSLContext
) -> Iterator[urllib3.BaseHTTPResponse]:
    """Sends one GET within a feed's `reach`. Raises `TimeoutError` unless all is read within `seconds`."""
    deadline = time.monotonic() + seconds
    proxy = _proxy_for(url)
    if proxy:
        _check_for_proxy(url, reach)

    with ExitStack() as stack:

        def dial(port: int) -> socket.socket:
            ips = _look_up(proxy) if proxy else reach.allowed(_look_up(url), port)
            if not ips:
                raise FetchError(_PRIVATE)
            ip, connected = _connect(ips, port, deadline)
            reach.connected([ip], port)
            stack.enter_context(_cut_off_at(deadline, connected))
            return connected

        manager = stack.enter_context(_manager(proxy, tls))
        pool = stack.enter_context(manager.connection_from_url(url.url))
        pool.ConnectionCls = _SecureConnection if pool.scheme == "https" else _Connection
        pool.conn_kw["dial"] = dial
        settings: dict[str, Any] = {"redirect": False, "retries": False, "preload_content": False}
        try:
            yield stack.enter_context(
                manager.urlopen("GET", url.url, headers=headers, timeout=seconds, **settings)
            )
        finally:
            # An answer that was cut off can look like any other fault, or even like a whole one.
            if time.monotonic() >= deadline:
                raise TimeoutError


class _Response(http.client.HTTPResponse):
    """Python reads past a 100, but would take any other interim answer, such as a 103, for the last."""

    def _read_status(self) -> tuple[str, int, str]:
        protocol, status, reason = super()._read_status()  # type: ignore[misc]
        is_interim = HTTPStatus.SWITCHING_PROTOCOLS < status < HTTPStatus.OK
        return protocol, HTTPStatus.CONTINUE if is_interim else status, reason


class _Connection(HTTPConnection):
    """Takes its socket from `dial`, so that the name is not looked up a second time after the check."""

    response_class = _Response

    def __init__(self, *arguments: Any, dial: Callable[[int], socket.socket], **settings: Any) -> None:
        super().__init__(*arguments, **settings)
        self._dial = dial

    def _new_conn(self) -> socket.socket:
        return self._dial(self.port)


class _SecureConnection(_Connection, HTTPSConnection):
    pass


def _proxy_for(url: Url) -> Url | None:
    proxies = getproxies()
    address = proxies.get(str(url.scheme)) or proxies.get("all")
    if not address or is_this_machine(url) or proxy_bypass(str(url.netloc)):
        return None
    if proxy := web_address(address if "://" in address else f"http://{address}"):
        return proxy
    raise FetchError("the proxy variable is not an http or https address", is_temporary=True)


def _manager(proxy: Url | None, tls: ssl.SSLContext) -> urllib3.PoolManager:
    if proxy is None:
        return urllib3.PoolManager(ssl_context=tls)
    login = urllib3.make_headers(proxy_basic_auth=proxy.auth and unquote(proxy.auth))
    return urllib3.ProxyManager(proxy._replace(auth=None).url, proxy_headers=login, ssl_context=tls)


def _look_up(url: Url) -> list[str]:
    found = socket.getaddrinfo(str(url.host).strip("[]"), None, type=socket.SOCK_STREAM)
    return [str(address[0]) for *_, address in found]


def _check_for_proxy(url: Url, reach: Reach) -> None:
    """A proxy may take any of a name's addresses, so all must be allowed."""
    try:
        ips = _look_up(url)
    except socket.gaierror:
        # In some networks only the proxy can look up outside names. In any other, this is an inside one.
        if reach.is_on_the_internet:
            raise
        ips = []
    if reach.allowed(ips, port_of(url)) != ips:
        raise FetchError(_PRIVATE)
    reach.connected(ips, port_of(url))


def _connect(ips: list[str], port: int, deadline: float) -> tuple[str, socket.socket]:
    """Gives the first address that answers, and its connection. Each has its share of the time."""
    seconds = deadline - time.monotonic()
    if seconds <= 0:
        raise TimeoutError
    for ip in ips[:-1]:
        with suppress(OSError):
            return ip, socket.create_connection((ip, port), seconds / len(ips))
    return ips[-1], socket.create_connection((ips[-1], port), seconds / len(ips))


@contextmanager
def _cut_off_at(deadline: float, connected: socket.socket) -> Iterator[None]:
    """Shuts the connection down at the deadline, which ends any read that waits on it."""
    connected.settimeout(None)
    with connected.dup() as handle:  # TLS takes the original over

        def cut_off() -> None:
            with suppress(OSError):
                handle.shutdown(socket.SHUT_RDWR)

        timer = Timer(deadline - time.monotonic(), cut_off)
        timer.daemon = True
        timer.start()
        try:
            yield
        finally:
            timer.cancel()
            timer.join()


class Answer(NamedTuple):
    """The last answer, and where it came from. `data` is unpacked, and empty if nothing has changed.

    `home` is the address to ask next time: the first one, or where its permanent redirects led.
    """

    url: Url
    is_unchanged: bool
    headers: Mapping[str, str]
    data: bytes
    home: str


class Client:
    """Makes requests of at most `seconds` each. Threads may share it."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._tls = ssl.create_default_context()
        if "SSL_CERT_FILE" not in os.environ:  # on macOS, Python finds no root certificates of its own
            self._tls.load_verify_locations(certifi.where())
        self._agent = f"{AGENT}/{version('beamsum')} (feed reader)"

    def get(
        self,
        address: str,
        reach: Reach,
        most_bytes: int,
        headers: Mapping[str, str],
        turn: Turn = nullcontext,
        *,
        may_cut: bool = False,
    ) -> Answer:
        """Gets an address within a feed's `reach`, or raises `FetchError`.

        Each request, a redirected one too, is made within its `turn`, which may wait or refuse.
        Cookies last for this one chain of redirects. A larger answer is refused, unless it `may_cut` that.
        """
        cookies, home, has_moved = CookieJar(), address, True
        for _ in range(_MOST_REDIRECTS + 1):
            url = web_address(address)
            if url is None:
                raise FetchError("it leads to something other than an http or https address")
            url = url._replace(auth=None, fragment=None)
            with turn(url), self._asked(url, reach, headers, cookies) as response:
                if location := response.get_redirect_location():
                    # Headers are read as Latin-1, but servers write addresses in UTF-8.
                    address = urljoin(url.url, location.encode("latin-1").decode(errors="surrogateescape"))
                    has_moved &= response.status in _PERMANENT
                    home = address if has_moved else home
                elif response.status == HTTPStatus.NOT_MODIFIED:
                    return Answer(url, True, response.headers, b"", home)
                elif response.status >= HTTPStatus.MULTIPLE_CHOICES:
                    raise _refusal(response)
                else:
                    data = _read(response, most_bytes)
                    if len(data) > most_bytes and not may_cut:
                        raise FetchError(f"it is larger than {most_bytes:,} bytes")
                    return Answer(url, False, response.headers, data, home)
        raise FetchError(f"it redirects more than {_MOST_REDIRECTS} times")

    @contextmanager
    def _asked(
        self, url: Url, reach: Reach, headers: Mapping[str, str], cookies: CookieJar
    ) -> Iterator[urllib3.BaseHTTPResponse]:
        """Makes one request. A fault in it, or in reading its answer, becomes a `FetchError`."""
        own = urllib3.make_headers(
            accept_encoding=True,
            user_agent=self._agent,
            basic_auth=login_for(url, reach.listed),
            basic_auth_encoding="utf-8",
        )
        try:
            for_cookies = Request(url.url)  # never sent
            cookies.add_cookie_header(for_cookies)
            own |= {**for_cookies.unredirected_hdrs, **headers}
            with _request(url, reach, own, self._seconds, self._tls) as response:
                cookies.extract_cookies(response, for_cookies)  # type: ignore[arg-type]
                yield response
        except (HTTPError, OSError) as error:
            raise FetchError(self._cause(error), is_temporary=True) from error
        except ValueError as error:
            raise FetchError("it leads to a malformed address") from error

    def _cause(self, error: Exception) -> str:
        reasons = (error, *error.args)  # urllib3 wraps the system's error
        causes = [(TimeoutError, f"no whole answer within {self._seconds:g} s"), *_CAUSES]
        known = (cause for kind, cause in causes if any(isinstance(reason, kind) for reason in reasons))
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
    return FetchError(f"HTTP {status} {phrase}".strip(), is_temporary, retry_at, status)


def _read(response: urllib3.BaseHTTPResponse, most_bytes: int) -> bytes:
    """Gives the unpacked body, and stops soon after `most_bytes`."""
    if response.headers.get("Content-Type", "").lower().startswith(_RECORDINGS):
        raise FetchError("it is a picture or a recording")
    data = bytearray()
    for piece in response.stream():
        data += piece
        if len(data) > most_bytes:
            return bytes(data)
    if not data.startswith(_GZIP):  # a server may send a stored .gz file as it is
        return bytes(data)
    try:
        return gzip.GzipFile(fileobj=io.BytesIO(data)).read(most_bytes + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise DecodeError from error
