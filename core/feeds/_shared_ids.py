"""Ids for the different articles to which one feed gives the same guid or link."""

from collections import Counter, defaultdict
from itertools import combinations
from typing import Any

from beamsum.core.records import content_id

Record = dict[str, Any]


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


def _articles(entries: list[Record]) -> list[list[Record]]:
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
    articles: list[list[Record]] = [[] for _ in range(count)]
    for label, entry in zip(labels, entries, strict=True):
        articles[label].append(entry)
    return articles


def _value(record: Record, key: str) -> str:
    return " ".join(record[key].split()) if isinstance(record[key], str) else ""
