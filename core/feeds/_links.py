"""The addresses in a feed."""

import re
from collections.abc import Iterable
from typing import Any
from urllib.parse import SplitResult, urljoin, urlsplit

_WEB_ADDRESS = re.compile(r"https?://[^\s/]", re.IGNORECASE)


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
