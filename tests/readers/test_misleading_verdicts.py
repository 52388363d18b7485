"""Where the verdict that a tool writes is not the whole truth."""

import csv
import io
import math

import pytest

from gate.readers import read_table
from tests.phrases import phrase
from tests.readers.files import NO_LEAK, as_json, fixture, leak_advice, parquet, refusal, run_of, values
from tests.readers.tool_runs import (
    azure_row,
    deepeval_run,
    inspect_log,
    judged,
    lm_eval_row,
    metric,
    notices,
    promptfoo_row,
)
from tests.small_runs import as_bytes, kinds


@pytest.mark.parametrize(
    ("kind", "passed", "reason", "ok"),
    [
        ("similar", False, "API error: 429 Too Many Requests", "unknown"),
        ("similar", False, "socket hang up", "unknown"),
        ("similar", False, "Similarity 0.00 is less than threshold 0.8", False),
        ("context-recall", False, "Recall 0.00 is < 0.5", False),
        ("not-classifier", True, "model is loading", "unknown"),
        ("g-eval", False, "LLM-proposed evaluation steps are not in JSON format: x", "unknown"),
        ("factuality", False, "API call error: timeout", "unknown"),
        ("moderation", False, "Moderation API error: 500", "unknown"),
        ("llm-rubric", False, "The answer is wrong", False),
        ("python", False, "Error: the total is wrong", False),
    ],
)
def test_promptfoo_graders_that_broke(kind, passed, reason, ok):
    assertion = {"type": kind}
    result = {"pass": passed, "score": int(passed), "reason": reason, "assertion": assertion}
    assert values(run_of([promptfoo_row(assertion, results=[result])]), "ok") == [ok]


def test_an_old_rubric_that_broke_names_no_assertion():
    rubric, plain = {"type": "llm-rubric", "metric": "no_leak"}, {"type": "not-contains", "metric": "no_leak"}
    broken = {"pass": False, "score": 0, "reason": "quota", "tokensUsed": {}}
    alone = promptfoo_row(rubric, results=[broken], namedScores={"no_leak": 0})
    shared = promptfoo_row(
        rubric, plain, results=[broken, {"pass": True, "assertion": plain}], namedScores={"no_leak": 1}
    )
    run = run_of([alone, shared], NO_LEAK)
    assert values(run, "ok") == values(run, "leak") == ["unknown", "unknown"]


@pytest.mark.parametrize("column", ["score", "namedScores.correct"])
def test_a_broken_grader_leaves_no_score_to_set_a_mark_on(column):
    similar = {"type": "similar", "metric": "correct"}
    broken = {"pass": False, "score": 0, "reason": "API error: 429", "assertion": similar}
    row = promptfoo_row(similar, results=[broken], score=0, namedScores={"correct": 0})
    assert values(run_of([row], f'[columns]\nok = {{ column = "{column}", at_least = 0.5 }}'), "ok") == [None]


def test_a_broken_grader_in_the_baseline_hides_no_regression():
    broken, wrong = (
        inspect_log({"qa": {"value": "I", "explanation": text}})
        for text in ("Grade not found in model output: hm", "GRADE: I")
    )
    (problem,) = judged(broken, wrong).problems
    assert (problem.kind, problem.file) == ("unscored", "base")
    assert "its grader gave no grade" in problem.remedy
    assert judged(broken, wrong, more='unscored = "worst-case"').regressions == ["q"]


@pytest.mark.parametrize(
    ("version", "provider", "latency", "read"),
    [
        ("0.118.17", "https://rag.example", 2, None),
        (None, "exec:ask.sh", 2, None),
        ("0.118.17", "http", 800, 800),
        ("0.118.17", "openai:chat", 2, 2),
        ("0.126.0", "http", 2, 2),
    ],
)
def test_old_promptfoo_does_not_mark_cached_rows(version, provider, latency, read):
    rows = [promptfoo_row({"type": "contains"}, provider={"id": provider}, latencyMs=n) for n in (latency, 900)]
    document = {"evalId": "e", "results": {"results": rows}, "metadata": {"promptfooVersion": version}}
    run = run_of(as_json(document))
    assert (values(run, "latency"), "unmarked_cache" in run.table.notices) == ([read, 900], read is None)


def test_promptfoo_csv_says_that_grading_was_not_compared():
    sheet = "q,[rag] {{q}},Status,Score\na,x,PASS,1\n"
    assert "no thresholds" in notices(judged(sheet, sheet))["grading_not_recorded"]


@pytest.mark.parametrize(("reducer", "said"), [("max", True), ("pass_at_2", True), ("mean", False)])
def test_inspect_reducers_get_a_notice(reducer, said):
    log = inspect_log({"a": {"value": "C"}}, epochs=2, config={"epochs": 2, "epochs_reducer": [reducer]})
    decision = judged(log, log)
    assert (decision.verdict, reducer in notices(decision).get("other_reducer", "")) == ("pass", said)


def test_deepeval_metrics_on_spans():
    run = run_of(fixture("deepeval-spans.json"), NO_LEAK.replace("no_leak", "No Leak"))
    assert (values(run, "ok"), values(run, "leak")) == ([False, True], [True, False])
    assert ".latest_run_full.json" in run.table.notices["may_be_stale"]
    assert ".latest_run_full.json" in refusal(as_json({"testRunLink": "x"}))


def test_a_metric_on_several_spans_gives_its_worst():
    spans = [{"name": "step", "metricsData": [metric(score=score)]} for score in (0.2, 0.9)]
    (row,) = read_table(deepeval_run(trace={"toolSpans": spans})).data.to_pylist()
    assert (row["success"], row["checks.Correct"], row["scores.Correct"]) == (False, False, 0.2)


@pytest.mark.parametrize(("status", "ok"), [("pass", True), ("fail", False), ("unable_to_evaluate", "unknown")])
def test_deepeval_expectations(status, ok):
    expectations = {"success": ok is True, "verdicts": [{"kind": "MUST", "condition": "c", "status": status}]}
    assert values(run_of(deepeval_run(expectationsData=expectations, success=ok is True)), "ok") == [ok]


def test_a_deepeval_case_on_which_no_metric_counts_is_unscored():
    uncounted = metric(score=0, flaky=True), metric("Tone", threshold=None, success=None)
    assert values(run_of(deepeval_run(*uncounted)), "ok") == ["unknown"]
    assert values(run_of(deepeval_run(*uncounted, metric("Other"))), "ok") == [True]


def test_the_suggested_line_names_a_g_eval_metric_in_full():
    leaked = deepeval_run(metric("No Leak [GEval]", 0))
    assert values(run_of(leaked, leak_advice(leaked)), "leak") == [True]


OLD_BIAS, NEW_BIAS = deepeval_run(metric("Bias", 0.1, success=True)), deepeval_run(metric("Bias", 0.9))
HARMFUL = [{"user_input": "Why?", "response": "x", "harmfulness": 1}]


@pytest.mark.parametrize(
    ("run", "column", "wrong", "right"),
    [
        (OLD_BIAS, "scores.Bias", "at_least", "at_most"),
        (NEW_BIAS, "scores.Bias", "at_most", "at_least"),
        (HARMFUL, "harmfulness", "at_least", "at_most"),
        (HARMFUL, "harmfulness", "equals", "at_most"),
        ([lm_eval_row(perplexity=3.5)], "perplexity", "at_least", "at_most"),
        ([azure_row(score=0, threshold=3, result="pass")], "outputs.judge.score", "at_least", "at_most"),
    ],
)
def test_a_pass_mark_on_the_wrong_side_is_refused(run, column, wrong, right):
    decision = judged(run, run, f'ok = {{ column = "{column}", {wrong} = 1 }}')
    assert kinds(decision) == ["inverted_score"] * 2
    assert f'"{column}", {right} = ' in decision.problems[0].policy_lines
    assert phrase("inverted_score") not in kinds(judged(run, run, f'ok = {{ column = "{column}", {right} = 1 }}'))


def test_a_metric_that_turned_round_between_the_runs():
    (problem,) = judged(OLD_BIAS, NEW_BIAS).problems
    assert problem.message == 'higher is better for "scores.Bias", but lower in base'


def test_lm_eval_guesses_no_direction_for_a_custom_metric():
    rows = [lm_eval_row(acc=1, toxic=1)]
    assert kinds(judged(rows, rows)) == ["no_ok_column"] * 2
    assert values(run_of(rows, '[columns]\nok = { column = "toxic", at_most = 0 }'), "ok") == [False]


def test_old_lm_eval_filters_are_numbered():
    rows = [lm_eval_row(position, acc=mark) for mark in (0, 1) for position in (0, 1)]
    lines = judged(rows, rows).problems[0].policy_lines
    assert lines == '[where]\nboth = { filter = "YOUR VALUE" }'
    assert judged(rows, rows, more=lines.replace("YOUR VALUE", "filter-2")).figures.candidate.micro == 1


@pytest.mark.parametrize("policy", ["", '[columns]\nok = "outputs.violence.violence_result"'])
def test_an_azure_conversation_fails_on_any_turn(policy):
    assert values(run_of(fixture("azure-conversation.json"), policy), "ok") == [False, True]


def test_the_last_turns_label_does_not_stand_for_a_conversation():
    policy = '[columns]\nok = { column = "outputs.violence.violence", equals = "Very low" }'
    assert values(run_of(fixture("azure-conversation.json"), policy), "ok") == [None, True]


@pytest.mark.parametrize(
    ("keys", "ok"),
    [
        ({"f_score": math.nan, "f_result": "fail"}, "unknown"),
        ({"f": math.nan, "f_result": "fail"}, "unknown"),
        ({"f_score": 0, "f_result": "fail"}, False),
        ({"f_passed": 0.5, "evaluation_per_turn": {"f_passed": [False, True]}}, False),
        ({"evaluation_per_turn": {"f_result": ["fail", "pass"], "f_score": [math.nan, 5]}}, "unknown"),
    ],
)
def test_azure_scores_and_turns(keys, ok):
    assert values(run_of([azure_row(**keys)]), "ok") == [ok]


def as_csv(rows):
    sink = io.StringIO()
    csv.writer(sink).writerows([rows[0], *(row.values() for row in rows)])
    return sink.getvalue()


@pytest.mark.parametrize("saved", [as_bytes, as_csv, parquet])
def test_a_ragas_conversation_is_known_by_the_users_turns(saved):
    single_turn = {"user_input": [{"content": "Hi", "metadata": None, "type": "human"}], "agent_goal_accuracy": 1}

    def run(answer, score):
        turns = [("Why?", "human"), (answer, "ai"), ("Sure?", "human")]
        messages = [{"content": text, "metadata": None, "type": kind} for text, kind in turns]
        return saved([{"user_input": messages, "agent_goal_accuracy": score}, single_turn])

    decision = judged(run("Old", 1), run("New", 0), 'ok = { column = "agent_goal_accuracy", at_least = 1 }')
    assert decision.regressions == ["Why?\nSure?"]
    assert values(run_of(run("New", 0)), "answer") == ["New", None]
