"""The rules on addresses: which may be contacted, and which get a feed's login."""

from dataclasses import dataclass
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from urllib.parse import unquote

from urllib3.exceptions import LocationParseError
from urllib3.util import Url, parse_url

_PORTS = {"http": 80, "https": 443}
_NAT64 = ip_network("64:ff9b::/96")  # a gateway passes these on to the IPv4 address in their last bytes
_IPV6_INTERNET = ip_network("2000::/3")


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


def is_public(ip: str) -> bool:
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
        if self.reached is None or all(map(is_public, ips)):
            return ips
        return [ip for ip in ips if (ip, port) in self.reached and not self.is_on_the_internet]

    def connected(self, ips: list[str], port: int) -> None:
        if self.reached is None:
            self.reached = frozenset((ip, port) for ip in ips)

    @property
    def is_on_the_internet(self) -> bool:
        return any(is_public(ip) for ip, _ in self.reached or ())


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
