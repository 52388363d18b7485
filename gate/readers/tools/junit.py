"""JUnit XML, as pytest and most other test runners write it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import pyarrow as pa

from gate.base.column_spec import ColumnSpec
from gate.base.names import field_of
from gate.readers.table import Table, check_size
from gate.readers.tools.facts import known_facts
from gate.readers.tools.junit_report import FLAKY, Element, Report, parse
from gate.readers.tools.results import Record, disclosures, tool_table, users_column

ONE_CLASS = "one_class"
"""The kind of a notice that holds only while a report is read by itself."""

_FORMAT = "JUnit XML"
_NOT_RUN = ("notrun", "disabled", "skipped", "suppressed", "error")
_APART = "suite_test"
_RETRIED = "passed on a rerun"
_NEW_ON_EACH_ATTEMPT = ("latency", "answer", "reason", "evidence")
_OWN_COLUMNS = r"test|suite_test|suite|classname|name|passed|time|message|error"
_READ_ALONE = "This report holds one test class. Surefire and Gradle write a file for each: give their whole folder."


def read(data: bytes) -> Table:
    check_size(data.count(b"testcase") - data.count(b"/testcase"), 1)
    report = parse(data)
    recorded = dict.fromkeys(name for case in report.cases for name in case.properties)
    tests = _tests(report.cases)
    rows = [_row(entries) for entries in tests]
    fields: dict[str, str | ColumnSpec | None] = {
        "id": "test" if users_column(recorded, "trial") else _tell_apart(rows, [entries[0] for entries in tests]),
        "ok": "passed",
        # The test's own time includes its fixtures.
        "latency": None if users_column(recorded, "latency") else ColumnSpec("time", unit="s"),
        "reason": None if users_column(recorded, "reason") else "message",
    }
    times = {suite.attributes.get("timestamp") for suite in report.suites}
    retried = any(row["error"] == _RETRIED for row in rows)
    return tool_table(
        rows,
        _FORMAT,
        fields,
        own_columns=_OWN_COLUMNS,
        facts=known_facts({"timestamp": min(filter(None, times), default=None)}),
        unfinished=report.unfinished(),
        notices={ONE_CLASS: _READ_ALONE} if _is_one_class(report) else {},
        why_unscored="A test that passed only on a rerun has no score: switch reruns off." if retried else None,
    )


def told_apart(tables: Sequence[Table]) -> list[Table]:
    """For a folder's tables. Where several reports have a test of one name, its suite's name tells them apart."""
    ids = {table: table.data[table.fields["id"].column].to_pylist() for table in tables if _has_ids(table)}
    uses = Counter(test for tests in ids.values() for test in set(tests))
    if all(table.fields["id"].column == "test" for table in ids) and max(uses.values(), default=1) == 1:
        return list(tables)

    def with_suites(table: Table) -> Table:
        pairs = zip(table.data["suite"].to_pylist(), ids[table], strict=True)
        apart = [f"{suite}::{test}" if suite and test and uses[test] > 1 else test for suite, test in pairs]
        others = table.data.select([name for name in table.data.column_names if name != _APART])
        return replace(
            table,
            data=others.append_column(_APART, pa.array(apart, pa.string())),
            fields={**table.fields, "id": ColumnSpec(_APART)},
            accounted=table.accounted | {_APART},
        )

    return [with_suites(table) if table in ids else table for table in tables]


def _has_ids(table: Table) -> bool:
    return table.format == _FORMAT and "id" in table.fields


def _tests(cases: Sequence[Element]) -> list[list[Element]]:
    """The entries of each test. pytest adds one for each failed attempt, and one for a failed test's teardown."""
    listed = Counter(case.suites[-1] for case in cases)
    tests: list[list[Element]] = []
    latest: dict[tuple[Element, str | None], list[Element]] = {}
    for case in cases:
        suite = case.suites[-1]
        entries = latest.get((suite, _id(case)))
        # A failed attempt looks like a pass. Only the suite's count, which leaves it out, tells it from a namesake.
        has_reruns = (suite.counted("tests") or listed[suite]) < listed[suite]
        if entries and ((has_reruns and not entries[-1].outcomes) or _is_teardown_of(entries[-1], case)):
            entries.append(case)
        else:
            tests.append([case])
            latest[suite, _id(case)] = tests[-1]
    return tests


def _is_teardown_of(test: Element, entry: Element) -> bool:
    return "failure" in test.outcomes and "teardown" in entry.outcomes.get("error", {}).get("message", "").lower()


def _id(case: Element) -> str | None:
    name, classname = case.attributes.get("name"), case.attributes.get("classname")
    return f"{classname}::{name}" if classname and name else name


def _tell_apart(rows: Sequence[Record], cases: Sequence[Element]) -> str:
    """Returns the column of ids. Node gives every test one classname, so its names repeat from suite to suite."""
    uses = Counter(row["test"] for row in rows)
    if len(uses) == len(rows):
        return "test"
    for row, case in zip(rows, cases, strict=True):
        suites = [suite.attributes.get("name") for suite in case.suites if suite.tag == "testsuite"]
        is_shared = row["test"] and uses[row["test"]] > 1
        row[_APART] = "::".join(filter(None, [*suites, row["test"]])) if is_shared else row["test"]
    return _APART


def _is_one_class(report: Report) -> bool:
    root = report.suites[0]
    classes = {case.attributes.get("classname", "") for case in report.cases}
    return root.tag == "testsuite" and classes == {root.attributes.get("name")}


def _properties(*elements: Element) -> Record:
    recorded: dict[str, list[str]] = {}
    for element in elements:
        for name, values in element.properties.items():
            if len(elements) > 1 and field_of(name) in _NEW_ON_EACH_ATTEMPT:
                recorded[name] = values[-1:]
            else:
                recorded.setdefault(name, []).extend(values)
    return {name: _one_value(name, values) for name, values in recorded.items()}


def _one_value(name: str, values: list[str]) -> str | list[str]:
    """A name recorded with two values keeps both, except that a leak recorded once is a leak."""
    if field_of(name) == "leak" and "true" in map(str.lower, values):
        return "true"
    return values[0] if len(set(values)) == 1 else values


def _row(entries: Sequence[Element]) -> Record:
    # The last attempt, and not the teardown after it.
    case = next((entry for entry in entries if entry.outcomes), entries[-1])
    gap = _why_unscored(case, was_rerun=case is not entries[0])
    return {
        "test": _id(case),
        "suite": case.suites[-1].attributes.get("name"),
        "classname": case.attributes.get("classname"),
        "name": case.attributes.get("name"),
        "passed": None if gap else not (case.outcomes or case.has_failed_status),
        "time": case.attributes.get("time"),
        "properties": _properties(*entries),
        "message": "\n".join(filter(None, (outcome.get("message") for outcome in case.outcomes.values()))),
        "error": gap,
        "run": disclosures(*map(_properties, case.suites)),
        # As columns, so that suites which disagree about a frozen condition are noticed.
        **known_facts(*map(_properties, case.suites)),
    }


def _why_unscored(case: Element, was_rerun: bool) -> str | None:
    outcomes = case.outcomes
    if "error" in outcomes:
        # An error after a failure is the teardown's, and the failure stands.
        return None if next(iter(outcomes)) == "failure" else "error"
    expected_failure = outcomes.get("skipped", {}).get("type") == "pytest.xfail"
    if ("skipped" in outcomes and not expected_failure) or case.has_status(*_NOT_RUN):
        return "skipped"
    if "failure" in outcomes or expected_failure or case.has_failed_status:
        return None
    # As a pass it would flatter the candidate, and as a failure it would hide a regression from the baseline.
    return _RETRIED if was_rerun or any(tag in outcomes for tag in FLAKY) else None
