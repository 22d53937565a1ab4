"""What keeps a large night from loading one worker, tried with small limits."""

import json
import os
from collections import Counter

import apache_beam as beam
import numpy as np
import pytest
from apache_beam.portability import common_urns
from apache_beam.testing.util import assert_that, equal_to
from digest_support import NEWS, Night, group_of, read_lines, record_on, text_on

from beamsum.core.news import (
    _telling,
    add_up,
    label_copies,
    once_each,
    pack,
    remember_article,
    shared_terms,
    signature_of,
    unpack,
)
from beamsum.core.news._neighbours import dealt
from beamsum.core.summary import Options
from beamsum.pipelines import _job, _runner, main
from beamsum.pipelines.local import _shuffles_on_disk
from beamsum.transforms import Digest, ReadDocuments, WriteDigest
from beamsum.transforms.digest import _digest, _grouping, _publish
from beamsum.transforms.pages import _edition


def test_a_digest_has_at_most_thirty_shuffles(new_pipeline, tmp_path):
    pipeline, nights = new_pipeline(), [NEWS / "night-1.jsonl", NEWS / "night-2.jsonl"]
    stories = pipeline | ReadDocuments(nights) | Digest(previous=tmp_path, mute_outlets=["Post"])
    _ = stories | WriteDigest(tmp_path / "out", format="parquet", index=True)
    steps = pipeline.to_runner_api().components.transforms.values()
    assert 20 < sum(step.spec.urn == common_urns.primitives.GROUP_BY_KEY.urn for step in steps) <= 30


def test_a_key_that_every_vector_has_is_dealt_into_small_blocks():
    blocks = Counter(dealt(uid, np.array([7]), np.array([5000])).item() for uid in range(5000))
    assert len(blocks) == 13 and max(blocks.values()) < 500


def signature(id, text, is_remembered=False):
    article = remember_article(group_of(text, id).articles[0])
    return signature_of(article.fingerprint, article.names, is_remembered)


def test_what_is_remembered_is_looked_up_and_not_compared_within_itself():
    counts = add_up([once_each(np.array([1, 2])), once_each(np.array([1, 3, 3]), is_tonights=False)])
    assert shared_terms(counts).keys.tolist() == [1]
    assert list(label_copies(signature(id, text_on("a", seed=0), True) for id in "ab")) == []


def test_hundreds_of_copies_get_one_label_in_any_order():
    signatures = [signature(f"{topic}{n}", text_on(topic, seed=0)) for topic in "ab" for n in range(200)]
    labels = dict(label_copies([*signatures, signature("alone", text_on("c", seed=0))]))
    assert sorted(Counter(labels.values()).values()) == [200, 200]
    assert dict(label_copies(reversed(signatures))) == labels


def test_a_huge_story_lists_all_its_articles_but_opens_only_some(beamsum, save, tmp_path, monkeypatch):
    monkeypatch.setattr(_telling, "_LATEST_OPENED", 4)
    monkeypatch.setattr(_telling, "_OTHERS_OPENED", 4)
    opened = []
    monkeypatch.setattr(_telling, "unpack", lambda packed: opened.append(packed) or unpack(packed))
    records = [
        {
            "id": f"{n % 15}",
            "source": f"Post {n}",
            "text": text_on("a", seed=n),
            "published": f"2026-03-02T{n:02}:00Z",
        }
        for n in range(20)
    ]
    records.append(records[5] | {"id": "copy"})
    source = save("".join(json.dumps(each) + "\n" for each in records).encode())
    assert beamsum("digest", "--input", source, "--output", tmp_path / "out").status == 0
    [row] = Night(tmp_path / "out").rows
    sources = {each["id"]: each for each in row["documents"]}
    assert (len(opened), len(sources), len(row["documents"])) == (8, 21, 21)
    assert max(packed.time for packed in opened) == "2026-03-02T19:00:00Z"
    assert [sources[each["duplicate_of"]]["source"] for each in sources.values() if each["duplicate_of"]] == [
        "Post 5"
    ]


def test_a_huge_cluster_of_one_template_is_still_split(beamsum, save, tmp_path, monkeypatch):
    monkeypatch.setattr(_telling, "_LATEST_OPENED", 2)
    monkeypatch.setattr(_telling, "_OTHERS_OPENED", 2)
    counties = ["Arden", "Brill", "Corvo", "Dunmore", "Eskel", "Farrow", "Galt", "Harlow"]
    text = "The weather service has issued a flood warning for {} County until noon. Avoid low roads."
    source = save("".join(json.dumps({"text": text.format(each)}) + "\n" for each in counties).encode())
    assert beamsum("digest", "--input", source, "--output", tmp_path / "out").status == 0
    assert len(Night(tmp_path / "out").rows) == len(counties)


@pytest.mark.parametrize("genre", ["news", "conversation", "markdown"])
def test_an_unpacked_article_has_the_same_tokens(genre):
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
def test_many_small_parts_give_the_nights_of_one(tmp_path_factory, monkeypatch):
    whole = two_nights(tmp_path_factory.mktemp("whole"), list)
    assert [row["rank"] for row in whole.rows] == list(range(1, 21))
    assert whole.counts[-1] == 20 and {row["status"] for row in whole.rows} == {"continuing"}

    monkeypatch.setattr(_grouping, "_BLOCKS_AT_ONCE", 3)
    monkeypatch.setattr(_grouping, "_PARTS_HELD", 3)
    monkeypatch.setattr(_shuffles_on_disk, "_IN_MEMORY", 1000)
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

    monkeypatch.setattr(_digest, "_MOST_HABITS", 1)
    articles = [
        article(outlet, f"{outlet}{n}") for outlet, count in [("a", 3), ("b", 2)] for n in range(count)
    ]
    with new_pipeline() as pipeline:
        outlets = pipeline | beam.Create(articles) | _digest.FindHabits() | beam.FlatMap(list)
        assert_that(outlets, equal_to(["a"]))


def test_a_full_temporary_folder_is_named(beamsum, tmp_path, monkeypatch):
    monkeypatch.setattr(_shuffles_on_disk, "_IN_MEMORY", 1000)
    monkeypatch.setattr(_shuffles_on_disk.tempfile, "TemporaryFile", lambda **_: open("/dev/full", "w+b", 0))  # noqa: SIM115
    result = beamsum("digest", "--input", NEWS / "night-1.jsonl", "--output", tmp_path, "--json")
    assert result.status == 1 and "No space left" in result.stderr and "TMPDIR" in result.stderr
    assert json.loads(result.stdout)["cause"] == "storage"


@pytest.mark.parametrize(("records_per_worker", "workers"), [(1000, 1), (4, 3), (1, 8)])
def test_auto_takes_the_workers_that_the_input_and_the_cores_allow(
    beamsum, tmp_path, monkeypatch, records_per_worker, workers
):
    chosen, source = [], NEWS / "night-1.jsonl"
    (quota := tmp_path / "cpu.max").write_text("750000 100000\n")
    monkeypatch.setattr(_runner, "_CPU_QUOTAS", [[tmp_path / "missing"], [quota]])
    monkeypatch.setattr(os, "sched_getaffinity", lambda process: range(64), raising=False)
    monkeypatch.setattr(_runner, "_RECORDS_PER_WORKER", records_per_worker)
    monkeypatch.setattr(_job, "use_workers", lambda options, count: chosen.append(count))
    for command in ("summarize", "enrich"):
        assert (
            beamsum(command, "--input", source, "--output", tmp_path / command, "--workers", "auto").status
            == 0
        )
    assert len(read_lines(source)) == 12 and chosen == [workers] * 2
