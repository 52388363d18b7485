"""The suites and test cases of a JUnit XML report, as it lists them."""

from collections import Counter
from dataclasses import dataclass, field

from gate.base.problems import UnreadableError
from gate.readers.xml_text import Attributes, walk

FLAKY = ("flakyFailure", "flakyError")
"""Surefire's failed attempts at a test that passed in the end."""

_OUTCOMES = ("failure", "error", "skipped", *FLAKY)


@dataclass(eq=False)
class Element:
    """A suite or a test case."""

    tag: str
    attributes: Attributes
    suites: tuple["Element", ...]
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
class Report:
    cases: list[Element] = field(default_factory=list)
    suites: list[Element] = field(default_factory=list)
    open: list[Element] = field(default_factory=list)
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
            self.open.append(Element(tag, attributes, tuple(self.open)))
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
        """`tests` is not compared, since it may count subtests that are not listed."""
        if any(suite.faults for suite in self.suites):
            return "a test suite failed outside its tests"
        listed: Counter[Element] = Counter()
        for case in self.cases:
            if case.faults or case.has_failed_status or case.has_status("error"):
                listed.update(dict.fromkeys(case.suites, case.faults or 1))
        for suite in self.suites:
            counted = (suite.counted("failures") or 0) + (suite.counted("errors") or 0)
            if listed[suite] < counted:
                return f"it lists {listed[suite]:,} of the {counted:,} failures and errors that its own totals count"
        return None


def parse(data: bytes) -> Report:
    report = Report()
    walk(data, report.on_element, report.on_text)
    return report
