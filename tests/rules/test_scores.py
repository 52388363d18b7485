import pytest

from gate.rules import RULES
from gate.rules.scores import SETTINGS
from gate.rules.words import LABELS
from tests.small_runs import check, statuses

MARKS = '[scores.x]\nbetter = "higher"\npass_mark = 4\n[scores.y]\nbetter = "higher"\npass_mark = 4'


@pytest.mark.parametrize(("unscored", "status"), [("undecided", "not_measured"), ("worst-case", "pass")])
def test_a_gap_under_a_pass_mark_counts_even_where_another_score_fails_the_answer(unscored, status):
    runs = "id,group,x,y\na,g,5,5\nb,g,1,5\n", "id,group,x,y\na,g,5,5\nb,g,1,\n"
    assert statuses(check(*runs, f'unscored = "{unscored}"\n{MARKS}'))["scores.y"] == status


@pytest.mark.parametrize(
    ("limit", "status"), [("max_ratio", "pass"), ("max_worse", "not_measured"), ("group_max_worse", "not_measured")]
)
def test_a_costs_limit_on_groups_needs_groups(limit, status):
    decision = check("id,ok,cost\na,1,2\n", "id,ok,cost\na,1,1\n", f"costs.cost.{limit} = 1")
    assert statuses(decision)["costs.cost"] == status


def test_the_figure_that_got_worse_by_more_stands_for_max_worse():
    """The group average falls by 0.55 from 50.5, and the overall mean by 0.4 from 34."""
    base, candidate = "id,group,x\na,s,100\nb,l,1\nc,l,1\n", "id,group,x\na,s,99\nb,l,0.9\nc,l,0.9\n"
    result = check(base, candidate, '[scores.x]\nbetter = "higher"').rules[-1]
    assert float(result.parts["max_worse"].margin) == -0.55


def test_estimates_round_both_runs_alike():
    base, candidate = (f"id,x\na,0.12345678901234567\nb,{best}\n" for best in (1, 0.9))
    estimated = check(base, candidate, '[scores.x]\nbetter = "higher"').figures.paired.for_estimates()
    assert (estimated.sorted_ids(estimated.regressed), estimated.sorted_ids(estimated.fixed)) == (["b"], [])


def test_every_setting_has_plain_words():
    tables = [*(rule.settings for rule in RULES.values()), *SETTINGS.values()]
    assert {key for table in tables for key in table} <= LABELS.keys()
