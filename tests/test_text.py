"""Sentence splitting, readability and languages. All text is invented."""

import textwrap
import unicodedata

import pytest
from invented import FERRY, FLOOD

from beamsum.core import summarize
from beamsum.core.summary import Options, split_document
from beamsum.core.text import language_for, lines_of
from beamsum.core.text._language import known_languages
from beamsum.core.text._lexicon import Lexicon
from beamsum.schemas import Document


def split(text, **options):
    return split_document(Document("d", text), Options(**options)).sentences


@pytest.mark.parametrize(
    "marked",
    [
        "Ms. Arden met Dr. Vale at 6 p.m. EST on Friday.| They left early.",
        "Rep. Lee Arden, D-N.Y., spoke first.| The U.S. Navy replied.",
        "Prices rose 3.5 percent in the U.S.| The rise was expected.",
        "J. R. Arden founded Vale Inc. in 1990.| It grew fast.",
        'She said, "We are done. Go home."| Nobody moved.',
        '"Is it over?" he asked.| It was.',
        "The bridge closed on Monday.|Drivers took the tunnel.",
        "See example.com for the U.S.A. figures.| They are new.",
        "Harbour news\n\n|The ferry stopped.| Buses ran.",
        "FLOOD WARNING FOR THE VALLEY.| RESIDENTS SHOULD MOVE.| ROADS ARE CLOSED.",
        "the ferry stopped today.| buses ran instead.",
        "Bring these:\n|-| a rope\n|-| two lamps\n|-| a map",
        "OSLO (AP) —| The ferry stopped.",
        "渡轮周一停航。|工程师说发动机需要新零件。",
        "नौका सोमवार को रुक गई।| इंजीनियरों ने नए पुर्जे मांगे।",
    ],
)
def test_sentences_end_where_a_reader_would_end_them(marked):
    assert split(marked.replace("|", "")) == [part.strip() for part in marked.split("|")]


@pytest.mark.parametrize(
    ("language", "marked"),
    [
        ("fr", "M. Arden a parlé lundi.| Mme Vale et J.-P. Roux ont le plan B.| Le ferry attend."),
        ("de", "Am 3. Oktober sprach Dr. Arden.| Es waren 12.| Die Fähre wartet."),
        ("pl", "Prom stanął 3 maja 2031 r. w porcie.| Naprawa kosztuje ok. 3 mln zł."),
        ("ru", "Открылся музей им. А. С. Ардена.| Проект стоил 5 млн. руб. и занял два года."),
        ("ar", "وقال د. أردن إن العبارة توقفت.| لم يعلن المجلس عن موعد."),
        ("he", 'נשיא ארה"ב ביקר בנמל.| ד"ר ארדן סירב להגיב.'),
    ],
)
def test_other_languages_abbreviate_in_their_own_ways(language, marked):
    assert split(marked.replace("|", ""), language=language) == [part.strip() for part in marked.split("|")]


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize("width", [40, 60, 72])
def test_hard_wrapped_text_gives_the_same_summary(width, ending):
    text = FLOOD[1].text
    assert (
        summarize(ending.join(textwrap.wrap(text, width)), max_words=30).summary
        == summarize(text, max_words=30).summary
    )


def test_spans_cover_a_trailing_run_of_marks():
    text = "Sales doubled last year. The totals appear in Fig. ?!"
    assert "".join(split(text)).replace(" ", "") == text.replace(" ", "")


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r", "\v", "\f", "\x85", "\u2028", "\u2029"])
def test_every_kind_of_line_end_ends_a_line(ending):
    text = ending.join(["The ferry", " ", "is late"])
    assert [text[start:end] for start, end in lines_of(text)] == ["The ferry", "is late"]


@pytest.mark.parametrize("language", ["en", "fr", "tr", "zh"])
def test_a_word_that_is_cut_from_its_marks_has_the_tokens_of_the_whole_run(language):
    lexicon = Lexicon(language, "snowball")
    for word in ["ferry", "Arden", "A", "2031", "3rd", "CO2", "été", "港口", "U.S", "1,250", "x" * 120, ""]:
        for marks in ["", ",", ".", "'", "’", ".''", '?"', ").", "!”", "%]"]:
            for chunk in filter(None, (opening + word + marks for opening in ("", "``", "(“", "[‘", "$"))):
                assert lexicon.tokenize([chunk])[:-1].tolist() == lexicon.tokens_of(chunk), chunk


def test_text_with_no_punctuation_is_cut_into_pieces():
    assert max(map(len, split("the ferry left the harbour " * 2000))) <= 1200


@pytest.mark.parametrize(
    "line",
    [
        "Sign up for our daily newsletter on the harbour ferry.",
        "By Lee Arden and Kim Vale",
        "The harbour ferry at its pier on Monday. (Photo: Harbour Press)",
        "Passengers wait for the harbour ferry outside the terminal after the engine fault.",
        "Click here to read more about the ferry engine.",
        "Copyright 2031 Harbour Press. All rights reserved.",
        "Advertisement",
        "Follow us on social media for ferry updates.",
        "This website uses cookies to count the readers of its ferry pages.",
        "Log in to comment on the harbour ferry.",
        "Reporting by Lee Arden; editing by Kim Vale.",
        "The full ferry timetable is available at www.ferry.example.",
        "Mayor Lee Arden, left, boarded the harbour ferry on Monday.",
        "The harbour ferry is seen at its pier on Monday, March 3.",
    ],
)
def test_page_furniture_is_left_out_even_when_there_is_room(line):
    body = f"{FERRY} Commuters faced long delays all week. The operator promised refunds to pass holders."
    summary = summarize(f"{line}\n\n{body}", max_words=200).summary
    assert summary == body


@pytest.mark.parametrize(
    "sentence",
    [
        "Copyright lawyers said the ruling was a blow to small publishers.",
        "The decision is seen in the capital as a blow to the minister.",
        "The report described the threat that the dam poses for the valley.",
        "Click Marine won the contract to repair the engine.",
        "Login details of four hundred passengers were stolen on Friday.",
        "Advertisement revenue on the route has halved since the spring.",
        "Courtesy buses will run from the pier every hour.",
        "Photos by a passenger showed smoke above the deck.",
        "Reporting by two newspapers revealed earlier faults.",
        "Updated 2031 figures put the cost at two million.",
        "Getty Images sued the operator over a poster.",
        "The operator has limited its use of cookies after a complaint.",
        "A cold winter contributed to this year's losses.",
        "The freight could not be loaded before the tide turned.",
        "Prices for subscribers to the route will rise in June.",
        "Passengers who click on the false refund link are losing money.",
        "Hackers defaced www.ferry.example on Sunday night.",
        "Watch sales at the pier shop fell below forecasts.",
        "In this case the image of the island was harmed.",
        "Similar faults are seen in older boats.",
        '"Check your inbox for a refund," the operator told passengers.',
        "The boat was last inspected on Friday, March 7, 2031.",
    ],
)
def test_reporting_that_looks_like_furniture_is_kept(sentence):
    assert sentence in summarize(f"{FERRY} {sentence}").summary


@pytest.mark.parametrize("dateline", ["OSLO (AP) — ", "PORT ARDEN, Vale — ", "(CNN) ", "Oslo (Reuters) - "])
def test_datelines_are_cut(dateline):
    assert summarize(dateline + FERRY).summary == FERRY


@pytest.mark.parametrize("opener", ["He said the", "But the", "However, the", "They said the"])
def test_a_summary_does_not_open_on_a_dangling_word(opener):
    text = f"{FERRY} {opener} harbour ferry engine fault had forced the council to hire buses."
    for words in (14, 20, 30):
        assert not summarize(text, max_words=words).summary.startswith(opener)


def test_two_reports_of_one_fact_give_one_sentence_and_time_order_holds():
    reworded = Document("copy", FLOOD[1].text.replace("its flood", "flood"), published="2031-03-05")
    row = summarize([*FLOOD, reworded], max_words=200)
    assert row.summary.count("Heavy rain") == row.summary.count("Police closed") == 1
    order = [(["early", "copy", "late"].index(each.doc_id), each.index) for each in row.sentences]
    assert order == sorted(order) and order[-1][0] == 2


TEXTS = {
    "fr": "Le ferry du port s'est arrêté lundi après une panne de moteur. Les ingénieurs ont déclaré que le "
    "moteur du ferry a besoin de pièces. La mairie a loué des bus pour remplacer le ferry.",
    "de": "Die Fähre blieb am Montag nach einem Motorschaden im Hafen. Die Ingenieure sagten, dass die Fähre "
    "neue Teile braucht. Der Stadtrat mietete Busse als Ersatz für die Fähre.",
    "cs": "Přívoz v pondělí přestal jezdit kvůli poruše motoru. Inženýři řekli, že motor přívozu potřebuje "
    "nové díly. Město si najalo autobusy, které přívoz nahradí.",
    "ru": "Паром остановился в понедельник из-за поломки двигателя. Инженеры сказали, что парому нужны новые "
    "детали. Городской совет нанял автобусы вместо парома.",
    "hi": "इंजन में खराबी के बाद सोमवार को नौका रुक गई। इंजीनियरों ने कहा कि नौका के इंजन को नए पुर्जे चाहिए। "
    "परिषद ने नौका की जगह बसें किराए पर लीं।",
    "vi": "Chuyến phà ngừng chạy hôm thứ Hai vì hỏng động cơ. Các kỹ sư nói động cơ của phà cần phụ tùng "
    "mới. "
    "Hội đồng đã thuê xe buýt để thay thế phà.",
    "ko": "여객선은 월요일에 엔진 고장으로 운항을 멈췄다. 기술자들은 여객선의 엔진에 새 부품이 필요하다고 "
    "말했다. "
    "시의회는 여객선을 대신할 버스를 빌렸다.",
    "zh": "港口渡轮周一因发动机故障停航。工程师说渡轮的发动机需要新零件。市议会租用巴士代替渡轮。",
    "ja": "港のフェリーは月曜日にエンジンの故障で止まった。"
    "技術者はフェリーのエンジンに新しい部品が必要だと述べた。"
    "市議会はフェリーの代わりにバスを借りた。",
    "sw": "Kivuko kiliacha kufanya kazi Jumatatu baada ya hitilafu ya injini. Wahandisi walisema injini ya "
    "kivuko "
    "inahitaji vipuri vipya. Baraza lilikodi mabasi kuchukua nafasi ya kivuko.",
}


@pytest.mark.parametrize("language", TEXTS)
def test_each_language_is_detected_split_and_summarized_alike_in_nfc_and_nfd(language):
    text = unicodedata.normalize("NFC", TEXTS[language])
    composed, decomposed = (
        summarize(unicodedata.normalize(form, text), max_words=16) for form in ("NFC", "NFD")
    )
    assert composed.language == decomposed.language == language
    assert len(split(text)) == 3
    assert 0 < len(composed.sentences) < 3 and all(each.text in split(text) for each in composed.sentences)
    assert unicodedata.normalize("NFC", decomposed.summary) == composed.summary
    phrases = [phrase.text for phrase in composed.keyphrases]
    assert phrases and all(phrase in text for phrase in phrases)
    assert [unicodedata.normalize("NFC", phrase.text) for phrase in decomposed.keyphrases] == phrases


def test_thai_is_split_at_spaces_and_counted_in_dictionary_words():
    clauses = [
        "เรือข้ามฟากของท่าเรือหยุดให้บริการเมื่อวันจันทร์หลังจากเครื่องยนต์ขัดข้องอย่างหนัก",
        "วิศวกรกล่าวว่าเครื่องยนต์ของเรือข้ามฟากต้องใช้อะไหล่ใหม่จากโรงงานในต่างประเทศ",
        "สภาเมืองได้เช่ารถโดยสารหลายคันมาให้บริการแทนเรือข้ามฟากตลอดทั้งสัปดาห์นี้",
    ]
    row = summarize(" ".join(clauses), max_words=25)
    assert row.language == "th" and row.summary in clauses


def test_the_option_overrides_the_document_and_the_document_overrides_detection():
    document = Document("d", FERRY, language="fr-CA")
    assert summarize(document).language == "fr"
    assert summarize(document, language="DE").language == "de"


def test_at_least_twenty_languages_have_stop_words_and_a_stemmer():
    languages = list(map(language_for, known_languages()))
    assert sum(bool(each.stop_words and each.stemmer) for each in languages) >= 20


@pytest.mark.parametrize("code", sorted(known_languages()))
def test_a_languages_file_is_sound(code):
    language = language_for(code)
    assert len(Lexicon(code, "snowball").tokenize(["Arden's pier"])) > 2
    assert language.links | language.compound_links <= language.stop_words
    assert all(len(pair) == 2 for pair in language.opposites) and len(language.periods) in (0, 4)
