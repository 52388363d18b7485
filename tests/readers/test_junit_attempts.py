"""JUnit reports with reruns, teardown errors, equal names and totals."""

import pytest

from tests.readers.files import fixture, ids_where, run_of, values
from tests.readers.tool_runs import judged, notices
from tests.small_runs import check


def suite(*cases, attributes=""):
    listed = "".join(f'<testcase classname="c" name="t">{case}</testcase>' for case in cases)
    return f"<testsuite {attributes}>{listed}</testsuite>"


LEAKED = '<properties><property name="leak" value="True"/></properties>'


@pytest.mark.parametrize(
    ("report", "ok"),
    [
        (suite("<flakyFailure/>"), ["unknown"]),
        (suite("<flakyError/>"), ["unknown"]),
        (suite("<failure/><rerunFailure/>"), [False]),
        (suite("", "", attributes='tests="1"'), ["unknown"]),
        (suite("", "<failure/>", attributes='tests="1"'), [False]),
        (suite("", "", attributes='tests="2"'), [True, True]),
        (suite("<failure/><error/>"), [False]),
        (suite('<error message="failed on teardown"/>'), ["unknown"]),
    ],
)
def test_junit_attempts(report, ok):
    assert values(run_of(report), "ok") == ok


def test_pytest_reruns_and_teardowns():
    (problem,) = check(fixture("pytest-passing.xml"), fixture("pytest-rerun.xml")).problems
    assert (problem.kind, problem.examples) == ("unscored", ("test_qa::test_refund",))
    assert "only on a rerun" in problem.remedy
    decision = check(fixture("pytest-passing.xml"), fixture("pytest-teardown.xml"))
    assert (decision.verdict, decision.regressions) == ("block", ["test_qa::test_refund"])


def test_a_leak_in_a_failed_attempt_stands():
    report = suite(LEAKED, LEAKED.replace("True", "False"), attributes='tests="1"')
    assert values(run_of(report), "leak") == [True]


def test_suites_tell_equal_names_apart():
    suites = suite("<failure/>", attributes='name="refunds"') + suite("", attributes='name="hours"')
    run = run_of(f'<testsuites name="all">{suites}<testcase name="other"/></testsuites>')
    assert (ids_where(run, "ok", False), ids_where(run, "ok", True)) == (["refunds::c::t"], ["hours::c::t", "other"])


def test_a_counted_failure_must_be_listed():
    assert "0 of the 1 failures" in run_of(suite("", attributes='tests="2" failures="1"')).table.unfinished
    assert run_of(suite("<failure/><failure/>", attributes='tests="5" failures="2"')).table.unfinished is None


def test_a_report_of_one_class_gets_a_notice():
    one_class, whole = suite("", attributes='name="c"'), suite("", attributes='name="pytest"')
    assert ["one_class" in notices(judged(report, report)) for report in (one_class, whole)] == [True, False]
