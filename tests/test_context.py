"""Relevance, budgets in tokens and the given order of passages. All text is invented."""

import json
import re
import shlex
from itertools import permutations
from pathlib import Path
from string import ascii_letters

import apache_beam as beam
import numpy as np
import pytest
import tokenizers
from apache_beam.testing.util import assert_that, equal_to
from hypothesis import given, settings
from hypothesis import strategies as st
from invented import FERRY, FLOOD, METHODS
from model_support import digest, report, toy_model
from test_beam_examples import rows_in, run_yaml
from test_properties import texts

from beamsum import transforms as t
from beamsum.core import summarize, summarize_many
from beamsum.schemas import Document

PAGE = (Path(__file__).parents[1] / "docs/summarize.md").read_text(encoding="utf-8")
FILLER = "Growers picked ripe apples in the old orchard all week. " * 12  # 120 words


def relevance(text, query, **options):
    return summarize(text, query=query, **options).relevance


@pytest.mark.parametrize(
    ("text", "query", "expected"),
    [
        (FERRY, None, None),
        (FERRY, " ", None),
        (FERRY, "ferries", 1),
        (FERRY, "What is it about the violin?", 0),
        (FERRY, "What is the", 0),
        (FERRY, "Why has the ferry been stopped?", 1),
        (FERRY, "ferry ferry ferry violin", 0.5),
        (FERRY, "ferry violin cello flute", 0.25),
        (Document("a", FERRY, query="ferry violin"), None, 0.5),
        (Document("a", FERRY, title="Violin on the ferry"), "ferry violin", 1),
        (f"The ferry stopped. {FILLER} A violin played.", "ferry violin", 0.5),
        (f"The ferry stopped. {FILLER} A violin played on the ferry.", "ferry violin", 1),
        (f"The ferry stopped. {FILLER} A violin played.", f"ferry {FILLER} and the violin", 1),
        (["The ferry stopped.", "A violin played."], "ferry violin", 0.5),
        ([FERRY, Document("fr", "Les bibliothèques rouvrent.", language="fr")], "la bibliothèque", 1),
        ("渡轮因发动机故障于周一停运。市政府租用了巴士。", "发动机的故障", 1),
        ("渡轮因发动机故障于周一停运。市政府租用了巴士。", "苹果的价格", 0),
        ("フェリーはエンジンの故障で月曜日に止まった。", "エンジンの故障は？", 1),
    ],
)
def test_relevance_is_the_share_of_the_query_in_one_stretch(text, query, expected):
    assert relevance(text, query) == expected


@pytest.mark.parametrize(("between", "expected"), [(98, 1), (99, 0.5)])
def test_a_stretch_has_100_words(between, expected):
    assert relevance(f"Ferry {'apple ' * between}violin.", "ferry violin", language="en") == expected


def test_the_users_stop_words_are_not_sought():
    assert relevance(FERRY, "describe the ferry", stop_words=["describe"]) == 1


def test_relevance_depends_on_neither_method_nor_budget_nor_other_rows():
    query = "ferry engine violin cello"
    assert {relevance(FERRY, query, method=method, max_words=5) for method in METHODS} == {0.5}
    assert relevance(FERRY, query, method_options={"terms": "phrases"}) == 0.5
    assert [row.relevance for row in summarize_many([FILLER, FERRY, query], query=query)] == [0, 0.5, 1]


def test_a_model_finds_relevance_in_other_words():
    passages, query = ["The regulator approved the takeover.", FILLER], "watchdog cleared purchase"
    assert relevance(passages[0], query) == 0
    near, far = (row.relevance for row in summarize_many(passages, query=query, model=toy_model))
    assert 0.9 < near <= 1 and far == 0
    assert near == relevance(passages[0], query, model=toy_model)


def tokenizer_json(merged=40, **settings):
    """Merges some pairs of letters, and frames a text with two tokens, as BERT's tokenizer does."""
    pairs = sorted(set(re.findall("[a-z]{2}", FERRY + FLOOD[0].text)))[:merged]
    vocabulary = {token: number for number, token in enumerate(["<", ">", "?", *ascii_letters, *pairs])}
    model = {"type": "BPE", "vocab": vocabulary, "merges": list(map(" ".join, pairs)), "unk_token": "?"}
    frame = {"type": "BertProcessing", "cls": ["<", 0], "sep": [">", 1]}
    parts = {"pre_tokenizer": {"type": "Whitespace"}, "post_processor": frame, "model": model}
    return json.dumps({"version": "1.0", "added_tokens": [], **parts, **settings})


def loaded(content):
    tokenizer = tokenizers.Tokenizer.from_str(content)
    return tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer


TOKENIZER = loaded(tokenizer_json())
COUNTERS = {
    "real": lambda text: len(TOKENIZER.encode(text)),
    "characters": len,
    "estimate": lambda text: np.int64(len(text) // 4),
    "more when joined": lambda text: len(text.split()) + 7 * text.count(". ") ** 2,
}


@pytest.fixture
def file(save):
    """Its own settings would count every text as 8 tokens."""
    truncation = {"direction": "Right", "max_length": 8, "strategy": "LongestFirst", "stride": 0}
    return save(tokenizer_json(truncation=truncation).encode(), "tokenizer.json")


def within(tokens, documents=FLOOD, **options):
    return summarize(documents, max_tokens=tokens, tokenizer=COUNTERS["real"], **options).summary


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("count", COUNTERS.values(), ids=COUNTERS)
def test_the_joined_summary_fits_and_uses_the_budget(method, count):
    for tokens in range(5, 260, 34):
        row = summarize(FLOOD, method=method, max_tokens=tokens, tokenizer=count, keyphrases=0)
        assert 0 < count(row.summary) <= tokens
        assert row.summary == " ".join(each.text for each in row.sentences)
    assert len(row.sentences) > 1


@settings(derandomize=True, database=None, deadline=None, max_examples=80)
@given(texts, st.sampled_from(METHODS), st.sampled_from(list(COUNTERS)), st.integers(3, 60))
def test_any_text_fits(text, method, name, tokens):
    (row,) = summarize_many([text], method=method, max_tokens=tokens, tokenizer=COUNTERS[name])
    assert row is None or COUNTERS[name](row.summary) <= tokens


@pytest.mark.parametrize("method", ["coverage", "briefing"])
@pytest.mark.parametrize(
    ("text", "size", "expected"),
    [
        (FERRY, 17, "The harbour ferry"),
        (FERRY, 16, "The harbour"),
        (FERRY, 2, "Th"),
        ("渡轮停运。", 2, ""),
    ],
)
def test_a_sentence_is_cut_as_late_as_fits(method, text, size, expected):
    text = text.partition(". ")[0]
    row = summarize(text, method=method, max_tokens=size, tokenizer=str.encode)
    assert row.summary == expected and len(row.sentences) == bool(expected)


def test_a_text_that_just_fits_is_whole():
    assert summarize(FERRY, max_tokens=len(FERRY), tokenizer=len).summary == FERRY
    framed = summarize(FERRY, max_tokens=len(FERRY.split()) + 2, tokenizer=lambda text: [0, *text.split(), 1])
    assert framed.summary == FERRY


def test_a_files_truncation_does_not_count(file):
    marked = file.with_name("marked.json")
    marked.write_bytes(b"\xef\xbb\xbf" + file.read_bytes())
    for tokenizer in (file, str(file), marked, loaded(file.read_text()).encode):
        assert summarize(FLOOD, max_tokens=120, tokenizer=tokenizer).summary == within(120)


def test_a_changed_file_is_read_again(file):
    before = summarize(FLOOD, max_tokens=120, tokenizer=str(file)).summary
    file.write_text(tokenizer_json(merged=0))
    assert summarize(FLOOD, max_tokens=120, tokenizer=str(file)).summary != before


def test_text_that_looks_like_a_special_token_is_counted():
    class LikeTiktoken:
        def encode(self, text, *, disallowed_special="all"):
            assert not (disallowed_special and "<|endoftext|>" in text)
            return text.split()

    text = "The model ends each text with <|endoftext|> as usual."
    assert summarize(text, max_tokens=20, tokenizer=LikeTiktoken().encode).summary == text


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"tokenizer": None}, "max_tokens needs a tokenizer"),
        ({"max_tokens": None}, "only counts the budget max_tokens"),
        ({"max_words": 5}, "one budget, not max_words and max_tokens"),
        ({"max_tokens": 2, "tokenizer": TOKENIZER.encode}, "must be above 2"),
        ({"tokenizer": TOKENIZER}, "such as a tokenizer's `encode`"),
        ({"tokenizer": "gpt2"}, "gpt2 cannot be read"),
        ({"tokenizer": __file__}, "is not a Hugging Face tokenizer.json"),
        ({"tokenizer": lambda text: {"input_ids": text.split()}}, "but gave dict"),
        ({"tokenizer": lambda text: np.array([text.split()])}, "flat list"),
        ({"tokenizer": str.lower}, "but gave str"),
        ({"tokenizer": lambda text: len(text) / 4}, "but gave float"),
    ],
)
def test_what_cannot_count_is_refused_before_the_pipeline_starts(options, message):
    with pytest.raises(ValueError, match=message):
        t.Summarize(**{"max_tokens": 9, "tokenizer": len} | options)


def test_a_missing_extra_is_named(file, monkeypatch):
    monkeypatch.setattr("beamsum.core.summary._budget.find_spec", lambda name: None)
    with pytest.raises(ValueError, match=r"pip install 'beamsum\[tokenizer\]'"):
        summarize(FERRY, max_tokens=9, tokenizer=file)


def test_a_later_stage_cannot_swap_one_lambda_for_another(new_pipeline):
    groups = new_pipeline() | beam.Create([FERRY]) | t.SplitSentences(max_tokens=9, tokenizer=lambda _: 1)
    with pytest.raises(ValueError, match="but an earlier stage"):
        _ = groups | t.BuildMatrices(max_tokens=9, tokenizer=lambda _: 2)


def test_workers_need_no_file(new_pipeline, file):
    grouped = t.Summarize(group_by="group", max_tokens=120, tokenizer=file)
    added = t.AddSummary(max_tokens=60, tokenizer=file)
    file.unlink()
    with new_pipeline() as p:
        rows = p | "Documents" >> beam.Create(FLOOD) | grouped | beam.Map(lambda row: row.summary)
        assert_that(rows, equal_to([within(120)]), label="Grouped")
        rows = p | "Rows" >> beam.Create([{"text": FERRY}]) | added
        assert_that(rows, equal_to([{"text": FERRY, "summary": within(60, FERRY)}]), label="Added")


def test_a_digest_keeps_to_tokens_and_records_a_functions_name(new_pipeline, tmp_path):
    records = [report("a", "Ferry stops", FERRY)]
    night = digest(
        new_pipeline, tmp_path / "out", records, max_tokens=70, tokenizer=len, query="ferry violin"
    )
    assert [(row["summary"], row["relevance"]) for row in night.rows] == [(FERRY[:66], 0.5)]
    assert json.loads((night.folder / "_manifest.json").read_text())["options"]["tokenizer"] == "len"


def test_config_and_yaml_take_a_file(beamsum, save, file, tmp_path):
    news = save(json.dumps({"text": FERRY}).encode())
    config = save(b'max-tokens = 60\ntokenizer = "tokenizer.json"', "beamsum.toml")
    assert beamsum("summarize", "--input", news, "--output", tmp_path / "a", "--config", config).status == 0
    run_yaml(
        {"type": "ReadDocuments", "config": {"path": str(news)}},
        {"type": "Summarize", "config": {"max_tokens": 60, "tokenizer": str(file)}},
        {"type": "WriteSummaries", "config": {"path": str(tmp_path / "b")}},
    )
    assert [row["summary"] for row in rows_in(*tmp_path.glob("?/summaries/*"))] == [within(60, FERRY)] * 2
    alone = beamsum("summarize", "--input", news, "--output", tmp_path / "c", "--max-tokens", 60)
    assert alone.status == 2 and "needs a tokenizer" in alone.stderr


def test_the_pages_command_knows_its_tokenizer_by_content(beamsum, save, file, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save(json.dumps({"text": FLOOD[0].text * 2, "question": "bridge tolls"}).encode(), "passages.jsonl")
    command = shlex.split(re.search(r"^beamsum (enrich .*)", PAGE, re.MULTILINE)[1])
    assert beamsum(*command).status == 0
    (row,) = rows_in(*tmp_path.glob("out/context/*.jsonl"))
    assert (row["summary"], row["relevance"]) == (within(200, row["text"], query="bridge tolls"), 0.5)
    assert beamsum(*command[:-1], file.rename("moved.json")).status == 0
    file.write_text(tokenizer_json(merged=0))
    changed = beamsum(*command)
    assert changed.status != 0 and "tokenizer" in changed.stderr


@pytest.mark.parametrize("method", [method for method in METHODS if method != "briefing"])
def test_sentences_and_documents_keep_the_given_order(method):
    for passages in permutations([*FLOOD, Document("ferry", FERRY)]):
        row = summarize(passages, keep_order=True, method=method, max_words=200)
        ids = [each.id for each in passages]
        assert [each.id for each in row.documents] == ids
        places = [(ids.index(each.doc_id), each.index) for each in row.sentences]
        assert places == sorted(places) and {place for place, _ in places} == {0, 1, 2}
    assert [each.id for each in summarize(passages).documents] == ["early", "late", "ferry"]


def test_a_repeated_passage_keeps_its_place_as_a_copy():
    passages = [FERRY, FILLER, FERRY, "Buses run."]
    row = summarize(iter(passages), keep_order=True, keep_text=True)
    assert [each.text for each in row.documents] == passages
    assert [each.duplicate_of for each in row.documents] == [None, None, row.documents[0].id, None]


def test_keep_order_is_refused_where_there_is_no_order():
    for public in (t.Summarize, t.GroupDocuments, t.Digest, t.AddSummary, summarize_many):
        with pytest.raises(TypeError, match="elements have no order"):
            public(keep_order=True)
    with pytest.raises(ValueError, match="a set has no order"):
        summarize({FERRY, FILLER}, keep_order=True)
    with pytest.raises(ValueError, match="does not go with briefing"):
        summarize(FLOOD, keep_order=True, method="briefing")
    with pytest.raises(ValueError, match="True or False"):
        summarize(FLOOD, keep_order="no")
