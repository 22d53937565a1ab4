"""Counting with `tokenizers`, whose interface changed in 1.0. CI runs this on both sides of that."""

import json
import pickle

import pytest
import tokenizers

from beamsum.core import summarize
from beamsum.core.summary._budget import token_counter

TEXT = "ab ab ab a"  # four words, of which the model merges the letters
MODEL = {"type": "BPE", "vocab": {"<": 0, ">": 1, "a": 2, "b": 3, "ab": 4}, "merges": ["a b"]}
PLAIN = {
    "version": "1.0",
    "added_tokens": [],
    "pre_tokenizer": {"type": "Whitespace"},
    "post_processor": {"type": "BertProcessing", "cls": ["<", 0], "sep": [">", 1]},
    "model": MODEL,
}
CUTTING = {"truncation": {"direction": "Right", "max_length": 4, "strategy": "LongestFirst", "stride": 0}}
PADDING = {"strategy": {"Fixed": 30}, "direction": "Right", "pad_id": 0, "pad_type_id": 0, "pad_token": "<"}
SETTINGS = {
    "plain": {},
    "truncation": CUTTING,
    "padding": {"padding": PADDING},
    "dropout": {"model": MODEL | {"dropout": 0.9}},
}


@pytest.mark.parametrize("name", SETTINGS)
def test_a_files_settings_for_training_do_not_alter_the_count(save, name):
    count = token_counter(save(json.dumps(PLAIN | SETTINGS[name]).encode(), "tokenizer.json"))
    on_a_worker = pickle.loads(pickle.dumps(count))
    assert (count(""), count(TEXT), on_a_worker(TEXT)) == (2, 6, 6)


def test_a_loaded_tokenizer_counts_as_its_file_and_is_left_as_it_was():
    loaded = tokenizers.Tokenizer.from_str(json.dumps(PLAIN | CUTTING | {"padding": PADDING}))
    loaded = loaded.compile() if hasattr(loaded, "compile") else loaded
    assert pickle.loads(pickle.dumps(token_counter(loaded.encode)))(TEXT) == 6
    assert len(loaded.encode(TEXT)) == 30


def test_a_summary_fills_the_budget(save):
    file = save(json.dumps(PLAIN | CUTTING).encode(), "tokenizer.json")
    assert summarize(TEXT, max_tokens=5, tokenizer=file).summary == "ab ab ab"


@pytest.mark.parametrize("content", [[], {"model": 1}, PLAIN | {"normalizer": {"type": "Unknown"}}])
def test_other_json_is_refused_by_its_name(save, content):
    with pytest.raises(ValueError, match=r"other\.json is not a Hugging Face tokenizer\.json"):
        token_counter(save(json.dumps(content).encode(), "other.json"))
