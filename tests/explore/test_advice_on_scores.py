import pytest

from gate.explore.advice import advice
from tests.small_runs import BASE, PASSING, check, from_results, with_column, without_column

SCORED = '[scores.f]\nbetter = "higher"\n'


def scored(before, after, name="f"):
    runs = ((BASE, before), (PASSING, after))
    return (with_column(without_column(sheet, "ok"), name, *scores) for sheet, scores in runs)


@pytest.mark.parametrize(
    ("before", "after", "policy", "want"),
    [
        ("5555", "4155", "max_worse = 0.25", "Restoring the baseline's scores on faq2 clears the block."),
        ("5555", "4155", "", "Restoring the baseline's scores on faq1 and faq2 clears the block."),
        ("5555", "1554", "max_worse = 4", "Restoring the baseline's scores on policy1 clears the block."),
        ("5555", "4555", "max_worse = 0.26", "The nearest rule was f, with 0.0100 to spare."),
        ("3333", "2333", "floor = 4", None),
    ],
)
def test_a_score(before, after, policy, want):
    assert advice(check(*scored(before, after), SCORED + policy)) == want


def test_a_cost():
    base, candidate = with_column(BASE, "usd", "1"), with_column(PASSING, "usd", "2")
    assert advice(check(base, candidate, "[costs.usd]")) == "Cutting usd by 41% clears the block."


def test_trials_are_restored_question_by_question():
    def run(marks, order):
        return [{"id": name, "trial": n, "f": int(marks[name][n])} for n in (0, 1) for name in order]

    policy = 'groups = ["all"]\noff = ["leak", "critical_regression", "latency_regression"]\n' + SCORED
    decision = check(run({"a": "54", "b": "11"}, "ab"), run({"a": "21", "b": "11"}, "ba"), policy)
    assert advice(decision) == "Restoring the baseline's scores on a clears the block."


def test_a_leak_does_not_lengthen_the_list_to_fix():
    base, candidate = from_results(a=("11000000", "10000000"))
    leaking = candidate.replace("a0,a,false,1,false", "a0,a,false,1,true")
    assert advice(check(base, leaking)) == "Stopping the leak on a0, and fixing a1, clears both rules."
