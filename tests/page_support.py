"""Rows of invented stories, and their edition's files."""

from dataclasses import replace
from urllib.parse import unquote, urlencode, urlsplit

import lxml.html
from selenium.webdriver.support.wait import WebDriverWait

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
        files += later_files(
            number, [each for each in stories if page_of(each) == number], edition, paging, {}
        )
    for name, content in files:
        (folder / name).write_bytes(content)
    return folder / "digest.html"


def results_in(browser):
    """Waits for the search on the open page. Gives each result's headline and address."""
    is_done = "return /\\d/.test(document.getElementById('status')?.textContent)"
    WebDriverWait(browser, 30, poll_frequency=0.02).until(lambda _: browser.execute_script(is_done))
    assert browser.title != "ran" and not browser.find_elements("css selector", "#results :is(script, img)")
    links = "return [...document.querySelectorAll('#results h2 a')].map(e => [e.textContent, e.href])"
    return browser.execute_script(links)


def search(browser, folder, **asked):
    """The headlines that a folder's search page finds, under the page's own content policy."""
    browser.execute_cdp_cmd("Page.setBypassCSP", {"enabled": False})
    browser.get(f"{folder if isinstance(folder, str) else folder.as_uri()}/search.html?{urlencode(asked)}")
    browser.execute_cdp_cmd("Page.setBypassCSP", {"enabled": True})
    return [headline for headline, _ in results_in(browser)]


def dead_links(root):
    """Each relative link of the pages under a folder whose file or anchor does not exist."""
    pages = {path: lxml.html.fromstring(path.read_bytes()) for path in root.rglob("*.html")}
    ids = {path: {"", *page.xpath("//@id")} for path, page in pages.items()}
    dead = []
    for path, page in pages.items():
        for link in map(urlsplit, page.xpath("//@href | //@action")):
            target = (path.parent / unquote(link.path)).resolve() if link.path else path
            if not link.scheme and not (target.is_file() and unquote(link.fragment) in ids.get(target, {""})):
                dead.append((str(path.relative_to(root)), link.geturl()))
    return dead
