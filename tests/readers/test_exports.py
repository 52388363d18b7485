"""Exports whose columns the policy names, read by the very lines that the manual gives."""

import re
from pathlib import Path

import pytest

from tests.readers.files import fixture, problems_of, run_of, values
from tests.small_runs import check, kinds

MANUAL = (Path(__file__).parents[2] / "docs" / "tools.md").read_text("utf-8")
ONLY_QUALITY = 'off = ["leak", "critical_regression", "latency_regression"]\ngroups = ["all"]\n'
GROUPS = ["faq", "faq", "faq", "policy"]


def lines_for(product):
    return re.search(rf"## {product}\n.*?```toml\n(.*?)```", MANUAL, re.DOTALL)[1]


@pytest.mark.parametrize(
    ("file", "policy", "groups", "unit"),
    [
        ("langsmith.csv", lines_for("LangSmith"), None, "s"),
        ("braintrust.json", lines_for("Braintrust"), GROUPS, None),
        ("langfuse.json", lines_for("Langfuse"), GROUPS, None),
        ("phoenix.csv", lines_for("Phoenix"), GROUPS, "ms"),
        ("phoenix.json", lines_for("Phoenix").replace("_correctness_", "s.correctness."), None, "ms"),
        ("mlflow.csv", lines_for("MLflow"), GROUPS, "ms"),
        ("mlflow-table.json", '[columns]\nquestion = "inputs"\nok = "correctness/v1/score"', None, None),
    ],
)
def test_a_real_export(file, policy, groups, unit):
    run = run_of(fixture(file), policy)
    assert (problems_of(run), values(run, "ok")) == ([], [True, True, True, False])
    assert (run.group and values(run, "group"), run.latency and run.latency.unit) == (groups, unit)
    assert len(set(values(run, "id" if "id" in run.columns.found else "question"))) == 4


def traces(run, correct=(1, 1), polite=(1, 1)):
    return [{"id": f"{run}{n}", "input": f"Q{n}?", "correct": [correct[n]], "polite": [polite[n]]} for n in range(2)]


def test_new_ids_in_each_run_point_to_the_column_that_pairs():
    problem = check(traces("a"), traces("b"), ONLY_QUALITY).problems[0]
    assert (problem.kind, problem.policy_lines) == ("unpaired", '[columns]\nid = "input"')


def test_scores_in_lists_of_one_are_read_and_accounted_for():
    policy = f'{ONLY_QUALITY}[columns]\nid = "input"\n'
    assert check(traces("a"), traces("b", correct=(1, 0)), policy).regressions == ["Q1?"]
    assert check(traces("a"), traces("b", correct=(1, 0)), f'{policy}ok = "correct.0"').regressions == ["Q1?"]
    assert kinds(check(traces("a"), traces("b", polite=(1, 0)), policy)) == ["unsettled_result"]
