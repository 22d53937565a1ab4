"""The user's list of feeds, and the rules on addresses: which may be contacted, and which get a login."""

import html
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from hashlib import shake_256
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from operator import xor
from pathlib import Path
from urllib.parse import unquote
from xml.etree import ElementTree

from urllib3.exceptions import LocationParseError
from urllib3.util import Url, parse_url

from beamsum.core.inputs import DataError, FeedAddress, content_id, decode_xml, host_of

_PORTS = {"http": 80, "https": 443}
_NAT64 = ip_network("64:ff9b::/96")  # a gateway passes these on to the IPv4 address in their last bytes
_IPV6_INTERNET = ip_network("2000::/3")

_FEED_SCHEME = re.compile(r"^feed:(?://)?(https?://)?", re.IGNORECASE)
_COMMENT = re.compile(r"(^|\s)#.*")
_BARE_AMPERSAND = re.compile(r"&(?!(amp|lt|gt|quot|apos|#\d+|#x[\da-fA-F]+);)")  # common in exports
_DECLARATION = re.compile(r"<\?xml\s.*?\?>")  # XML allows no blank line before it
_HTML_ENTITY = re.compile(r"&\w+;")
_KEY_DIGITS = 10


@dataclass(eq=False)
class FetchError(Exception):
    """Its `cause` is a few plain words, and never holds an address, which may have credentials."""

    cause: str
    is_temporary: bool = False  # a later try may succeed
    retry_at: float = 0  # the time before which the server wants no other request
    status: int = 0  # of the server's answer

    def __str__(self) -> str:
        return self.cause


def web_address(address: str) -> Url | None:
    """Splits an http or https address, and gives None for anything else."""
    try:
        url = parse_url(address)
    except LocationParseError:
        return None
    return url if url.scheme in _PORTS and url.host else None


def port_of(url: Url) -> int:
    return _PORTS[str(url.scheme)] if url.port is None else url.port


def origin_of(url: Url) -> str:
    """Gives the scheme, host and port, which together have one robots.txt."""
    return Url(url.scheme, host=url.host, port=None if url.port == _PORTS[str(url.scheme)] else url.port).url


def _is_public(ip: str) -> bool:
    """Tells whether an IP address is on the internet, rather than private, loopback, link-local or such."""
    address = ip_address(ip)
    if isinstance(address, IPv6Address):
        within = IPv4Address(address.packed[-4:]) if address in _NAT64 else None
        address = address.ipv4_mapped or address.sixtofour or within or address
    if isinstance(address, IPv6Address) and address not in _IPV6_INTERNET:
        return False
    return address.is_global and not address.is_multicast


@dataclass
class Reach:
    """Where a listed feed may lead in one run: to the internet, and to where it was reached itself.

    Attributes:
        reached: The IP address and port at which the listed address answered. A proxy does not tell which
            of a name's addresses it took, so behind one these are all that this machine finds, if any.
            It is None until the first request has connected.
        served: The address at which the feed's redirects ended.
    """

    listed: Url
    reached: frozenset[tuple[str, int]] | None = None
    served: Url | None = None

    def allowed(self, ips: list[str], port: int) -> list[str]:
        """Gives those of a host's addresses that may be contacted. The first request is to the listed one."""
        if self.reached is None or all(map(_is_public, ips)):
            return ips
        return [ip for ip in ips if (ip, port) in self.reached and not self.is_on_the_internet]

    def connected(self, ips: list[str], port: int) -> None:
        if self.reached is None:
            self.reached = frozenset((ip, port) for ip in ips)

    @property
    def is_on_the_internet(self) -> bool:
        return any(_is_public(ip) for ip, _ in self.reached or ())


def is_this_machine(url: Url) -> bool:
    """Tells whether the host is written as a loopback address or as `localhost`."""
    try:
        return ip_address(str(url.host).strip("[]")).is_loopback
    except ValueError:
        return url.host == "localhost"


def login_for(url: Url, listed: Url) -> str | None:
    """Gives the `user:password` of `listed`, if `url` is on the same site or on its move to https."""
    secure = listed._replace(scheme="https", port=None) if listed.port in (None, _PORTS["http"]) else listed
    if listed.auth and origin_of(url) in (origin_of(listed), origin_of(secure)):
        user, _, password = listed.auth.partition(":")
        return f"{unquote(user)}:{unquote(password)}"
    return None


@dataclass(frozen=True)
class Feed:
    """A listed feed."""

    key: str  # stands for the feed in the state and in its entries' ids
    url: Url | None  # None if the list has something else in the place of an address
    place: str  # such as "line 3 of the list". It stands for the address, which is never shown
    title: str
    folders: tuple[str, ...]

    def sealed(self, data: bytes) -> bytes:
        """Masks data, or unmasks it, so that only who knows the listed address can read it."""
        mask = shake_256(_identity(self.url).encode() if self.url else b"").digest(len(data))
        return bytes(map(xor, data, mask))

    @property
    def name(self) -> str:
        return self.title or str(self.url.host if self.url else self.place)


def read_feed_list(path: str, warn: Callable[[str], None] = lambda warning: None) -> list[Feed]:
    """Reads each feed once, with all the folders that hold it. Raises `DataError` if there is none."""
    try:
        text = decode_xml(Path(path).expanduser().read_bytes())[0].removeprefix("\ufeff")
    except OSError as error:
        raise DataError(f"cannot read {path}: {error.strerror}") from None
    feeds: dict[str, Feed] = {}
    for feed in _in_opml(text, path, warn) if text.lstrip().startswith("<") else _on_lines(text):
        first = feeds.get(feed.key, feed)
        feeds[feed.key] = replace(first, folders=tuple(dict.fromkeys(first.folders + feed.folders)))
    if not any(feed.url for feed in feeds.values()):
        raise DataError(
            f"{path} lists no feed; it must be OPML, or have an http or https address on each line"
        )
    return list(feeds.values())


def _on_lines(text: str) -> Iterator[Feed]:
    for number, line in enumerate(text.splitlines(), 1):
        # Files that were joined have a byte order mark within.
        if words := _COMMENT.sub("", line.replace("\ufeff", "")).split():
            # Newsboat writes tags after the address, and a spreadsheet may put it in quotes.
            yield _feed(f"line {number} of the list", words[0].strip('"'), "", ())


def _in_opml(text: str, path: str, warn: Callable[[str], None]) -> Iterator[Feed]:
    try:
        root = ElementTree.fromstring(_BARE_AMPERSAND.sub("&amp;", _DECLARATION.sub("", text)))
    except ElementTree.ParseError as error:
        raise DataError(f"{path} is not valid OPML: {error}") from None
    for number, (address, title, folders) in enumerate(_outlines(root, (), warn), 1):
        yield _feed(f"feed {number} of the list", address, title, folders)


def _outlines(
    parent: ElementTree.Element, folders: tuple[str, ...], warn: Callable[[str], None]
) -> Iterator[tuple[str, str, tuple[str, ...]]]:
    for element in parent:
        values = {name.lower(): value.strip() for name, value in element.items()}
        # Exports leave HTML's entities in titles, though XML does not know them.
        title = values.get("text") or values.get("title", "")
        title = " ".join(_HTML_ENTITY.sub(lambda found: html.unescape(found[0]), title).split())
        if values.get("iscomment") == "true":
            continue
        if address := values.get("xmlurl"):
            yield address, title, folders
        elif _is_another_list(values):
            name = FeedAddress([values["url"]]).name(title) or host_of(values["url"]) or "a file"
            warn(f"the list includes another one, {name}, which is skipped; copy its feeds into the list")
        yield from _outlines(element, (*folders, title) if title and not address else folders, warn)


def _is_another_list(values: dict[str, str]) -> bool:
    kind, address = values.get("type", "").lower(), values.get("url", "").lower().partition("?")[0]
    return bool(address) and (kind == "include" or (kind == "link" and address.endswith(".opml")))


def _feed(place: str, address: str, title: str, folders: tuple[str, ...]) -> Feed:
    url = web_address(_FEED_SCHEME.sub(lambda found: found[1] or "http://", address))
    if url is None:  # the text itself is not shown, as it may hold a password
        return Feed(place, None, place, "", folders)
    url = url._replace(path=url.path or "/", fragment=None)
    key = content_id(_identity(url))[:_KEY_DIGITS]
    return Feed(key, url, place, FeedAddress([url.url]).name(title), folders)


def _identity(url: Url) -> str:
    """A new password does not make it another feed."""
    return url._replace(auth=(url.auth or "").partition(":")[0] or None).url
