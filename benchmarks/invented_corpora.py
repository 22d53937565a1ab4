"""Writes a small invented stand-in for each corpus that the benchmarks and tests read.

python benchmarks/invented_corpora.py FOLDER

A stand-in has its corpus's folder name and layout, and none of its text. Scores on it show that the
code works, and say nothing about real text.
"""

import argparse
import gzip
import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from invented_text import SCRIPTS, Story, Writer

Row = dict[str, Any]


def write_corpora(folder: Path) -> None:
    """Fills the folder with one folder for each corpus."""
    _news(folder / "duc2003", stories=4, articles=10)
    _news(folder / "duc2004", stories=6, articles=10, systems=["DPP", "ICSISumm"], into="sumrepo_duc2004")
    _news(folder / "duc2006", stories=4, articles=10, systems=["24"], queries=True)
    _news(folder / "multinews", stories=10, articles=3)
    _news(folder / "writer_summaries", stories=20, articles=1)
    _news(folder / "news_stories", stories=20, articles=6)
    for language in SCRIPTS:
        name = f"multiling2011_{language}"
        _news(folder / name, stories=10, articles=10, systems=["ID2", "ID3"], language=language)
    for name, articles in {"qmsum": 1, "qmsum_queries": 1, "scitldr": 1, "opinosis": 4}.items():
        _news(folder / name, stories=4, articles=articles, queries=name == "qmsum_queries")
    _keyphrases(folder / "duc2001_keyphrases", articles=30)
    _keyphrases(folder / "semeval2017", articles=30, paragraphs=3)
    _sections(folder / "choi", documents=40)
    _sections(folder / "wiki300", documents=60)
    _repeats(folder / "bbc", articles=60, repeats=6)
    _feeds(folder / "feeds", articles=5)


def _articles(writer: Writer, story: Story, group: str, count: int) -> list[Row]:
    return [
        {
            "id": f"{group}-{n}",
            "group": group,
            "title": writer.title(story),
            "published": f"2031-03-04T{n:02}:00:00Z",
            "text": writer.article(story),
        }
        for n in range(count)
    ]


def _news(
    folder: Path,
    stories: int,
    articles: int,
    language: str = "en",
    queries: bool = False,
    systems: Iterable[str] = (),
    into: str | None = None,
) -> None:
    """Groups of articles with reference summaries. `into` names another folder for the systems' rows."""
    writer = Writer(language, seed=folder.name)
    documents, references, outputs = [], [], []
    for n in range(stories):
        story, group = writer.story(), f"{folder.name}-{n:02}"
        documents += _articles(writer, story, group, articles)
        query = {"query": " ".join(story.keyphrases)} if queries else {}
        references.append({"group": group, "summaries": [writer.summary(story) for _ in range(3)], **query})
        # A stand-in system gives the opening paragraph of one more article.
        outputs += [
            {"group": group, "system": system, "summary": writer.article(story).partition("\n")[0]}
            for system in systems
        ]
    _write(folder / "documents.jsonl.gz", documents)
    _write(folder / "references.jsonl.gz", references)
    if outputs:
        _write(folder.with_name(into or folder.name) / "systems.jsonl.gz", outputs)


def _single_articles(folder: Path, count: int) -> list[tuple[Story, Row]]:
    writer = Writer("en", seed=folder.name)
    stories = [writer.story() for _ in range(count)]
    return [(story, *_articles(writer, story, f"story-{n:02}", 1)) for n, story in enumerate(stories)]


def _keyphrases(folder: Path, articles: int, paragraphs: int | None = None) -> None:
    """Single articles with keyphrases. `paragraphs` cuts each article short."""
    pairs = _single_articles(folder, articles)
    rows = [row | {"text": "\n\n".join(row["text"].split("\n\n")[:paragraphs])} for _, row in pairs]
    _write(folder / "documents.jsonl.gz", rows)
    references = [{"group": row["group"], "keyphrases": story.keyphrases} for story, row in pairs]
    _write(folder / "references.jsonl.gz", references)


def _sections(folder: Path, documents: int) -> None:
    writer, rows = Writer("en", seed=folder.name), []
    for n in range(documents):
        sections, name = writer.sections(), f"document-{n:02}"
        rows.append(
            {
                "id": name,
                "group": name,
                "text": "\n\n".join(map(" ".join, sections)),
                "sentences": [sentence for section in sections for sentence in section],
                "labels": [label for label, section in enumerate(sections) for _ in section],
            }
        )
    _write(folder / "documents.jsonl.gz", rows)


def _repeats(folder: Path, articles: int, repeats: int) -> None:
    rows = [row for _, row in _single_articles(folder, articles)]
    again = [row | {"id": f"{row['id']}-again"} for row in rows[:repeats]]
    _write(folder / "documents.jsonl.gz", rows + again)


def _feeds(folder: Path, articles: int) -> None:
    """The same articles as news-please records, an RSS feed and a JSON Feed."""
    rows = [row for _, row in _single_articles(folder, articles)]
    records = [
        {
            "dId": row["id"],
            "text": row["text"],
            "date_publish": row["published"],
            "source_domain": "a.example",
        }
        for row in rows
    ]
    _write(folder / "news-please.jsonl.gz", records)

    rss = ElementTree.Element("rss", version="2.0")
    channel = ElementTree.SubElement(rss, "channel")
    for row in rows:
        item = ElementTree.SubElement(channel, "item")
        for tag, field in [("guid", "id"), ("title", "title"), ("description", "text")]:
            ElementTree.SubElement(item, tag).text = row[field]
    ElementTree.ElementTree(rss).write(folder / "invented.rss", encoding="utf-8", xml_declaration=True)

    items = [{"id": f"json-{row['id']}", "content_text": row["text"]} for row in rows]
    feed = {"version": "https://jsonfeed.org/version/1.1", "title": "Invented", "items": items}
    (folder / "invented.json").write_text(json.dumps(feed))


def _write(path: Path, rows: Iterable[Row]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with gzip.open(path, "xt", encoding="utf-8", compresslevel=1) as lines:  # never over a real corpus
        lines.writelines(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path, help="a folder that does not exist yet")
    target = parser.parse_args().folder
    if target.exists():
        parser.error(f"{target} already exists")
    write_corpora(target)
