"""Marks and words that only seem to end a sentence, or seem not to. All text is invented; | marks an end."""

import pytest

from beamsum.core import summarize
from beamsum.core.text._sentences import split_sentences


def check(case):
    language, marked = case.split(": ", 1)
    text = marked.replace("|", "")
    found = [text[start:end] for start, end in split_sentences(text, language)[0]]
    assert found == [part.strip() for part in marked.split("|")]


@pytest.mark.parametrize(
    "case",
    [
        "en: 'It was my life,' the owner said.| 'Nobody can rebuild it in a week.",
        "en: The pier dates from the '60s.| It is rotten.| The anglers' club wants a new one.",
        "en: The class of ‘08 met again.| Few came.| The teachers’ table was empty.",
        "en: The coach said to get 'em early.| They did.| Fans were singin' till dawn.",
        "en: 'Twas a cold night.| Pipes burst.| The plumbers' phones rang.",
        'en: The old pipe was 12" wide.| It burst.| The new one is 18" wide.',
        "nl: De pont vaart 's nachts niet.| De bus rijdt wel.| Dat is Kees' idee.",
        "it: Il molo è degli anni '60.| Oggi è chiuso.| Serve un po' di tempo.",
        "en: He said, 'The old days are over. We need a new pier.'| Nobody moved.",
        "en: He was 'very tired. It is over', his son said.| Nobody moved.",
        'en: She said, "We open at 9. We close at 5" and left.| Nobody moved.',
    ],
)
def test_a_stray_apostrophe_opens_no_quotation_but_a_real_one_does(case):
    check(case)


@pytest.mark.parametrize(
    "case",
    [
        "en: Islanders said no.| Ministers were surprised.| The answer is still No.| A recount is unlikely.",
        "en: The pier reopens in May.| Traders are glad.| Work ends in Dec.| Builders are not.",
        'en: The pilot fell ill.| "We waited," a passenger said.',
        "en: The ship carried ore.| Divers found it.| Nobody told me.| I left.",
        "en: Banks await the Fed.| Shares fell.| They fear the SEC.| Lawyers do not.",
        "en: She is No. 2 in May. 5 polls, as Art. IV and Fig. S1 and Fig. B, below, show.| It is so.",
        "en: Sen. Arden met Rep. Vale and MR. Lee of Vale Co. Holdings on St. Mary Street.| They left.",
        "es: Los isleños dijeron que no.| Ministros y jueces callan.| Viven junto al mar.| Nadie sale.",
        "es: El Sr. De la Vega llegó de EE. UU. ayer.| Nadie sale.",
        "it: Il molo ha chiuso un mese fa.| Nessuno lo sapeva.| Lo dice il dott. Di Vale.",
        "fr: Le quai est sec.| Pêcheurs et marins attendent.",
        "de: Taucher fanden eine neue Art.| Forscher jubeln über das sog. Wunder.",
        "nl: Hij ontweek de pers.| Vissers wachten op dhr. De Vale.",
        "da: Holdet er i god form.| Byen jubler.",
        "ru: Ремонт стоил пять тысяч руб.| Жители ждут на ул. Ардена.",
    ],
)
def test_a_word_that_is_also_an_abbreviation_can_end_a_sentence(case):
    check(case)


@pytest.mark.parametrize(
    "case",
    [
        "en: Vale et al. [14] dated the wreck.| Lee et al. [2, 3] NAVY charts agree.",
        "en: It was dated by Vale et al. [14]| The hull is oak.",
        "en: The hull is oak.[3]| Divers found it.",
        "en: Eq. (4) and Figs. 2 and 3 follow Refs. [5] and [6].| They agree.",
        "es: Vale et al. (2031) fecharon el pecio.| El casco es de roble.",
        "de: Vale et al. [14] Messungen stimmen.| Der Rumpf ist aus Eiche.",
    ],
)
def test_a_reference_stays_in_its_sentence(case):
    check(case)


@pytest.mark.parametrize(
    "case",
    [
        "en: The pier shuts from Thurs. Oct. 2 to Sat. 4 October.| Boats stay in.",
        "en: It is open Mon. - Fri. 9 to 5.| Boats stay in.",
        "en: It reopens on Sat.| Tickets are free.",
        "en: The probe nears the Sun.| May 4 is its closest day.",
        "en: There they sat.| March 3 came and went.",
        "de: Der Steg öffnet am Fr. 3. Okt. 2031 wieder.| Boote warten.",
        "fr: Le quai rouvre le 3 févr. 2031 à midi.| Les bateaux attendent.",
    ],
)
def test_a_date_stays_in_its_sentence(case):
    check(case)


@pytest.mark.parametrize(
    "case",
    [
        "en: *The pier is shut.*| __Is it safe?__| ***No!***| ~~It opens soon.~~| Boats wait.",
        'en: **He said, "Stay away."**| "It is **shut.**"| Boats wait.',
        "en: **Dr.** Vale said **no.**| **Boats** wait at pier_two for 2 * 3 hours.",
        "zh: **码头关闭。**|船只在等待。|**巴士照常运行。**",
    ],
)
def test_marks_of_emphasis_stay_with_their_words(case):
    check(case)


def test_an_emphasized_sentence_is_no_heading():
    text = "**The harbour pier is shut for repairs.** Boats will use the old quay. Work starts next week."
    assert summarize(text, genre="news").summary == text
    assert summarize(text).summary == text.replace("*", "")
