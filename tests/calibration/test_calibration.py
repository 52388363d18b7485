import itertools
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest

from gate.base.measures import LATENCY, OK
from gate.calibration import chart, draws, words
from gate.calibration.draws import Frequency, Swapper, calibrate, draws_for
from gate.calibration.proposal import FALSE_BLOCKS, doubts, noise_aware
from gate.judge.engine import judge
from gate.policy.model import Policy
from tests.small_runs import BASE, BLOCKED, HEADER, PASSING, check, from_results, statuses, with_column, without_column

# More questions pass, yet the group average falls: one loss in a small group outweighs three gains in a large one.
NOISY = from_results(large=("000" + "1" * 57, "1" * 60), small=("1" * 10, "0" + "1" * 9))


@pytest.fixture(autouse=True)
def fewer_draws(monkeypatch):
    monkeypatch.setattr(draws, "MOST_DRAWS", 240)


def calibrated(*files):
    decision = check(*files)
    return decision, calibrate([decision.figures.paired], decision.policy)


def test_the_estimate_agrees_with_swapping_the_files_in_every_way():
    rows = list(zip(BASE.splitlines()[1:], BLOCKED.splitlines()[1:], strict=True))
    every_way = [
        check(
            *(HEADER + "\n".join(pair[side ^ coin] for pair, coin in zip(rows, coins, strict=True)) for side in (0, 1))
        )
        for coins in itertools.product((0, 1), repeat=len(rows))
    ]
    _, calibration = calibrated(BASE, BLOCKED)
    for rule in calibration.results:
        low, high = calibration.blocks(rule).interval
        assert low - 1e-9 <= sum(rule in decision.reasons for decision in every_way) / len(every_way) <= high


def test_it_is_seeded_and_row_order_does_not_count():
    upside_down = [HEADER + "\n".join(reversed(sheet.splitlines()[1:])) for sheet in NOISY]
    assert calibrated(*NOISY)[1].results == calibrated(*upside_down)[1].results


def test_trials_and_latencies_move_together_in_one_exact_unit():
    base = "id,trial,ok,latency_ms\na,1,1,1\nb,1,0,2\na,2,1,3\nb,2,0,4\n"
    candidate = "id,trial,ok,latency_s\nb,1,1,1.005\nb,2,1,\na,1,0,5\na,2,1,6\n"
    paired = check(base, candidate).figures.paired
    swapped = Swapper(paired).swapped(np.array(paired.ids.to_pylist()) == "b")
    assert (swapped.base_passes.tolist(), swapped.candidate_passes.tolist()) == ([2, 2], [1, 0])
    assert {side.values[LATENCY].unit for side in swapped.sides} == {"ms"}
    np.testing.assert_array_equal(swapped.base.values[LATENCY].numbers, [1, 3, 1005, np.nan])
    np.testing.assert_array_equal(swapped.candidate.values[LATENCY].numbers, [5000, 6000, 2, 4])


def test_under_worst_case_a_gap_counts_against_the_candidate_on_either_side():
    decision = check("id,ok\na,\nb,0\n", "id,ok\na,1\nb,\n", 'unscored = "worst-case"')
    assert decision.regressions == []
    swapped = Swapper(decision.figures.paired).swapped(np.ones(2, bool))
    assert swapped.sorted_ids(swapped.regressed) == ["a", "b"]


def test_a_leak_is_never_counted_as_noise():
    decision, calibration = calibrated(BASE, BASE.replace("true,false,100", "true,true,101", 1))
    assert "leak" not in calibration.results
    assert calibration.any_rule.times == 0
    assert any("never noise" in line for line in words.never_noise(decision, decision.figures))


def test_a_rule_without_its_column_has_no_estimate():
    _, calibration = calibrated(without_column(BASE, "latency_ms"), BLOCKED, "[rules.latency_ceiling]\nmax_ms = 500")
    assert [calibration.blocks(rule) for rule in ("latency_regression", "latency_ceiling")] == [None, None]


def test_a_block_by_noise_is_explained():
    decision, calibration = calibrated(*(sheet.replace(",101", ",100") for sheet in NOISY))
    text = " ".join(words.explanation(decision, decision.figures))
    assert decision.reasons == ["macro_regression"]
    assert "4 got better or worse" in text and "Chance alone does that about half of the time" in text
    assert "Group small has 10 questions, so a single one there moves the group average by 5.0 pts" in text
    assert not list(doubts(decision, decision.figures, calibration))
    for rule in chart.charted_rules(decision, calibration).values():
        bars = chart.room_chart(calibration, rule).to_dict()["datasets"].values()
        blocked = sum(row["share"] for rows in bars for row in rows if row.get("kind") == "Draws past the limit")
        assert blocked == pytest.approx(float(calibration.blocks(rule.name).rate))


@pytest.mark.parametrize(
    ("files", "doubt"),
    [
        ([with_column(BASE, "model", "a"), with_column(PASSING, "model", "b")], "a different model"),
        (from_results(a=("1" * 40, "0" * 15 + "1" * 25)), "more than chance explains"),
        (from_results(a=("1" * 200, "1" * 200)), "“Latency”"),
    ],
)
def test_runs_of_two_systems_are_doubted(files, doubt):
    decision, calibration = calibrated(*files)
    assert doubt in " ".join(doubts(decision, decision.figures, calibration))


def test_the_noise_aware_policy_widens_only_relative_limits():
    fixed = "[rules]\ncritical_failure = {}\noverall_floor.min_rate = 0.99\ngroup_regression.per_group.small = 0"
    decision, calibration = calibrated(*NOISY, fixed)
    policy = noise_aware(calibration).policy
    changed = {name for name, settings in policy.rules.items() if settings != decision.policy.rules.get(name)}
    assert changed == {"macro_regression", "significant_regression"}
    assert policy.rules.keys() >= decision.policy.rules.keys()


def test_the_noise_aware_policy_is_calibrated_on_other_draws():
    decision, calibration = calibrated(*NOISY)
    proposed = noise_aware(calibration)
    assert proposed.policy.rules["macro_regression"]["max_drop"] == Fraction(1, 20) + Fraction(3, 120)
    assert proposed.any_rule.rate <= FALSE_BLOCKS < calibration.any_rule.rate
    assert proposed.results != calibrate([decision.figures.paired], proposed.policy).results
    steady_fall = check(*from_results(large=("1" * 60, "0" * 8 + "1" * 52), small=("1" * 10,) * 2))
    assert judge(steady_fall.figures.paired, proposed.policy).reasons == ["significant_regression"]


def test_limits_from_one_pair_of_runs_hold_up_on_new_runs(monkeypatch):
    """One simulated system, where a tenth of the questions pass on a coin toss."""
    monkeypatch.setattr(draws, "MOST_DRAWS", 120)
    random = np.random.default_rng(0)
    sizes = {"a": 5, "b": 10, "c": 15, "d": 85, "e": 85}
    steady = check(*from_results(**{name: ("1" * size,) * 2 for name, size in sizes.items()})).figures.paired

    def run_twice(chances):
        base, candidate = (side.edited(OK, slice(None), random.random(len(steady)) < chances) for side in steady.sides)
        return replace(steady, base=base, candidate=candidate)

    blocked = []
    for _ in range(20):
        chances = np.where(random.random(len(steady)) < 0.1, 0.5, 1)
        first = judge(run_twice(chances), Policy())
        proposed = noise_aware(calibrate([first.figures.paired], Policy())).policy
        for later in (run_twice(chances) for _ in range(25)):
            blocked.append([bool(judge(later, policy).reasons) for policy in (Policy(), proposed)])
    assert np.mean(blocked, axis=0) == pytest.approx([0.47, 0.08], abs=0.04)


def test_a_noisy_percentile_gets_a_wider_ratio():
    base, candidate = from_results(a=("1" * 10, "1" * 10))
    decision, calibration = calibrated(base, candidate.replace(",101", ",150", 1))
    policy = noise_aware(calibration).policy
    assert policy == decision.policy.with_rule("latency_regression", max_ratio=Fraction(149, 100))
    assert statuses(decision)["latency_regression"] == "block"


def test_steady_runs_need_no_other_policy():
    _, calibration = calibrated(*from_results(a=("110", "110")))
    assert noise_aware(calibration) is None


def test_large_runs_get_fewer_draws():
    small, large = (check(*from_results(a=("1" * size,) * 2)).figures.paired for size in (10, 200_000))
    assert draws.FEWEST_DRAWS <= draws_for(large, Policy()) < draws_for(small, Policy())


@pytest.mark.parametrize(
    ("times", "text"), [(0, "0%"), (1, "under 1%"), (514, "51%"), (999, "over 99%"), (1000, "100%")]
)
def test_rounding_never_says_never_or_always(times, text):
    assert words.share(Frequency(times, 1000)) == text
