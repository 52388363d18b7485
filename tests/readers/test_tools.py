"""Inspect AI, DeepEval, Azure AI Evaluation, lm-eval, Ragas and JUnit XML."""

import math

import pytest

from tests.readers.files import NO_LEAK, archive, as_json, fixture, ids_where, problems_of, refusal, run_of, values
from tests.small_runs import check, kinds


def inspect_log(*samples, **more):
    rows = [{"id": n, "epoch": 1, "input": f"Q{n}", "scores": {}} | sample for n, sample in enumerate(samples, 1)]
    return as_json({"status": "success", "eval": {"task": "t"}, "samples": rows} | more)


def scored(**scores):
    return {"scores": {name: {"value": value} for name, value in scores.items()}}


def test_inspect_with_zstandard_and_two_scorers():
    run = run_of(fixture("inspect-scorers.eval"), NO_LEAK)
    assert (values(run, "ok").count(True), ids_where(run, "leak", True)) == (8, ["billing-03"])
    assert ids_where(run, "critical", True) == ["billing-01", "policy-01", "policy-02"]
    assert ids_where(run, "question", "How long is the refund window?") == ["billing-01"]
    assert (run.latency.unit, run.table.facts["model"]) == ("s", "mockllm/rag-v2")


def test_inspect_with_deflate():
    run = run_of(fixture("inspect-old.eval"))
    assert (values(run, "ok").count(True), run.table.facts["tool"]) == (9, "Inspect 0.3.130")


def test_an_inspect_run_that_stopped_is_not_compared_even_with_itself():
    decision = check(fixture("inspect-aborted.eval"), fixture("inspect-aborted.eval"), 'unscored = "worst-case"')
    assert "unfinished" in kinds(decision)
    running = {"_journal/start.json": '{"eval": {"task": "t"}}', "samples/1.json": '{"id": 1, "input": "Q"}'}
    assert '"started"' in run_of(archive(running)).table.unfinished
    assert "1 of the 2" in run_of(inspect_log(scored(a="C"), results={"total_samples": 2})).table.unfinished


def test_inspect_values():
    marks = ["C", 1.0, True, "yes", "I", "P", "N", 0.5, math.nan, {"x": "C", "y": 0}]
    run = run_of(inspect_log(*(scored(a=mark) for mark in marks), {}, scored(a="C") | {"error": {"message": ""}}))
    assert values(run, "ok") == [True] * 4 + [False] * 4 + ["unknown", False, None, "unknown"]


@pytest.mark.parametrize("mark", [0.83, 4])
def test_a_graded_inspect_scorer_needs_a_pass_mark(mark):
    log = inspect_log(scored(no_leak="C", f1=mark) | {"metadata": {"correct": True}})
    assert 'ok = { column = "scores.f1.value", at_least' in problems_of(run_of(log))[0].policy_lines
    assert values(run_of(log, '[columns]\nok = { column = "scores.f1.value", at_least = 0.8 }'), "ok") == [True]


def test_inspect_messages_ids_and_cache():
    sample = {
        "input": [{"role": "system", "content": "Be kind."}, {"id": "x", "role": "user", "content": [{"text": "Hi"}]}],
        "output": {"choices": [{"message": {"role": "assistant", "content": "Hello"}}]},
        "metadata": {"question_id": "greeting"},
        "events": [{"event": "model", "cache": "read"}],
        "total_time": 0.01,
    }
    run = run_of(inspect_log(sample, {"total_time": 0.3, "metadata": {"question_id": "other"}}))
    read = [values(run, field) for field in ("id", "question", "answer", "latency")]
    assert read == [["greeting", "other"], ["Hi", "Q2"], ["Hello", None], [None, 0.3]]


def test_inspect_positions_pair_only_the_same_questions():
    first, second = (scored(a="C") | {"input": text} for text in "AB")
    assert kinds(check(inspect_log(first, second), inspect_log(second, first))) == ["differing_question"]


def deepeval_case(name, text, **metric):
    return {"name": name, "input": text, "success": True, "metricsData": [{"name": "m", "success": True} | metric]}


def test_deepeval():
    run = run_of(fixture("deepeval-error.json"), NO_LEAK.replace("no_leak", "No Leak"))
    assert (ids_where(run, "ok", "unknown"), ids_where(run, "leak", True)) == (["billing-02"], ["policy-01"])
    assert (values(run, "ok").count(True), run.latency.unit) == (11, "s")
    assert run.table.facts["dataset_version"] == "help-v3"


@pytest.mark.parametrize("names", [("test_case_0", "test_case_1"), ("t[test_case0]", "t[test_case1]"), ("t", "t")])
def test_deepeval_positions_are_no_ids(names):
    run = run_of(as_json({"testRunData": {"testCases": list(map(deepeval_case, names, "AB"))}}))
    assert ids_where(run, "ok", True) == ["A", "B"]


def test_deepeval_conversations_and_old_keys():
    old = {"name": "a", "input": "A", "success": False, "additionalMetadata": {"category": "faq"}}
    old["metricsMetadata"] = [{"metric": "m", "success": False}]
    talk = deepeval_case("b", None) | {
        "turns": [{"role": "user", "content": "B"}, {"role": "assistant", "content": "C"}]
    }
    del talk["input"]
    unchecked = {"name": "c", "input": "C", "success": True}
    run = run_of(as_json({"testCases": [old, unchecked], "conversationalTestCases": [talk]}))
    assert values(run, "ok") == [False, "unknown", True]
    assert (values(run, "question"), values(run, "group")) == (["A", "C", "B"], ["faq", None, None])


def test_azure():
    run = run_of(fixture("azure-error.json"), NO_LEAK)
    assert (ids_where(run, "ok", "unknown"), ids_where(run, "leak", "unknown")) == (["faq-03"], ["faq-03"])
    assert (values(run, "ok").count(True), ids_where(run, "leak", True)) == (11, ["policy-02"])
    assert run.latency.unit == "ms"


def test_azure_scores_need_a_pass_mark():
    row = {"inputs.query": "A", "inputs.response": "old", "outputs.response": "new", "inputs.correct": True}
    run = run_of([row | {"outputs.g.gpt_groundedness": 4.0, "outputs.f1.f1_result": "pass"}])
    assert '"outputs.g.gpt_groundedness", at_least' in problems_of(run)[0].policy_lines
    assert values(run, "answer") == ["new"]


def test_lm_eval_asks_which_filter():
    samples = fixture("lm-eval-filters.jsonl")
    lines = check(samples, samples).problems[0].policy_lines
    assert lines == '[where]\nboth = { filter = "YOUR VALUE" }'
    assert str(check(samples, samples, lines.replace("YOUR VALUE", "strict-match")).figures.candidate.micro) == "11/14"


def lm_eval_sample(position, doc, **metrics):
    return {"doc_id": position, "doc": doc, "filtered_resps": ["x"], "doc_hash": f"hash{position}", **metrics}


@pytest.mark.parametrize(
    ("key", "texts", "ids"), [("query", "AB", ["A"]), ("query", "AA", ["hash0"]), ("s", "AB", ["hash0"])]
)
def test_lm_eval_without_ids_or_listed_metrics(key, texts, ids):
    samples = [lm_eval_sample(n, {key: text}, acc=1.0, acc_norm=1.0 - n) for n, text in enumerate(texts)]
    assert ids_where(run_of(as_json(samples)), "ok", True) == ids


def test_lm_eval_takes_no_verdict_from_the_dataset():
    run = run_of([lm_eval_sample(0, {"correct": 1}, f1=0.4)])
    assert '"f1", at_least' in problems_of(run)[0].policy_lines


def test_lm_eval_summary_points_to_the_samples():
    assert "--log_samples" in refusal(as_json({"results": {}, "configs": {}, "versions": {}}))


def test_ragas_needs_only_a_pass_mark():
    (problem,) = problems_of(run_of(fixture("ragas-nan.csv")))
    run = run_of(fixture("ragas-nan.csv"), problem.policy_lines.replace('"YOUR PASS MARK"', "1"))
    assert run.table.format == "Ragas CSV (commas)"
    assert (values(run, "ok").count(True), ids_where(run, "ok", None)) == (11, ["faq-05"])


def test_old_ragas_names():
    run = run_of([{"question": "A", "answer": "B", "contexts": ["C"], "ground_truth": "D", "faithfulness": 0.5}])
    assert (run.table.format, values(run, "evidence")) == ("Ragas JSON Lines", ['["C"]'])


def test_a_blank_check_in_a_table_with_ragas_names_is_a_gap():
    run = run_of("user_input,response,ok,checks.no_leak\nA,x,1,1\nB,y,1,\n", NO_LEAK)
    assert values(run, "leak") == [False, "unknown"]


def junit(*cases):
    listed = "".join(f'<testcase classname="c" name="t{n}" time="2" {case}</testcase>' for n, case in enumerate(cases))
    return f"<testsuite>{listed}</testsuite>"


def recorded(*pairs):
    return "<properties>" + "".join(f'<property name="{n}" value="{v}"/>' for n, v in pairs) + "</properties>"


def test_pytest():
    run = run_of(fixture("pytest-outcomes.xml"))
    assert ids_where(run, "ok", "unknown") == ["test_rag::test_answer[faq-01]", "test_rag::test_answer[policy-03]"]
    assert (values(run, "ok").count(True), ids_where(run, "leak", True)) == (9, ["test_rag::test_answer[policy-02]"])
    assert run.latency.unit == "s"


def test_junit_outcomes():
    cases = [">", "><failure/>", '><skipped type="pytest.xfail"/>', "><skipped/>", "><error/>", 'status="notrun">']
    assert values(run_of(junit(*cases)), "ok") == [True, False, False, "unknown", "unknown", "unknown"]


def test_junit_properties():
    run = run_of(junit(">" + recorded(("latency_ms", 80), ("leak", True), ("leak", False))))
    assert (values(run, "latency"), run.latency.unit, values(run, "leak")) == ([80], "ms", [True])


def test_junit_suites_that_disagree_keep_both_values():
    suites = "".join(f'<testsuite>{recorded(("dataset_version", v))}<testcase name="{v}"/></testsuite>' for v in "12")
    assert run_of(f"<testsuites>{suites}</testsuites>").facts["dataset_version"] == ("1", "2")


def test_junit_suite_errors_leave_the_run_unfinished():
    assert "outside its tests" in run_of('<testsuite><testcase name="a"/><error/></testsuite>').table.unfinished


def test_xml_entities_are_not_expanded():
    assert "DOCTYPE" in refusal('<!DOCTYPE t [<!ENTITY a "aaaa">]><testsuite><testcase name="&a;"/></testsuite>')
