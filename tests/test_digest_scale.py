"""What keeps a large night from loading one worker, tried with small bins, ranges and parts."""

import json
import random
from collections import Counter
from itertools import pairwise

import apache_beam as beam
import joblib
import numpy as np
import pytest
from apache_beam.testing.util import assert_that, equal_to
from digest_support import NEWS, Night, group_of, read_lines, record_on, text_on

from beamsum.core.news import (
    Signature,
    add_up,
    blocks_for,
    count_keys,
    link_copies,
    lowest_labels,
    pass_on,
    remember_article,
)
from beamsum.core.news._routing import links
from beamsum.core.summary import Options
from beamsum.pipelines import _job, _runner, main
from beamsum.transforms.digest import _bins, _furniture, _publish, _rank
from beamsum.transforms.digest._packed import pack, unpack
from beamsum.transforms.pages import _edition
from beamsum.transforms.plumbing import _shuffles_on_disk, _spool


def labels_after(pairs, hops, most=100):
    a, b = np.array(pairs).T
    heard = np.concatenate((links(a, b), links(b, a)))
    for _ in range(hops):
        heard = pass_on(heard, most)
    labels = lowest_labels(heard)
    return dict(zip(labels.keys.tolist(), labels.values.tolist(), strict=True))


def test_a_small_component_is_one_piece():
    labels = labels_after([(5, 9), (9, 7), (7, 3), (20, 21)], hops=2)
    assert labels == {3: 3, 5: 3, 7: 3, 9: 3, 20: 20, 21: 20}


def test_a_giant_component_is_cut_into_bounded_pieces():
    nodes = random.Random(0).sample(range(1, 10_000), 1000)
    chain = labels_after(list(pairwise(nodes)), hops=2)
    assert len(chain) == 1000 and max(Counter(chain.values()).values()) == 7  # three links each way

    # The hub hears of node 1, and tells only four others.
    star = labels_after([(50, leaf) for leaf in (1, *range(100, 200))], hops=2, most=4)
    assert len(star) == 102 and Counter(star.values())[1] <= 2 + 4


def test_a_key_that_every_record_has_is_dealt_into_small_blocks():
    blocks = Counter(blocks_for(uid, np.array([7]), np.array([5000])).item() for uid in range(5000))
    assert len(blocks) == 13 and max(blocks.values()) < 500


def test_remembered_articles_are_looked_up_and_not_compared_with_each_other():
    tonight = count_keys(np.array([1, 2]), np.array([True, True]), home=0)
    remembered = count_keys(np.array([1, 3, 3]), np.zeros(3, bool), home=1)
    assert add_up(np.concatenate((tonight, remembered))).tolist() == [(1, 0, 2, 1), (1, 1, 2, 1)]

    copies = [remember_article(group_of(text_on("a", seed=0), id).articles[0]).fingerprint for id in "ab"]
    assert len(link_copies([Signature(True, each) for each in copies])) == 0


@pytest.mark.parametrize("genre", ["news", "conversation", "markdown"])
def test_an_article_comes_out_of_its_packed_with_the_same_tokens(genre):
    text = "Ann: Um, the **ferry** is late.\nBo: Yeah, its engine's broken, I think.\n\n# Île\n港の連絡船。"
    group = group_of(text, options=Options(genre=genre))
    assert unpack(pack(group)).articles[0].tokens.tolist() == group.articles[0].tokens.tolist()


def feed(night):
    """Twenty stories of one to five articles, some with copies. The second night has old ones too."""
    articles = [
        record_on(f"{topic}-{n}-{night}", f"t{topic}") for topic in range(20) for n in range(topic % 5 + 1)
    ]
    articles += [each | {"id": f"copy-{each['id']}"} for each in articles[::7]]
    if night == 2:
        articles += feed(1)[:10] + [each | {"id": f"again-{each['id']}"} for each in feed(1)[10:20]]
    return articles


def two_nights(runs, order):
    for night in (1, 2):
        source = runs / f"{night}.jsonl"
        source.write_text("".join(json.dumps(each) + "\n" for each in order(feed(night))))
        flags = "--input", source, "--previous", runs, "--output", runs / f"night-{night}", "--top", 2
        assert main(["digest", *map(str, flags), "--method", "lead"]) == 0
    return Night(runs / "night-2")


def contents(night):
    tables = [sorted(map(json.dumps, night.table(name))) for name in ("state", "seen")]
    return night.rows, tables, {page.name: page.read_bytes() for page in night.folder.glob("*.html")}


@pytest.mark.slow
def test_many_bins_ranges_and_parts_give_the_nights_of_one(tmp_path_factory, monkeypatch):
    whole = two_nights(tmp_path_factory.mktemp("whole"), list)
    assert [row["rank"] for row in whole.rows] == list(range(1, 21))
    assert whole.counts[-1] == 20 and {row["status"] for row in whole.rows} == {"continuing"}

    monkeypatch.setattr(_bins, "_RECORDS_PER_BIN", 4)
    monkeypatch.setattr(_rank, "_RANGES", 3)
    monkeypatch.setattr(_spool, "_IN_MEMORY", 1000)
    monkeypatch.setattr(_shuffles_on_disk, "_PART", 30_000)
    divided = two_nights(tmp_path_factory.mktemp("divided"), reversed)
    assert contents(divided) == contents(whole)
    assert len(list(divided.folder.glob("state/*"))) > len(list(whole.folder.glob("state/*")))


@pytest.mark.parametrize("part", [100, 1_000_000])
def test_a_shuffle_on_disk_keeps_nothing_of_a_repeated_bundle(part, monkeypatch):
    monkeypatch.setattr(_shuffles_on_disk, "_PART", part)
    flags = ["--direct_runner_bundle_repeat=1"]
    with _shuffles_on_disk.shuffles_on_disk(), beam.Pipeline("FnApiRunner", argv=flags) as pipeline:
        groups = pipeline | beam.Create([(n % 3, n) for n in range(60)]) | beam.GroupByKey()
        sizes = groups | beam.MapTuple(lambda key, numbers: (key, len(list(numbers))))
        assert_that(sizes, equal_to([(0, 20), (1, 20), (2, 20)]))


def test_pages_past_those_that_the_front_page_links_are_reached_from_their_neighbours(
    beamsum, save, tmp_path, monkeypatch
):
    monkeypatch.setattr(_edition, "STORIES_PER_PAGE", 5)
    monkeypatch.setattr(_publish, "_PAGES_LINKED", 2)
    monkeypatch.setattr(_publish, "LISTED", 0)
    source = save("".join(json.dumps(record_on(n, n)) + "\n" for n in "abcdefghijklmnopqr").encode())
    assert beamsum("digest", "--input", source, "--output", tmp_path / "out", "--top", 1).status == 0

    def linked_from(name):
        page = (tmp_path / "out" / name).read_text()
        return [number for number in range(6) if f'href="stories-{number}.html"' in page]

    assert list(map(linked_from, ["digest.html", "stories-3.html", "stories-4.html"])) == [
        [1, 2],
        [2, 4],
        [3],
    ]


def test_furniture_is_kept_for_the_outlets_with_the_most_articles(new_pipeline, monkeypatch):
    def article(outlet, topic):
        text = text_on(topic, seed=0) + " Visit our shop for mugs."
        return remember_article(group_of(text, source=outlet, title=text[:40]).articles[0])

    monkeypatch.setattr(_furniture, "_MOST_OUTLETS", 1)
    articles = [
        article(outlet, f"{outlet}{n}") for outlet, count in [("a", 3), ("b", 2)] for n in range(count)
    ]
    with new_pipeline() as pipeline:
        outlets = pipeline | beam.Create(articles) | _furniture.FindFurniture() | beam.FlatMap(list)
        assert_that(outlets, equal_to(["a"]))


def test_a_full_temporary_folder_is_named(beamsum, tmp_path, monkeypatch):
    monkeypatch.setattr(_spool, "_IN_MEMORY", 1000)
    monkeypatch.setattr(_spool.tempfile, "TemporaryFile", lambda **_: open("/dev/full", "w+b", 0))  # noqa: SIM115
    result = beamsum("digest", "--input", NEWS / "night-1.jsonl", "--output", tmp_path, "--json")
    assert result.status == 1 and "No space left" in result.stderr and "TMPDIR" in result.stderr
    assert json.loads(result.stdout)["cause"] == "storage"


@pytest.mark.parametrize(("records_per_worker", "workers"), [(1000, 1), (4, 3), (1, 8)])
def test_auto_takes_the_workers_that_the_input_and_the_cores_allow(
    beamsum, tmp_path, monkeypatch, records_per_worker, workers
):
    chosen, source = [], NEWS / "night-1.jsonl"
    monkeypatch.setattr(joblib, "cpu_count", lambda: 8)
    monkeypatch.setattr(_runner, "_RECORDS_PER_WORKER", records_per_worker)
    monkeypatch.setattr(_job, "use_workers", lambda options, count: chosen.append(count))
    for command in ("summarize", "enrich"):
        assert (
            beamsum(command, "--input", source, "--output", tmp_path / command, "--workers", "auto").status
            == 0
        )
    assert len(read_lines(source)) == 12 and chosen == [workers] * 2
