"""A sentence that is like a chosen one, but states another fact, is no repeat. All text is invented."""

import random

import pytest
from digest_support import text_on, words_of
from invented import METHODS

from beamsum.core import summarize
from beamsum.schemas import Document

TWINS = """
Release 7.1 of the gateway is exposed to the flaw. | Release 7.2 of the gateway is not exposed to the flaw.
The deposit for tenants is due within ten days. | The deposit for landlords is due within ten days.
Staff in group A must leave by the north stairs. | Staff in group B must leave by the north stairs.
The tenant owes the landlord the cost of the locks. | The landlord owes the tenant the cost of the locks.
Orla Finch lost the county final to Bea Marsh. | Bea Marsh lost the county final to Orla Finch.
The harbour fund will spend 4 million on dredging. | The harbour fund will spend 4 billion on dredging.
La piscine de Vals est ouverte aux enfants. | La piscine de Vals n'est pas ouverte aux enfants.
El puerto de Lumera recibió cinco cruceros. | El puerto de Lumera recibió nueve cruceros.
港口的渡轮在星期一运送了三百名乘客。 | 港口的渡轮在星期一运送了五百名乘客。
"""
RETOLD = [
    "The Marl weir gave way on Monday after heavy rain.",
    "After heavy rain, the weir at Marl gave way on Monday.",
]


def told(texts, **options):
    return [each.text for each in summarize(texts, keyphrases=0, **{"max_words": 500} | options).sentences]


def dated(*texts):
    return [Document(f"d{day}", text, published=f"2031-05-0{day}") for day, text in enumerate(texts, 1)]


@pytest.mark.parametrize("method", METHODS)
def test_twins_are_both_told_from_two_documents_or_one_and_a_retelling_is_not(method):
    for line in TWINS.strip().splitlines():
        twins = line.split(" | ")
        assert sorted(told(twins, method=method)) == sorted(twins)
        assert told(" ".join(twins), method=method) == twins
    assert len(told(RETOLD, method=method)) == 1


@pytest.mark.parametrize("method", METHODS)
def test_no_change_of_figure_name_or_negation_is_dropped_while_there_is_room(method):
    rng = random.Random(method)
    for number in range(40):
        words = words_of(f"twins-{number}")
        slots = {
            "name": [" ".join(words.pop().title() for _ in range(rng.randint(1, 2))) for _ in range(2)],
            "figure": rng.sample([*map(str, range(2, 99)), "seven", "sixty", "1,200", "3.5"], 2),
            "not": rng.sample(["", rng.choice(["not ", "never "])], 2),
        }
        frame = rng.choice(
            [
                "{name} has {not}moved {figure} crates of {0} to the {1} {2} depot.",
                "The {0} {1} has {not}paid {figure} pounds for {2} to {name}.",
                "Officials said that {name} had {not}seen the {0} {1} {2} rise to {figure}.",
            ]
        )
        topic, changed = rng.sample(words, 3), rng.sample(list(slots), rng.randint(1, 3))
        twins = [
            frame.format(*topic, **{slot: values[side * (slot in changed)] for slot, values in slots.items()})
            for side in (0, 1)
        ]
        body = text_on(f"body-{number}", seed=number, sentences=rng.choice([0, 1, 6]))
        texts = rng.choice([[f"{twin} {body}" for twin in twins], f"{twins[0]} {twins[1]} {body}"])
        assert set(twins) <= set(told(texts, method=method, language="en")), texts


def test_a_rewording_with_another_figure_is_told_where_there_is_room():
    texts = [
        "A barn fire near Tolvay killed forty sheep on Monday night, the brigade said.",
        "The brigade counted 55 dead sheep in Tolvay once Monday's barn fire was out.",
    ]
    assert sorted(told(texts)) == sorted(texts)


@pytest.mark.parametrize(
    "second",
    [
        "Members of the Gold tier can cancel a booking within 9 days.",
        "For Gold members, the time to cancel a booking runs for 9 days after payment.",
    ],
)
def test_each_part_of_a_question_gets_its_answer_though_room_is_short(second):
    first = "Members of the Silver tier can cancel a booking within 3 days."
    texts = [
        first,
        second,
        "The lobby has a new fountain by the lifts.",
        "Breakfast is served on the terrace.",
    ]
    assert {*told(texts, query="When can Silver and Gold members cancel?", max_words=28)} == {first, second}


def test_the_literal_form_keeps_the_papers_rule():
    twins = ["The weir is safe for canoes in spring.", "The weir is not safe for canoes in spring."]
    assert len(told(twins, method="global-rank", method_options={"literal": True})) == 1


def test_two_speakers_who_say_the_same_of_themselves_are_both_told():
    chat = "Ines: I will cover the late shift on Friday.\nTom: I will cover the late shift on Friday.\n"
    assert [each.speaker for each in summarize(chat, genre="conversation").sentences] == ["Ines", "Tom"]


@pytest.mark.parametrize("method", ["coverage", "briefing", "lexrank", "mutual"])
def test_a_later_date_replaces_a_figure_but_not_another_subject(method):
    tolls = [f"The landslip at Stennet has buried {count} cottages." for count in (4, 9)]
    assert told(dated(*tolls), method=method) == tolls[1:]
    for line in TWINS.strip().splitlines()[:3]:
        assert sorted(told(dated(*line.split(" | ")), method=method)) == sorted(line.split(" | "))
    doses = [
        f"The safe dose of the syrup for {who} is {dose} ml."
        for who, dose in [("adults", 20), ("infants", 5)]
    ]
    assert sorted(told(dated(*doses), method=method)) == doses


@pytest.mark.parametrize("method", ["coverage", "lexrank"])
@pytest.mark.parametrize("states", [("closed", "open"), ("safe", "not safe")])
def test_a_summary_ends_on_the_state_that_holds(method, states):
    first, second = (f"The coast road at Tolvay is {state} for lorries." for state in states)
    last = summarize(dated(first, second, first), method=method).sentences[-1]
    assert (last.text, last.doc_id) == (first, "d3")


def test_a_difference_at_the_end_of_a_long_passage_counts():
    opening = text_on("long", seed=0, sentences=25).replace(".", ",")
    passages = [f"{opening} and the fee is {fee} pounds." for fee in (10, 30)]
    assert len(told([Document(text[-10:], sentences=[text]) for text in passages], max_words=900)) == 2
