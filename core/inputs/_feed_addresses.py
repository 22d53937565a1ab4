"""The addresses in a feed. Its own stays out of its records, since any part but the host may be a secret."""

import re
from collections.abc import Iterable
from html import unescape
from typing import Any
from urllib.parse import SplitResult, unquote, unquote_plus, urljoin, urlsplit

from beamsum.core.inputs._documents import content_id

_WEB_ADDRESS = re.compile(r"https?://[^\s/]", re.IGNORECASE)

_TRACKING = re.compile(
    r"(?:(?:utm|mc|at|ns|pk|mtm)_\w+|[a-z]{1,3}clid|_ga|_hs\w+|cmpid|ncid|xtor)=", re.IGNORECASE
)

_SHORTEST_PART = 5  # characters. Addresses share shorter ones, such as "en", "news" or "id=7", by chance
_ADDRESS = re.compile(r"""https?://[^\s<>"]*[^\s<>"'.,;:!?)\]]""", re.IGNORECASE)
_LOGIN = re.compile(r"^((?:[a-z][\w+.-]*:)?//)[^/?#]*@", re.IGNORECASE)
_UNESCAPED = r"[\w/.%~?=-]"  # what XML and JSON write as it is


def is_web_address(value: Any) -> bool:
    return isinstance(value, str) and bool(_WEB_ADDRESS.match(value))


def first_web_address(values: Iterable[Any]) -> str | None:
    return next(filter(is_web_address, values), None)


def resolve(link: Any, base: str | None) -> Any:
    """Makes a relative link absolute. Anything else is given back as it is."""
    if not isinstance(link, str) or not link.strip() or is_web_address(link) or base is None:
        return link
    link = link.strip()
    try:
        return urljoin(base, f"//{link}" if link.startswith("www.") else link)
    except ValueError:
        return link


def without_tracking(link: Any) -> Any:
    """Drops the parameters that only say how a reader came to a page."""
    if not (is_web_address(link) and "?" in link):
        return link
    url = split_address(link)
    pairs = url.query.split("&")
    kept = [pair for pair in pairs if not _TRACKING.match(pair)]
    return link if kept == pairs else url._replace(query="&".join(kept)).geturl()


def split_address(link: Any) -> SplitResult:
    """Splits a link into its parts, which are all empty if it is none."""
    try:
        return urlsplit(link if isinstance(link, str) else "")
    except ValueError:
        return urlsplit("")


def name_by_host(links: Iterable[Any]) -> str | None:
    """Names a feed after the host of its entries, if they have just one."""
    hosts = {split_address(link).netloc.rpartition("@")[2] for link in links} - {""}
    return hosts.pop() if len(hosts) == 1 else None


def hosts_only(text: str) -> str:
    """Puts its host in the place of each web address that has more than that."""

    def shortened(found: re.Match[str]) -> str:
        url = split_address(found[0])
        return found[0] if url.hostname and not (_parts_of(url) or "@" in url.netloc) else _host(found[0])

    return _ADDRESS.sub(shortened, text)


class FeedAddress:
    """All that a feed is known by: as it was listed, as it was served, and as it names itself."""

    def __init__(self, addresses: Iterable[Any]) -> None:
        self._urls = [split_address(address) for address in addresses if is_web_address(address)]
        self._parts = {part for url in self._urls for part in _long(_parts_of(url))}
        self._quotes = {
            quote
            for url in self._urls
            for quote in (*(f"/{step}" for step in _long(_steps(url))), *_long(_pairs(url)))
        }

    def name(self, title: str) -> str:
        """Gives a feed's title with only the host of any address, or the host if it quotes part of one."""
        title = hosts_only(title)
        return (
            _host(self._urls[0].geturl()) if any(part in unquote(title) for part in self._quotes) else title
        )

    def left_out_of(self, records: list[Any], feed: str) -> list[Any]:
        """Gives the records of the `feed`, which is its whole text, with nothing taken from its address."""
        written = unescape(feed).replace("\\/", "/") if self._parts else ""
        return [self._record(each, written) if isinstance(each, dict) else each for each in records]

    def id(self, value: Any) -> Any:
        """Gives an entry's id, or a hash of it if it has a login or repeats the feed's address."""
        if not isinstance(value, str):
            return value
        if is_web_address(value) or _LOGIN.match(value):
            is_private = self._link(value, value) != value
        else:
            is_private = any(part in unquote(value) for part in self._parts)
        return content_id(_LOGIN.sub(r"\1", value.strip())) if is_private else value

    def _record(self, record: dict[str, Any], written: str) -> dict[str, Any]:
        changes = {name: self._text(record.get(name)) for name in ("title", "text", "author", "tags")}
        url, source = record.get("url"), record.get("source")
        changes["id"] = self.id(record.get("id"))
        changes["url"] = self._link(url, written) if isinstance(url, str) else url
        changes["source"] = self.name(source) if isinstance(source, str) else source
        return record | changes

    def _text(self, value: Any) -> Any:
        if isinstance(value, list):
            return [self._text(each) if isinstance(each, str) else each for each in value]
        if not isinstance(value, str):
            return value
        return _ADDRESS.sub(lambda found: self._link(found[0], found[0]) or _host(found[0]), value)

    def _link(self, link: str, written: str) -> str | None:
        """Drops a login, and the parameters that repeat the feed's. A link that needs more is no link."""
        link = _LOGIN.sub(r"\1", link.strip())
        url = split_address(link)
        for own in (own for own in self._urls if own.hostname == url.hostname):
            if url.path == own.path and _pairs(url) >= _pairs(own) and _long(_parts_of(own)):
                return None
            if _long(_steps(url) & _steps(own)) and not _is_written(url, written):
                # The link was relative, and has its folders from the feed's address. So it stays relative.
                folder = own.path.rpartition("/")[0] + "/"
                rest = url.path.removeprefix(folder)
                if rest in ("", url.path) or url.path == own.path:
                    return None
                return self._link(url._replace(scheme="", netloc="", path=rest).geturl(), written)
        pairs = url.query.split("&")
        kept = [pair for pair in pairs if self._parts.isdisjoint(_pair_and_value(unquote_plus(pair)))]
        return link if kept == pairs else url._replace(query="&".join(kept)).geturl()


def _is_written(url: SplitResult, text: str) -> bool:
    start = re.match(f"{_UNESCAPED}*", f"{url.path}?{url.query}".rstrip("?"), re.ASCII)
    return bool(start and re.search(f"{re.escape(start[0])}(?!{_UNESCAPED})", text, re.ASCII))


def _host(address: str) -> str:
    return split_address(address).hostname or "an address"


def _steps(url: SplitResult) -> set[str]:
    return set(unquote(url.path).split("/")) - {""}


def _pairs(url: SplitResult) -> set[str]:
    return set(map(unquote_plus, url.query.split("&"))) - {""}


def _pair_and_value(pair: str) -> tuple[str, str]:
    return pair, pair.partition("=")[2]


def _parts_of(url: SplitResult) -> set[str]:
    parameters = {part for pair in _pairs(url) for part in _pair_and_value(pair)}
    return (_steps(url) | parameters | {unquote(url.password or "")}) - {""}


def _long(parts: set[str]) -> set[str]:
    return {part for part in parts if len(part) >= _SHORTEST_PART}
