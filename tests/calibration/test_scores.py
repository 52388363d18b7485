"""Calibrating scores and costs, on reruns of one simulated system."""

from fractions import Fraction

import numpy as np
import pytest

from gate.calibration import draws, words
from gate.calibration.draws import calibrate
from gate.calibration.proposal import doubts, for_releases, noise_aware, obstacles
from gate.explore.noise import noise_sentence
from gate.policy.file import to_toml
from gate.policy.model import Policy
from tests.phrases import phrase
from tests.small_runs import check

OFF = 'off = ["leak", "latency_regression"]\n'
POLICY = f'{OFF}[scores.grade]\nbetter = "higher"\n[costs.cost]\nmax_ratio = 1\n'


@pytest.fixture(autouse=True)
def fewer_draws(monkeypatch):
    monkeypatch.setattr(draws, "MOST_DRAWS", 160)


def rerun(seed, *, fall=0.0, price=1.0, questions=120):
    """The first question is critical, and steady."""
    random = np.random.default_rng(seed)
    grades = np.round(4 + random.normal(0, 0.3, questions) - fall, 2)
    grades[0], costs = 4, np.round(price * random.lognormal(0, 0.3, questions), 3)
    rows = (f"q{n},g{n % 2},{n == 0},{grades[n]},{costs[n]}" for n in range(questions))
    return "\n".join(["id,group,critical,grade,cost", *rows, ""])


def calibrated(base, candidate, policy=POLICY):
    decision = check(base, candidate, policy)
    return decision, calibrate([decision.figures.paired], decision.policy)


def test_limits_with_no_allowance_block_half_of_the_draws():
    decision, calibration = calibrated(rerun(1), rerun(2))
    assert list(calibration.results) == ["critical_regression", "costs.cost", "scores.grade"]
    assert [float(calibration.blocks(rule).rate) for rule in calibration.results] == pytest.approx(
        [0, 0.5, 0.5], abs=0.12
    )
    assert not obstacles(decision) and not list(doubts(decision, decision.figures, calibration))


def test_the_new_limits_pass_new_reruns_and_block_real_changes():
    policy = to_toml(noise_aware(calibrated(rerun(1), rerun(2))[1]).policy)
    assert sum(check(rerun(seed), rerun(seed + 50), policy).publish for seed in range(3, 23)) >= 17
    assert check(rerun(3), rerun(4, fall=0.3, price=1.3), policy).reasons == ["costs.cost", "scores.grade"]
    critical_dip = rerun(1).replace("q0,g0,True,4.0", "q0,g0,True,3.99")
    assert check(rerun(1), critical_dip, policy).reasons == ["critical_regression"]


def test_a_small_steady_fall_within_the_new_limit_is_still_blocked():
    policy = noise_aware(calibrated(rerun(1), rerun(2))[1]).policy
    header, critical, *rows = (line.split(",") for line in rerun(1).splitlines())
    lower = [header, critical, *([*row[:3], f"{float(row[3]) - 0.01:.2f}", row[4]] for row in rows)]
    assert policy.rules["scores.grade"]["max_worse"] > Fraction(1, 100)
    assert check(rerun(1), "\n".join(map(",".join, lower)), to_toml(policy)).reasons == ["scores.grade"]


def test_only_relative_limits_move():
    limits = "max_worse = 0\ngroup_max_worse = 0\nfloor = 4\nalpha = 0.2"
    policy = f'{OFF}[scores.grade]\nbetter = "higher"\n{limits}\n[costs.cost]\nmax_ratio = 1\nceiling = 1'
    _, calibration = calibrated(rerun(1), rerun(2), f"{policy}\n[rules.regression_count]\nmax = 0")
    old, new = calibration.policy.rules, noise_aware(calibration).policy.rules
    assert old.keys() == new.keys()
    moved = {key for name in old for key in old[name] if old[name][key] != new[name][key]}
    assert moved == {"max_worse", "group_max_worse", "max_ratio"}


def test_runs_without_groups_get_the_limits_of_one_group():
    runs = [rerun(seed).replace("group", "shard") for seed in (1, 2)]
    bare, declared = (noise_aware(calibrated(*runs, groups + POLICY)[1]) for groups in ("", 'groups = ["all"]\n'))
    assert bare.policy.rules == declared.policy.rules


def test_a_cost_that_is_nearly_always_nothing_keeps_its_ratio():
    base, candidate = ("id,group,ok,cost\n" + "".join(f"{n},g,1,{n == paid:d}\n" for n in range(40)) for paid in (0, 1))
    assert noise_aware(calibrated(base, candidate, "[costs.cost]")[1]) is None


@pytest.mark.parametrize(
    ("change", "name"), [({"fall": 0.3}, "grade"), ({"fall": -0.3}, "grade"), ({"price": 2}, "cost")]
)
def test_a_real_change_in_either_direction_is_doubted(change, name):
    decision, calibration = calibrated(rerun(1), rerun(2, **change))
    assert f"they differ in {name}" in " ".join(doubts(decision, decision.figures, calibration))


def test_the_explanation_agrees_with_the_sentence_beside_the_verdict():
    policy = f'{OFF}[scores.grade]\nbetter = "higher"'
    either_way = (check(*map(rerun, seeds), policy) for seeds in ((1, 2), (2, 1)))
    decision = next(decision for decision in either_way if decision.reasons)
    how_often = noise_sentence(decision).partition("this much worse ")[2].partition(".")[0]
    assert f"Chance alone does that {how_often}." in " ".join(words.explanation(decision, decision.figures))


def test_chance_is_no_excuse_for_a_floor_or_a_critical_question():
    candidate = rerun(1).replace("q0,g0,True,4.0", "q0,g0,True,3.99")
    decision = check(rerun(1), candidate, f'{OFF}[scores.grade]\nbetter = "higher"\nmax_worse = 0\nfloor = 4.5')
    assert noise_sentence(decision) is None
    assert phrase("Chance") not in " ".join(words.explanation(decision, decision.figures))
    assert "Critical, and not steady: q0" in " ".join(words.never_noise(decision, decision.figures))


def test_what_a_setup_chose_to_pick_the_rerun_out_is_not_saved():
    rows = [{"id": n, "run": run, "ok": n % 2} for run in ("live", "rerun", "new") for n in range(4)]
    by_rows = check(rows, policy='where = { baseline.run = "live", candidate.run = "rerun" }')
    assert for_releases(by_rows.policy, Policy(), by_rows).where == {}
    by_columns = check("id,live,rerun,new\na,1,1,0\n", policy='columns.ok = { baseline = "live", candidate = "rerun" }')
    saved = to_toml(for_releases(by_columns.policy, Policy(), by_columns))
    assert check("id,live,rerun,new\na,1,1,0\n", policy=saved).problems[0].kind == "invalid_policy"
