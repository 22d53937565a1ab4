"""Dates in other languages and with loosely written zones. test_records.py has the usual forms."""

import subprocess
import sys

import pytest

from beamsum.core.inputs import iso_date


@pytest.mark.parametrize(
    "value",
    [
        "Tues, 10 Mar 2026 14:30:00 GMT",
        "tue, 10 mar 2026 14:30:00 gmt",
        "10 Mar 2026 16:30 gmt+2",
        "10 March 2026, 2.30pm",
        "14:30 10-Mar-2026",
        "Tue Mar 10 14:30:00 gmt 2026",
        "10 במרץ 2026 14:30",
        "Tue, 10 Mar 2026 15:30:00 +0100 CET",
        "2026-03-10 20:00:00 +0530 IST",
        "10 Mar 2026 22:30 +08:00 CST",
        "10 Mar 2026 09:30 EST-0500",
        "Di, 10 Mrz 2026 15:30:00 +0100",
        "Dienstag, 10. März 2026 um 15:30 Uhr MEZ",
        "mar., 10 mars 2026 15:30:00 +0100",
        "le 10 mars 2026 à 14h30",
        "mar, 10 mar 2026 14:30:00 GMT",
        "martes, 10 de marzo de 2026 a las 2:30 p. m.",
        "terça-feira, 10 de março de 2026 às 11:30 -03:00",
        "tiistaina 10. maaliskuuta 2026 klo 14.30",
        "Вт, 10 мар 2026 17:30:00 +0300",
        "10 марта 2026 г., 17:30 MSK",
        "10 Μαρτίου 2026 14:30",
        "2026. március 10. 14:30",
        "Sal, 10 Mar 2026 17:30:00 +0300",
        "10 मार्च 2026 14:30",
        "١٠ مارس ٢٠٢٦ ١٤:٣٠",
        "10 tháng 3, 2026 14:30",
        "2026年3月10日(火) 23時30分 JST",
        "2026년 3월 10일 오후 2:30",
    ],
)
def test_spellings_of_one_moment(value):
    assert iso_date(value) == "2026-03-10T14:30:00Z"


@pytest.mark.parametrize(
    ("value", "day"),
    [
        ("1er fevrier 2026", "02-01"),
        ("mar, 13 oct 2026", "10-13"),
        ("Sa, 14 Nov 2026", "11-14"),
        ("3 DÉC. 2026", "12-03"),
        ("Mo, 25.05.2026", "05-25"),
        ("piątek, 13 listopada 2026", "11-13"),
        ("utorak, 13. listopada 2026.", "10-13"),
    ],
)
def test_days(value, day):
    assert iso_date(value) == f"2026-{day}T00:00:00Z"


@pytest.mark.parametrize(
    "value",
    [
        "13 listopada 2026",  # November in Polish, October in Croatian
        "Mo, 04.05.2026",
        "mar. 04/05/2026",
        "Di, 13 Okt 26 09:15:00 +0200",
        "Oktober 2026",
        "Thursday, March 2026",
        "13. Oktober",
        "2026年3月",
        "vor 3 Tagen",
        "hier à 14h30",
        "avant le 3 mai 2026",
        "3 mai - 4 juin 2026",
        "3 jui 2026",
        "31. Februar 2026",
        "10 มีนาคม 2569",
        "10 mars 2026 14:30 IST",
        "10 mars 2026 14:30 bst",
        "2026年3月10日 14:30 CST",
        "10 Mar 2026 14:30 +0500 CET",
        "10 Mar 2026 14:30 CET+2",
    ],
)
def test_nothing_is_guessed(value):
    assert iso_date(value) is None


def test_the_usual_forms_load_no_names():
    program = """
import sys
from beamsum.core.inputs import iso_date
assert iso_date("2026-03-10T14:30:00Z") == iso_date("Tue, 10 Mar 2026 14:30:00 GMT") is not None
assert not {"icu4py.messageformat", "dateutil.parser"} & sys.modules.keys()
"""
    subprocess.run([sys.executable, "-c", program], check=True)
