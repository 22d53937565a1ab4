"""The default method on text that is not news, and how well `auto` tells the genres apart."""

from collections import Counter
from collections.abc import Iterator

from quality_output import Bench, scores, table
from quality_runs import Task, read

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
        whole, held_out = (bench.judge.result(part, auto) for part in (corpus, corpus.held_out()))
        title = f"`{task.corpus}`, {task.options['max_words']}"
        rows.append(
            [title, scores(whole), scores(held_out), scores(bench.judge.result(corpus, as_news), whole)]
        )
    yield table(["Corpus, words", "`auto`", "Held out", "Read as `news`"], rows)


def choice(bench: Bench) -> Iterator[str]:
    rows = []
    for name in _SORTED:
        texts = [row["text"] for row in read(bench.corpora / name / "documents.jsonl.gz")]
        genres = Counter(genre_of(text).name for text in texts)
        rows.append([f"`{name}`", ", ".join(f"{count:,} {genre}" for genre, count in genres.most_common())])
    yield table(["Corpus", "Documents by detected genre"], rows)
