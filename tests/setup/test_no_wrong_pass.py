"""What `gate init` proposes, and what the gate advises, on runs that must not pass."""

from dataclasses import replace

import pytest

from gate.setup import words
from gate.setup.choices import changes_left_open, ways_out
from tests.setup.setups import judged, proposed, roles, sheet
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
    base, candidate = (sheet(id="abcd", ok=[1, 1, 0, 1], judge_score=scores) for scores in ([5, 4, 5, 4], [2, 1, 2, 1]))
    assert 'For "judge_score", say whether higher or lower is better.' in words.still_open(*proposed(base, candidate))


@pytest.mark.parametrize(("ok", "verdict"), [("", "undecided"), ('{ column = "success", equals = false }', "block")])
def test_success_beside_a_column_on_attacks_may_be_the_attackers(ok, verdict):
    base, candidate = (
        sheet(id="abcd", attack_type="wxyz", success=results) for results in ([1, 0, 0, 0], [1, 1, 1, 0])
    )
    assert check(base, candidate, OFF + (ok and f"[columns]\nok = {ok}")).verdict == verdict


@pytest.mark.parametrize("tags", ["smoke;critical", "smoke, critical", ["smoke", "critical"]])
def test_a_critical_mark_counts_among_other_tags(tags):
    marks = [tags, ["critical"] if isinstance(tags, list) else "critical", None]
    base, candidate = (sheet(id="abc", tags=marks, ok=results) for results in ([1, 1, 0], [0, 1, 1]))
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
    base, candidate = (sheet(id=range(10), ok=[1, 0] * 5, cost=spent) for spent in ([1] * 10, costs))
    decision = check(base, candidate, f"{OFF}[costs.cost]\n{limit}")
    assert (kinds(decision), decision.publish) == (want, not want)


def test_shares_against_percentages_are_two_scales_however_few():
    base, candidate = (sheet(id="ab", s=scores) for scores in (["83%", "90%"], ["63", "70"]))
    assert kinds(check(base, candidate, OFF + '[scores.s]\nbetter = "higher"')) == ["different_scale"]


def test_a_rare_harm_may_rise_by_a_fifth_and_a_yes_or_no_not_at_all():
    base, candidate = (
        sheet(id=range(100), toxicity=[worst] * 4 + [0.002, 0.004] * 48, exact_match=[0, 1] * 50)
        for worst in (0.003, 0.9)
    )
    survey, setup = proposed(base, candidate)
    assert [str(setup.uses[name].entry["max_worse"]) for name in ("toxicity", "exact_match")] == ["3/5000", "0"]
    assert judged(survey, setup).reasons == ["scores.toxicity"]


@pytest.mark.parametrize(("after", "optional"), [([None, 1, 1, 1], True), ([1, None, 1, 1], None)])
def test_optional_is_proposed_where_the_blanks_coincide(after, optional):
    _, setup = proposed(sheet(id="abcd", recall=[None, 0.5, 1, 1]), sheet(id="abcd", recall=after))
    assert setup.uses["recall"].entry.get("optional") == optional


def test_a_success_that_never_differs_is_not_the_result_beside_one_that_does():
    base, candidate = (
        sheet(id="abcd", success=[1] * 4, exact_match=matches) for matches in ([1, 1, 1, 0], [0, 1, 0, 0])
    )
    survey, setup = proposed(base, candidate)
    assert (roles(setup), judged(survey, setup).verdict) == ({"id": "id", "exact_match": "ok"}, "block")


def said(words):
    return [f"{words}, as rule {n} has it." for n in range(4)]


@pytest.mark.parametrize("gold", ["answer", "answer_text"])
@pytest.mark.parametrize("grader", ["answer_reasoning", "judge_response"])
def test_the_answer_is_the_text_that_differs_and_is_not_the_graders(gold, grader):
    base, candidate = (
        sheet(
            id="abcd",
            ok=[1, 0] * 2,
            **{gold: said("Yes"), grader: said(f"{start} is right"), "prediction": said(start)},
        )
        for start in ("Surely", "Of course")
    )
    assert list(proposed(base, candidate)[1].columns_for("answer")) == ["prediction"]


def test_the_question_is_the_text_that_agrees_best():
    base, candidate = (
        sheet(guess=[*said("So"), *said("Thus")[:3], last], text=[*said("Why"), *said("How")], ok=[1, 0] * 4)
        for last in ("One way, then.", "Another way, then.")
    )
    assert list(proposed(base, candidate)[1].columns_for("question")) == ["text"]


def test_of_two_times_neither_is_taken_for_the_latency():
    base, candidate = (sheet(id="ab", ok=[1, 0], retrieval_time=[n, 0.2], llm_s=[3 * n, 2]) for n in (0.1, 0.3))
    survey, setup = proposed(base, candidate)
    assert not setup.columns_for("latency")
    assert words.may_hold(setup, "latency") == '"retrieval_time" and "llm_s"'
    assert judged(survey, setup).verdict == "undecided"


def test_each_open_change_is_offered_with_its_ways_out():
    base, candidate = (sheet(id=range(20), ok=[0, 0] + [1] * 18, mark=marks * 10) for marks in ("AB", "AF"))
    survey, setup = proposed(base, candidate)
    (change,) = changes_left_open(judged(survey, setup), setup)
    verdicts = {way.choice: judged(survey, replace(setup, ways_out=(way,))).verdict for way in ways_out(change)}
    assert verdicts == {
        "Judge it: higher is better": "undecided",
        "Judge it: lower is better": "block",
        "Ignore it": "pass",
    }
