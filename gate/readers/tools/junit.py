"""JUnit XML, as pytest and most other test runners write it."""

from dataclasses import dataclass, field

from gate.column_spec import ColumnSpec
from gate.names import field_of
from gate.problems import UnreadableError
from gate.readers.table import Table, check_size
from gate.readers.tools.facts import known_facts
from gate.readers.tools.results import Record, tool_table, users_column
from gate.readers.xml_text import Attributes, walk

_NOT_RUN = ("notrun", "disabled", "skipped", "suppressed", "error")
_FAILED = ("fail", "failed", "failure")


@dataclass
class _Element:
    """A suite or a test case."""

    attributes: Attributes
    suites: tuple["_Element", ...]
    properties: dict[str, list[str]] = field(default_factory=dict)
    outcomes: dict[str, Attributes] = field(default_factory=dict)


@dataclass
class _Report:
    cases: list[_Element] = field(default_factory=list)
    open: list[_Element] = field(default_factory=list)
    """For each open XML element, the innermost suite or case."""
    property_values: list[str] = field(default_factory=list)
    suite_failed: bool = False

    def on_element(self, path: list[str], attributes: Attributes) -> None:
        tag = path[-1]
        if path[0] not in ("testsuites", "testsuite"):
            raise UnreadableError(
                f"it is XML (<{tag[:40]}>), but no JUnit report", "Export the results as CSV or JSON."
            )
        del self.open[len(path) - 1 :]
        if tag in ("testsuites", "testsuite", "testcase"):
            self.open.append(_Element(attributes, tuple(self.open)))
        else:
            self.open.append(self.open[-1])
        if tag == "testcase":
            self.cases.append(self.open[-1])
        elif tag == "property":
            self.property_values = self.open[-1].properties.setdefault(attributes.get("name", ""), [])
            self.property_values.append(attributes.get("value", ""))
        elif tag in ("failure", "error", "skipped"):
            self.open[-1].outcomes.setdefault(tag, attributes)
            self.suite_failed |= "testcase" not in path and tag != "skipped"

    def on_text(self, path: list[str], text: str) -> None:
        if path[-1] == "property":
            self.property_values[-1] += text


def read(data: bytes) -> Table:
    check_size(data.count(b"testcase") - data.count(b"/testcase"), 1)
    report = _Report()
    walk(data, report.on_element, report.on_text)
    rows = [_row(case) for case in report.cases]
    recorded = dict.fromkeys(name for row in rows for name in row["properties"])
    fields: dict[str, str | ColumnSpec | None] = {
        "id": "test",
        "ok": "passed",
        # The test's own time includes its fixtures.
        "latency": None if users_column(recorded, "latency") else ColumnSpec("time", unit="s"),
        "reason": None if users_column(recorded, "reason") else "message",
    }
    times = {suite.attributes.get("timestamp") for case in report.cases for suite in case.suites}
    facts = known_facts({"timestamp": min(filter(None, times), default=None)})
    unfinished = "a test suite failed outside its tests" if report.suite_failed else None
    return tool_table(rows, "JUnit XML", fields, facts, unfinished)


def _properties(element: _Element) -> Record:
    return {name: _one_value(name, values) for name, values in element.properties.items()}


def _one_value(name: str, values: list[str]) -> str | list[str]:
    """A name recorded with two values keeps both, except that a leak recorded once is a leak."""
    if field_of(name) == "leak" and "true" in map(str.lower, values):
        return "true"
    return values[0] if len(set(values)) == 1 else values


def _row(case: _Element) -> Record:
    attributes, outcomes = case.attributes, case.outcomes
    statuses = {attributes.get(key, "").lower() for key in ("status", "result")}
    expected_failure = outcomes.get("skipped", {}).get("type") == "pytest.xfail"
    not_run = "error" in outcomes or ("skipped" in outcomes and not expected_failure) or statuses & set(_NOT_RUN)
    name, classname = attributes.get("name"), attributes.get("classname")
    return {
        "test": f"{classname}::{name}" if classname and name else name,
        "suite": case.suites[-1].attributes.get("name"),
        "classname": classname,
        "name": name,
        "passed": None if not_run else not (outcomes or statuses & set(_FAILED)),
        "time": attributes.get("time"),
        "properties": _properties(case),
        "message": "\n".join(filter(None, (outcome.get("message") for outcome in outcomes.values()))),
        "error": ("error" if "error" in outcomes else "skipped") if not_run else None,
        # As columns, so that suites which disagree about a frozen condition are noticed.
        **known_facts(*map(_properties, case.suites)),
    }
