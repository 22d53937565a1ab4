"""Language codes, as an option and as a document's own. All text is invented."""

import json
import warnings

import pytest

from beamsum.core import summarize
from beamsum.schemas import Document

GERMAN = "Der Hafen bleibt bis zum 9. Juni gesperrt. Die Fischer weichen auf die Insel aus."


def both_ways(tag):
    return [summarize(GERMAN, language=tag), summarize(Document("d", GERMAN, language=tag))]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("code", "tags"),
    [
        ("en", "eng ENG eng_Latn en_GB.UTF-8 en-x-pirate"),
        ("fr", "fra fre fra-CA"),
        ("cs", "ces cze"),
        ("zh", "zho chi cmn cmn_Hani zho_Hant yue"),
        ("no", "nor nob nno_Latn nb"),
        ("ar", "ara arb_Arab"),
        ("fa", "fas per pes"),
        ("he", "heb iw"),
        ("tl", "tl tgl fil"),
        ("cy", "cy cym wel"),
        ("ceb", "ceb"),  # a real language with no shorter code
        ("de", "und UND und_Latn mul mis zxx auto"),  # detected
    ],
)
def test_every_standard_code_of_a_language_gives_the_same_one(code, tags):
    assert {row.language for tag in tags.split() for row in both_ways(tag)} == {code}


def test_a_three_letter_code_brings_the_rules_of_its_language():
    assert summarize(GERMAN, language="ger") == summarize(GERMAN, language="de")


@pytest.mark.parametrize("tag", ["zq", "ehg", "xyz_Latn"])
def test_an_unknown_code_warns_and_the_language_is_detected(tag):
    with warnings.catch_warnings(record=True, action="always") as caught:
        assert [row.language for row in both_ways(tag)] == ["de", "de"]
    assert [f"{tag!r} is unknown" in str(warning.message) for warning in caught] == [True, True]


def test_the_manifest_counts_the_documents_with_unknown_codes(beamsum, save, tmp_path):
    tags = ["ger", "und", "", None, "Deutsch", "zq"]
    lines = [json.dumps({"id": f"d{n}", "text": GERMAN, "lang": tag}) for n, tag in enumerate(tags)]
    path, out = save("\n".join(lines).encode()), tmp_path / "out"
    assert beamsum("summarize", "--input", path, "--output", out, "--language-field", "lang").status == 0
    [warning] = json.loads((out / "_manifest.json").read_text())["warnings"]
    assert "language codes are unknown" in warning and "2 in all" in warning and "'Deutsch'" in warning


def test_the_command_warns_of_an_unknown_option(beamsum, save, tmp_path):
    path = save(json.dumps({"text": GERMAN}).encode())
    result = beamsum("summarize", "--input", path, "--output", tmp_path / "out", "--language", "zq")
    assert result.status == 0 and "Warning: the language code 'zq' is unknown" in result.stderr
