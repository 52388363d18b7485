"""Mean scores in the lab, against Fractions and against Python itself."""

from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gate.lab.catalogue import MEAN_SCORE
from gate.lab.view import runs_view
from gate.lab.workings import by_arithmetic
from tests.lab.test_lab import assert_python_agrees
from tests.small_runs import check

tenths = st.integers(0, 5).map(lambda number: Fraction(number, 10))


@settings(max_examples=40)
@given(st.lists(st.tuples(tenths, tenths), min_size=1, max_size=12), tenths)
def test_mean_scores(pairs, allowed):
    base, candidate = map(list, zip(*pairs, strict=True))
    _, (exact, floats) = MEAN_SCORE.work(base=base, candidate=candidate, allowed=allowed)
    assert exact.status == ("block" if (sum(base) - sum(candidate)) / len(pairs) > allowed else "pass")
    assert_python_agrees(floats)


@pytest.mark.parametrize("group", ["g", "h"])
@pytest.mark.parametrize(
    ("rule", "limits"),
    [
        ("scores.x", 'better = "lower"\nmax_worse = "1/3"'),
        ("scores.x", 'better = "lower"\ngroup_max_worse = 0'),
        ("scores.x", 'better = "higher"\nfloor = 0.15'),
        ("costs.x", "max_ratio = 1"),
        ("costs.x", "ceiling = 0.15"),
    ],
)
def test_python_agrees_on_every_limit(rule, limits, group):
    runs = "id,group,ok,x\na,g,1,0.3\nb,{},1,0\n", "id,group,ok,x\na,g,1,0.1\nb,{},1,0.2\n"
    decision = check(*(run.format(group) for run in runs), f"[{rule}]\n{limits}")
    assert_python_agrees(by_arithmetic(decision, rule)["float"])


def test_floats_show_the_limit_that_they_break_when_another_is_as_near():
    runs = "id,group,x\na,g,0.3\nb,g,0\n", "id,group,x\na,g,0.1\nb,g,0.2\n"
    decision = check(*runs, '[scores.x]\nbetter = "higher"\nfloor = 0.15\nceiling = 0.15')
    floats = by_arithmetic(decision, "scores.x")["float"]
    assert (list(floats.python)[-1], floats.status) == ("(0.1 + 0.2) / 2 > 0.15", "block")


def test_among_many_scores_only_those_that_disagree_are_open_and_they_come_first():
    names = [f"s{number}" for number in range(7)]
    base, candidate = (
        f"id,group,{','.join(names)}\na,g,1,1,1,1,1,1,{one}\nb,g,1,1,1,1,1,1,{two}\n"
        for one, two in ((0.1, 0.2), (0.3, 0))
    )
    decision = check(base, candidate, "\n".join(f'scores.{name}.better = "higher"' for name in names))
    page = runs_view(decision, decision.figures)
    assert page.count("<details") == 6 and page.index("They disagree") < page.index("<details")
