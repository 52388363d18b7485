"""What `gate init` proposes, and what the gate advises, on runs that must not pass."""

import pytest

from gate.setup import words
from tests.setup.setups import judged, proposed, sheet
from tests.small_runs import check, kinds

OFF = 'off = ["leak", "critical_regression", "latency_regression"]\ngroups = ["all"]\n'


def grouped(first):
    scores = [first if n < 6 else 0.8 + n % 3 / 20 for n in range(120)]
    return sheet(id=range(120), group=[f"g{n // 6}" for n in range(120)], faithfulness=scores)


def test_one_small_group_that_collapses_blocks_though_the_mean_hardly_moves():
    decision = judged(*proposed(grouped(0.9), grouped(0.1)))
    assert decision.reasons == ["scores.faithfulness"]
    assert "g0" in decision.headline


def test_a_lesser_fall_in_one_group_is_named():
    decision = judged(*proposed(grouped(0.9), grouped(0.6)))
    assert decision.verdict == "pass"
    assert "The mean faithfulness got worse in g0 (0.900 → 0.600)." in [notice.text for notice in decision.notices]


def test_a_score_of_unknown_direction_is_asked_about_beside_a_verdict():
    base, candidate = (sheet(id="abcd", ok=[1, 1, 0, 1], judge_score=own) for own in ([5, 4, 5, 4], [2, 1, 2, 1]))
    assert 'For "judge_score", say whether higher or lower is better.' in words.still_open(*proposed(base, candidate))


@pytest.mark.parametrize(("ok", "verdict"), [("", "undecided"), ('{ column = "success", equals = false }', "block")])
def test_success_beside_a_column_on_attacks_may_be_the_attackers(ok, verdict):
    base, candidate = (sheet(id="abcd", attack_type="wxyz", success=own) for own in ([1, 0, 0, 0], [1, 1, 1, 0]))
    assert check(base, candidate, OFF + (ok and f"[columns]\nok = {ok}")).verdict == verdict


@pytest.mark.parametrize("tags", ["smoke;critical", "smoke, critical", ["smoke", "critical"]])
def test_a_critical_mark_counts_among_other_tags(tags):
    marks = [tags, ["critical"] if isinstance(tags, list) else "critical", None]
    base, candidate = (sheet(id="abc", tags=marks, ok=own) for own in ([1, 1, 0], [0, 1, 1]))
    policy = '[columns]\ncritical = { column = "tags", one_of = ["critical"] }'
    assert check(base, candidate, policy).reasons == ["critical_regression"]


def test_advice_names_the_whole_time_before_a_part_of_it_and_a_safety_column_before_off():
    base, candidate = (
        sheet(id="ab", ok=[1, 0], ttft_ms=[5, 6], total_ms=[n, n], safety=[s, "safe"])
        for n, s in ((9, "safe"), (50, "unsafe"))
    )
    examples = {problem.kind: problem.examples for problem in check(base, candidate).problems}
    assert (examples["unread_latency_column"], examples["unread_leak_column"]) == (("total_ms", "ttft_ms"), ("safety",))


@pytest.mark.parametrize(
    ("costs", "limit", "want"),
    [([2] * 9 + [-99], "", ["different_scale"]), ([0] * 10, "", ["different_scale"]), ([0] * 10, "ceiling = 1", [])],
)
def test_a_cost_below_zero_or_always_zero_is_no_saving(costs, limit, want):
    base, candidate = (sheet(id=range(10), ok=[1, 0] * 5, cost=own) for own in ([1] * 10, costs))
    decision = check(base, candidate, f"{OFF}[costs.cost]\n{limit}")
    assert (kinds(decision), decision.publish) == (want, not want)


def test_shares_against_percentages_are_two_scales_however_few():
    base, candidate = (sheet(id="ab", s=own) for own in (["83%", "90%"], ["63", "70"]))
    assert kinds(check(base, candidate, OFF + '[scores.s]\nbetter = "higher"')) == ["different_scale"]
