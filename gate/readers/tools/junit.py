"""JUnit XML, as pytest and most other test runners write it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import pyarrow as pa

from gate.base.column_spec import ColumnSpec
from gate.base.names import field_of
from gate.base.problems import UnreadableError
from gate.readers.facts import known_facts
from gate.readers.records import Record
from gate.readers.table import ONE_CLASS, Table, check_size
from gate.readers.tools.adapting import Fields, disclosures, tool_table, users_column
from gate.readers.xml_text import Attributes, walk

_FORMAT = "JUnit XML"
# Surefire's failed attempts at a test that passed in the end.
_FLAKY = ("flakyFailure", "flakyError")
_OUTCOMES = ("failure", "error", "skipped", *_FLAKY)
_NOT_RUN = ("notrun", "disabled", "skipped", "suppressed", "error")
# The column of ids where two tests share a name, so that their suites must tell them apart.
_APART = "suite_test"
_RETRIED = "passed on a rerun"
_NEW_ON_EACH_ATTEMPT = ("latency", "answer", "reason", "evidence")
_TOOL_COLUMNS = r"test|suite_test|suite|classname|name|passed|time|message|error"
_READ_ALONE = "This report holds one test class. Surefire and Gradle write a file for each: give their whole folder."


@dataclass(eq=False)
class _Element:
    """A suite or a test case."""

    tag: str
    attributes: Attributes
    suites: tuple["_Element", ...]
    properties: dict[str, list[str]] = field(default_factory=dict)
    outcomes: dict[str, Attributes] = field(default_factory=dict)
    faults: int = 0
    """Its failure and error elements, of which a case with subtests has several."""

    def counted(self, what: str) -> int | None:
        number = self.attributes.get(what, "")
        return int(number) if number.isdecimal() and len(number) < 20 else None

    def has_status(self, *statuses: str) -> bool:
        return any(self.attributes.get(key, "").lower() in statuses for key in ("status", "result"))

    @property
    def has_failed_status(self) -> bool:
        return self.has_status("fail", "failed", "failure")


@dataclass
class _Report:
    """The suites and test cases as the XML lists them, gathered while it is walked."""

    cases: list[_Element] = field(default_factory=list)
    suites: list[_Element] = field(default_factory=list)
    open: list[_Element] = field(default_factory=list)
    """For each open XML element, the innermost suite or case."""
    property_values: list[str] = field(default_factory=list)

    def on_element(self, path: list[str], attributes: Attributes) -> None:
        tag = path[-1]
        if path[0] not in ("testsuites", "testsuite"):
            raise UnreadableError(
                f"it is XML (<{tag[:40]}>), but no JUnit report", "Export the results as CSV or JSON."
            )
        del self.open[len(path) - 1 :]
        if tag in ("testsuites", "testsuite", "testcase"):
            self.open.append(_Element(tag, attributes, tuple(self.open)))
            (self.cases if tag == "testcase" else self.suites).append(self.open[-1])
        else:
            self.open.append(self.open[-1])
        if tag == "property":
            self.property_values = self.open[-1].properties.setdefault(attributes.get("name", ""), [])
            self.property_values.append(attributes.get("value", ""))
        elif tag in _OUTCOMES:
            self.open[-1].outcomes.setdefault(tag, attributes)
            if tag != "skipped":
                self.open[-1].faults += 1

    def on_text(self, path: list[str], text: str) -> None:
        if path[-1] == "property":
            self.property_values[-1] += text

    def unfinished(self) -> str | None:
        """Why it is not a whole run. The count of `tests` is no sign, since it may include unlisted subtests."""
        if any(suite.faults for suite in self.suites):
            return "a test suite failed outside its tests"
        listed: Counter[_Element] = Counter()
        for case in self.cases:
            if case.faults or case.has_failed_status or case.has_status("error"):
                listed.update(dict.fromkeys(case.suites, case.faults or 1))
        for suite in self.suites:
            counted = (suite.counted("failures") or 0) + (suite.counted("errors") or 0)
            if listed[suite] < counted:
                return f"it lists {listed[suite]:,} of the {counted:,} failures and errors that its own totals count"
        return None


def read(data: bytes) -> Table:
    check_size(data.count(b"testcase") - data.count(b"/testcase"), 1)
    report = _Report()
    walk(data, report.on_element, report.on_text)
    recorded = dict.fromkeys(name for case in report.cases for name in case.properties)
    tests = _tests(report.cases)
    rows = [_row(entries) for entries in tests]
    fields: Fields = {
        "id": "test" if users_column(recorded, "trial") else _tell_apart(rows, [entries[0] for entries in tests]),
        "ok": "passed",
        # A recorded latency comes first, since the test's own time includes its fixtures.
        "latency": None if users_column(recorded, "latency") else ColumnSpec("time", unit="s"),
        "reason": None if users_column(recorded, "reason") else "message",
    }
    times = {suite.attributes.get("timestamp") for suite in report.suites}
    retried = any(row["error"] == _RETRIED for row in rows)
    return replace(
        tool_table(rows, _FORMAT, fields, _TOOL_COLUMNS),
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


def _tests(cases: Sequence[_Element]) -> list[list[_Element]]:
    """The entries of each test. pytest adds one for each failed attempt, and one for a failed test's teardown."""
    listed = Counter(case.suites[-1] for case in cases)
    tests: list[list[_Element]] = []
    latest: dict[tuple[_Element, str | None], list[_Element]] = {}
    for case in cases:
        suite = case.suites[-1]
        entries = latest.get((suite, _id(case)))
        # A failed attempt is written like a second, passing test of the same name. What gives it away is that the
        # suite's count leaves it out.
        has_reruns = (suite.counted("tests") or listed[suite]) < listed[suite]
        if entries and ((has_reruns and not entries[-1].outcomes) or _is_teardown_of(entries[-1], case)):
            entries.append(case)
        else:
            tests.append([case])
            latest[suite, _id(case)] = tests[-1]
    return tests


def _is_teardown_of(test: _Element, entry: _Element) -> bool:
    return "failure" in test.outcomes and "teardown" in entry.outcomes.get("error", {}).get("message", "").lower()


def _id(case: _Element) -> str | None:
    name, classname = case.attributes.get("name"), case.attributes.get("classname")
    return f"{classname}::{name}" if classname and name else name


def _tell_apart(rows: Sequence[Record], cases: Sequence[_Element]) -> str:
    """Returns the column of ids. Node gives every test one classname, so its names repeat from suite to suite."""
    uses = Counter(row["test"] for row in rows)
    if len(uses) == len(rows):
        return "test"
    for row, case in zip(rows, cases, strict=True):
        suites = [suite.attributes.get("name") for suite in case.suites if suite.tag == "testsuite"]
        is_shared = row["test"] and uses[row["test"]] > 1
        row[_APART] = "::".join(filter(None, [*suites, row["test"]])) if is_shared else row["test"]
    return _APART


def _is_one_class(report: _Report) -> bool:
    root = report.suites[0]
    classes = {case.attributes.get("classname", "") for case in report.cases}
    return root.tag == "testsuite" and classes == {root.attributes.get("name")}


def _properties(*elements: _Element) -> Record:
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


def _row(entries: Sequence[_Element]) -> Record:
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


def _why_unscored(case: _Element, was_rerun: bool) -> str | None:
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
    return _RETRIED if was_rerun or any(tag in outcomes for tag in _FLAKY) else None
