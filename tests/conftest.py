"""Fixtures that several test files share."""

import os
import shutil
import socket
from dataclasses import dataclass
from pathlib import Path

import pytest

# Set before NumPy loads: BLAS threads only fight over the cores on matrices this small.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
# A kernel that reads past an array's end must fail a test. Kernels with such checks have their own cache.
os.environ["NUMBA_BOUNDSCHECK"] = "1"
os.environ["NUMBA_CACHE_DIR"] = str(Path(__file__).resolve().parents[1] / "build/checked-kernels")
os.environ["AWS_EC2_METADATA_DISABLED"] = "true"

BROWSER_FLAGS = """
    --headless --disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-sync
    --disable-component-update --disable-dev-shm-usage
    --host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1
"""
SCREENS = {
    "phone": {"width": 360, "height": 740, "deviceScaleFactor": 1, "mobile": True},
    "desktop": {"width": 1280, "height": 720, "deviceScaleFactor": 1, "mobile": False},
}


def pytest_sessionstart():
    """Compiles the kernels once, so that no test's command has to say that it does."""
    from invented import FERRY, planted

    from beamsum.core import summarize

    summarize([FERRY, " ".join(planted([0, 1])[0])], themes=3, query="ferry")


@dataclass
class Result:
    status: int
    stdout: str
    stderr: str


@pytest.fixture
def beamsum(capsys):
    """Runs the command in this process, which saves importing Beam each time."""
    from beamsum.pipelines import main

    def run(*arguments):
        capsys.readouterr()
        status = main([str(argument) for argument in arguments])
        return Result(status, *capsys.readouterr())

    return run


@pytest.fixture(scope="session")
def new_pipeline():
    """Makes pipelines on Beam's in-process engine. A bare `beam.Pipeline()` would try to download Prism."""
    import apache_beam as beam
    from apache_beam.options.pipeline_options import PipelineOptions

    return lambda: beam.Pipeline(options=PipelineOptions(["--runner=FnApiRunner"]))


@pytest.fixture
def save(tmp_path):
    """Writes bytes to a file under the test's folder, and gives its path."""

    def write(data, name="news.jsonl"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
        return path

    return write


@pytest.fixture(params=["disk", "windows", "s3", "hdfs"])
def store(request, tmp_path, monkeypatch):
    """Each file system of tests/storage_support.py in turn, with Beam's options set to reach it."""
    from apache_beam.io.filesystems import FileSystems
    from apache_beam.options.pipeline_options import PipelineOptions
    from storage_support import STORES

    with STORES[request.param](tmp_path, monkeypatch) as store:
        FileSystems.set_options(PipelineOptions(store.flags))
        yield store
    FileSystems.set_options(None)


@pytest.fixture
def site():
    """An invented news site on loopback: see tests/site_support.py."""
    from site_support import Site

    with Site() as site:
        yield site


@pytest.fixture
def named(site, monkeypatch):
    """The site as `post.example`. Every name in `.example` leads to loopback, and no proxy is set."""
    look_up = socket.getaddrinfo

    def on_loopback(host, *arguments, **settings):
        return look_up("127.0.0.1" if host.endswith(".example") else host, *arguments, **settings)

    monkeypatch.setattr(socket, "getaddrinfo", on_loopback)
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    site.address = site.address.replace("127.0.0.1", "post.example")
    return site


@pytest.fixture
def desk(beamsum, tmp_path):
    """Runs `beamsum fetch` and `beamsum digest` in the test's folder: see tests/fetch_support.py."""
    from fetch_support import Desk

    return Desk(beamsum, tmp_path)


@pytest.fixture
def enrich(beamsum, tmp_path):
    """Runs `beamsum enrich` from `in` to `out` in the test's folder: see tests/enrich_support.py."""
    from enrich_support import Enricher

    return Enricher(beamsum, tmp_path)


@pytest.fixture
def summarized(monkeypatch):
    """Every text that is summarized for a table from now on."""
    from beamsum.core.summary import _columns

    texts, summarize_batch = [], _columns.summarize_batch

    def noting(documents, *others, **named):
        texts.extend(each.text for each in documents)
        return summarize_batch(documents, *others, **named)

    monkeypatch.setattr(_columns, "summarize_batch", noting)
    return texts


@pytest.fixture(scope="module")
def browser():
    """Chromium, which reaches no host but a test's own server on loopback."""
    from selenium import webdriver

    chromium = shutil.which(os.environ.get("CHROMIUM", "chromium"))
    driver = shutil.which("chromedriver")
    if not (chromium and driver):
        stop = pytest.fail if os.environ.get("BEAMSUM_NEEDS_BROWSER") else pytest.skip
        stop("needs chromium and chromedriver on the PATH")
    options = webdriver.ChromeOptions()
    options.binary_location = chromium
    for flag in BROWSER_FLAGS.split("--")[1:]:
        options.add_argument(f"--{flag.strip()}")
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as browser:
        browser.execute_cdp_cmd("Page.setBypassCSP", {"enabled": True})  # escaping alone must be enough
        yield browser


@pytest.fixture
def show(browser, tmp_path):
    """Opens a page's bytes or path. Gives a function that evaluates an expression for selected elements."""

    def select(selector, expression="e.textContent"):
        script = f"return [...document.querySelectorAll(arguments[0])].map(e => {expression})"
        return browser.execute_script(script, selector)

    def open_page(page, screen="phone"):
        browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", SCREENS[screen])
        path = page if isinstance(page, Path) else tmp_path / "page.html"
        if path is not page:
            path.write_bytes(page)
        browser.get(path.as_uri())
        assert browser.title != "ran"
        assert select("script, img, iframe, link:not([rel=alternate]), object, [src], [onerror]") == []
        return select

    return open_page
