"""The index of a folder of nights: search, sections, and the links between nights. The news is invented."""

import io
import json
import shutil
import threading
from pathlib import Path

import feedparser
import pytest
from digest_support import record_on
from page_support import MARKUP, dead_links, results_in, search
from selenium.webdriver import Keys

from beamsum.pipelines import main
from beamsum.transforms import storage
from beamsum.transforms.digest import _index, update_index
from beamsum.transforms.pages import FILES_PER_VOCABULARY, updated_vocabulary
from beamsum.transforms.writing import OutputFolder

DAYS = ["2026-03-02", "2026-03-03 #b", "2026-03-04"]
MILL = "The fire at the Norvik timber mill in Averly {}, the Averly fire brigade said."
NEWS = {
    "Fire at Norvik mill": "has injured three workers",
    "Norvik mill fire began in a kiln": "began in a faulty kiln beside the saw",
    "Norvik mill fire is out": "was put out after crews pumped water from the river",
}
FIRST, SECOND, THIRD = NEWS
SECTIONS = f"""
sections = [{{ name = "Mills", include = ["mill"] }}, {{ name = {json.dumps(MARKUP)}, include = ["Zephyr"] }}]
"""


def run(*arguments):
    assert main(list(map(str, arguments))) == 0


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """On the first night, the mill is in no section and not on the front page."""
    root = tmp_path_factory.mktemp("site")
    (root / "desk.toml").write_text(SECTIONS)
    for number, (day, (title, news)) in enumerate(zip(DAYS, NEWS.items(), strict=True)):
        records = [{"id": title, "title": title, "text": MILL.format(news)}]
        records += [
            record_on(f"{day}{n}", day) | {"source": n, "title": f"Zephyr{number} sails"} for n in "AB"
        ]
        dated = [each | {"published": f"{day[:10]}T09:00Z"} for each in records]
        (root / "in.jsonl").write_text("\n".join(map(json.dumps, dated)))
        folders = (
            "--input",
            root / "in.jsonl",
            "--previous",
            root / "digests",
            "--output",
            root / "digests" / day,
        )
        run("digest", *folders, "--index", "--top", 1, *(["--config", root / "desk.toml"] if number else []))
    run("roundup", "--digests", root / "digests", "--output", root / "weeks/10")
    return root


@pytest.fixture
def nights(site, tmp_path):
    """A copy to change."""
    return shutil.copytree(site, tmp_path / "site") / "digests"


def follow(browser, *texts):
    for text in texts:
        browser.find_element("partial link text", text).send_keys(Keys.ENTER)
    return browser.current_url


def page(nights, day, name="digest.html"):
    return (nights / day / name).as_uri()


def test_no_link_is_dead(site):
    assert dead_links(site) == []


@pytest.mark.parametrize("screen", ["phone", "desktop"])
def test_from_the_index_a_reader_finds_a_name_in_all_nights_newest_first(browser, show, site, screen):
    select = show(site / "digests/index.html", screen)
    browser.find_element("name", "q").send_keys("norvik", Keys.ENTER)
    results = results_in(browser)
    assert [headline for headline, _ in results] == [THIRD, SECOND, FIRST]
    assert select("#results .about bdi:first-child") == [f"{day} March 2026, 09:00 UTC" for day in (4, 3, 2)]
    for headline, address in results:
        browser.get(address)
        assert select("article:target .headline") == [headline]


def test_a_search_loads_only_the_nights_that_have_the_word(browser, nights):
    for day in DAYS[1:]:
        (nights / day / "search-1.js").unlink()
    assert search(browser, nights, q="injured workers") == [FIRST]
    assert not browser.find_element("id", "failed").is_displayed()


def test_a_nights_search_leads_on_to_all_nights(browser, site):
    assert search(browser, site / "digests" / DAYS[0], q="norvik") == [FIRST]
    follow(browser, "Search all nights")
    assert len(results_in(browser)) == 3


def test_a_section_has_a_page_a_search_and_a_feed(browser, show, site):
    select = show(site / "digests/index.html")
    assert select("#sections a") == ["Mills", MARKUP[:40] + "…"]
    follow(browser, "</title>")
    assert select("h1") == [MARKUP] and browser.title != "ran"
    follow(browser, "All nights", "Mills")
    assert select(".headlines a") == [THIRD, SECOND] and select("html", "e.scrollWidth") == [360]
    browser.find_element("name", "q").send_keys("norvik", Keys.ENTER)
    assert [headline for headline, _ in results_in(browser)] == [THIRD, SECOND]
    own, whole = (
        feedparser.parse(io.BytesIO((site / "digests" / name).read_bytes()))
        for name in ("section-mills.atom", "latest.atom")
    )
    assert [entry.title for entry in own.entries] == [THIRD, SECOND] and not own.bozo
    assert own.feed.title == "News digest: Mills" and own.feed.id != whole.feed.id


@pytest.mark.parametrize("screen", ["phone", "desktop"])
def test_a_reader_walks_through_the_nights_and_the_latest_keeps_its_address(browser, show, site, screen):
    nights = site / "digests"
    select = show(nights / DAYS[0] / "digest.html", screen)
    assert follow(browser, "Next") == page(nights, DAYS[1])
    assert follow(browser, "Next") == page(nights, DAYS[2]) and select("[rel=next]") == []
    stories = select("article", "e.innerText")
    assert follow(browser, "Previous", "Latest") == (nights / "latest.html").as_uri()
    assert select("article", "e.innerText") == stories and select("meta[http-equiv=refresh]") == []
    assert follow(browser, "Mills (1)") == (nights / "latest.html").as_uri() + "#section-1"
    assert follow(browser, "2 March").startswith(page(nights, DAYS[0], "stories-1.html") + "#")


def test_a_roundup_and_the_index_link_to_each_other_and_each_story_to_its_night(browser, show, site):
    select = show(site / "digests/index.html")
    assert follow(browser, "News roundup, 2 March 2026 to 4 March 2026") == page(site, "weeks/10")
    links = select(
        "article",
        "[e.querySelector('.headline').innerText, [...e.querySelectorAll('.timeline a')].at(-1).href]",
    )
    assert follow(browser, "All nights") == (site / "digests/index.html").as_uri() and len(links) == 4
    for headline, address in links:
        browser.get(address)
        assert select("article:target .headline") == [headline] and "/digests/" in address


def test_a_roundup_far_from_the_nights_is_not_listed(nights, tmp_path):
    run("roundup", "--digests", nights, "--output", tmp_path / "private")
    assert "private" not in (nights / "index.html").read_text()


@pytest.mark.parametrize("gone", DAYS)
def test_a_deleted_night_leaves_no_dead_link_and_no_word(browser, nights, gone):
    shutil.rmtree(nights / gone)
    assert dead_links(nights.parent)
    update_index(OutputFolder(nights / next(day for day in DAYS if day != gone)))
    assert dead_links(nights.parent) == []
    left = [headline for day, headline in zip(DAYS, NEWS, strict=True) if day != gone]
    assert search(browser, nights, q="norvik") == left[::-1]
    assert f"zephyr{DAYS.index(gone)}" not in (nights / "beamsum-search/words-0.js").read_text()


def test_a_deleted_roundup_and_a_section_that_no_night_has_leave_the_index(nights):
    for folder in (nights / DAYS[1], nights / DAYS[2], nights.parent / "weeks"):
        shutil.rmtree(folder)
    update_index(OutputFolder(nights / DAYS[0]))
    assert dead_links(nights) == [] and list(nights.glob("section-*")) == []


def test_an_update_reads_no_night_but_the_last_few(nights, monkeypatch):
    update_index(OutputFolder(nights / DAYS[2]))
    read, open_file = [], storage._files.open_file
    monkeypatch.setattr(storage._files, "open_file", lambda path: read.append(Path(path)) or open_file(path))
    monkeypatch.setattr(_index, "_RECENT_NIGHTS", 1)
    update_index(OutputFolder(nights / DAYS[2]))
    assert {path.parent.name for path in read} == {"digests", "beamsum-search", DAYS[2]}


@pytest.mark.parametrize("name", ["_beamsum_index.json", "beamsum-search/words-0.js"])
@pytest.mark.parametrize("damage", [Path.unlink, lambda path: path.write_text("{")], ids=["gone", "damaged"])
def test_the_index_mends_its_own_files(browser, nights, name, damage):
    damage(nights / name)
    for _ in range(2):
        update_index(OutputFolder(nights / DAYS[2]))
        assert search(browser, nights, q="norvik") == [THIRD, SECOND, FIRST]
    assert "norvik" in (nights / "beamsum-search/words-0.js").read_text()


def test_a_night_of_an_earlier_release_is_searched_and_left_as_it_is(browser, nights):
    old = shutil.copytree(Path(__file__).parent / "format-1/digest", nights / "old")
    before = {path: path.read_bytes() for path in old.rglob("*") if path.is_file()}
    update_index(OutputFolder(nights / DAYS[2]))
    headline = next(OutputFolder(old).rows("summaries"))["headline"]
    assert headline in search(browser, nights, q=f'"{headline}"')
    assert {path: path.read_bytes() for path in old.rglob("*") if path.is_file()} == before


def test_a_page_of_the_users_own_is_never_replaced_by_a_sections(beamsum, site, save, tmp_path):
    own = save(b"<h1>Mine</h1>", "digests/section-mills.html")
    flags = "--input", site / "in.jsonl", "--config", site / "desk.toml", "--index"
    result = beamsum("digest", *flags, "--output", tmp_path / "digests/1")
    assert result.status == 1 and "was not written by beamsum" in result.stderr
    assert own.read_bytes() == b"<h1>Mine</h1>"


def test_an_update_waits_for_another(nights):
    (nights / "index.html").unlink()
    update = threading.Thread(target=update_index, args=[OutputFolder(nights / DAYS[2])])
    with OutputFolder(nights).claimed(_index._CLAIM):
        update.start()
        update.join(0.5)
        assert update.is_alive() and not (nights / "index.html").exists()
    update.join()
    assert (nights / "index.html").exists()


def test_a_vocabulary_forgets_the_files_that_it_does_not_keep():
    first, last = FILES_PER_VOCABULARY, 2 * FILES_PER_VOCABULARY - 1
    both = updated_vocabulary("", set(), {first: {"lock", "weir"}, last: {"lock"}})
    assert updated_vocabulary(both, {last}, {first: {"gate"}}) == "gate #\nlock |"


@pytest.mark.slow
@pytest.mark.parametrize("store", ["s3"], indirect=True)
def test_an_index_in_a_bucket(site, store):
    root = f"{store.root}/site"
    for night in ("1", "2"):
        folders = "--previous", f"{root}/digests", "--output", f"{root}/digests/{night}"
        run("digest", "--input", site / "in.jsonl", *folders, "--index", *store.flags)
    run("roundup", "--digests", f"{root}/digests", "--output", f"{root}/weeks/1", *store.flags)
    assert b'rel="next" href="../2/digest.html"' in storage.read_bytes(f"{root}/digests/1/digest.html")
    assert b"norvik #" in storage.read_bytes(f"{root}/digests/beamsum-search/words-0.js")
    assert b'href="../weeks/1/digest.html"' in storage.read_bytes(f"{root}/digests/index.html")
