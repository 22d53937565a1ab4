"""State that a process shares among its threads, on which Beam runs bundles side by side."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from threading import Barrier, BrokenBarrierError, Event

import pytest
from py3langid import langid
from threadpoolctl import threadpool_info, threadpool_limits

from beamsum.core.numerics import one_thread
from beamsum.core.text._languages import detect_language

PATIENCE = 60  # seconds


def blas_threads():
    return {library["num_threads"] for library in threadpool_info() if library["user_api"] == "blas"}


def test_the_blas_limit_lasts_until_its_last_holder_leaves():
    entered, may_leave = Event(), Event()

    def hold():
        with one_thread():
            entered.set()
            assert may_leave.wait(PATIENCE)

    with threadpool_limits(3, user_api="blas"), ThreadPoolExecutor(1) as pool:
        if blas_threads() != {3}:
            pytest.skip("this BLAS has no thread count to set")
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
