"""Pages write dates and numbers as their reader does, and nothing else depends on the reader."""

import re

import pytest
from bs4 import BeautifulSoup
from django.utils import translation
from hypothesis import given
from hypothesis import strategies as st

from countersign.demo.seeds import seed
from governance.formats.amounts import read_figure
from governance.money import MAX_MINOR, Money
from governance.people.models import Person
from governance.web.conventions import CONVENTIONS, conventions_for
from governance.web.respelling import respell
from tests.support import signed_in

SENTENCE = "1,200 payments, EUR 1,234,567.50, on 7 Jan 2027, 14:05"


@pytest.mark.parametrize(
    ("asked", "shown"),
    [
        ("en-GB,en;q=0.9", SENTENCE),
        ("en-US,en;q=0.9", "1,200 payments, EUR 1,234,567.50, on Jan 7, 2027, 2:05 PM"),
        ("en-NZ", "1,200 payments, EUR 1,234,567.50, on 7 Jan 2027, 2:05 PM"),
        ("hi-IN", "1,200 payments, EUR 12,34,567.50, on 7 Jan 2027, 2:05 PM"),
        ("de", "1.200 payments, EUR 1.234.567,50, on 7 Jan 2027, 14:05"),
        ("pt-br", "1.200 payments, EUR 1.234.567,50, on 7 Jan 2027, 14:05"),
        ("nl-QQ", "1.200 payments, EUR 1.234.567,50, on 7 Jan 2027, 14:05"),
        ("de-CH", "1’200 payments, EUR 1’234’567.50, on 7 Jan 2027, 14:05"),
        ("fr-FR", "1\xa0200 payments, EUR 1\xa0234\xa0567,50, on 7 Jan 2027, 14:05"),
        ("sv", "1\xa0200 payments, EUR 1\xa0234\xa0567,50, on 2027-01-07 14:05"),
        ("zh-Hans-CN", "1,200 payments, EUR 1,234,567.50, on 2027-01-07 14:05"),
        *((unknown, SENTENCE) for unknown in ("", "*", "xx-YY", "../../en", "x" * 9000)),
    ],
    ids=lambda value: value[:12],
)
def test_the_browsers_first_language_decides(asked, shown):
    with translation.override(conventions_for(asked)):
        assert respell(SENTENCE) == shown


@given(
    st.integers(0, MAX_MINOR), st.sampled_from(["EUR", "JPY", "KWD"]), st.sampled_from(CONVENTIONS)
)
def test_an_amount_keeps_its_value_however_often_it_is_respelled(minor, currency, conventions):
    money, mark = Money(minor, currency), "," if conventions in ("en-de", "en-fr", "en-se") else "."
    with translation.override(conventions):
        shown = respell(str(money))
        assert respell(shown) == shown
    assert read_figure(shown).readings[mark] == money.amount


@pytest.mark.parametrize(
    "typed",
    [
        "EUR 1.000",
        "KWD 1,000",
        "It weighs 1,250 kg",
        "INV 1,234.50",
        "31 Feb 2027",
        "v0.10.21",
        "A.5.14",
    ],
)
def test_a_figure_that_could_be_read_in_two_ways_is_left_as_typed(typed):
    with translation.override("en-se"):
        assert respell(typed) == typed


def test_signed_words_are_shown_as_typed(stage):
    words = "EUR 1,234.50 of 7 Jan 2027"
    payment = stage.pay("1234.50", purpose=words, reference=words)

    page = signed_in(stage.approver).get(payment.get_absolute_url(), HTTP_ACCEPT_LANGUAGE="sv")

    terms = BeautifulSoup(page.text, "lxml").select_one("#terms").text
    assert "EUR 1\xa0234,50" in terms
    assert terms.count(words) == 2


def test_a_payment_is_found_by_its_amount_as_any_reader_sees_it(stage):
    wanted, browser = stage.pay("1234.50"), signed_in(stage.auditor)
    stage.pay("91234.50")
    for typed in ("1.234,50", "EUR 1\xa0234,50", "€1’234.50", "1234.50"):
        rows = browser.get("/requests/", {"q": typed}).context["table"].page.object_list
        assert [row.record for row in rows] == [wanted], typed


def test_what_is_stored_does_not_depend_on_who_acted(stage):
    payment = stage.pay("1234.50")
    with translation.override("en-se"):
        stage.pay("2345.60", editing=payment, **{"lines-0-pay_on": "2099-01-07"})

    after = [each["after"] for each in payment.entries.get(event="request.edited").data["changes"]]
    assert "EUR 2,345.60" in after
    assert any(each.startswith("7 Jan 2099 to ") for each in after)


def test_every_page_of_the_demo_follows_its_reader(db):
    seed()
    ours = re.compile(r"[A-Z]{3} [\d,]+\.\d\d\b|[A-Z]{3} \d+,\d{3}|\d [A-Z][a-z]{2} 20\d\d")
    seen, faults = set(), []
    for name in ("Sam", "Felix", "Anton", "Ingrid", "Ada"):
        browser, queue = signed_in(Person.objects.get(name__startswith=name)), ["/"]
        for path in queue:
            if (shape := re.sub(r"[/:=]\d+", "/_", path)) in seen:
                continue
            seen.add(shape)
            response = browser.get(path, HTTP_ACCEPT_LANGUAGE="sv")
            if response.status_code != 200 or "text/html" not in response["Content-Type"]:
                continue
            page = BeautifulSoup(response.text, "lxml")
            queue += [link["href"] for link in page.select("a[href^='/']")]
            for verbatim in page.select("pre, textarea, script"):
                verbatim.decompose()
            faults += [(path, text) for text in page.stripped_strings if ours.search(text)]
            faults += [
                (path, f"{name}={value}")
                for tag in page.select("svg, svg *, progress, [data-seek]")
                for name, value in tag.attrs.items()
                if name not in ("points", "aria-label", "class") and re.search(r"\d,\d", value)
            ]
    assert len(seen) > 60
    assert not faults
