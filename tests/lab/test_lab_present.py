"""How the lab's numbers, tables and charts read."""

import itertools
import re
from fractions import Fraction

import pytest

from gate.base.measures import LATENCY, OK
from gate.lab import charts, digits, presets, tables
from gate.lab.latency_limit import LatencyPair
from gate.lab.percentile import LatencyLists
from gate.lab.verdicts import case_verdicts
from gate.lab.your_runs import your_runs
from gate.rules.definition import Comparison
from tests.small_runs import BASE, BLOCKED, PASSING, check, without_column


def compared(value, bound, unit="ms"):
    measure, must_be = (OK, "at least") if unit == "rate" else (LATENCY, "at most")
    return Comparison(measure=measure, value=Fraction(value), must_be=must_be, bound=Fraction(bound), plain=(0.0, 0.0))


def runs_page(*files, **options):
    decision = check(*files, **options)
    return your_runs(decision, decision.figures)


def said(html):
    return re.findall(r"would (pass|block|be undecided)<", html)


def lanes(chart):
    """Validates the chart against the schema on the way."""
    spec = chart.to_dict()
    sources = [*spec.get("datasets", {}).values(), *(layer["data"].get("values") for layer in spec["layer"])]
    return next(rows for rows in sources if rows and "lane" in rows[0])


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (Fraction("121.2"), "121.2"),
        (Fraction(0.1), "0.1000000000000000055511151231257827021181583404541015625"),
        (Fraction(2, 3), "0.666666666666666666666666…"),
        (Fraction(-1, 30), "-0.033333333333333333333333…"),
        (Fraction(0), "0"),
    ],
)
def test_digits(value, text):
    assert digits.digits(value) == text


@pytest.mark.parametrize(
    ("comparison", "text"),
    [
        (compared(120, 120), "exactly on the limit"),
        (compared(110, 120), "10 ms to spare"),
        (compared("121.201", "121.2"), "0.001 ms over"),
        (compared(121.2, "121.2"), "≈ 2.84e-15 ms over"),
        (compared("1/2", "5/6", "rate"), "≈ 33.3 pts short"),
    ],
)
def test_margin(comparison, text):
    assert digits.margin(comparison) == text


def test_only_a_close_call_is_marked_and_it_is_never_cut_off():
    assert digits.marked(compared(110, 120)) == ["110", "120"]
    assert digits.marked(compared("121.201", "121.2")) == ["121.2<mark>01</mark>", "121.2"]
    value, bound = digits.marked(compared(Fraction(1, 3) + Fraction(1, 10**40), "1/3"))
    assert "<mark>4" in value and "<mark>3" in bound


def test_a_fraction_too_long_to_print():
    assert digits.fraction(Fraction(1, 10**5000 + 1)) == "a fraction over a number of 5,001 digits"


def test_your_runs_lists_each_comparison():
    html = runs_page(BASE, BLOCKED)
    assert "All three verdicts agree" in html and "5/6" in html and "Leaks and Critical questions" in html
    assert said(html) == ["block"] * 6 + ["pass"] * 3


@pytest.mark.parametrize(("reading", "title"), [("decimal", "Exact decimals"), ("binary", "Exact binary floats")])
def test_your_runs_on_the_limit_marks_the_policys_reading(reading, title):
    policy = f'[rules.latency_regression]\nread_as = "{reading}"'
    html = runs_page(BASE.replace("100", "101"), PASSING.replace("110", "121.2"), policy=policy)
    assert "The verdicts disagree" in html and "The arithmetic decides latency" in html
    assert said(html)[:3] == ["pass", "block", "block"]
    assert set(re.findall(r"<b>([^<]+)</b> <span[^>]+>the gate", html)) == {title}


def test_your_runs_with_a_rule_not_measured():
    html = runs_page(*(without_column(sheet, "latency_ms") for sheet in (BASE, PASSING)))
    assert said(html)[:3] == ["be undecided"] * 3


def test_your_runs_at_the_ends_of_the_floats():
    assert "overflows" in runs_page(BASE.replace("100", "1.7e308"), PASSING.replace("110", "5e-324"))


def test_your_runs_escapes_group_names():
    sheets = (sheet.replace(",policy,", ",<img src=x>,") for sheet in (BASE, BLOCKED))
    html = runs_page(*sheets, policy="[rules.group_regression]")
    assert "&lt;img src=x&gt;" in html and "<img" not in html


def test_a_lab_verdict_never_wears_the_banners_badge():
    html = case_verdicts(LatencyPair.read(presets.LATENCY_LIMIT[0].typed).workings)
    assert said(html) == ["pass", "block", "block"]
    assert "pg-whatif" in html and "pg-verdict" not in html and "pg-banner" not in html


def test_microseconds_say_when_they_are_rounded():
    whole, rounded = (LatencyPair(Fraction(101), Fraction(ms), Fraction(6, 5)) for ms in ("121.2", "121.2004"))
    assert "121,200 × 5 = 606,000" in tables.microseconds(whole)
    assert ["Rounded to" in tables.microseconds(pair) for pair in (whole, rounded)] == [False, True]


def test_the_float_line_draws_the_candidate_past_the_limit_only_on_a_block():
    ends = itertools.product(map(Fraction, ("0.001", "128", "1e9")), map(Fraction, ("0.001", "1")))
    extremes = [LatencyPair(base, Fraction(128), ratio) for base, ratio in ends]
    for pair in [*(LatencyPair.read(preset.typed) for preset in presets.LATENCY_LIMIT), *extremes]:
        drawn = [row["at"] > row["limit"] for row in lanes(charts.float_line(pair))]
        assert drawn == [working.status == "block" for working in pair.workings]


def test_the_percentile_line_draws_the_candidate_past_the_limit_only_on_a_block():
    single = LatencyLists((5.0,), (5.0,), Fraction(95), Fraction(1))
    for lists in [*(LatencyLists.read(preset.typed) for preset in presets.PERCENTILE), single]:
        drawn = [row["at"] > row["limit"] for row in lanes(charts.percentile_line(lists))]
        assert drawn == [working.status == "block" for working in lists.workings]
