"""From a record to a document: dates, ids, field names and types."""

import json
import time
from datetime import UTC, date, datetime, timedelta, timezone
from decimal import Decimal
from email.utils import format_datetime
from urllib.parse import quote

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from beamsum.core.inputs import BadRecord, FieldNames, clean_text, document_from_record, iso_date, to_json

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=100)
MOMENT = "2026-03-05T14:30:00Z"


@pytest.mark.parametrize(
    "value",
    [
        "2026-03-05T14:30:00Z",
        "2026-03-05T14:30:00.123456789Z",
        "2026-03-05t14:30:00z",
        "2026-03-05 14:30",
        " 2026-03-05T16:30:00+02:00 ",
        "2026-03-05T15:30:00+01:00[Europe/Paris]",
        "2026-03-05 09:30:00 -0500",
        "2026-03-05 14:30:00 UTC",
        "20260305T143000Z",
        "2026-W10-4T14:30Z",
        "2026-064T14:30Z",
        b"2026-03-05T14:30:00Z",
        "March 5, 2026 9:30 a.m. ET",
        "2026/03/05 14:30",
        "Thu, 05 Mar 2026 14:30:00 GMT",
        "Thu, 5 Mar 26 09:30:00 EST",
        "Thu, 05 Mar 2026 15:30:00 +0100 (CET)",
        "Thu Mar 05 14:30:00 +0000 2026",
        "Thu Mar 05 2026 16:30:00 GMT+0200 (Eastern European Standard Time)",
        "5 March 2026 15:30 CET",
        "March 5th, 2026 at 2:30 PM",
        "MAR 5, 2026 2:30\u202fpm",
        1772721000,
        1772721000.25,
        "1772721000",
        1772721000000,
        1772721000000000,
        1772721000000000000,
        20260305143000,
        Decimal(1772721000),
        datetime(2026, 3, 5, 14, 30),
        datetime(2026, 3, 5, 23, 30, tzinfo=timezone(timedelta(hours=9))),
    ],
)
def test_spellings_of_one_moment(value):
    assert iso_date(value) == MOMENT


@pytest.mark.parametrize(
    "value", ["25/03/2026", "03/25/2026", "25.03.2026", "25-Mar-2026", 20260325, date(2026, 3, 25)]
)
def test_days_that_can_be_read_only_one_way(value):
    assert iso_date(value) == "2026-03-25T00:00:00Z"


@pytest.mark.parametrize(
    "value",
    [
        *[
            "01/02/2026",
            "1.2.2026",
            "01-02-03",
            "5 Mar 26",
            "March 2026",
            "March 5",
            "2026",
            "Thursday",
            "14:30",
        ],
        *["yesterday", "2026-02-30", "2026-13-01", "2026-13-01 10:00 UTC", "5 Mar 2026 10:00 IST", "n/a"],
        *["0001-01-01T00:00:00Z", "1970-01-01", "9999-12-31T23:59:59Z", "2026-W60-1", b"\xff"],
        *["0001-01-01T00:00:00+01:00", "9" * 400, 0, -1, 46086, True, 1e300, float("inf"), [2026, 3, 5]],
    ],
)
def test_ambiguous_and_unreadable_dates_are_not_guessed(value):
    assert iso_date(value) is None


def test_a_region_has_summer_time_and_a_day_may_end_at_24():
    assert iso_date("July 5, 2026 9:30 AM PT") == "2026-07-05T16:30:00Z"
    assert iso_date("2026-03-05T24:00:00Z") == "2026-03-06T00:00:00Z"


def test_the_machines_time_zone_plays_no_part(monkeypatch):
    try:
        with monkeypatch.context() as patch:
            patch.setenv("TZ", "IST-5:30")
            time.tzset()
            assert {iso_date(value) for value in ("2026-03-05 14:30", "5 Mar 2026, 14:30", 1772721000)} == {
                MOMENT
            }
            assert iso_date("6 Mar 2026 10:00 IST") is None
    finally:
        time.tzset()


@seeded
@given(st.datetimes(datetime(1980, 1, 1), datetime(2200, 1, 1)), st.integers(-720, 840))
def test_every_usual_form_gives_the_moment_back(naive, minutes):
    moment = naive.replace(microsecond=0, tzinfo=UTC)
    local = moment.astimezone(timezone(timedelta(minutes=minutes)))
    forms = [local.isoformat(), format_datetime(local), moment.timestamp(), f"{local:%B %d, %Y %H:%M:%S %z}"]
    assert {iso_date(form) for form in forms} == {f"{moment:%Y-%m-%dT%H:%M:%SZ}"}


def test_field_names_in_any_case_and_nested():
    record = {
        "ID": 7.0,
        "Body": {"Plain ": "The ferry stopped."},
        "meta.title": "Ferry",
        "Group": Decimal("2.50"),
    }
    document = document_from_record(record, FieldNames(text="body.plain", title="meta.title"))
    assert (document.id, document.text, document.title, document.group) == (
        "7",
        "The ferry stopped.",
        "Ferry",
        "2.5",
    )


def test_accents_are_composed_in_keys_but_not_in_ids_addresses_or_text():
    loose = "Cafe\u0301"
    document = document_from_record(dict.fromkeys(["id", "url", "text", "group", "source"], loose))
    assert (document.id, document.url, document.text) == (loose, loose, loose)
    assert (document.group, document.source) == ("Café", "Café")
    assert (
        document_from_record({"text": "One.", loose: loose}, FieldNames(group="café", needs_group=True)).group
        == "Café"
    )


def test_a_missing_id_is_stable_and_tells_copies_apart():
    ids = [
        document_from_record({"text": "One.", **more}).id for more in ({}, {"id": " ", "x": 1}, {"url": "a"})
    ]
    assert ids[0] == ids[1] != ids[2]


@pytest.mark.parametrize(
    ("record", "reason"),
    [
        ({"text": None}, "empty_text"),
        ({"text": " \n"}, "empty_text"),
        ({"text": 5}, "wrong_type"),
        ({"text": ["One."]}, "wrong_type"),
        ({"text": "One.", "id": {"a": 1}}, "wrong_type"),
        ({"parts": ["One.", 2]}, "wrong_type"),
        ({"Text": "One.", "TEXT": "Two."}, "ambiguous_field"),
        ({"body": "One."}, "no_text_field"),
        (["One."], "wrong_type"),
    ],
)
def test_bad_records(record, reason):
    with pytest.raises(BadRecord) as caught:
        document_from_record(record, FieldNames(sentences="parts"))
    assert caught.value.reason == reason


def test_an_unusable_detail_costs_only_itself():
    told = []
    record = {"text": "One.", "source": {"name": "Post"}, "published": "01/02/2026"}
    document = document_from_record(record, on_unreadable=lambda name, _: told.append(name))
    assert (document.source, document.published, sorted(told)) == (None, None, ["published", "source"])


def test_lone_surrogates_are_replaced_in_place():
    assert clean_text("a\ud83d b\0 \U0001f600") == "a\ufffd b\0 \U0001f600"


def test_any_kept_value_becomes_one_line_of_json():
    line = to_json(
        {"big": 10**30, "price": Decimal("1.10"), "nan": float("nan"), "text": "a\u2028\ud83d", "raw": b"\0"}
    )
    assert len(line.decode().splitlines()) == 1
    assert json.loads(line, parse_float=str) == {
        "big": 10**30,
        "price": "1.10",
        "nan": None,
        "text": "a\u2028\ufffd",
        "raw": "AA==",
    }


@pytest.mark.parametrize(
    "credentials", ["ann:hush@", "hush@", ":hush@", "ann@mail.example:h@ush@", "ann:hu/sh#@", "ann:hu sh@"]
)
def test_a_document_is_the_same_with_credentials_in_its_address_as_without(credentials):
    def read(address):
        record = {"text": "One.", "url": address, "title": address, "group": address, "see": [{"a": address}]}
        names = FieldNames(keep=("url", "see"))
        return [document_from_record(record | more, names) for more in ({}, {"id": f"post:{address}#2"})]

    assert read(f"HTTPS://{credentials}post.example/a") == read("HTTPS://post.example/a")


@pytest.mark.parametrize("scheme", ["https://", "//", ""])
def test_credentials_leave_what_was_cut_out_of_the_address(scheme):
    site = "ann:hush@post.example"
    document = document_from_record({"text": "One.", "url": scheme + site, "source": site, "id": quote(site)})
    assert (document.url, document.source, document.id) == (f"{scheme}post.example", *["post.example"] * 2)


@pytest.mark.parametrize(
    "value",
    [
        "https://post.example:8080/@ann",
        "https://post.example?to=ann@post.example",
        "https://[::1]:80/a@b",
        "mailto:ann@post.example",
        "tag:ann@post.example,2026:7",
        "abfss://news@lake.example/a",
    ],
)
def test_an_at_sign_that_ends_no_credentials_stays(value):
    document = document_from_record({"text": "One.", "id": value, "url": value, "source": "7:1@mail.example"})
    assert (document.id, document.url, document.source) == (value, value, "7:1@mail.example")
