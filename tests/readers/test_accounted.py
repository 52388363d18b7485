"""An adapter accounts for its tool's columns, and for none that could hide a regression."""

import json

import pytest

from gate.readers import read_table
from tests.readers.files import fixture, run_of, values
from tests.readers.tool_runs import azure_row, deepeval_run, inspect_log, lm_eval_row, metric, promptfoo_row
from tests.small_runs import as_bytes


def unaccounted(content):
    table = read_table(as_bytes(content))
    return set(table.data.column_names) - table.accounted


def under(place, names):
    return {f"{place}.{name}" for name in names.split()}


@pytest.mark.parametrize(
    ("name", "users"),
    [
        (
            "promptfoo-threshold.json",
            {"vars.question", "total_tokens"} | under("testCase.metadata", "id group critical"),
        ),
        ("inspect-scorers.eval", {"total_tokens"} | under("metadata", "group critical")),
        ("deepeval-error.json", under("metadata", "group critical")),
        ("lm-eval-filters.jsonl", under("doc", "id group critical question answer")),
        ("pytest-outcomes.xml", under("properties", "group critical leak")),
        ("azure-conversation.json", under("inputs", "id group critical conversation.messages")),
    ],
)
def test_only_the_users_columns_are_left(name, users):
    assert unaccounted(fixture(name)) == users


def test_ragas_metrics_are_the_users():
    assert unaccounted([{"user_input": "a", "response": "b", "harmfulness": 0}]) == {"harmfulness"}


def test_an_azure_evaluators_own_flags_and_a_targets_outputs_are_the_users():
    row = azure_row(f=1, f_result="pass", f_reason="x", refused=True) | {"outputs.blocked": False}
    assert unaccounted([row]) == {"inputs.query", "outputs.judge.refused", "outputs.blocked"}


def test_results_that_the_verdict_does_not_rest_on():
    run = deepeval_run(metric(), metric("Flaky", flaky=True), metric("Unmarked", threshold=None, success=None))
    assert unaccounted(run) == {"checks.Flaky", "scores.Unmarked"}
    row = promptfoo_row({"type": "contains"}, {"type": "equals", "weight": 0}, namedScores={"from_a_script": 1})
    assert unaccounted([row]) == {"vars.question", "total_tokens", "checks.equals", "checks.from_a_script"}


def test_checks_beside_a_score_that_needs_a_pass_mark():
    assert unaccounted(inspect_log({"a": {"value": "C"}, "f1": {"value": 0.7}})) == {"all_checks", "scores.f1.value"}
    assert unaccounted([lm_eval_row(acc=1, pct_invalid=0)]) == {"doc.id", "all_checks", "pct_invalid"}


@pytest.mark.parametrize(
    "place", [{"store": {"leak": True}}, {"scores": {"s": {"value": "C", "metadata": {"leak": True}}}}]
)
def test_a_leak_that_a_user_records_in_an_inspect_sample_is_read(place):
    sample = {"id": "a", "input": "?", "scores": {"s": {"value": "C"}}} | place
    assert values(run_of(json.dumps({"status": "success", "eval": {"task": "t"}, "samples": [sample]})), "leak") == [
        True
    ]


@pytest.mark.parametrize(
    "place",
    [
        {"metadata": {"leak": True}},
        {"response": {"output": {"text": "Yes.", "leak": True}}},
        {"gradingResult": {"componentResults": [{"pass": True, "metadata": {"leak": True}}]}},
    ],
)
def test_a_leak_that_a_user_records_in_a_promptfoo_result_is_read(place):
    test = {"vars": {"question": "Why?"}, "metadata": {"leak": False}}
    assert values(run_of([{"success": True, "prompt": {}, "testCase": test} | place]), "leak") == [True]
