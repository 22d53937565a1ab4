"""The pages' own words in each language. The news is invented."""

import email
import email.policy
import json
import re
import tomllib
from dataclasses import replace
from pathlib import Path

import pytest
from page_support import EDITION, dead_links, fold, publish, search, story, written

from beamsum.core.inputs import is_own_page
from beamsum.transforms.pages import PAGE_LANGUAGES, language_for_readers

FOLDER = Path(__file__).parents[1] / "transforms/pages/languages"
EXTENTS = {
    "en": "2 March 2026, 06:00 UTC · The top 2 of 3 stories from 3 articles",
    "es": "2 de marzo de 2026, 06:00 UTC · Las 2 principales de 3 noticias a partir de 3 artículos",
    "fr": "2 mars 2026, 06:00 UTC · Les 2 premiers de 3 sujets d’après 3 articles",
    "de": "2. März 2026, 06:00 UTC · Die wichtigsten 2 von 3 Meldungen, 3 Artikel",
    "ar": "2 مارس 2026، 06:00 بتوقيت غرينتش · 3 أخبار، 3 مقالات، في الواجهة 2",
}


def words_of(language):
    return tomllib.loads((FOLDER / f"{language}.toml").read_text(encoding="utf-8"))["words"]


@pytest.mark.parametrize("language", PAGE_LANGUAGES)
def test_every_language_has_every_message_with_its_arguments(language):
    def arguments(words):
        return {key: set(re.findall(r"\{([a-z]+)[,}]", text)) for key, text in words.items()}

    assert arguments(words_of(language)) == arguments(words_of("en"))


@pytest.mark.parametrize("language", EXTENTS)
def test_an_edition_in_the_readers_language(browser, show, tmp_path, language):
    first, angle = fold(story(1, "Lock drained"), story(3, "Bargees are angry", kind="live"))
    stories = [first, written(story(2, "Weir mended"), "Weir", "It is mended."), angle]
    select = show(publish(tmp_path, stories, replace(EDITION, title="News digest", language=language)))
    words = words_of(language)
    assert select("header > *") == [words["digest"], EXTENTS[language]]
    assert select("html", "[e.lang, e.dir, e.scrollWidth]") == [
        [language, "rtl" if language == "ar" else "ltr", 360]
    ]
    assert select("#s1 .summary", "getComputedStyle(e).direction") == ["ltr"]
    assert search(browser, tmp_path, q="bargees") == ["Bargees are angry"]
    assert select("#status, #results .note") == [words["found"].format(count=1), words["live"]]
    assert dead_links(tmp_path) == []
    assert all(is_own_page(path.read_bytes()) for path in tmp_path.iterdir())

    mail = email.message_from_bytes((tmp_path / "digest.eml").read_bytes(), policy=email.policy.strict)
    texts = [mail["Subject"], *(part.get_content() for part in mail.iter_parts())]
    texts += [
        (tmp_path / name).read_text(encoding="utf-8") for name in ("digest.md", "digest.txt", "digest.atom")
    ]
    texts += show(tmp_path / "digest.html")("body") + show(tmp_path / "stories-1.html")("body")
    assert all(words["digest"] in text for text in texts)
    english = [text for key, text in words_of("en").items() if " " in text and text != words[key]]
    assert [each for each in english if any(each in text for text in texts)] == []


@pytest.mark.parametrize(
    ("stories", "last_night", "language"),
    [
        ("es es es en", None, "es"),
        ("es es en", None, "en"),
        ("it it it", None, "en"),
        ("", "de", "de"),
        ("fr fr", "en", "en"),
        ("fr " * 20, "en", "fr"),
    ],
)
def test_the_pages_take_their_stories_language_but_one_odd_night_does_not_change_it(
    stories, last_night, language
):
    assert language_for_readers(stories.split(), last_night) == language


def test_the_commands_choose_the_language(beamsum, save, tmp_path):
    text = "El transbordador de la isla se detuvo el lunes tras un incendio en la sala de máquinas."
    source = save(json.dumps({"title": "Se detiene el transbordador", "text": text}).encode())

    def language_after(command, name, *flags):
        assert beamsum(command, "--output", tmp_path / name, *flags).status == 0
        return re.search(
            r'<html lang="(\w+)"', (tmp_path / name / "digest.html").read_text(encoding="utf-8")
        )[1]

    nights = "--input", source, "--previous", tmp_path / "nights", "--index"
    assert language_after("digest", "nights/1", *nights) == "es"
    assert language_after("digest", "nights/2", *nights) == "es"  # although it has nothing new
    assert "Todas las ediciones" in (tmp_path / "nights/index.html").read_text(encoding="utf-8")
    assert language_after("digest", "a", "--input", source, "--summary-language", "it", "fr") == "fr"
    assert (
        language_after("roundup", "b", "--digests", tmp_path / "nights", "--page-language", "de-AT") == "de"
    )
    result = beamsum("digest", "--input", source, "--output", tmp_path / "c", "--page-language", "it")
    assert result.status == 2 and "one of ar, de, en, es, fr" in result.stderr
