"""CPU time from raw text to summary, beside sumy's LexRank, summa and lede."""

import re
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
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
_BLOCKS = 11  # prime to the number of articles, so that no block repeats one
_PASSES = 3


class _Splitter:
    """What sumy needs in place of nltk's data, which is a download."""

    language = "english"

    def to_sentences(self, text: str) -> list[str]:
        return [sentence.strip() for sentence in sentencex.segment("en", text)]

    def to_words(self, text: str) -> list[str]:
        return _WORD.findall(text)


def _systems() -> dict[str, Callable[[list[str]], object]]:
    """Each aims at about 100 words. The peers take a group as one text."""
    lexrank = LexRankSummarizer(Stemmer("english"))
    lexrank.stop_words = get_stop_words("english")
    join = "\n\n".join
    return {
        "beamsum": lambda texts: summarize(texts[0] if len(texts) == 1 else texts, language="en"),
        'beamsum, `language="auto"`': lambda texts: summarize(texts[0] if len(texts) == 1 else texts),
        "lede": lambda texts: lede.summarize(join(texts), max_length=665),
        "summa": lambda texts: summa.summarize(join(texts), words=100),
        "sumy LexRank": lambda texts: lexrank(PlaintextParser(join(texts), _Splitter()).document, 4),
    }


def _milliseconds(inputs: list[list[str]]) -> dict[str, float]:
    """The systems take turns on blocks of the inputs, so that drift in the machine hits all alike."""
    systems, spent = _systems(), defaultdict(float)
    for block in range(_BLOCKS):
        for name, run in systems.items():
            started = time.process_time()
            for texts in inputs[block::_BLOCKS]:
                run(texts)
            spent[name] += time.process_time() - started
    return {name: 1000 * seconds / len(inputs) for name, seconds in spent.items()}


def peers(corpora: Path) -> Iterator[str]:
    groups = defaultdict(list)
    for document in read(corpora / "duc2004" / "documents.jsonl.gz"):
        groups[document["group"]].append(document["text"])
    articles = [[text] for texts in groups.values() for text in texts]
    for run in _systems().values():
        run(["Imports are not timed. Nor is loading word lists or a language model."])
    started = time.process_time()
    for [text] in articles:
        summarize(text, language="en")
    first_pass = 1000 * (time.process_time() - started) / len(articles)

    columns = [_milliseconds(articles * _PASSES), _milliseconds(list(groups.values()))]
    rows = [
        [name, *(cell for ms in columns for cell in (f"{ms[name]:.2f}", f"{ms[name] / ms['beamsum']:.2f}"))]
        for name in columns[0]
    ]
    yield table(["System", "ms per article", "× beamsum", "ms per group of ten", "× beamsum"], rows)
    yield f"A new process, with none of the words in its cache, took {first_pass:.2f} ms per article."
