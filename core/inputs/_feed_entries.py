"""An entry's body as the article's own text, and an id that no other article of its feed has."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from html import unescape
from itertools import combinations
from typing import Any

from beamsum.core.inputs._documents import content_id
from beamsum.core.inputs._feed_addresses import resolve, split_address, without_tracking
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
    entry = split_address(without_tracking(origin.url))
    to_entry, to_site = [], []
    for address, inner in _LINK.findall(html):
        link = split_address(without_tracking(resolve(unescape(address), entry.geturl())))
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
    # Slow to import, and most feeds never get here.
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    first_with: dict[tuple[str, ...], int] = {}
    later, earlier = [], []
    for number, entry in enumerate(entries):
        for one, other in combinations(("title", "text", "url"), 2):
            if one != "title" or _value(entry, "title"):  # entries without titles do not agree in them
                later.append(number)
                earlier.append(
                    first_with.setdefault((one, other, _value(entry, one), _value(entry, other)), number)
                )
    agreements = coo_array(([1] * len(later), (later, earlier)), shape=(len(entries), len(entries)))
    count, labels = connected_components(agreements, directed=False)
    articles: list[list[_Record]] = [[] for _ in range(count)]
    for label, entry in zip(labels, entries, strict=True):
        articles[label].append(entry)
    return articles


def _value(record: _Record, key: str) -> str:
    return " ".join(record[key].split()) if isinstance(record[key], str) else ""
