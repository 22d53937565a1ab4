"""CPU time for each text through each interface, beside a loop of lede on the same texts.

Each interface has a new process, which first sees 2,000 other articles, and then each timed text once.
"""

import io
import json
import random
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import redirect_stderr, redirect_stdout
from multiprocessing import get_context
from pathlib import Path

import lede
from quality_output import table
from quality_runs import read

from beamsum.core import summarize, summarize_many

_WARM_UP_ARTICLES = 2000
_SHORT_WORDS, _LONG_WORDS = range(30, 101), 50_000
_MOST_SHORT, _MOST_LONG, _CHINESE = 5000, 10, 300
_TURNS = 5  # in which lede and beamsum alternate, so that drift in the machine hits both alike
_HANZI = [chr(code) for code in range(0x4E00, 0x4E00 + 2500)]

Texts = list[str]


def _function(texts: Texts, folder: Path) -> Callable[[], object]:
    return lambda: [summarize(text).summary for text in texts]


def _column(texts: Texts, folder: Path) -> Callable[[], object]:
    return lambda: summarize_many(texts)


def _transform(texts: Texts, folder: Path) -> Callable[[], object]:
    import apache_beam as beam

    from beamsum.transforms import Summarize

    source = folder / "texts.json"  # `Create` would take longer to encode the texts than to summarize them
    source.write_text(json.dumps(texts))

    def run() -> None:
        with beam.Pipeline("FnApiRunner") as pipeline:
            _ = (
                pipeline
                | beam.Impulse()
                | beam.FlatMap(lambda _: json.loads(source.read_text()))
                | Summarize()
            )

    return run


def _command(name: str) -> Callable[[Texts, Path], Callable[[], object]]:
    def prepare(texts: Texts, folder: Path) -> Callable[[], object]:
        from beamsum.pipelines import main

        source = folder / "texts.jsonl"
        source.write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))

        def run() -> None:
            with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()) as messages:
                status = main([name, "--input", str(source), "--output", str(folder / "out")])
            if status:
                raise RuntimeError(messages.getvalue())

        return run

    return prepare


_INTERFACES = {
    "`summarize`, in a loop": _function,
    "`summarize_many`": _column,
    "`Summarize`": _transform,
    "`beamsum summarize`": _command("summarize"),
    "`beamsum enrich`": _command("enrich"),
}


def _cpu_of(run: Callable[[], object]) -> float:
    started = time.process_time()
    run()
    return time.process_time() - started


def _seconds(interface: str, texts: Texts) -> float:
    with tempfile.TemporaryDirectory() as folder:
        return _cpu_of(_INTERFACES[interface](texts, Path(folder)))


def _milliseconds(interface: str, warm_up: Texts, inputs: list[Texts]) -> list[tuple[float, float]]:
    """Gives the time for a text of each input, and lede's. Start-up is that of a run on one sentence."""
    _seconds(interface, warm_up)
    results = []
    for texts in inputs:
        own = peer = 0.0
        for part in filter(None, (texts[turn::_TURNS] for turn in range(_TURNS))):
            own += _seconds(interface, part) - min(_seconds(interface, ["The end."]) for _ in range(3))
            peer += _cpu_of(lambda part=part: [lede.summarize(text, max_length=665) for text in part])
        results.append((1000 * own / len(texts), 1000 * peer / len(texts)))
    return results


def _chinese(count: int) -> Texts:
    """Invented: words of two random characters, which are drawn as unevenly as real words are."""
    draw = random.Random(0)
    words = ["".join(draw.choices(_HANZI, k=2)) for _ in range(20_000)]
    weights = [1 / rank for rank in range(1, len(words) + 1)]
    clauses = ("的".join("".join(draw.choices(words, weights, k=4)) for _ in "ab") for _ in range(count * 50))
    return ["".join(f"{next(clauses)}，{next(clauses)}。" for _ in range(25)) for _ in range(count)]


def interfaces(corpora: Path) -> Iterator[str]:
    def texts_of(*names: str) -> Texts:
        documents = (each for name in names for each in read(corpora / name / "documents.jsonl.gz"))
        return list(dict.fromkeys(each["text"] for each in documents if each["text"].strip()))

    chinese, others = _chinese(2 * _CHINESE), texts_of("multinews", "news_stories")
    lines = [line for text in others for line in text.splitlines() if line.strip()]
    per_long_text = len(lines) * _LONG_WORDS // sum(len(line.split()) for line in lines)
    inputs = {
        "600 words": texts_of("duc2006", "duc2004"),
        "30 to 100": [line for line in lines if len(line.split()) in _SHORT_WORDS][:_MOST_SHORT],
        "50,000": ["\n\n".join(lines[at : at + per_long_text]) for at in range(0, len(lines), per_long_text)],
        "Chinese": chinese[_CHINESE:],
    }
    inputs["50,000"] = inputs["50,000"][:_MOST_LONG]
    warm_up = texts_of("bbc")[:_WARM_UP_ARTICLES] + chinese[:_CHINESE]
    rows = []
    for interface in _INTERFACES:
        with ProcessPoolExecutor(1, get_context("spawn")) as process:
            times = process.submit(_milliseconds, interface, warm_up, list(inputs.values())).result()
        rows.append([interface, *(f"{own:.2f} ({peer / own:.2f}×)" for own, peer in times)])
    yield table(["ms for each text (speed, times lede's)", *inputs], rows)
