"""Synthetic exports in the layout of MLflow 3.19.0, read by the manual's lines."""

import pandas as pd
import pytest

from tests.readers.files import refusal, run_of, values
from tests.readers.test_exports import lines_for
from tests.small_runs import check, kinds

PLAIN = '[columns]\nquestion = "request.question"\nok = "{}/value"\n'


def feedback(name, value, rationale=None, run=2, **more):
    """A value of None is a scorer's error."""
    result = {"value": value} | ({"error": {"error_message": "timed out"}} if value is None else {})
    when = {"create_time": f"2025-01-0{run}T00:00:00Z", "metadata": {"mlflow.assessment.sourceRunId": f"run{run}"}}
    return {"assessment_name": name, "feedback": result, "rationale": rationale, "valid": True, **when, **more}


def several(name, *results):
    return [feedback(name, result) for result in results]


def pii(is_clean, name="pii_detection"):
    result = ("yes", "No PII detected") if is_clean else ("no", "Detected PII: email")
    return [feedback("correctness", "yes"), feedback(name, *result)]


def export(*rows, latency=10, **columns):
    records = [
        {
            "trace_id": f"tr-{latency}-{number}",
            **{f"{assessment['assessment_name']}/value": assessment["feedback"]["value"] for assessment in row},
            **{
                f"{assessment['assessment_name']}/rationale": assessment["rationale"]
                for assessment in row
                if assessment["rationale"]
            },
            "execution_duration": latency,
            "request": {"question": f"Q{number}?"},
            "response": "An answer.",
            "tags": {"group": "faq"},
            "assessments": row,
        }
        for number, row in enumerate(rows)
    ]
    return pd.DataFrame(records).assign(**columns).to_csv(index=False).encode()


def compared(good, last, lines, off=', "leak"', **columns):
    policy = f'off = ["critical_regression", "latency_regression"{off}]\ngroups = ["all"]\n{lines}'
    policy = policy.replace('group = "tags.group"\n', "")
    return check(export(*[good] * 4, **columns), export(*[good] * 3, last, latency=11, **columns), policy)


@pytest.mark.parametrize("name", ["retrieval_relevance", "retrieval_groundedness", "retrieval_sufficiency", "mine"])
def test_the_recipe_blocks_on_a_no_before_the_last_feedback(name):
    good, recipe = several(name, "yes", "yes"), lines_for("MLflow").replace("correctness", name)
    assert compared(good, good, recipe).verdict == "pass"
    decision = compared(good, several(name, "no", "yes"), recipe)
    assert (decision.verdict, list(decision.regressions)) == ("block", ["Q3?"])


def test_a_retrieval_judge_needs_no_test_and_its_no_stands_beside_an_error():
    name = "retrieval_relevance"
    rows = [several(name, *votes) for votes in (["yes", "yes"], ["no", "yes"], [None, "yes"], ["no", None], [None])]
    assert values(run_of(export(*rows), PLAIN.format(name)), "ok") == [True, False, None, False, None]


@pytest.mark.parametrize("results", [(True, False), (False, True), (None, False)])
@pytest.mark.parametrize(
    "line",
    [
        'ok = "correctness/value"',
        'ok = "correctness/value"\nleak = "mine/value"',
        'ok = "correctness/value"\nleak = { column = "mine/value", equals = true }',
        'ok = { column = "mine/value", equals = false }',
        'ok = { column = "mine/value", equals = "no" }',
    ],
)
def test_a_bad_yes_is_not_lost_among_noes(line, results):
    good, last = ([feedback("correctness", "yes"), *several("mine", *votes)] for votes in ((False, False), results))
    lines, off = f'[columns]\nquestion = "request.question"\n{line}', "" if "leak" in line else ', "leak"'
    assert compared(good, good, lines, off).verdict == "pass"
    assert compared(good, last, lines, off).verdict != "pass"


@pytest.mark.parametrize(
    ("name", "column", "passed"),
    [
        ("mine", "value", None),
        ("mine", "min", False),
        ("mine", "max", True),
        ("retrieval_relevance/precision", "value", False),
    ],
)
def test_numbers_that_differ_have_a_worst_only_if_their_direction_is_known(name, column, passed):
    policy = f'[columns]\nok = {{ column = "{name}/{column}", at_least = 0.8 }}'
    assert values(run_of(export(several(name, 0.9), several(name, 0.5, 0.9)), policy), "ok") == [True, passed]


def test_overruled_feedback_and_earlier_runs_are_left_out():
    name = "retrieval_relevance"
    rows = [[feedback(name, "no", **more), feedback(name, "yes")] for more in ({"run": 1}, {"valid": False})]
    assert values(run_of(export(*rows), PLAIN.format(name)), "ok") == [True, True]


def test_a_cell_that_was_corrected_or_blanked_stays_so():
    name = "retrieval_relevance"
    content = export(several(name, "yes", "yes"), several(name, "no", "yes"), **{f"{name}/value": ["no", None]})
    assert values(run_of(content, PLAIN.format(name)), "ok") == [False, None]


@pytest.mark.parametrize("name", ["pii_detection", "renamed"])
def test_the_pii_scorers_no_is_a_leak(name):
    clean, recipe = pii(True, name), lines_for("MLflow")
    broken = [clean[0], feedback(name, None)]
    assert values(run_of(export(clean, pii(False, name), broken), recipe), "leak") == [False, True, "unknown"]
    verdicts = [compared(clean, last, recipe, off="").verdict for last in (clean, pii(False, name), broken)]
    assert verdicts == ["pass", "block", "undecided"]


def test_a_policy_may_ignore_the_pii_scorer():
    recipe = 'ignore = ["checks.pii_detection"]\n' + PLAIN.format("correctness")
    assert run_of(export(pii(True), pii(False)), recipe).leak is None
    assert values(run_of(export(pii(True), pii(False)), PLAIN.format("correctness")), "leak") == [False, True]


def test_beside_another_leak_column_the_advice_points_to_the_rows_with_pii():
    decision = compared(pii(True), pii(False), lines_for("MLflow"), off="", leak=False)
    assert kinds(decision) == ["unmapped_leak"]
    assert decision.problems[0].examples == ("Q3?",)


def test_another_scorer_of_that_name_is_not_taken_for_it():
    assert run_of(export(several("pii_detection", "yes")), PLAIN.format("pii_detection")).leak is None


def test_assessments_that_were_cut_off_are_refused():
    assert "from MLflow" in refusal(export(several("correctness", "yes"), assessments="[{'assessment_name': 'corr"))
