"""CPU time from raw text to summary, beside sumy's LexRank, summa and lede.

Each system has a new process, and sees each text once. So none gains from a cache that another system or an
earlier pass has filled.
"""

import re
import time
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from functools import cache, partial
from multiprocessing import get_context
from pathlib import Path

import lede
import sentencex
from quality_output import table
from quality_runs import read
from summa import summarizer as summa
from sumy.nlp.stemmers import Stemmer
from sumy.parsers.plaintext import PlaintextParser
from sumy.summarizers.lex_rank import LexRankSummarizer
from sumy.utils import get_stop_words

from beamsum.core import summarize

_WORD = re.compile(r"\w+")
_ARTICLES_PER_TURN = 10
# The first is longer than a summary. The second is so short that beamsum loads its language classifier.
_WARM_UP = ["Imports are not timed, and nor is the loading of word lists. " * 20, "Warm up."]

Texts = list[str]  # that get one summary


class _Splitter:
    """What sumy needs in place of nltk's data, which is a download."""

    language = "english"

    def to_sentences(self, text: str) -> list[str]:
        return [sentence.strip() for sentence in sentencex.segment("en", text)]

    def to_words(self, text: str) -> list[str]:
        return _WORD.findall(text)


def _beamsum(texts: Texts, **options: object) -> object:
    return summarize(texts[0] if len(texts) == 1 else texts, **options)


def _lede(texts: Texts) -> object:
    return lede.summarize("\n\n".join(texts), max_length=665)


def _summa(texts: Texts) -> object:
    return summa.summarize("\n\n".join(texts), words=100)


def _sumy(texts: Texts) -> object:
    return _lexrank()(PlaintextParser("\n\n".join(texts), _Splitter()).document, sentences_count=4)


@cache
def _lexrank() -> LexRankSummarizer:
    lexrank = LexRankSummarizer(Stemmer("english"))
    lexrank.stop_words = get_stop_words("english")
    return lexrank


# By name, and by how it knows the language. Each aims at about 100 words, and is compared with the first.
_SYSTEMS = {
    ("beamsum", "detected"): _beamsum,
    ("beamsum", "given"): partial(_beamsum, language="en"),
    ("beamsum, summary alone", "detected"): partial(_beamsum, keyphrases=0, themes=1),
    ("lede", "assumed"): _lede,
    ("summa", "assumed"): _summa,
    ("sumy LexRank", "given"): _sumy,
}


def _seconds(system: tuple[str, str], inputs: list[Texts]) -> float:
    """Gives the CPU time that a system takes over these inputs. It runs in that system's process."""
    started = time.process_time()
    for texts in inputs:
        _SYSTEMS[system](texts)
    return time.process_time() - started


def _milliseconds(inputs: list[Texts], per_turn: int) -> list[float]:
    """Gives each system's time for an input. They take turns, so that drift in the machine hits all alike."""
    spent = dict.fromkeys(_SYSTEMS, 0.0)
    with ExitStack() as stack:
        processes = {
            system: stack.enter_context(ProcessPoolExecutor(1, get_context("spawn"))) for system in _SYSTEMS
        }
        for system, process in processes.items():
            process.submit(_seconds, system, [[text] for text in _WARM_UP]).result()
        for start in range(0, len(inputs), per_turn):
            for system, process in processes.items():
                spent[system] += process.submit(_seconds, system, inputs[start : start + per_turn]).result()
    return [1000 * seconds / len(inputs) for seconds in spent.values()]


def peers(corpora: Path) -> Iterator[str]:
    groups = defaultdict(list)
    for document in read(corpora / "duc2004" / "documents.jsonl.gz"):
        groups[document["group"]].append(document["text"])
    articles = [[text] for texts in groups.values() for text in texts]
    columns = [_milliseconds(articles, _ARTICLES_PER_TURN), _milliseconds(list(groups.values()), per_turn=1)]
    rows = [
        [*system, *(f"{cell:.2f}" for ms in columns for cell in (ms[place], ms[place] / ms[0]))]
        for place, system in enumerate(_SYSTEMS)
    ]
    yield table(
        ["System", "Language", "ms per article", "× beamsum", "ms per group of ten", "× beamsum"], rows
    )
