"""State that a process shares among its threads, on which Beam runs bundles side by side."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from threading import Barrier, BrokenBarrierError, Event

import pytest
from py3langid import langid
from threadpoolctl import threadpool_info, threadpool_limits

from beamsum.core.numerics import one_thread
from beamsum.core.text import detect_language

PATIENCE = 60  # seconds


def blas_threads():
    return {library["num_threads"] for library in threadpool_info() if library["user_api"] == "blas"}


def set_blas_threads(count):
    """Sets it from a thread that then ends, since threadpoolctl may obey only a count's living setter."""
    with ThreadPoolExecutor(1) as pool:
        pool.submit(threadpool_limits, count, user_api="blas").result()


@pytest.fixture
def three_blas_threads():
    before = max(blas_threads(), default=1)
    set_blas_threads(3)
    if blas_threads() != {3}:
        pytest.skip("this BLAS has no thread count for the whole process")
    yield
    set_blas_threads(before)


def test_the_blas_limit_lasts_until_its_last_holder_leaves(three_blas_threads):
    entered, may_leave = Event(), Event()

    def hold():
        with one_thread():
            entered.set()
            assert may_leave.wait(PATIENCE)

    with ThreadPoolExecutor(1) as pool:
        first = pool.submit(hold)
        assert entered.wait(PATIENCE)
        with one_thread():
            may_leave.set()
            first.result()
            assert blas_threads() == {1}
        assert blas_threads() == {3}


def test_threads_that_detect_a_language_at_once_load_one_model(monkeypatch):
    model, loads, both_loading = langid._get_identifier(), [], Barrier(2)

    def load():
        loads.append(model)
        with suppress(BrokenBarrierError):
            both_loading.wait(timeout=0.5)  # gives the other thread time to start a load of its own
        return model

    monkeypatch.setattr(langid, "IDENTIFIER", None)
    monkeypatch.setattr(langid, "_load_identifier", load)
    texts = ["Le port reste fermé pendant toute la semaine.", "Der Hafen bleibt die ganze Woche gesperrt."]
    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(detect_language, texts)) == ["fr", "de"]
    assert len(loads) == 1
