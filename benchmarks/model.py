"""Measures figures with and without a sentence model, for docs/measurements.md. It needs the extra `model`.

python benchmarks/model.py CORPORA [--only SECTION ...] [--model NAME]

The long `cost` section runs only when it is named. `repeats` writes a blind sheet to out/repeats, with a line
for each summary. A reader writes the numbers of those that have a sentence which mostly retells an earlier
one to labels.json there, as a list, and the section then counts them.
"""

import argparse
import csv
import json
import os
import random
import tempfile
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from digest import digest, documents_of, scores, story_of
from digest_scale import Bench
from quality_runs import Corpus, Judge, Task

from beamsum.core import summarize
from beamsum.core.models import Meanings, encoder_for
from beamsum.core.summary._by_meaning import was_told_in_other_words

MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
LANGUAGES = ("en", "fr", "cs", "hi")
SKIPPING = ("--method-option", "rewordings=skip")
SHEET = Path("out/repeats")


def with_and_without(args: argparse.Namespace) -> dict[str, tuple[str, ...]]:
    return {"words": (), "model": ("--model", args.model)}


def stories(args: argparse.Namespace, scratch: Path) -> None:
    versions = [documents_of(args.corpora, f"multiling2011_{code}") for code in LANGUAGES]
    feeds = {
        "dealt": [each[place % len(each)] for place, each in enumerate(zip(*versions, strict=True))],
        **dict(zip(LANGUAGES, versions, strict=True)),
        **{name: documents_of(args.corpora, name) for name in ("news_stories", "multinews")},
    }
    for name, documents in feeds.items():
        for side, flags in with_and_without(args).items():
            run = digest(documents, scratch / f"{name}-{side}", *flags)
            print(f"{name}, {side}: {scores(documents, run.rows)}")


def translations(args: argparse.Namespace, scratch: Path) -> None:
    documents = [
        each | {"id": f"{each['id']}/{code}"}
        for code in LANGUAGES
        for each in documents_of(args.corpora, f"multiling2011_{code}")
    ]
    translated = [each["id"] for each in documents if not each["id"].endswith("/en")]
    for side, flags in with_and_without(args).items():
        rows = digest(documents, scratch / side, *flags).rows
        found = story_of(rows)
        joined = sum(found.get(id, "") == found.get(f"{id.partition('/')[0]}/en") for id in translated)
        print(f"{side}: {joined} of {len(translated)} with their original, {len(rows)} stories")
        print(f"{side}: {scores(documents, rows)}")


def rewordings(args: argparse.Namespace, scratch: Path) -> None:
    """The sentences are invented. A model wrote them, without having seen the rules."""
    encoder, held_back = encoder_for(args.model), Counter()
    with Path(__file__).with_name("rewordings.tsv").open(encoding="utf-8") as lines:
        rows = list(csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE))
    for row in rows:
        texts = [row["told"], row["reworded"], row["changed"]]
        meanings = Meanings(encoder.opposites, dict(zip(texts, encoder.encode(texts), strict=True)))
        for column, kind in {"reworded": "reworded", "changed": row["kind"]}.items():
            held_back[kind] += was_told_in_other_words(row[column], [row["told"]], row["language"], meanings)
    print(f"of {len(rows)} rewordings and as many changes, taken for repeats: {dict(held_back)}")


def compare(name: str, corpus: Corpus, without: dict, with_model: dict) -> None:
    before, after = (Judge(None).result(corpus, corpus.run(**options)) for options in (without, with_model))
    figures = [
        f"{old.value:.2f} to {new.value:.2f} ({gain.low:+.2f} to {gain.high:+.2f})"
        for old, new, gain in zip(before.estimates, after.estimates, after.less(before), strict=True)
    ]
    print(f"{name}: ROUGE-1 {figures[0]}, ROUGE-2 {figures[1]}", flush=True)


def rouge(args: argparse.Namespace, scratch: Path) -> None:
    model = {"model": args.model, "method_options": {"rewordings": "skip"}}
    compare("duc2004", Corpus.load(args.corpora, Task.recall("duc2004", "words", 100)), {}, model)
    compare("duc2006", Corpus.load(args.corpora, Task.recall("duc2006", "words", 250)), {}, model)
    english, *others = (
        Corpus.load(args.corpora, Task.recall(f"multiling2011_{code}", "words", 250, code))
        for code in LANGUAGES
    )
    for corpus in (english, *others):
        versions = [corpus, *(each for each in (english, *others) if each is not corpus)]
        dealt = {
            group: [
                versions[place % len(versions)].documents[group][place] for place in range(len(documents))
            ]
            for group, documents in corpus.documents.items()
        }
        told_in = {"summary_language": corpus.task.scoring.language}
        compare(f"{corpus.task.corpus} dealt", replace(corpus, documents=dealt), told_in, told_in | model)


def queries(args: argparse.Namespace, scratch: Path) -> None:
    """Each article's title, in each language, is the query on its English group."""
    english, model = (
        Corpus.load(args.corpora, Task.recall("multiling2011_en", "words", 250)),
        remembering(args.model),
    )
    for code in LANGUAGES:
        titles, hits = documents_of(args.corpora, f"multiling2011_{code}"), Counter()
        for each in titles:
            untitled = [replace(document, title=None) for document in english.documents[each["group"]]]
            for side, chosen in {"words": None, "model": model}.items():
                row = summarize(untitled, query=each["title"], max_sentences=1, keyphrases=0, model=chosen)
                hits[side] += row.sentences[0].doc_id == each["id"]
        print(f"{code}: of {len(titles)} titles, the sentence is from their own article for {dict(hits)}")


def term_links(args: argparse.Namespace, scratch: Path) -> None:
    """The model is used on both sides, so that only W_TT differs."""
    model = remembering(args.model)
    for name, words in (("duc2004", 100), ("duc2006", 250)):
        corpus = Corpus.load(args.corpora, Task.recall(name, "words", words))
        for method in ("reinforced", "global-rank"):
            sides = (
                {"method": method, "model": model, "method_options": {"term_links": weight}}
                for weight in (0, 0.5)
            )
            compare(f"{name}, {method}", corpus, *sides)


def repeats(args: argparse.Namespace, scratch: Path) -> None:
    if not (SHEET / "labels.json").exists():
        write_sheet(args, scratch)
        return
    key, marked = (json.loads((SHEET / name).read_text()) for name in ("key.json", "labels.json"))
    for name, items in key.items():
        print(f"{name}: {sum(item in marked for item in items)} of {len(items)} repeat a fact")


def write_sheet(args: argparse.Namespace, scratch: Path) -> None:
    """Equal summaries are read once, so that a reader cannot label them differently."""
    summaries = {}
    groups = Corpus.load(args.corpora, Task.recall("duc2004", "words", 100))
    for side, flags in with_and_without(args).items():
        for name in ("news_stories", "multinews"):
            skipping = SKIPPING if flags else ()
            rows = digest(
                documents_of(args.corpora, name), scratch / f"{name}-{side}", *flags, *skipping
            ).rows
            summaries[f"digest of {name}, {side}"] = [row["summary"] for row in rows if row["documents"][1:]]
        options = {"model": args.model, "method_options": {"rewordings": "skip"}} if flags else {}
        rows = groups.run(**options).values()
        summaries[f"coverage of duc2004, {side}"] = [row["summary"] for row in rows]
    texts = sorted({text for each in summaries.values() for text in each})
    random.Random(0).shuffle(texts)
    SHEET.mkdir(parents=True, exist_ok=True)
    (SHEET / "sheet.txt").write_text("".join(f"{number}. {text}\n" for number, text in enumerate(texts)))
    key = {name: list(map(texts.index, each)) for name, each in summaries.items()}
    (SHEET / "key.json").write_text(json.dumps(key))


def cost(args: argparse.Namespace, scratch: Path) -> None:
    bench = Bench(args.corpora, max(args.sizes), scratch)
    for count in args.sizes:
        for side, flags in with_and_without(args).items():
            run = bench.run("night", bench.grown(count), *flags, *(SKIPPING if flags else ()))
            figures = f"{1000 * run.seconds / count:.0f} ms each, peak {run.peak / 1e9:.1f} GB"
            print(f"{count}, {side}: {figures}, {run.state / 1e6:.1f} MB of state", flush=True)


def remembering(name: str) -> Callable[[list[str]], list]:
    """The model as a function that embeds each text once, for the runs that share their texts."""
    encoder, known = encoder_for(name), {}

    def embed(texts: list[str]) -> list:
        lacking = [text for text in texts if text not in known]
        known.update(zip(lacking, encoder.encode(lacking), strict=True))
        return [known[text] for text in texts]

    return embed


def main() -> None:
    every = (stories, translations, rewordings, rouge, queries, term_links, repeats, cost)
    sections = {each.__name__: each for each in every}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--only", nargs="+", choices=sections, default=list(sections)[:-1])
    parser.add_argument("--model", default=MODEL)
    parser.add_argument("--sizes", type=int, nargs="+", default=[1000, 10_000], help="for cost")
    args = parser.parse_args()
    os.environ.setdefault("OMP_NUM_THREADS", "1")
    for name in args.only:
        with tempfile.TemporaryDirectory() as scratch:
            sections[name](args, Path(scratch))


if __name__ == "__main__":
    main()
