"""Keyphrases. All text is invented."""

import re

import pytest
from invented import FLOOD, planted

from beamsum.core import summarize
from beamsum.core.summary import Options, build_matrices, split_document
from beamsum.core.summary._keyphrases import find_phrases
from beamsum.schemas import Document


def phrases(documents, **options):
    return [phrase.text for phrase in summarize(documents, **options).keyphrases]


def test_phrases_are_whole_spelled_as_in_the_source_and_best_first():
    row = summarize(FLOOD, keyphrases=4)
    assert {p.text for p in row.keyphrases} == {
        "flood barriers",
        "lower valley",
        "stone bridge",
        "river authority",
    }
    scores = [phrase.score for phrase in row.keyphrases]
    assert scores == sorted(scores, reverse=True) and scores[0] == 1


def test_names_keep_their_capitals_marks_and_links():
    text = (
        "Talks with the Bank of Arden ended on Friday. Officials of the Bank of Arden met the U.S. Navy "
        "twice. A spokesman for the U.S. Navy praised the long-term lease."
    )
    assert {"Bank of Arden", "U.S. Navy", "long-term lease"} <= set(phrases(text))


def test_romance_compounds_stay_whole():
    text = "Un tremblement de terre a frappé la côte. Le tremblement de terre a détruit le port et la gare."
    assert phrases(text)[0] == "tremblement de terre"


def test_stop_phrases_match_in_any_case():
    text = (
        "Photo Credit: staff. The orchard harvest began early. Photo Credit: agency. "
        "Growers expect a record orchard harvest."
    )
    found = phrases(text, stop_words=["Photo Credit"])
    assert "orchard harvest" in found and not any("photo" in phrase.lower() for phrase in found)
    found = phrases(FLOOD, stop_words=["FLOOD BARRIER", "valley"])
    assert "stone bridge" in found and not any("barrier" in phrase or "valley" in phrase for phrase in found)


def test_no_phrase_holds_a_listed_stop_word():
    text = (
        "The price of the wheat rose again. Traders blamed drought for the price of the wheat. "
        "Mills fear the price of wheat."
    )
    found = phrases(text, stop_words=["of", "the"])
    assert "wheat" in found and not {"of", "the"} & set(" ".join(found).lower().split())


def test_variants_of_one_phrase_do_not_crowd_the_list():
    found = phrases("Solar panel subsidy cuts hit solar panel makers. Panel subsidy cuts begin soon.")
    assert sum("solar panel" in phrase.lower() for phrase in found) == 1
    assert sum("subsidy cuts" in phrase.lower() for phrase in found) == 1


def test_each_theme_has_its_own_phrases():
    sentences, _ = planted([0, 1])
    row = summarize(Document("d", sentences=sentences))
    assert len(row.themes) == 2
    for theme, text in zip(row.themes, [" ".join(sentences[:10]), " ".join(sentences[10:])], strict=True):
        assert theme.keyphrases and all(phrase.text in text for phrase in theme.keyphrases)
        assert theme.summary in text


def test_none_are_given_when_none_are_wanted():
    row = summarize(FLOOD, keyphrases=0)
    assert row.keyphrases == [] and all(theme.keyphrases == [] for theme in row.themes)


@pytest.mark.parametrize(
    "name",
    [
        "SARS-CoV-2",
        "Vega-4",
        "Vega-4.5",
        "K-27",
        "H7N2",
        "9-Lives",
        "Lee-Z",
        "X-band",
        "C++",
        "F#",
        "Arden+",
        "Vale.js",
        ".NET",
        "Ma'arev",
        "Hawai’i",
        "N'Dalo",
        "L'Arden",
        "A-road",
        "PM2.5",
        "d'Arvo",
    ],
)
def test_a_name_with_digits_signs_or_an_apostrophe_is_one_phrase(name):
    text = f"The board chose {name} on Monday. Critics of {name} were few. It will pay for {name}, too."
    assert phrases(text)[0] == name


@pytest.mark.parametrize(
    ("language", "frame", "name"),
    [
        ("fr", "Il est avec {0}. Sans {0}, tout change.", "N'Dalo"),
        ("fr", "Il parle de l'{0}. Lorsqu'{0} est là, tout change.", "Arden"),
        ("it", "Si parla dell'{0}. Nell'{0} tutto cambia.", "Arden"),
        ("de", "Er spricht von {0}. Mit {0} wird alles anders.", "Ma'arev"),
        ("es", "Habla de la {0}. Con la {0} todo cambia.", "covid-19"),
        ("tr", "{0}'da bir şey yok. {0}'ya da bu kadar.", "Arda"),
        ("uk", "Це {0}. Але {0} вже тут.", "подвір'я"),
        ("en", "It is {0}'s turn. {0}'ll be there.", "Arden"),
    ],
)
def test_each_language_parts_a_name_from_its_own_elisions_and_endings(language, frame, name):
    assert phrases(frame.format(name), language=language)[0] == name


def test_names_that_differ_in_a_sign_or_a_number_are_different_phrases():
    found = phrases("She uses C++ and C#. He flew the K-27 and the K-31. They won 3-1 in 2030-31.")
    assert {"C++", "C#", "K-27", "K-31"} <= set(found) and not any("3-" in p or "20" in p for p in found)


@pytest.mark.parametrize(
    "phrase",
    [
        "porous ceramic heat exchanger wall",
        "two-phase flow",
        "time-dependent load",
        "partly-filled tank",
        "Arden–Vale equation",
        "greenhouse effect",
        "New Arden",
        "Omar al-Dara",
        "Al Dunn",
        "fig tree",
    ],
)
def test_a_long_or_compound_term_is_one_phrase(phrase):
    assert phrases(f"We looked at the {phrase}. It was about the {phrase}, too.")[0] == phrase


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The zinc coating exhibits salt corrosion.", {"zinc coating", "salt corrosion"}),
        ("The brine pump satisfies harbour rules.", {"brine pump", "harbour rules"}),
        ("The brine pump pressurizes ballast tanks.", {"brine pump", "ballast tanks"}),
        ("It has significant salt corrosion.", {"salt corrosion"}),
        ("It is the effect of salt corrosion.", {"salt corrosion"}),
        ("It is salt corrosion whereas zinc is not.", {"salt corrosion", "zinc"}),
        ("It is in Dunn et al. and in Fig. 2.", {"Dunn"}),
        ("It is the last large brine pump.", {"brine pump"}),
        ("It is on the brine pump – zinc is not.", {"brine pump", "zinc"}),
    ],
)
def test_verbs_vague_words_and_asides_stay_outside_phrases(text, expected):
    assert set(phrases(text)) == expected


def test_a_stop_word_is_no_part_of_a_compound():
    assert phrases("It is a two-phase flow.", stop_words=["two"]) == ["flow"]


def weights(text, **options):
    """Gives each candidate's weight, by its spelling."""
    given = Options(**options)
    graph = build_matrices([split_document(Document("d", text), given)])[0].graph
    found = find_phrases([graph], given.knobs.tuning)
    return dict(zip(graph.batch.spellings(found.firsts, found.lasts), found.weights, strict=True))


@pytest.mark.parametrize(
    ("better", "worse"),
    [
        ("It is, [PVC], too.", "It is, [vinyl], too."),
        ("It is, [NaCl], too.", "It is, [McCoy], too."),
        ("It is, [PVC], too.", "It is, [WARNING], too."),
        ("It is, [vinyl], too.", "It is, [approaches], too."),
        ("It is, [vinyl], too.", "It is, [porous], too."),
        ("It is ([vinyl]), too.", "It is, [vinyl], too."),
        ("It is, [vinyl] (too).", "It is, [vinyl], too."),
        ("It is with [vinyl], too.", "It is, [vinyl], too."),
        ("It is, [vinyl] in all.", "It is, [vinyl] of all."),
        ("It is, [pump leak], too.", "It is, [pumps leak], too."),
        ("It is, [pump leak], too.", "It is, [study leak], too."),
    ],
)
def test_the_signs_of_a_term_raise_a_use(better, worse):
    def weight(marked):
        before, phrase, after = re.split(r"[][]", marked)
        return weights(before + phrase + after, language="en").get(phrase, 0)

    assert weight(better) > weight(worse)


def test_only_a_short_english_text_favours_lone_words_long_phrases_and_its_end():
    text = (
        "It is on the brine pump. It is on the zinc. It is on the steel ballast tank. It is on the oak keel. "
    )

    def shares(text):
        found = weights(text, language="en")
        return [found[phrase] / found["brine pump"] for phrase in ("zinc", "steel ballast tank", "oak keel")]

    long = text + "And so it was that they all went there again. " * 200
    assert all(short > 1.5 * other for short, other in zip(shares(text), shares(long), strict=True))
    dutch = text.replace("It is on the", "Het is op de").replace("oak", "eiken")
    assert weights(dutch, language="nl") == weights(dutch + "En zo is het. " * 200, language="nl")


@pytest.mark.parametrize(
    ("language", "text", "negated", "affirmed"),
    [
        ("en", "Not windproof. The zips jammed.", "windproof", "zips"),
        (
            "en",
            "It doesn’t ship with a wall bracket, rubber pads or screws, but the dial turns.",
            "bracket pads screws",
            "dial",
        ),
        (
            "en",
            "The kettle lacks a limescale filter and is hardly quiet. Hard water harms it.",
            "filter quiet",
            "water",
        ),
        ("en", "The tent was sold as stormproof. It is not stormproof.", "stormproof", "tent"),
        ("en", "The no-frills airline had no legroom.", "legroom", "airline"),
        ("fr", "La tente n'est pas étanche. Elle arrive sans piquets.", "étanche piquets", "tente"),
        (
            "de",
            "Das Zelt ist nicht winddicht. Es gab keinerlei Ärger und kein Gestänge.",
            "winddicht gestänge",
            "zelt",
        ),
        ("ja", "このテントは防水ではない。ポールは丈夫です。", "防水", "ポール"),
    ],
)
def test_no_phrase_is_taken_out_of_its_negation(language, text, negated, affirmed):
    row = summarize(text, language=language)
    found = " ".join(each.text for part in (row, *row.themes) for each in part.keyphrases).lower()
    assert affirmed in found and not any(word in found for word in negated.split())


def test_a_name_that_is_once_negated_is_still_a_keyphrase():
    assert "Orla Finch" in phrases("The club signed Orla Finch. Its rivals did not want Orla Finch.")
