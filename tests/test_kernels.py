"""The compiled loops, each against a plain statement of its result, and how they are cached."""

import gc
import os
import random
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from multiprocessing import get_context

import numpy as np
import pytest
from dense import dense, sparse
from invented import FERRY, FLOOD, METHODS
from numba.extending import is_jitted

from beamsum.core import summarize, summarize_many
from beamsum.core.news._copies import fingerprint, words_in
from beamsum.core.numerics import Matrix, earlier_entries, numbered, overlaps, places_among, tally
from beamsum.core.summary._clustering import _median
from beamsum.core.text import END, _lexicon
from beamsum.core.text._lexicon import Lexicon
from beamsum.schemas import Document

SEEDS = pytest.mark.parametrize("seed", range(5))


def random_table(seed):
    rng = np.random.default_rng(seed)
    return rng.random((9, 14)) * (rng.random((9, 14)) < 0.3)


@SEEDS
@pytest.mark.parametrize("size", [0, 1, 700])
def test_keys_are_numbered_in_order_of_appearance(seed, size):
    rng = np.random.default_rng(seed)
    keys = rng.choice(rng.integers(-(2**63), 2**63, 300), size)
    in_order = list(dict.fromkeys(keys.tolist()))
    numbers, distinct = numbered(keys)
    assert (numbers.tolist(), distinct.tolist()) == (list(map(in_order.index, keys.tolist())), in_order)


def test_a_key_that_is_not_among_the_known_has_no_place():
    assert places_among(np.array([7, 3]), np.array([3, 5, 7, 5])).tolist() == [1, -1, 0, -1]


@SEEDS
def test_matrices_agree_with_dense_ones(seed):
    table = random_table(seed)
    matrix, rows = sparse(table), np.array([0, 3, 4, 8])
    assert matrix.times(table[0]) == pytest.approx(table @ table[0])
    assert matrix.transposed_times(table[:, 0].copy()) == pytest.approx(table.T @ table[:, 0])
    assert dense(matrix.take(rows)) == pytest.approx(table[rows])
    assert dense(matrix.summed_by(np.arange(9) % 2)) == pytest.approx(
        np.array([sum(table[::2]), sum(table[1::2])])
    )
    products, shared = overlaps(matrix)
    assert products == pytest.approx(table @ table.T)
    assert shared == pytest.approx(np.sign(table) @ np.sign(table).T)


def test_entries_of_one_cell_are_added_and_those_of_one_column_are_linked():
    counts, entries = tally(Matrix(np.array([0, 0, 0, 1]), np.array([2, 1, 2, 2]), np.arange(1.0, 5), 2, 3))
    assert (dense(counts).tolist(), entries.tolist()) == ([[0, 2, 4], [0, 0, 4]], [0, 1, 0, 2])
    assert earlier_entries(np.array([5, 9, 5, 5, 9])).tolist() == [-1, -1, 0, 2, 1]


@SEEDS
def test_the_median_is_that_of_the_pairs(seed):
    table = random_table(seed)[: 4 + seed]
    cosines = (table @ table.T / 14).round(9)
    pairs = np.sort(cosines[np.triu_indices(len(table), 1)])
    assert _median(cosines) == pytest.approx(pairs[len(pairs) // 2], abs=1e-10)


def random_sentences(seed):
    draw = random.Random(seed)
    pieces = [*FERRY.split(), " ", " ", "\t", "\xa0", "\u3000", "\x1c", "é", "渡轮", "😀", "\0", "-", "7"]
    return ["".join(draw.choices(pieces, k=draw.randrange(12))) for _ in range(40)]


def run_by_run(lexicon, sentences):
    by_sentence = (
        [*(token for run in text.split() for token in lexicon.tokens_of(run)), END] for text in sentences
    )
    return [token for tokens in by_sentence for token in tokens]


@SEEDS
def test_the_scanner_cuts_where_python_does_and_may_forget(seed, monkeypatch):
    monkeypatch.setattr(_lexicon, "_KNOWN_RUNS", 100)
    monkeypatch.setattr(_lexicon, "_SPARE_RUNS", 10)
    lexicon = Lexicon("en", "snowball")
    for sentences in ([], [""], list("abcdefghij"), *map(random_sentences, range(seed, seed + 6))):
        assert lexicon.tokenize(sentences).tolist() == run_by_run(lexicon, sentences)


def test_threads_can_share_a_lexicon():
    lexicon, batches = Lexicon("en", "snowball"), list(map(random_sentences, range(200)))
    with ThreadPoolExecutor(8) as threads:
        found = list(threads.map(lexicon.tokenize, batches))
    assert [each.tolist() for each in found] == [run_by_run(lexicon, each) for each in batches]


def test_an_interrupted_call_leaves_the_lexicon_sound(monkeypatch):
    lexicon = Lexicon("en", "snowball")
    lexicon.tokenize(["The pier is shut."])
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(lexicon, "_word", lambda word: 1 // 0)
        lexicon.tokenize([FERRY])
    assert lexicon.tokenize([FERRY]).tolist() == run_by_run(lexicon, [FERRY])


def kinds_of_arguments():
    for method in METHODS:
        for options in ({}, {"query": "ferry", "themes": 2, "depth": 2}, {"ratio": 1}, {"genre": "paper"}):
            summarize(FLOOD, method=method, **options)
    summarize_many([FERRY, "I love it.", "Anna: Is it shut?\nBen: It is."], max_sentences=1)
    kernels = [each for each in gc.get_objects() if is_jitted(each) and each.__module__.startswith("beamsum")]
    return {each.__name__: len(each.signatures) for each in kernels}


def test_no_kernel_is_compiled_twice():
    """An argument of another type would make some later run wait again."""
    with ProcessPoolExecutor(1, get_context("spawn")) as new_process:
        kinds = new_process.submit(kinds_of_arguments).result()
    assert len(kinds) > 20 and [name for name, count in kinds.items() if count > 1] == []


def summaries_by_every_method():
    rows = [summarize(FLOOD, method=method, query="bridge", themes=2) for method in METHODS]
    short = fingerprint(Document("note", "Pier shut"), words_in("Pier shut"))  # its least hashes are large
    return [short, *rows, *summarize_many([FERRY, "Anna: Is it shut?\nBen: It is."])]


def test_kernels_that_run_as_python_give_the_same_rows_and_no_warning(monkeypatch):
    monkeypatch.setenv("NUMBA_DISABLE_JIT", "1")
    monkeypatch.setenv("PYTHONWARNINGS", "error::RuntimeWarning")
    with ProcessPoolExecutor(1, get_context("spawn")) as new_process:
        as_python = new_process.submit(summaries_by_every_method).result()
    monkeypatch.undo()  # Numba reads its variables again when it compiles
    assert as_python == summaries_by_every_method()


KERNEL = """
import sys
from beamsum.core.numerics import kernel
from constants import STEP

sys.modules["beamsum.example"], __name__ = sys.modules[__name__], "beamsum.example"

@kernel
def step(number):
    return number + STEP

print(step(1))
"""


def run_kernel(folder, step, **variables):
    (folder / "constants.py").write_text(f"STEP = {step}")
    if not (script := folder / "example.py").exists():
        script.write_text(KERNEL)
    environment = os.environ | {"NUMBA_CACHE_DIR": ""} | variables
    done = subprocess.run([sys.executable, "-B", script], env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return int(done.stdout), "compiling" in done.stderr


def test_only_a_first_run_compiles_and_says_so_until_an_imported_constant_changes(tmp_path):
    assert [run_kernel(tmp_path, step) for step in (1, 1, 2)] == [(2, True), (2, False), (3, True)]


def test_an_install_that_cannot_be_written_to_uses_the_users_cache_or_none(tmp_path):
    (tmp_path / "__pycache__").touch()  # a file in the folder's place stops root too
    with_home = {"XDG_CACHE_HOME": str(tmp_path / "home"), "HOME": str(tmp_path / "home")}
    assert [run_kernel(tmp_path, 1, **with_home) for _ in range(2)] == [(2, True), (2, False)]
    nowhere = str(tmp_path / "__pycache__/home")
    assert run_kernel(tmp_path, 1, XDG_CACHE_HOME=nowhere, HOME=nowhere) == (2, True)
