"""Searches a folder of nights in Chromium: whether names find their stories, and how a year of nights does.

The year is grown from the given nights' stories. Its nights have only what the index and search read.
"""

import argparse
import gzip
import json
import os
import random
import re
import shutil
import statistics
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, timedelta
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from itertools import cycle
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlencode

from grow import write_grown
from selenium import webdriver

from beamsum.pipelines import main as beamsum
from beamsum.transforms.digest import update_index
from beamsum.transforms.pages import as_script, from_script
from beamsum.transforms.writing import MANIFEST, OutputFolder

_NEWS = Path(__file__).parents[1] / "examples" / "news"
_FLAGS = (
    *("headless", "disable-gpu", "disable-quic", "no-first-run", "disable-background-networking"),
    *("disable-sync", "disable-component-update", "host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
)
_NAME = re.compile(r"(?<=[a-z] )[A-Z][A-Za-z]+")
_PLANTED = "Zyxwell"
_UNTIL_DONE = """
const [all, done] = arguments, text = id => document.getElementById(id).textContent;
(function wait() {
  const more = document.getElementById("more");
  if (all && !more.hidden) more.click();
  else if (/\\d/.test(text("status"))) return done([
    [...document.querySelectorAll("#results h2 a")].map(link => link.href),
    performance.now() / 1000,
    performance.getEntriesByType("resource").reduce((sum, each) => sum + each.decodedBodySize, 0),
  ]);
  setTimeout(wait, 5);
})();
"""


@contextmanager
def _chromium() -> Iterator[webdriver.Chrome]:
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium") or "chromium"
    for flag in (*_FLAGS, *(["no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else [])):
        options.add_argument(f"--{flag}")
    service = webdriver.ChromeService(shutil.which("chromedriver") or "chromedriver")
    with webdriver.Chrome(options, service) as browser:
        browser.set_script_timeout(600)
        browser.execute_cdp_cmd("Network.enable", {})
        browser.execute_cdp_cmd("Network.setCacheDisabled", {"cacheDisabled": True})
        count_all = {"source": "performance.setResourceTimingBufferSize(1e6)"}
        browser.execute_cdp_cmd("Page.addScriptToEvaluateOnNewDocument", count_all)
        yield browser


def _search(
    browser: webdriver.Chrome, site: str, query: str, to_the_end: bool
) -> tuple[list[str], float, int]:
    """The results' addresses, the seconds since the page was asked for, and the bytes that a server sent."""
    browser.get(f"{site}/search.html?{urlencode({'q': query})}")
    return browser.execute_async_script(_UNTIL_DONE, to_the_end)


def _nights_in(folder: Path) -> list[Path]:
    return sorted(path.parent for path in folder.glob(f"*/{MANIFEST}"))


def check_names(browser: webdriver.Chrome, folder: Path, given: list[str], count: int) -> None:
    """A story has a name if its row's headline, summary or any article's title has it as a word."""
    texts = {
        (night.name, row["group"]): "\n".join(
            [row["headline"], row["summary"], *(each["title"] or "" for each in row["documents"])]
        )
        for night in _nights_in(folder)
        for row in OutputFolder(night).rows("summaries")
    }
    names = sorted({name for text in texts.values() for name in _NAME.findall(text)})
    wanted = found = others = 0
    for name in [*given, *random.Random(0).sample(names, min(count, len(names)))]:
        having = {key for key, text in texts.items() if re.search(rf"\b{re.escape(name)}\b", text, re.I)}
        links, _, _ = _search(browser, folder.as_uri(), name, to_the_end=True)
        results = {(unquote(link.split("/")[-2]), unquote(link.partition("#")[2])) for link in links}
        wanted, found, others = (
            wanted + len(having),
            found + len(having & results),
            others + len(results - having),
        )
        if name in given or having - results:
            print(f"{name}: {len(having & results)} of {len(having)} stories, {len(results - having)} others")
    print(f"Of {len(texts):,} stories, names found {found:,} of their {wanted:,}, and {others:,} others.")


def grow_nights(folder: Path, count: int, year: Path) -> Iterator[Path]:
    """Writes one night after another. The first story of all has a name that no other has."""
    files = {
        night: {path.name: from_script(path.read_bytes()) for path in sorted(night.glob("search-*.js"))}
        for night in _nights_in(folder)
    }
    files = {night: own for night, own in files.items() if own}
    stories = [story for own in files.values() for stories in own.values() for story in stories]
    with gzip.open(year.parent / "documents.jsonl.gz", "wt", encoding="utf-8") as corpus:
        for number, story in enumerate(stories):
            text = "\n".join([story["text"][0], *story.get("other", ())])
            print(
                json.dumps({"id": number, "group": number, "title": story["headline"][0], "text": text}),
                file=corpus,
            )
    write_grown(year.parent, len(stories) * (count // len(files) + 1), year.parent / "grown.jsonl")

    def reworded(story: dict[str, Any], grown: dict[str, str]) -> dict[str, Any]:
        text, *other = grown["text"].split("\n")
        other += [_PLANTED] * (grown["id"] == "0#0")
        headline = [grown["title"], *story["headline"][1:]]
        return story | {"headline": headline, "text": [text, *story["text"][1:]], "other": other}

    with (year.parent / "grown.jsonl").open(encoding="utf-8") as lines:
        for number, source in zip(range(count), cycle(files)):
            (night := year / str(date(2024, 1, 1) + timedelta(number))).mkdir(parents=True)
            for name, own in files[source].items():
                (night / name).write_bytes(as_script([reworded(one, json.loads(next(lines))) for one in own]))
            for name in ("digest.html", "digest.atom"):
                shutil.copy(source / name, night)
            manifest = json.loads((source / MANIFEST).read_bytes())
            manifest["details"]["edition"] |= {
                "time": f"{night.name}T06:00:00Z",
                "number": number,
                "linked": [],
            }
            (night / MANIFEST).write_text(json.dumps(manifest))
            yield night


class _Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *_: Any) -> None:
        pass


def time_a_year(browser: webdriver.Chrome, folder: Path, count: int, year: Path) -> None:
    for number, night in enumerate(grow_nights(folder, count, year), 1):
        if number >= count - 1:
            start = time.process_time()
            update_index(OutputFolder(night))
            what = "adding one more" if number == count else f"indexing {number} nights at once"
            print(f"CPU time of {what}: {time.process_time() - start:.1f} s")
    for pattern in ("index.html", "search.html", "section-*.html", "beamsum-search/*", "*/search-*.js"):
        sizes = [path.stat().st_size for path in year.glob(pattern)]
        print(f"{pattern}: {len(sizes):,} files, {sum(sizes) / 1e6:.2f} MB")
    browser.get((year / "index.html").as_uri())
    print(f"Opening the index: {browser.execute_script('return performance.now()') / 1000:.2f} s")
    queries = {
        "a common name": "Apple",
        "a name of the oldest night alone": _PLANTED,
        "a phrase of common words that no story has": '"the of a the"',
    }
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(_Quiet, directory=year)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        for what, query in queries.items():
            seconds = statistics.median(_search(browser, year.as_uri(), query, False)[1] for _ in range(3))
            links, served, size = _search(browser, f"http://127.0.0.1:{server.server_port}", query, False)
            print(
                f"{what}: {len(links)} results, {seconds:.2f} s from files, "
                f"{served:.2f} s and {size / 1e6:.1f} MB from a server"
            )
        server.shutdown()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "nights", nargs="?", type=Path, help="digests with an --index (default: invented ones)"
    )
    parser.add_argument("--name", nargs="+", default=[], help="names to search for")
    parser.add_argument("--names", type=int, default=100, help="how many more to draw from the stories")
    parser.add_argument("--grow", type=int, default=365, metavar="NIGHTS", help="0 for none")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as work, _chromium() as browser:
        folder = (args.nights or Path(work) / "nights").resolve()
        for source in [] if args.nights else sorted(_NEWS.glob("*.jsonl")):
            beamsum(["digest", "--input", str(source), "--output", str(folder / source.stem), "--index"])
        check_names(browser, folder, args.name, args.names)
        if args.grow:
            time_a_year(browser, folder, args.grow, Path(work) / "year")


if __name__ == "__main__":
    main()
