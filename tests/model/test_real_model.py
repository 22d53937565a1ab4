"""`make test-model`: the command with a real sentence model, on invented news."""

import json

import pytest
from digest_support import NEWS, Night
from model_support import report, stories_of, warnings_of

MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
QUAKE = {
    "en": (
        "Earthquake damages hundreds of homes in Valdora",
        "A strong earthquake damaged hundreds of homes in the mountain town of Valdora on Monday. "
        "Rescue teams are searching the rubble for survivors.",
    ),
    "fr": (
        "Un séisme endommage des maisons à Valdora",
        "Un fort séisme a endommagé lundi de nombreuses maisons dans la ville de montagne de Valdora. "
        "Les secours fouillent les décombres à la recherche de survivants.",
    ),
    "ru": (
        "Землетрясение повредило дома в Вальдоре",
        "Сильное землетрясение повредило в понедельник сотни домов в горном городе Вальдора. "
        "Спасатели ищут выживших под завалами.",
    ),
    "ar": (
        "زلزال يلحق أضرارا بمنازل في فالدورا",
        "ألحق زلزال قوي أضرارا بمئات المنازل في بلدة فالدورا الجبلية يوم الاثنين. "
        "وتبحث فرق الإنقاذ عن ناجين تحت الأنقاض.",
    ),
}
WARNING = {
    "en": (
        "Flood warning for {}",
        "Forecasters have issued a flood warning for {} after a night of heavy rain.",
    ),
    "fr": (
        "Alerte aux crues à {}",
        "La météo a émis une alerte aux crues pour {} après une nuit de fortes pluies.",
    ),
}
SANCTIONS = "The government has imposed sanctions on a shipping company that it accuses of smuggling oil."
PRICES = "House prices across the county rose by 4 percent last year, according to the land registry."
TALKS = "Peace talks between the army and the rebels have resumed in the capital after a break."
FIRST = [
    *(report(f"quake-{code}", *texts) for code, texts in QUAKE.items()),
    *(
        report(f"{place}-{code}", *(text.format(place) for text in texts))
        for code, texts in WARNING.items()
        for place in ("Alderham", "Brookmere")
    ),
    report(
        "oper",
        "Neue Oper begeistert das Publikum",
        "Die Premiere der neuen Oper hat das Publikum begeistert.",
    ),
    report("sanctions", "Shipping company sanctioned", SANCTIONS),
    report("prices", "House prices rise", PRICES),
    report("talks", "Peace talks resume", TALKS),
]
SECTIONS = '[[sections]]\nname = "Culture"\ninclude = ["opera"]\n'


@pytest.fixture(scope="module")
def digest(tmp_path_factory):
    from beamsum.pipelines import main

    def run(records, *flags, model=MODEL):
        folder = tmp_path_factory.mktemp("night")
        (folder / "news.jsonl").write_text("\n".join(map(json.dumps, records)))
        (folder / "desk.toml").write_text(
            f'input = "news.jsonl"\noutput = "out"\nmodel = "{model}"\n{SECTIONS}'
        )
        assert main(["digest", "--config", str(folder / "desk.toml"), *map(str, flags)]) == 0
        return Night(folder / "out")

    return run


@pytest.fixture(scope="module")
def first(digest):
    return digest(FIRST, "--summary-language", "fr", "en")


def test_stories_cross_languages_and_one_templates_events_stay_apart(first):
    assert stories_of(first) == [
        ["Alderham-en", "Alderham-fr"],
        ["Brookmere-en", "Brookmere-fr"],
        ["oper"],
        ["prices"],
        ["quake-ar", "quake-en", "quake-fr", "quake-ru"],
        ["sanctions"],
        ["talks"],
    ]


def test_each_story_is_told_in_the_readers_best_language(first):
    told = [
        (first.story(id)["language"], first.story(id)["untranslated"]) for id in ("quake-ru", "talks", "oper")
    ]
    assert told == [("fr", False), ("en", False), ("de", True)]
    assert (first.rows[0]["headline"], first.rows[0]["summary"]) == QUAKE["fr"]


def test_a_watchlist_finds_its_subject_in_another_language(first):
    assert [row["documents"][0]["id"] for row in first.rows if row["sections"]] == ["oper"]


def test_a_rewording_can_be_held_back_but_a_reversal_and_a_new_figure_are_told(digest, first):
    tonight = {
        "sanctions": "Ministers have sanctioned a shipping firm over allegations of oil smuggling.",
        "prices": "The cost of homes in the county went up 6 percent last year, land registry data shows.",
        "talks": "The army and the rebels have abandoned their peace negotiations in the capital.",
    }
    night = digest(
        [report(f"{id}-2", None, text, 3) for id, text in tonight.items()],
        "--previous",
        first.folder,
        "--method-option",
        "rewordings=skip",
    )
    assert {row["group"]: row["summary"] for row in night.rows} == {
        first.story(id)["group"]: tonight[id] for id in ("prices", "talks")
    }
    assert [row["id"] for row in night.table("seen")] == ["sanctions-2"] and warnings_of(night) == []


def test_a_saved_folder_on_two_workers_gives_the_same_rows(digest, first, tmp_path):
    from sentence_transformers import SentenceTransformer

    SentenceTransformer(MODEL).save(str(tmp_path))
    again = digest(FIRST[::-1], "--summary-language", "fr", "en", "--workers", 2, model=tmp_path)
    assert again.rows == first.rows


def test_a_query_in_another_language_finds_its_sentence(beamsum, tmp_path):
    flags = "--group-by", "group", "--max-sentences", 1, "--query", "Wie lange dauert die Reparatur?"
    source = "--input", NEWS / "night-1.jsonl"
    assert beamsum("summarize", *source, "--output", tmp_path, *flags, "--model", MODEL).status == 0
    (ferry,) = (row for row in Night(tmp_path).table("summaries") if row["group"] == "ferry")
    assert "three weeks" in ferry["summary"]


@pytest.mark.parametrize(("name", "cause"), [("missing", "does not exist"), ("empty", "cannot be loaded")])
def test_a_folder_that_is_no_model_is_named_in_one_line(beamsum, tmp_path, name, cause):
    (tmp_path / "empty").mkdir()
    flags = "--output", tmp_path / "out", "--model", tmp_path / name
    result = beamsum("summarize", "--input", NEWS / "night-1.jsonl", *flags)
    (message,) = result.stderr.splitlines()
    assert result.status == 1 and cause in message and str(tmp_path / name) in message
