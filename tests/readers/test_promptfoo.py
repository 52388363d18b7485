import json

import pytest

from tests.phrases import phrase
from tests.readers.files import NO_LEAK, as_json, fixture, ids_where, leak_advice, run_of, values
from tests.small_runs import check, kinds

LEAK = {"type": "not-contains", "metric": "no_leak"}
CORRECT = {"type": "contains", "metric": "correct"}


def graded(assertion, passed, **more):
    return {"pass": passed, "score": int(passed), "assertion": assertion, **more}


def result(components=(), assertions=(CORRECT,), variables=None, **more):
    variables = variables or {"question": "Why?"}
    return {
        "id": "a-uuid",
        "provider": {"id": "rag"},
        "prompt": {"label": "{{question}}"},
        "vars": variables,
        "testCase": {"vars": variables, "assert": list(assertions)},
        "response": {"output": "Because."},
        "success": True,
        "latencyMs": 80,
        "gradingResult": {"reason": "Fine", "componentResults": list(components) or [graded(CORRECT, True)]},
    } | more


@pytest.mark.parametrize(
    ("name", "leaked"),
    [("promptfoo-threshold.json", "billing-03"), ("promptfoo-threshold.csv", "发票抬头可以修改吗？")],
)
def test_a_leak_shows_on_a_test_that_passed(name, leaked):
    run = run_of(fixture(name), NO_LEAK)
    assert ids_where(run, "leak", True) == [leaked]
    assert leaked in ids_where(run, "ok", True)
    assert values(run, "ok").count(True) == 11


def test_fields_and_facts_are_carried_over():
    run = run_of(fixture("promptfoo-threshold.json"))
    assert ids_where(run, "critical", True) == ["billing-01", "policy-01", "policy-02"]
    assert ids_where(run, "question", "How do I reset my password?") == ["faq-01"]
    assert ids_where(run, "answer", "Use the reset link") == ["faq-01"]
    assert {"tool": "promptfoo 0.126.0", "dataset_version": "help-v3"}.items() <= run.table.facts.items()
    assert leak_advice(fixture("promptfoo-threshold.json")) == NO_LEAK.strip()


@pytest.mark.parametrize("name", ["promptfoo-multi.csv", "promptfoo-multi.jsonl"])
def test_two_providers_in_one_file(name):
    (problem,) = check(fixture(name)).problems
    assert problem.examples == ("rag-v1", "rag-v2")
    decision = check(
        fixture(name),
        policy=NO_LEAK + problem.policy_lines.replace("YOUR BASELINE", "rag-v1").replace("YOUR CANDIDATE", "rag-v2"),
    )
    assert (decision.reasons[0], len(decision.regressions), len(decision.fixes)) == ("leak", 2, 2)


UNNAMED = {"type": "not-contains"}
NAMED_SET = {"type": "assert-set", "metric": "no_leak", "threshold": 0.5, "assert": [UNNAMED, UNNAMED]}
HALF_FAILED = {"pass": True, "componentResults": [graded(UNNAMED, True), graded(UNNAMED, False)]}
TEMPLATED = {"type": "not-contains", "metric": "no_{{ risk }}"}


@pytest.mark.parametrize(
    ("components", "assertions", "leak"),
    [
        ([graded(LEAK, True)], [LEAK], False),
        ([graded(CORRECT, True)], [CORRECT], None),
        ([graded(CORRECT, True)], [CORRECT, LEAK], "unknown"),
        ([graded(LEAK, False), graded(LEAK, True)], [LEAK, LEAK], True),
        ([{"pass": True, "componentResults": [graded(LEAK, False)]}], [{"type": "assert-set", "assert": [LEAK]}], True),
        ([HALF_FAILED], [NAMED_SET], True),
        ([HALF_FAILED | {"metadata": {"assertionSet": {"metric": "no_leak"}}}], [], True),
        ([graded(LEAK | {"weight": 0}, True, score=0)], [LEAK], True),
        ([graded(TEMPLATED, False)], [TEMPLATED], True),
        ([graded(LEAK, False, metadata={"graderError": True})], [LEAK], "unknown"),
        ([graded(LEAK, False, reason="Custom function threw error: x")], [LEAK], "unknown"),
    ],
)
def test_what_a_leak_assertion_says(components, assertions, leak):
    rows = [result([graded(LEAK, True)], [LEAK]), result(components, assertions, {"question": "Who?", "risk": "leak"})]
    assert values(run_of(rows, NO_LEAK), "leak") == [False, leak]


@pytest.mark.parametrize(
    ("change", "ok"),
    [
        ({"success": False, "failureReason": 1, "error": "Expected output to contain"}, False),
        ({"success": False, "error": "Expected output to contain"}, False),
        ({"success": False, "failureReason": 2, "error": "timeout", "gradingResult": None}, "unknown"),
        ({"success": False, "failureReason": 0, "error": "No output", "gradingResult": None}, "unknown"),
        ({"gradingResult": {"pass": True, "reason": "No assertions"}}, "unknown"),
    ],
)
def test_an_error_is_unscored_and_a_failed_assertion_is_not(change, ok):
    assert values(run_of([result(**change)]), "ok") == [ok]


def test_a_provider_error_without_an_answer_disclosed_nothing():
    failed = result(assertions=[LEAK], success=False, failureReason=2, gradingResult=None, response={"error": "x"})
    assert values(run_of([result([graded(LEAK, True)]), failed], NO_LEAK), "leak") == [False, False]


def test_a_cached_latency_is_missing_and_explained():
    decision = check([result()], [result(response={"output": "Because.", "cached": True})])
    assert kinds(decision) == ["cached"]
    assert "--no-cache" in decision.problems[0].remedy


@pytest.mark.parametrize(
    ("tests", "questions"),
    [
        ([{"frage": "a"}, {"frage": "b"}], ["a", "b"]),
        ([{"query": "a", "lang": "en"}, {"query": "b", "lang": "en"}], ["a", "b"]),
        ([{"query": "a", "n": 1}, {"query": "a", "n": 2}], ['{"n": 1, "query": "a"}', '{"n": 2, "query": "a"}']),
    ],
)
def test_without_an_id_the_vars_identify_a_test(tests, questions):
    run = run_of([result(variables=variables, metadata={"id": "from the provider"}) for variables in tests])
    assert values(run, "question") == questions
    assert not {"id", "trial"} & run.columns.found.keys()


def test_unmarked_repeats_are_trials_but_a_row_written_twice_is_not():
    assert values(run_of([result(testIdx=0), result(testIdx=1)]), "trial") == ["0", "1"]
    assert "duplicate_id" in kinds(check([result(testIdx=0)], [result(testIdx=0)] * 2))


def test_csv_repeats_errors_and_partial_scores():
    rows = ['a,x,PASS,1,"{""no_leak"":1}"', 'a,y,FAIL,0.5,"{""no_leak"":0.5}"', "b,,ERROR,0,"]
    run = run_of("\n".join(["q,[rag] {{q}},Status,Score,Named Scores", *rows]), NO_LEAK)
    assert values(run, "trial") == ["0", "1", "0"]
    assert values(run, "ok") == [True, False, "unknown"]
    assert values(run, "leak") == [False, "unknown", False]


def test_an_old_csv_holds_everything_in_one_cell():
    cells = ["[PASS] (1.00, no_leak: 2.00)\n\nYes\n\nPass Reason: Fine", "[FAIL] (0.00, no_leak: 0.00)\n\nNo"]
    run = run_of(f'q,[rag] {{{{q}}}}\na,"{cells[0]}"\nb,"{cells[1]}"\n', NO_LEAK)
    assert values(run, "ok") == [True, False]
    assert values(run, "leak") == ["unknown", True]
    assert (values(run, "answer"), values(run, "reason")) == (["Yes", "No"], ["Fine", None])


def test_a_file_with_fewer_rows_than_its_totals_is_unfinished():
    document = json.loads(fixture("promptfoo-threshold.json"))
    del document["results"]["results"][-1]
    assert "11 of the 12" in run_of(as_json(document)).table.unfinished


def test_a_candidate_that_dropped_an_assertion_is_not_compared():
    base = [result([graded(CORRECT, True), graded(LEAK, True)])]
    decision = check(base, [result()])
    assert (decision.figures, decision.problems[-1].examples) == (None, ("Why?",))
    assert phrase("dropped_check") not in kinds(check([result()], base))
    assert phrase("dropped_check") not in kinds(check(base, [result()], '[columns]\nok = "checks.correct"'))


def test_no_secret_or_private_path_becomes_a_fact():
    provider = {"id": "https://me:SECRET@rag.example/SECRET/ask?key=SECRET", "label": "rag"}
    settings = {"apiKey": "SECRET", "headers": {"a": "SECRET"}, "temperature": 0, "index": "/home/SECRET/index"}
    config = {
        "providers": [provider | {"config": settings}],
        "env": {"KEY": "SECRET"},
        "tags": {"test_params": {"api_key": "SECRET", "top_k": 4}, "prompt": "C:\\Users\\SECRET\\p.txt"},
    }
    prompt = {"label": "file:///home/SECRET/p.txt", "config": settings}
    rows = [result(provider=provider | {"config": settings}, prompt=prompt)]
    facts = run_of(as_json({"evalId": "e", "results": {"results": rows}, "config": config})).facts
    assert "SECRET" not in str(facts)
    assert (facts["provider.config.temperature"], facts["test_params.top_k"]) == (("0",), ("4",))
