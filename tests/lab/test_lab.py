"""The lab's cases, sweep and search, against plain arithmetic written out here."""

import io
import math
import zipfile
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gate.cli import main
from gate.cli.check import EXIT_CODES
from gate.lab import group_average, latency_limit, percentile, presets
from gate.lab.fields import RATIO
from gate.lab.group_average import GroupCounts
from gate.lab.latency_limit import LatencyPair
from gate.lab.percentile import LatencyLists, value_at
from gate.lab.search import TARGETS, TRIES, search, search_with_fallback, smallest_drop
from gate.lab.sweep import sweep

SECTIONS = {
    LatencyPair: presets.LATENCY_LIMIT,
    GroupCounts: presets.GROUP_AVERAGE,
    LatencyLists: presets.PERCENTILE,
}
PRESETS = {preset.title: (kind, preset) for kind, section in SECTIONS.items() for preset in section}
# One word for each row of the preset's table, the gate's own first.
PROMISED = {
    "On the limit": "pass block block",
    "Round numbers": "pass pass pass",
    "Errors that cancel": "pass block pass",
    "Floats let it through": "block block pass",
    "A microsecond over": "block block block",
    "A tie that floats break": "pass block pass",
    "Order decides": "pass block pass pass",
    "Rounding hides a drop": "block block pass",
    "Floats miss a drop": "block pass pass pass",
    "The four questions": "block block block",
    "One slow answer": "block pass pass",
    "A latency nobody had": "pass block pass",
    "The rank itself slips": "pass pass pass block",
    "A hundred answers": "pass pass pass",
}
NONSENSE = ["", "  ", "-1", "1e999999", "1e-999999", "1e99", "1/0", "9" * 10_000, "nan", "inf", "abc", "٣"]

latencies = st.integers(1, 10**9).map(lambda microseconds: Fraction(microseconds, 1000))
ratios = st.fractions(Fraction(1, 2), 3, max_denominator=20)
sizes = st.lists(st.integers(1, 60), min_size=1, max_size=10)


def subject(title):
    kind, preset = PRESETS[title]
    return kind.read(preset.typed)


def statuses(found):
    return " ".join(working.status for working in found.workings)


def average(sizes, passes, number=Fraction):
    total = number(0)
    for size, passed in zip(sizes, passes, strict=True):
        total += number(passed) / size
    return total / len(sizes)


def falls(counts, number):
    return average(counts.sizes, counts.candidate, number) < average(counts.sizes, counts.base, number)


@pytest.mark.parametrize("title", PRESETS)
def test_a_preset_shows_what_it_promises_and_its_download_gets_the_same_verdict(title, tmp_path):
    found = subject(title)
    assert statuses(found) == PROMISED[title]

    zipfile.ZipFile(io.BytesIO(found.case.zipped())).extractall(tmp_path)
    base, candidate, policy = paths = sorted((tmp_path / "synthetic-lab-case").iterdir())
    assert all("synthetic" in path.read_text().lower() for path in paths)
    exit_code = main(["check", str(base), str(candidate), "--policy", str(policy)])
    assert exit_code == EXIT_CODES[found.workings[0].status]


def test_the_figures_that_presets_quote():
    assert subject("A tie that floats break").case.decision.base.macro == Fraction(15, 100)
    assert subject("Order decides").workings[0].comparison.margin == 0
    shown = subject("Rounding hides a drop").workings[-1].comparison
    assert shown.value == shown.bound == Fraction("0.852")
    assert Fraction(1, 1000) / Fraction(math.ulp(121.2)) > 2 * 10**9


def test_the_sweep_of_pairs_on_the_limit():
    found = sweep(Fraction(6, 5))
    assert found.pairs == 10_000
    assert {name: len(blocked) for name, blocked in found.blocked.items()} == {
        "decimal": 0,
        "binary": 4000,
        "float": 2544,
    }


def test_the_sweep_leaves_out_limits_that_no_file_can_hold():
    found = sweep(Fraction(4, 3), 300)
    assert (found.pairs, found.blocked["decimal"]) == (100, [])


@settings(max_examples=40)
@given(latencies, ratios, st.integers(-2, 2))
def test_three_latency_verdicts_and_whole_microseconds(base, ratio, offset):
    candidate = Fraction(max(1, round(base * ratio * 1000) + offset), 1000)
    pair = LatencyPair(base, candidate, ratio)
    before, after = float(base), float(candidate)
    over = [candidate > ratio * base, Fraction(after) > ratio * Fraction(before), after > float(ratio) * before]
    assert [working.status == "block" for working in pair.workings] == over
    assert [working.comparison.status for working in pair.workings] == statuses(pair).split()
    ways = pair.microsecond_case.ways
    assert ways.decimal.status == ways.binary.status == pair.case.decision.verdict


def test_stepping_the_candidate():
    pair = subject("On the limit")
    assert [pair.next_float(-1), pair.next_float(1)] == ["121.19999999999999", "121.20000000000002"]
    assert [pair.next_microsecond(-1), pair.next_microsecond(1)] == ["121.199", "121.201"]
    assert subject("A microsecond over").on_the_limit() == "121.2"
    assert pair.floats_around_limit(1) == [121.19999999999999, 121.2, 121.20000000000002]


def test_digits_that_a_float_drops_are_reported():
    pair = LatencyPair(Fraction(101), Fraction("121.20000000000000000001"), Fraction(6, 5))
    assert pair.cut_short == [("121.20000000000000000001", "121.2")]
    assert pair.case.decision.verdict == "pass"


@settings(max_examples=40)
@given(sizes, st.data())
def test_group_verdicts_in_both_orders(sizes, data):
    passes = st.tuples(*(st.integers(0, size) for size in sizes))
    counts = GroupCounts(tuple(sizes), data.draw(passes), data.draw(passes))
    assert GroupCounts.read(counts.typed) == counts
    exact, *floats, _ = (working.comparison.value for working in counts.workings)
    assert exact == average(sizes, counts.candidate)
    orders = [counts, counts.reversed][: len(floats)]
    assert floats == [average(order.sizes, order.candidate, float) for order in orders]
    assert counts.case.decision.verdict == (
        "block" if falls(counts, Fraction) else "pass" if any(counts.candidate) else "undecided"
    )


def test_two_equal_runs_are_a_case_too():
    assert GroupCounts((3,), (2,), (2,)).case.decision.verdict == "pass"


@given(sizes)
def test_the_smallest_drop_fits_the_groups(sizes):
    changes = smallest_drop(sizes)
    assert sum(map(Fraction, changes, sizes)) == Fraction(-1, math.lcm(*sizes))
    assert all(abs(change) <= size for change, size in zip(changes, sizes, strict=True))


def test_the_search_finds_the_classic_tie():
    assert GroupCounts((10, 10), (1, 2), (3, 0)) in search(TARGETS["Ties that floats break"], (10, 10)).finds


@pytest.mark.parametrize("asked", [(1,), (10, 10), (7, 13), (12, 18, 30), (999, 1000)])
def test_every_search_finds_what_it_names(asked):
    ties, orders, rounding, floats = results = [search_with_fallback(target, asked) for target in TARGETS.values()]
    assert all(found.finds and found.hits <= found.tried <= TRIES for found in results)
    for counts in ties.finds:
        assert average(counts.sizes, counts.base) == average(counts.sizes, counts.candidate) and falls(counts, float)
    for counts in orders.finds:
        assert falls(counts, float) != falls(counts.reversed, float)
    for counts in rounding.finds:
        shown = {round(average(counts.sizes, passes), 3) for passes in (counts.base, counts.candidate)}
        assert falls(counts, Fraction) and len(shown) == 1
    for counts in floats.finds:
        assert falls(counts, Fraction) and not falls(counts, float)


@settings(max_examples=40)
@given(st.lists(latencies.map(float), min_size=1, max_size=30), st.integers(1, 100))
def test_percentile_definitions(values, which):
    lists = LatencyLists(tuple(values), tuple(values), Fraction(which), Fraction(1))
    nearest, between, floored = (float(working.comparison.value) for working in lists.workings[:3])
    assert nearest == min(value for value in values if 100 * sum(v <= value for v in values) >= which * len(values))
    assert between == pytest.approx(np.percentile(values, which))
    assert floored == sorted(values)[max(1, which * len(values) // 100) - 1]


def test_a_rank_between_two_latencies():
    assert value_at([0.3, 0.1], Fraction(3, 2)) == Fraction(1, 5)


@pytest.mark.parametrize(
    ("kind", "label"), [(kind, label) for kind, section in SECTIONS.items() for label in section[0].typed]
)
def test_nonsense_gets_a_short_message_that_names_the_field(kind, label):
    for text in NONSENSE:
        with pytest.raises(ValueError, match=f"^{label}.* must .{{5,80}}$"):
            kind.read({**SECTIONS[kind][0].typed, label: text})


@pytest.mark.parametrize(
    ("kind", "label", "text", "message"),
    [
        (GroupCounts, group_average.BASE, "1", "must list 2 numbers, one for each group"),
        (GroupCounts, group_average.BASE, "1, 11", "group B has 10 questions, so 11 cannot pass"),
        (GroupCounts, group_average.SIZES, "10, 2.5", "number 2 must be a whole number from 1 to 1000"),
        (GroupCounts, group_average.SIZES, "1 " * 11, "must list 1 to 10 numbers"),
        (LatencyLists, percentile.BASE, "1, 2", "the baseline lists 2 and the candidate 10"),
        (LatencyLists, percentile.PERCENTILE, "0.95", "p95 is 95"),
        (LatencyPair, latency_limit.BASE, "0.0001", "between 0.001 and"),
        (LatencyPair, RATIO, f"{2**150 + 1}/{2**150}", "digits when written out"),
    ],
)
def test_numbers_that_make_no_case(kind, label, text, message):
    with pytest.raises(ValueError, match=message):
        kind.read({**SECTIONS[kind][0].typed, label: text})
