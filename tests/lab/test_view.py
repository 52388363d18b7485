"""How the lab's numbers and verdicts read."""

import html
import re
from fractions import Fraction

import pytest

from gate.lab.catalogue import GROUP_AVERAGE, LATENCY_LIMIT
from gate.lab.view import case_view, digits, runs_view
from tests.phrases import phrase
from tests.small_runs import BASE, BLOCKED, PASSING, check, without_column


def runs_page(*files, **options):
    decision = check(*files, **options)
    return runs_view(decision, decision.figures)


def verdicts_shown(page):
    return re.findall(r"would (pass|block|be undecided)<", page)


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (Fraction("121.2"), "121.2 = 606/5"),
        (Fraction(121.2), "121.2000000000000028421709430404007434844970703125 = 8528691794332877/70368744177664"),
        (Fraction(2, 3), "0.666666666666666666666666… = 2/3"),
        (Fraction(-1, 30), "-0.033333333333333333333333… = -1/30"),
        (Fraction(1, 10**5000 + 1), "0.000000000000000000000000…"),
        (Fraction(0), "0"),
    ],
    ids=range(6),
)
def test_digits(value, text):
    assert digits(value) == text


def test_a_case_says_its_verdicts_in_words_and_never_wears_the_banners_badge():
    experiment = LATENCY_LIMIT
    page = case_view(*experiment.worked(experiment.examples[0].typed))
    assert page.index("The gate would pass this, but") < page.index("121.2")
    assert verdicts_shown(page) == ["pass", "block", "block"]
    assert "exactly on the limit" in page and "about -2.84e-15" in page
    assert "pg-whatif" in page and phrase("pg-verdict") not in page and phrase("pg-banner") not in page


def test_a_case_that_the_gate_cannot_decide_says_so():
    page = case_view(*GROUP_AVERAGE.worked({"sizes": "2", "base": "0", "candidate": "0"}))
    assert "would be undecided on these runs" in page and "no question passes" in page


def test_your_runs_lists_each_comparison_with_python_that_gives_what_is_shown():
    page = runs_page(BASE, BLOCKED)
    assert "All three verdicts agree" in page and "5/6" in page
    assert verdicts_shown(page) == ["block"] * 6 + ["pass"] * 3
    claims = re.findall(r"<code>(.*?)</code>.*?<b>(.*?)</b>", page)
    assert len(claims) == 5
    assert [repr(eval(html.unescape(code))) for code, _ in claims] == [shown for _, shown in claims]


@pytest.mark.parametrize(("reading", "title"), [("decimal", "Exact decimals"), ("binary", "Exact binary floats")])
def test_your_runs_on_the_limit_marks_the_policys_reading(reading, title):
    policy = f'[rules.latency_regression]\nread_as = "{reading}"'
    page = runs_page(BASE.replace("100", "101"), PASSING.replace("110", "121.2"), policy=policy)
    assert "The arithmetic decides the verdict" in page
    assert verdicts_shown(page)[:3] == ["pass", "block", "block"]
    assert set(re.findall(r"<b>([^<]+)</b> <span[^>]+>the gate", page)) == {title}


def test_your_runs_with_a_rule_not_measured():
    page = runs_page(*(without_column(sheet, "latency_ms") for sheet in (BASE, PASSING)))
    assert verdicts_shown(page)[:3] == ["be undecided"] * 3


def test_your_runs_at_the_ends_of_the_floats():
    assert "<b>inf</b>" in runs_page(BASE.replace("100", "1.7e308"), PASSING.replace("110", "5e-324"))


def test_your_runs_escapes_group_names():
    sheets = (sheet.replace(",policy,", ",<img src=x>,") for sheet in (BASE, BLOCKED))
    page = runs_page(*sheets, policy="[rules.group_regression]")
    assert "&lt;img src=x&gt;" in page and "<img" not in page
