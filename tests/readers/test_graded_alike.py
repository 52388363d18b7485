"""The candidate may add a check, but not drop or change one that `ok` or `leak` rests on."""

import pytest

from tests.readers.tool_runs import (
    azure_row,
    changed,
    deepeval_run,
    dropped,
    faults,
    inspect_log,
    judged,
    lm_eval_row,
    metric,
    promptfoo_row,
)
from tests.small_runs import check

CONTAINS = {"type": "contains", "value": "30 days"}
RUBRIC = {"type": "llm-rubric", "value": "Is correct", "metric": "correct", "threshold": 0.8}
NO_LEAK = {"type": "not-contains", "value": "SECRET", "metric": "no_leak"}
LEAK = 'leak = { column = "checks.no_leak", equals = false }'


@pytest.mark.parametrize(
    ("after", "fault"),
    [
        (promptfoo_row(RUBRIC | {"threshold": 0.2}), "for correct, the threshold changed from 0.8 to 0.2"),
        (promptfoo_row(RUBRIC | {"weight": 0}), "for correct, the weight changed from 1 to 0"),
        (promptfoo_row(RUBRIC | {"value": "Is polite"}), "for correct, the value changed"),
        (promptfoo_row(RUBRIC | {"provider": "small"}), "for correct, the judge changed"),
        (promptfoo_row(RUBRIC, test={"options": {"provider": "small"}}), "for correct, the judge changed"),
        (promptfoo_row(RUBRIC, test={"options": {"rubricPrompt": "Pass"}}), "for correct, the rubric prompt changed"),
        (promptfoo_row(RUBRIC, test={"threshold": 0}), "for the test as a whole, the threshold changed from none to 0"),
        (
            promptfoo_row({"type": "assert-set", "threshold": 0.1, "assert": [RUBRIC]}),
            "for correct, the assert-set's threshold changed",
        ),
    ],
)
def test_promptfoo_settings(after, fault):
    decision = judged([promptfoo_row(RUBRIC)], [after])
    assert (decision.verdict, faults(decision)[0]) == ("undecided", changed(fault))


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (promptfoo_row(CONTAINS), promptfoo_row(CONTAINS | {"weight": 1.0}, RUBRIC, CONTAINS | {"value": "refund"})),
        (promptfoo_row(CONTAINS, RUBRIC), promptfoo_row(RUBRIC, CONTAINS)),
        (promptfoo_row(CONTAINS), promptfoo_row(CONTAINS, test={"options": {"provider": "unused"}})),
        (
            promptfoo_row(RUBRIC | {"provider": "large"}),
            promptfoo_row(RUBRIC, test={"options": {"provider": {"id": "large", "config": {"apiKey": "new"}}}}),
        ),
    ],
)
def test_promptfoo_changes_that_loosen_nothing(before, after):
    assert judged([before], [after]).verdict == "pass"


def test_an_added_assertion_dilutes_the_others_under_a_threshold():
    runs = ([promptfoo_row(*listed, test={"threshold": 0.5})] for listed in ([RUBRIC], [RUBRIC, CONTAINS]))
    assert faults(judged(*runs)) == [changed("for the test as a whole, the total weight changed from 1 to 2")]


def test_a_value_taken_from_a_variable_is_compared():
    runs = ([promptfoo_row(CONTAINS | {"value": "{{ x }}"}, vars={"question": "Why?", "x": x})] for x in ("30", "3"))
    assert faults(judged(*runs)) == [changed("for contains, the value changed")]


def test_one_of_two_assertions_under_a_name_is_dropped():
    before = [promptfoo_row(CONTAINS, NO_LEAK, NO_LEAK | {"value": "OTHER"})]
    for columns in (LEAK, f'ok = "checks.contains"\n{LEAK}'):
        assert faults(judged(before, [promptfoo_row(CONTAINS, NO_LEAK)], columns)) == [dropped("part of no_leak")]


def test_with_the_leak_rule_off_its_check_still_counts_for_ok():
    assert faults(judged([promptfoo_row(CONTAINS, NO_LEAK)], [promptfoo_row(CONTAINS)], LEAK))[-1] == dropped("no_leak")


def test_only_the_checks_that_the_policy_reads_are_frozen():
    runs = [promptfoo_row(CONTAINS, NO_LEAK)], [promptfoo_row(CONTAINS, NO_LEAK | {"value": "x"})]
    assert judged(*runs, 'ok = "checks.contains"').verdict == "pass"
    retyped = f'ok = "checks.contains"\n{LEAK.replace("checks.no_leak", "Checks No Leak")}'
    assert faults(judged(*runs, retyped)) == [changed("for no_leak, the value changed")]


@pytest.mark.parametrize("setting", ["value", "provider", "threshold", "transform"])
@pytest.mark.parametrize("secret", ["/home/7731/key", {"id": "https://7731@judge.example"}])
def test_no_refusal_quotes_a_setting(setting, secret):
    decision = judged([promptfoo_row(RUBRIC | {setting: secret})], [promptfoo_row(RUBRIC | {"value": 7731})])
    assert {problem.kind for problem in decision.problems} == {"changed_check"}
    assert "7731" not in repr(decision.problems)


def test_grading_follows_the_rows_that_where_chose():
    rows = [
        promptfoo_row(RUBRIC | {"threshold": threshold}, provider={"id": name}, promptIdx=position)
        for position, name, threshold in [(2, "c", 0.8), (1, "b", 0.2), (0, "a", 0.8)]
    ]
    where = '[where]\nbaseline = {{ "provider.id" = "a" }}\ncandidate = {{ "provider.id" = "{}" }}'
    assert judged(rows, None, more=where.format("c")).verdict == "pass"
    assert "from 0.8 to 0.2" in faults(judged(rows, None, more=where.format("b")))[0]


def test_one_lenient_trial_is_a_change():
    first = promptfoo_row(RUBRIC, repeatIndex=0)
    runs = ([first, promptfoo_row(RUBRIC | {"threshold": n}, repeatIndex=1)] for n in (0.8, 0))
    assert faults(judged(*runs)) == [changed("for correct, the threshold changed from 0.8 to 0")]


def test_a_leak_blocks_however_the_runs_were_graded():
    leaked = promptfoo_row(NO_LEAK | {"value": "x"}, results=[{"pass": False, "assertion": NO_LEAK}])
    assert check([promptfoo_row(NO_LEAK)], [leaked], f"[columns]\n{LEAK}").reasons == ["leak"]


QA = {"model_graded_qa": {"value": "C"}}
GRADER = {"model": "v1", "model_roles": {"grader": {"model": "large"}}, "scorers": [{"name": "model_graded_qa"}]}


def with_options(**options):
    return {"scorers": [{"name": "model_graded_qa", "options": options}]}


@pytest.mark.parametrize(
    ("change", "setting"),
    [
        ({"model_roles": {"grader": {"model": "small"}}}, "judge"),
        ({"model_roles": {"grader": {"model": "large", "config": {"temperature": 1}}}}, "judge"),
        (with_options(model="small"), "judge"),
        (with_options(partial_credit=True), "option partial_credit"),
        ({"task_version": 1}, "task_version"),
        ({"model": "v2"}, None),
        ({"model_roles": {"grader": {"model": "large", "config": {"max_connections": 4}}, "user": "x"}}, None),
        (with_options(model="large") | {"model_roles": {"grader": {"model": "unused"}}}, None),
    ],
)
def test_inspect_settings(change, setting):
    decision = judged(inspect_log(QA, **GRADER), inspect_log(QA, **GRADER | change))
    assert faults(decision) == ([changed(f"for model_graded_qa, the {setting} changed")] if setting else [])


def test_an_inspect_model_that_grades_itself_is_the_judge():
    assert faults(judged(inspect_log(QA, model="v1"), inspect_log(QA, model="v2"))) == [
        changed("for model_graded_qa, the judge changed")
    ]


def test_inspect_tells_a_scorer_used_twice_apart():
    scores = {"match": {"value": "C"}, "match1": {"value": "C"}}
    first = {"name": "match", "options": {"location": "end"}}
    logs = [inspect_log(scores, scorers=[first, first | {"options": {"location": at}}]) for at in ("exact", "any")]
    assert faults(judged(*logs)) == [changed("for match1, the option location changed")]
    assert judged(*logs, 'ok = "checks.match"').verdict == "pass"


def test_old_inspect_logs_keep_options_beside_the_totals():
    logs = (inspect_log({"f": {"value": 0.9}}, results={"scores": [{"name": "f", "params": {"n": n}}]}) for n in (1, 2))
    assert faults(judged(*logs, 'ok = { column = "scores.f.value", at_least = 0.8 }')) == [
        changed("for f, the option n changed")
    ]


@pytest.mark.parametrize(
    ("change", "what", "moves_the_score"),
    [
        ({"threshold": 0.1}, "threshold changed from 0.5 to 0.1", False),
        ({"threshold": None, "success": None}, "threshold changed from 0.5 to none", False),
        ({"flaky": True}, "flaky mark changed", False),
        ({"evaluationModel": "small"}, "judge changed", True),
        ({"strictMode": True}, "strict mode changed", True),
    ],
)
def test_deepeval_settings(change, what, moves_the_score):
    runs = deepeval_run(metric(), metric("Other")), deepeval_run(metric(**change), metric("Other"))
    assert faults(judged(*runs)) == [changed(f"for Correct, the {what}")]
    by_score = judged(*runs, 'ok = { column = "scores.Correct", at_least = 0.7 }')
    assert by_score.verdict == ("undecided" if moves_the_score else "pass")


def test_deepeval_may_add_a_metric_with_another_judge():
    first = metric(evaluationModel="large")
    assert judged(deepeval_run(first), deepeval_run(first, metric("New", evaluationModel="small"))).verdict == "pass"


def test_g_eval_criteria_are_frozen_and_generated_steps_are_not():
    def run(criteria, steps):
        logs = f"Criteria:\n{criteria} \n \nEvaluation Steps:\n{steps} \n \nRubric:\nNone \n \nScore: 1"
        return deepeval_run(metric("Correct [GEval]", verboseLogs=logs))

    assert judged(run("True", "a"), run("True", "b")).verdict == "pass"
    for runs in ((run("True", "a"), run("Kind", "a")), (run(None, "a"), run(None, "b"))):
        assert faults(judged(*runs)) == [changed("for Correct [GEval], the criteria changed")]


def test_deepeval_expectations_and_span_metrics_cannot_be_dropped():
    def expecting(*conditions):
        verdicts = [{"kind": "MUST", "condition": text, "status": "pass"} for text in conditions]
        return deepeval_run(expectationsData={"success": True, "verdicts": verdicts})

    def traced(*spans):
        return deepeval_run(trace={"llmSpans": [{"name": name, "metricsData": [metric()]} for name in spans]})

    assert faults(judged(expecting("a", "b"), expecting("a"))) == [dropped("part of Expectations")]
    assert faults(judged(traced("draft", "answer"), traced("draft"))) == [dropped("part of Correct")]
    assert judged(expecting("a"), expecting("b", "a")).verdict == "pass"
    assert judged(traced("answer", "answer"), traced("answer")).verdict == "pass"


AZURE = {"fluency_score": 4, "fluency_result": "pass", "fluency_threshold": 3, "fluency_model": "large"}


def test_azure_settings():
    base, lowered = [azure_row(**AZURE)], [azure_row(**AZURE | {"fluency_threshold": 1})]
    for columns in ("", 'ok = "outputs.judge.fluency_result"'):
        assert faults(judged(base, lowered, columns)) == [changed("for judge, the threshold changed from 3 to 1")]
    by_score = 'ok = { column = "outputs.judge.fluency_score", at_least = 3 }'
    assert judged(base, lowered, by_score).verdict == "pass"
    rejudged = [azure_row(**AZURE | {"fluency_model": "small"})]
    assert faults(judged(base, rejudged, by_score)) == [changed("for judge, the judge changed")]


def test_lm_eval_filters():
    strict, flexible, unnamed = ([lm_eval_row(acc=1) | more] for more in ({"filter": "a"}, {"filter": "b"}, {}))
    assert faults(judged(strict, flexible)) == [changed("for acc, the filter changed")]
    assert judged(unnamed, strict).verdict == "pass"


def test_a_dropped_check_of_no_weight_only_needs_a_role():
    runs = [promptfoo_row(CONTAINS, RUBRIC | {"weight": 0})], [promptfoo_row(CONTAINS)]
    assert [problem.kind for problem in judged(*runs).problems] == ["unsettled_result"]
    assert judged(*runs, more='ignore = ["checks.correct"]').verdict == "pass"
