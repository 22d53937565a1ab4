"""A feed's entry as an article: its own text, an id that no other article has, and its address.

The feed's own address stays out of its records, since any part but the host may be a secret.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from html import unescape
from itertools import combinations
from typing import Any
from urllib.parse import SplitResult, unquote, unquote_plus, urljoin, urlsplit

from beamsum.core.inputs._documents import content_id
from beamsum.core.inputs._html import html_to_text

_TAIL = 2000  # characters at the end of a body in which a footer is looked for
_LINK = re.compile(
    r"""<a\s[^<>]*?href\s*=\s*["']([^"'<>]*)["'][^<>]*>(.*?)</a\s*>""", re.IGNORECASE | re.DOTALL
)
_SPACE = re.compile(r"\s")  # no-break spaces too
_EMBEDDED_FILE = re.compile(r"(!\[[^\[\]]*\]\()?data:[\w.+-]+/[\w.+-]+;base64,[\w+/=]*(?(1)\)?)", re.ASCII)
_FINISHED = re.compile(r"""(\n|[.!?…。！？।؟][\])"'”’»」]* *)\Z""")
_LONGEST_READ_MORE = 30  # characters, besides the title
_LONGEST_CREDIT = 60  # characters, besides the title and the site's name
_LONGEST_SITE = 100  # characters
# For footers that have lost their links. With links, a footer is known in any language.
_CREDIT = re.compile(
    "|".join(
        f"(?:{opening})(?= .+ (?:{verb}) .{{1,{_LONGEST_SITE}}}$)"
        for opening, verb in {
            "The (?:post|article)": "appeared first on|first appeared on",
            "Der Beitrag|Der Artikel": "erschien zuerst auf",
            "(?:L['’]|Cet )article": "est apparu en premier sur",
            "La entrada": "(?:se publicó|aparece|apareció) primero en",
            "L['’]articolo": "proviene da|sembra essere il primo su",
            "O post|O conteúdo": "apare(?:ceu|ce) primeiro em",
            "Het bericht": "verscheen eerst op",
            "Inlägget": "dök först upp på",
            "Artykuł": "pochodzi z serwisu",
            "Сообщение|Запись": "появились сначала на|впервые появилась",
        }.items()
    )
)
_MEDIUM = (
    " on Medium, where people are continuing the conversation by highlighting and responding to this story."
)

_WEB_ADDRESS = re.compile(r"https?://[^\s/]", re.IGNORECASE)
_TRACKING = re.compile(
    r"(?:(?:utm|mc|at|ns|pk|mtm)_\w+|[a-z]{1,3}clid|_ga|_hs\w+|cmpid|ncid|xtor)=", re.IGNORECASE
)

_SHORTEST_PART = 5  # characters. Addresses share shorter ones, such as "en", "news" or "id=7", by chance
_ADDRESS = re.compile(r"""https?://[^\s<>"]*[^\s<>"'.,;:!?)\]]""", re.IGNORECASE)
_LOGIN = re.compile(r"^((?:[a-z][\w+.-]*:)?//)[^/?#]*@", re.IGNORECASE)
_UNESCAPED = r"[\w/.%~?=-]"  # what XML and JSON write as it is

_Record = dict[str, Any]


@dataclass(frozen=True)
class Origin:
    """What a footer would name: the entry's title and address, and the feed's title."""

    title: str
    url: Any
    site: str


def body_text(body: str, is_html: bool, origin: Origin) -> str:
    """Gives a body as plain text, without Base64 files, a "Read more" link or a closing credit."""
    text = html_to_text(body) if is_html else body
    if ";base64," in text:
        text = _EMBEDDED_FILE.sub("", text)
    to_entry, to_site = _link_texts(body[-_TAIL:], origin) if is_html and "<" in body else ([], [])
    return _without_read_more(_without_credit(text.strip(), to_entry, to_site, origin), to_entry, origin)


def _link_texts(html: str, origin: Origin) -> tuple[list[str], list[str]]:
    """Lists the texts of the links to the entry itself, and of those to its site."""
    entry = _split_address(without_tracking(origin.url))
    to_entry, to_site = [], []
    for address, inner in _LINK.findall(html):
        link = _split_address(without_tracking(resolve(unescape(address), entry.geturl())))
        is_above = link.netloc == entry.netloc and entry.path.startswith(link.path.rstrip("/"))
        text = html_to_text(inner)
        if not text:
            continue
        if is_above and (link.path.rstrip("/"), link.query) == (entry.path.rstrip("/"), entry.query):
            to_entry.append(text)
        elif is_above or text == origin.site:
            to_site.append(text)
    return to_entry, to_site


def _without_credit(text: str, to_entry: list[str], to_site: list[str], origin: Origin) -> str:
    rest, _, last = text.rpartition("\n")
    if len(last) <= _TAIL and to_entry and to_site and to_entry[-1] in last and to_site[-1] in last:
        wording = last.removesuffix(_MEDIUM).replace(to_entry[-1], "", 1).replace(to_site[-1], "", 1)
        # The credit may share its line with the article, which must not go with it.
        before_title = last.partition(to_entry[-1])[0]
        if len(wording) <= _LONGEST_CREDIT and not re.search(r"[.!?…。]", before_title):
            return rest.rstrip()
    start = max(len(rest), len(text) - _TAIL)
    tail, title, site = (_SPACE.sub(" ", part) for part in (text[start:], origin.title, origin.site))
    # The shortest match first: a sentence of the article, such as "The post office shut", may open alike.
    for found in reversed(list(_CREDIT.finditer(tail))):
        credit = tail[found.start() :]
        if title and title in credit and (to_site or (site and site in credit)):
            return text[: start + found.start()].rstrip()
    return text


def _without_read_more(text: str, to_entry: list[str], origin: Origin) -> str:
    """Removes a closing link to the entry itself, unless it is a part of the last sentence."""
    for link in reversed(to_entry):
        rest = text.removesuffix(link)
        is_short = len(link.replace(origin.title, "")) <= _LONGEST_READ_MORE
        is_a_button = link[0].isupper() and link[1:].islower() and link[-1].isalpha()  # a sentence has a stop
        if rest != text and is_short and (is_a_button or _FINISHED.search(rest[-_TAIL:])):
            return rest.rstrip()
    return text


def separate_shared_ids(records: list[Any]) -> None:
    """Adds `#` and a hash to each id that different articles share. Versions of an article keep one id.

    The hash is of the article's own link, or else of its title, so it outlasts reordering and corrections.
    """
    by_id = defaultdict(list)
    for record in records:
        if isinstance(record, dict) and isinstance(record["id"], str | int) and str(record["id"]).strip():
            by_id[str(record["id"]).strip()].append(record)
    for shared_id, entries in by_id.items():
        articles = _articles(entries) if len(entries) > 1 else []
        if len(articles) < 2:
            continue
        articles_at = Counter(url for versions in articles for url in {_value(v, "url") for v in versions})
        for versions in articles:
            url, name = min((_value(v, "url"), _value(v, "title") or _value(v, "text")) for v in versions)
            has_own_link = url not in ("", shared_id) and articles_at[url] == 1
            for version in versions:
                version["id"] = f"{shared_id}#{content_id(url) if has_own_link else content_id(name, url)}"


def _articles(entries: list[_Record]) -> list[list[_Record]]:
    """Groups the entries. Those that agree in two of title, text and link are versions of one article."""
    from scipy.cluster.hierarchy import DisjointSet  # slow to import, and most feeds never get here

    articles = DisjointSet(range(len(entries)))
    first_with: dict[tuple[str, ...], int] = {}
    for number, entry in enumerate(entries):
        for one, other in combinations(("title", "text", "url"), 2):
            if one != "title" or _value(entry, "title"):  # entries without titles do not agree in them
                agreement = one, other, _value(entry, one), _value(entry, other)
                articles.merge(number, first_with.setdefault(agreement, number))
    return [[entries[number] for number in versions] for versions in articles.subsets()]


def _value(record: _Record, key: str) -> str:
    return " ".join(record[key].split()) if isinstance(record[key], str) else ""


def is_web_address(value: Any) -> bool:
    return isinstance(value, str) and bool(_WEB_ADDRESS.match(value))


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
    url = _split_address(link)
    pairs = url.query.split("&")
    kept = [pair for pair in pairs if not _TRACKING.match(pair)]
    return link if kept == pairs else url._replace(query="&".join(kept)).geturl()


def _split_address(link: Any) -> SplitResult:
    """Splits a link into its parts, which are all empty if it is none."""
    try:
        return urlsplit(link if isinstance(link, str) else "")
    except ValueError:
        return urlsplit("")


def name_by_host(links: Iterable[Any]) -> str | None:
    """Names a feed after the host of its entries, if they have just one."""
    hosts = {_split_address(link).netloc.rpartition("@")[2] for link in links} - {""}
    return hosts.pop() if len(hosts) == 1 else None


def hosts_only(text: str) -> str:
    """Puts its host in the place of each web address that has more than that."""

    def shortened(found: re.Match[str]) -> str:
        url = _split_address(found[0])
        return found[0] if url.hostname and not (_parts_of(url) or "@" in url.netloc) else _host(found[0])

    return _ADDRESS.sub(shortened, text)


class FeedAddress:
    """All that a feed is known by: as it was listed, as it was served, and as it names itself."""

    def __init__(self, addresses: Iterable[Any]) -> None:
        self._urls = [_split_address(address) for address in addresses if is_web_address(address)]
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
        url = _split_address(link)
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
    return _split_address(address).hostname or "an address"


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
