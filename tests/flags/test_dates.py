import datetime as dt

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import NEWS, write

from evver import EvverError
from evver.flags.dates import read_date

SPELLINGS = [
    "%Y-%m-%d",
    "%Y/%m/%d",
    "%Y%m%d",
    "%d.%m.%Y",
    "%b %d, %Y",
    "%d %B %Y",
    "%d-%b-%Y",
    "%A, %B %d, %Y",
    "%Y-%m-%dT23:30:00.0000000-08:00",
    "%a, %d %b %Y 07:00:00 GMT",
    "%B %d, %Y at 3:05 PM EST",
]


@given(st.dates(dt.date(1995, 1, 1), dt.date(2040, 1, 1)))
def test_every_spelling_gives_the_day(day):
    epoch = (day - dt.date(1970, 1, 1)).days * 86400
    for value in [
        day,
        epoch,
        epoch * 1000,
        (day - dt.date(1899, 12, 30)).days,
        *map(day.strftime, SPELLINGS),
    ]:
        assert read_date(value)[:2] == (day, day), value
    for spelling in ("%d/%m/%Y", "%m/%d/%y"):
        assert day in read_date(day.strftime(spelling))[:2]


@given(st.text() | st.text("0123456789/-.: may"))
def test_any_text_is_a_span_or_nothing(text):
    when = read_date(text)
    assert when is None or when.first <= when.last


@pytest.mark.parametrize(
    ("item", "flag"),
    [
        ({"date": "2021-05-02"}, "after_claim"),
        ({"date": "2021-05-01T23:59:00"}, None),
        ({"date": "2021"}, None),
        ({"date": "June 2021"}, "after_claim"),
        ({"date": "3 days ago"}, "after_claim"),
        ({"date": "June 2"}, None),
        ({"date": "06/07/2021"}, "after_claim"),
        ({"date": "03/06/2021"}, "uncertain"),
        ({"text": "2 Jun 2021 — The council voted."}, "after_claim"),
        ({"text": "June 2, 2021 is the deadline."}, None),
        ({"text": "Updated Jun 2, 2021 ... The council voted."}, "updated_after_claim"),
        ({"date": "2021-01-01", "dateModified": "2021-06-01"}, "updated_after_claim"),
        ({"url": "a.example/2021/jun/02/x"}, "after_claim"),
        ({"url": "a.example/2021/05/x"}, None),
        ({"url": "a.example/2021/06/02/x", "date": "2021-01-01"}, None),
        ({"url": "web.archive.org/web/20230101000000/a.example/x"}, None),
        ({"url": "web.archive.org/web/20200101000000/a.example/x", "date": "2022-01-01"}, None),
        ({"date": "2021-06-01", "claim_date": "2021-07-01"}, None),
    ],
)
def test_against_the_claim(verifier, item, flag):
    item = {"title": NEWS, **item}
    assessment = verifier.check(item, claim_date="2021-05-01")
    added = set(assessment.flags) - set(verifier.check(item | {"claim_date": None}).flags)
    assert added == {flag} - {None} or "is ambiguous" in assessment.reasons[-1]
    assert ("is ambiguous" in assessment.reasons[-1]) is (flag == "uncertain")
    assert assessment.keep is (flag != "after_claim")


@pytest.mark.parametrize(("other", "late"), [("25/01/2021", True), ("01/25/2021", False)])
def test_the_column_settles_day_and_month(evver, verifier, tmp_path, other, late):
    dates = ["03/06/2021", other]
    path = write(tmp_path, "e.csv", "title,date\n" + "".join(f"{NEWS},{d}\n" for d in dates))
    check = ("check", path, "--json", "--claim-date", "1 May 2021")
    assert evver(*check).objects[0]["keep"] is not late
    assert not evver(*check, "--date-order", "dmy").objects[0]["keep"]
    assert (
        len(verifier.filter([{"title": NEWS, "date": d} for d in dates], "2021-05-01").rejected)
        == late
    )


def test_unreadable_dates_are_named(verifier):
    assert (
        "'soon' can't be read"
        in verifier.check({"title": NEWS, "date": "soon"}, "2021").reasons[-1]
    )
    with pytest.raises(EvverError, match="claim date 'soon'"):
        verifier.filter([NEWS], claim_date="soon")
