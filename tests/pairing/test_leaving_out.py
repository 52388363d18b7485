import pytest

from gate.policy.changes import differences
from gate.policy.file import parse_policy, to_toml
from gate.policy.model import Policy
from gate.present import standing
from gate.reports import SUFFIXES, Extras, render
from tests.small_runs import BASE, BLOCKED, PASSING, check, kinds, with_column

NEW = 'new_questions = "report"\n'
ASIDE = 'set_aside.faq1 = "Out of date"\n'
FAQ1 = "faq1,faq,false,true,false"


@pytest.mark.parametrize(
    ("row", "policy", "verdict"),
    [
        ("n,faq,false,false,false,9000", NEW, "pass"),
        ("n,faq,false,false,false,110", "", "undecided"),
        ("n,other,false,,false,", NEW + 'groups = ["faq", "policy"]', "pass"),
        ("n,faq,false,true,true,110", NEW + 'off = ["leak"]', "block"),
        ("n,faq,false,true,,110", NEW, "undecided"),
        ("n,faq,true,true,false,110", NEW, "pass"),
        ("n,faq,true,false,false,110", NEW, "block"),
        ("n,faq,true,false,false,110", NEW + 'set_aside.n = "Flaky"', "block"),
        ("n,faq,true,,false,110", NEW + 'max_gaps = 1\nunscored = "worst-case"', "undecided"),
        ("n,policy,false,true,false,110", NEW + "min_per_group = 2", "undecided"),
    ],
)
def test_a_new_question(row, policy, verdict):
    decision = check(BASE, f"{PASSING}{row}\n", policy)
    assert decision.verdict == verdict
    assert decision.new == (["n"] if policy else [])


@pytest.mark.parametrize(
    ("row", "policy", "verdict", "left_out"),
    [
        ("faq1,faq,false,false,false", ASIDE, "pass", ["faq1"]),
        ("faq1,moved,false,,false", ASIDE, "pass", ["faq1"]),
        ("faq1,faq,false,true,true", ASIDE, "block", ["faq1"]),
        ("faq1,faq,true,false,false", ASIDE, "undecided", []),
        ("faq9,faq,false,true,false", ASIDE + NEW + "max_gaps = 1", "undecided", []),
        ("faq1,faq,false,,false", "max_gaps = 0.25", "pass", ["faq1"]),
        ("faq1,faq,false,,false", "max_gaps = 0.249", "undecided", []),
        ("faq1,faq,false,,", "max_gaps = 0.25", "undecided", ["faq1"]),
        ("faq1,faq,false,,false", 'max_gaps = 0.25\nset_aside.faq2 = "Why"', "undecided", ["faq2"]),
    ],
)
def test_a_question_left_out(row, policy, verdict, left_out):
    decision = check(BASE, PASSING.replace(FAQ1, row), policy)
    assert (decision.verdict, decision.left_out) == (verdict, left_out)


def test_a_critical_question_is_never_left_out():
    kept = check(BASE, BLOCKED, 'set_aside.policy1 = "Flaky"')
    assert (kept.verdict, standing.uncompared(kept)) == ("block", "Critical, and so not set aside: policy1.")
    assert kinds(check(BASE, PASSING.replace("true,true,false", "true,,false"), "max_gaps = 1")) == ["unscored"]


@pytest.mark.parametrize("policy", ["max_gaps = 1", 'set_aside = { a = "x", b = "x" }'])
def test_something_must_be_left(policy):
    assert "nothing_compared" in kinds(check("id,ok\na,1\nb,1\n", "id,ok\na,\nb,\n", policy))


def test_figures_and_every_report_leave_them_out_and_say_so():
    base, candidate = (
        with_column(BASE, "f1", 100, 2, 2, 2),
        with_column(f"{PASSING}n,faq,false,true,false,1\n", "f1", 0, 3, 3, 3, 50),
    )
    decision = check(base, candidate, NEW + ASIDE)
    assert (decision.questions, decision.measures["f1"].base, decision.measures["f1"].candidate) == (3, 2, 3)
    for name in SUFFIXES.keys() - {"json"}:
        assert "Questions not compared: 1 new (n); 1 set aside (faq1)" in render(name, decision, Extras()).replace(
            "\\", ""
        )


@pytest.mark.parametrize("text", [NEW, ASIDE, "max_gaps = 0.05"])
def test_each_setting_loosens_and_is_written_back(text):
    policy = parse_policy(text.encode())
    assert parse_policy(to_toml(policy).encode()) == policy
    assert policy.fingerprint != Policy().fingerprint
    assert [difference.loosens for difference in differences(Policy(), policy)] == [True]
    assert [difference.loosens for difference in differences(policy, Policy())] == [False]


@pytest.mark.parametrize("text", ['set_aside.a = ""', 'set_aside = ["a"]', 'set_aside.a.b = "x"', "max_gaps = 5"])
def test_a_setting_that_is_refused(text):
    assert parse_policy(text.encode()).problem.kind == "invalid_policy"


@pytest.mark.parametrize(
    ("base", "candidate"),
    [
        ("id,ok,f\na,1,5\nb,1,5\n", "id,ok,f\na,0,\nb,1,5\n"),
        ("id,trial,ok,f\na,1,1,5\na,2,1,5\nb,1,1,5\n", "id,trial,ok,f\na,1,0,5\na,2,,5\nb,1,1,5\n"),
        ("id,ok,f\na,,5\nb,1,5\n", "id,ok,f\na,1,1\nb,1,5\n"),
        ("id,group,ok,f\na,x,1,5\nb,y,1,5\n", "id,group,ok,f\na,x,,\nb,y,1,5\n"),
    ],
)
def test_a_gap_hides_no_known_fall_and_no_group(base, candidate):
    assert check(base, candidate, 'max_gaps = 0.5\nscores.f.better = "higher"').left_out == []
