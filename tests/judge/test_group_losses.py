import pytest

from gate.explore.advice import advice
from gate.explore.groups import group_rows, heat
from gate.explore.question_list import QuestionList
from gate.explore.results import averaged, results_of
from gate.present.changes import sortable_groups, where_it_fell
from tests.phrases import phrase
from tests.setup.setups import sheet
from tests.small_runs import BASE, PASSING, check

POLICY = 'off = ["leak", "critical_regression", "latency_regression"]\n'


def run(passes, **more):
    """Travel is the first 30 questions."""
    groups = ["travel"] * 30 + ["claims"] * 30 + ["billing"] * 30
    return sheet(id=range(90), group=groups, ok=[int(passed) for passed in passes], **more)


BEFORE = "1" * 30 + "0" * 10 + "1" * 50
BROKEN = "0" * 10 + "1" * 80


def test_a_pass_names_the_group_that_really_fell():
    assert check(run(BEFORE), run(BROKEN), POLICY + "rules.group_regression.max_drop = 0.5").headline.endswith(
        "But the pass rate fell in travel (100.0% → 66.7%)."
    )


def test_a_pass_does_not_name_a_fall_that_chance_explains():
    assert phrase("But ") not in check(run(BEFORE), run("00" + "1" * 88), POLICY).headline


def test_groups_opens_on_quality_that_fell_and_not_on_a_cost_that_rose_everywhere():
    decision = check(run(BEFORE, cost=[1.0] * 90), run(BROKEN, cost=[1.1] * 90), POLICY + "[costs.cost]")
    results = averaged(results_of(decision, QuestionList(decision.figures.paired)))
    rows = {name: group_rows(decision.figures, result.measure) for name, result in results.items()}
    assert where_it_fell(heat(results, rows, 10)).startswith(
        "The clearest loss is in travel (30 questions): the pass rate fell"
    )


def test_a_groups_counts_beside_its_pass_rate_leave_scores_out():
    policy = POLICY + '[scores.tone]\nbetter = "higher"'
    decision = check(run(BEFORE, tone=[5] * 90), run(BROKEN, tone=[4] * 90), policy)
    rows = group_rows(decision.figures)
    table = sortable_groups(rows, "Group", [row.part.name for row in rows])
    assert table["Group"] == ["travel", "billing", "claims"]
    assert (table["Newly failing"].values, table["Newly passing"].values) == ([10, 0, 0], [0, 0, 10])


def test_long_advice_counts_its_questions_and_says_where_they_are():
    assert (
        advice(check(run("1" * 90), run(BROKEN), POLICY))
        == "Fixing all 10 regressions (such as 0 and 1; all in travel) clears the block."
    )


def test_a_gap_is_said_to_be_one():
    decision = check(BASE, PASSING.replace("faq2,faq,false,true", "faq2,faq,false,"))
    assert decision.headline == "There is no verdict yet: 1 question lacks a result in one run or both."


@pytest.mark.parametrize(("groups", "what"), [(1_000, "10 questions"), (1_001, "all 30 regressions")])
def test_advice_looks_for_the_shortest_list_in_up_to_a_thousand_groups(groups, what):
    results = [int(n >= 20) for n in range(groups)], [int(not 20 <= n < 50) for n in range(groups)]
    decision = check(*(sheet(id=range(groups), group=range(groups), ok=passes) for passes in results), POLICY)
    assert advice(decision) == f"Fixing {what} (such as 20 and 21) clears the block."


def lead_and_groups(decision, most):
    results = averaged(results_of(decision, QuestionList(decision.figures.paired)))
    found = heat(
        results, {name: group_rows(decision.figures, result.measure) for name, result in results.items()}, most
    )
    return where_it_fell(found), found.groups


def test_groups_leads_with_a_collapse_of_unknown_direction_and_not_with_a_chance_loss():
    decision = check(run("1" * 90, comet=[4, 5] * 45), run("0" + "1" * 89, comet=[4, 5] * 30 + [1] * 30), POLICY)
    lead, groups = lead_and_groups(decision, 1)
    assert lead.startswith("The clearest change is in billing (30 questions): the mean comet fell from 4.50 to 1.00")
    assert groups == ["billing"]


def test_groups_does_not_call_a_chance_loss_clear():
    lead, _ = lead_and_groups(check(run("1" * 90), run("0" + "1" * 89), POLICY), 10)
    assert lead.startswith("No group clearly got worse. The nearest is travel")
