"""Rows of invented stories, and their edition's files."""

from dataclasses import replace

from beamsum.core import summarize
from beamsum.schemas import Angle, Citation, Document, Story, Written, WrittenSentence
from beamsum.transforms.pages import Best, Edition, Paging, front_files, later_files, lay_out, page_of

MARKUP = "</title><script>document.title='ran'</script><img src=x onerror=\"document.title='ran'\"> ]]> &amp;"
EDITION = Edition("Morning briefing", "2026-03-02T06:00:00Z", 1)


def story(rank, headline, *documents, **fields):
    text, url = f"Lock {rank} was drained on Monday.", f"https://news.example/{rank}"
    row = summarize(documents or [Document("a", sentences=[text], url=url, source="Harbour Post")])
    return Story(**vars(row) | {"group": f"s{rank}"} | fields, rank=rank, headline=headline)


def fold(main, *others):
    """The main story with these as its angles, and then these."""
    angles = [Angle(one.group, one.headline, one.documents[0].url, "Wire", "en", one.kind) for one in others]
    return [replace(main, angles=angles), *(replace(one, parent=main.group) for one in others)]


def written(row, headline, text, language="en"):
    """The row with one written sentence, which rests on its own first and on another article's."""
    first, source = row.sentences[0], row.documents[0]
    own = Citation(first.doc_id, 0, first.start, first.end, first.text, source.url, source.source, "en")
    other = Citation(
        first.doc_id, None, None, None, "A gate gave way.", "https://old.example/g", "Wire", "en"
    )
    return replace(row, written=Written(headline, "tiny", language, [WrittenSentence(text, [own, other])]))


def front_of(stories, top=20, sections=()):
    def best(rows):
        return Best(rows, len(rows), sum(len(row.documents) for row in rows))

    parts = [(name, top, best([row for row in stories if name in row.sections])) for name in sections]
    return lay_out(best(stories), top, parts)


def files_of(stories, edition=EDITION, top=20, sections=(), **more):
    return dict(front_files(front_of(stories, top, sections), edition, **more))


def publish(folder, stories, edition=EDITION, top=20, sections=()):
    """Writes all of an edition's pages, and gives the path of the first."""
    front = front_of(stories, top, sections)
    pages = {each.group: 0 if each.group in front.shown_ids else page_of(each) for each in stories}
    folded = {each.group: pages[each.group] for each in stories if each.parent}
    paging = Paging(
        sorted({*pages.values()} - {0}), sorted({*map(page_of, stories)}), front.shown_ids, folded
    )
    files = front_files(front, edition, paging)
    for number in paging.searched:
        files += later_files(number, [each for each in stories if page_of(each) == number], edition, paging)
    for name, content in files:
        (folder / name).write_bytes(content)
    return folder / "digest.html"
