"""The default method on text that is not news, and how well `auto` tells the genres apart."""

import time
from collections import Counter
from collections.abc import Iterator

from quality_output import Bench, figure, table
from quality_runs import Task, read

from beamsum.core import summarize
from beamsum.core.genres import genre_of

_TASKS = [
    Task.f1("qmsum", 100),
    Task.f1("qmsum_queries", 70),
    Task.f1("scitldr", 35),
    Task.f1("opinosis", 25),
]
_SORTED = ["bbc", "news_stories", "duc2004", "multinews", "qmsum", "scitldr", "opinosis"]


def summaries(bench: Bench) -> Iterator[str]:
    rows = []
    for task in _TASKS:
        corpus = bench.load(task)
        auto, as_news = corpus.run(), corpus.run(genre="news")
        title = f"`{task.corpus}`, {len(auto)} groups, {task.options['max_words']} words"
        cases = [(title, "`auto`", corpus, auto), ("", "`auto`, held out", corpus.held_out(), auto)]
        for first, name, part, run in [*cases, ("", "`news`", corpus, as_news)]:
            rows.append([first, name, *map(figure, bench.judge.result(part, run).estimates)])
    yield table(["Corpus", "Genre", "ROUGE-1", "ROUGE-2"], rows)


def choice(bench: Bench) -> Iterator[str]:
    rows = []
    for name in _SORTED:
        texts = [row["text"] for row in read(bench.corpora / name / "documents.jsonl.gz")]
        genres, deciding, summarizing = Counter[str](), 0.0, 0.0
        for text in texts:  # in turns, so that a change in the machine's load affects both alike
            start = time.process_time()
            genre = genre_of(text).name
            middle = time.process_time()
            summarize(text, genre=genre)
            deciding, summarizing = deciding + middle - start, summarizing + time.process_time() - middle
            genres[genre] += 1
        found = ", ".join(f"{count:,} {genre}" for genre, count in genres.most_common())
        rows.append([f"`{name}`", found, f"{deciding / summarizing:.1%}"])
    yield table(["Corpus", "Documents by genre", "CPU time that deciding adds"], rows)
