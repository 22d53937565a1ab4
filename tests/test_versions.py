"""Which documents with one id are versions of each other. All text is invented."""

import json
import warnings

import pytest
from digest_support import Night, read_lines

from beamsum.core import summarize
from beamsum.schemas import Document

PUMP = "The pump at the Lode sluice failed on Monday and flooded two fields."
FIXED = "The pump at the Lode sluice failed on Monday and flooded nine fields."
CHOIR = "The Brindle choir won the madrigal prize with a Flemish piece."
FROST = "Forecasters have issued a frost warning for {} Valley until dawn."
EARLY, LATE = "2031-05-01T08:00:00Z", "2031-05-01T11:00:00Z"
URL = "https://post.example/pump"


def kept(one, other):
    with warnings.catch_warnings(action="ignore"):
        rows = [
            summarize([Document("1", **each) for each in pair], keep_text=True)
            for pair in ([one, other], [other, one])
        ]
    assert rows[0] == rows[1]
    return sorted(each.text for each in rows[0].documents)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ({"text": PUMP}, {"text": CHOIR}),
        ({"text": PUMP}, {"text": FIXED}),
        ({"text": PUMP, "published": EARLY}, {"text": CHOIR, "published": LATE}),
        ({"text": PUMP, "published": EARLY}, {"text": "The pump failed.", "published": LATE}),
        ({"text": PUMP, "updated": EARLY}, {"text": CHOIR, "updated": LATE}),
        ({"text": PUMP, "url": URL, "title": "Manual"}, {"text": CHOIR, "url": URL, "title": "Manual"}),
        ({"text": PUMP, "snapshot": "1.xml"}, {"text": CHOIR, "snapshot": "2.xml"}),
        (
            {"text": FROST.format("Cobb"), "updated": EARLY, "file": "a.csv"},
            {"text": FROST.format("Wendle"), "updated": LATE, "file": "b.csv"},
        ),
        (
            {"text": PUMP, "url": URL, "group": "1", "published": EARLY},
            {"text": FIXED, "url": URL, "group": "1", "published": LATE},
        ),
    ],
    ids=["exports", "no order", "dated", "reply", "updated", "chunks", "numbered feed", "template", "ticket"],
)
def test_an_id_does_not_make_a_version(one, other):
    assert kept(one, other) == sorted([one["text"], other["text"]])


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ({"text": PUMP}, {"text": PUMP}),
        (
            {"text": PUMP, "updated": EARLY, "file": "a.csv"},
            {"text": FIXED, "updated": LATE, "file": "b.csv"},
        ),
        ({"text": PUMP, "published": EARLY}, {"text": FIXED, "published": LATE}),
        ({"text": PUMP, "snapshot": "9.xml"}, {"text": FIXED, "snapshot": "10.xml"}),
        ({"text": PUMP, "url": URL}, {"text": CHOIR, "url": URL, "updated": LATE}),
    ],
    ids=["repeated", "updated", "republished", "saves", "rewritten page"],
)
def test_an_order_and_a_second_sign_do(old, new):
    assert kept(old, new) == [new["text"]]


def test_grouping_by_the_id_keeps_every_message(beamsum, save, tmp_path):
    messages = [{"id": 5, "title": "Pump", "url": URL, "text": text} for text in (PUMP, CHOIR)]
    source = save("".join(json.dumps(each) + "\n" for each in messages).encode())
    assert (
        beamsum("summarize", "--input", source, "--group-by", "id", "--output", tmp_path / "out").status == 0
    )
    (row,) = read_lines(*(tmp_path / "out" / "summaries").iterdir())
    assert sorted(each["text"] for each in row["sentences"]) == [CHOIR, PUMP]
    assert sorted(each["id"] for each in row["documents"]) == ["5", "5~2"]


def test_each_nights_exports_may_count_from_one(beamsum, save, tmp_path):
    nights = [[(FROST.format("Cobb"), LATE), (PUMP, LATE)], [(FROST.format("Wendle"), EARLY), (CHOIR, EARLY)]]
    for number, exports in enumerate(nights):
        for name, (text, date) in zip("ab", exports, strict=True):
            save(f"id,text,published\n1,{text},{date}\n".encode(), f"{number}/{name}.csv")
        flags = ["--output", tmp_path / "runs" / str(number), "--previous", tmp_path / "runs"]
        assert beamsum("digest", "--input", tmp_path / str(number), *flags).status == 0
        night = Night(tmp_path / "runs" / str(number))
        assert {row["summary"] for row in night.rows} == {text for text, _ in exports}
