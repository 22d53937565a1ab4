"""One request's connection, which goes only to an address that was checked, and ends at a deadline.

urllib3's own timeouts are for each read, so a server that sends a byte now and then would never meet them.
"""

import socket
import ssl
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from threading import Timer
from typing import Any
from urllib.parse import unquote
from urllib.request import getproxies, proxy_bypass

import urllib3
from urllib3.connection import HTTPConnection, HTTPSConnection
from urllib3.util import Url

from beamsum.pipelines.fetching._addresses import Reach, is_this_machine, port_of, web_address
from beamsum.pipelines.fetching._errors import FetchError

_PRIVATE = "it leads to a private address other than the feed's own"


@contextmanager
def request(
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


class _Connection(HTTPConnection):
    """Takes its socket from `dial`, so that the name is not looked up a second time after the check."""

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
