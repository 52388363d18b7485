"""DeepEval's test runs, with all that graded a case: metrics on it, on its trace and on spans, and expectations."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain

from gate.base.column_spec import ColumnSpec
from gate.base.measures import Direction
from gate.base.problems import UnreadableError
from gate.readers.facts import known_facts
from gate.readers.grading import (
    ERROR,
    FLAKY,
    JUDGE,
    THRESHOLD,
    Check,
    CheckResult,
    as_outcome,
    direction_of,
    one_check,
    settings_of,
)
from gate.readers.records import Record, has_value, without
from gate.readers.table import Table
from gate.readers.tools.adapting import Fields, shortfall, tool_table

NAME = "DeepEval"

# Unnamed cases are numbered by DeepEval, or by pytest's parametrize.
_POSITION = re.compile(r"(?:conversational_)?test_case_\d+|.*\[(?:test_case|golden)\d+\]")
_KEPT = (
    "name",
    "input",
    "actualOutput",
    "expectedOutput",
    "context",
    "retrievalContext",
    "completionTime",
    "tokenCost",
    "tags",
)
_TOOL_COLUMNS = "|".join((*_KEPT, "success", "reason"))
_FIELDS: Fields = {
    "ok": "success",
    "id": "name",
    "latency": ColumnSpec("completionTime", unit="s"),
    "question": "input",
    "expected": "expectedOutput",
    "answer": "actualOutput",
    "reason": "reason",
    "evidence": "retrievalContext",
}
_EXPECTATIONS = "Expectations"
_STATUSES: dict[object, CheckResult] = {"pass": True, "fail": False}
_FULL_RUN = "Give .deepeval/.latest_run_full.json, or the file in the results folder."
_MAY_BE_STALE = f"DeepEval's .latest_test_run.json can be left from an earlier run. {_FULL_RUN}"


@dataclass(frozen=True, slots=True)
class _Metric:
    check: Check
    outcome: CheckResult | None
    """None for a metric with no threshold, which only gives a score."""
    score: float | None = None
    threshold: float | None = None
    reason: str | None = None


def read_document(document: Record) -> Table | None:
    if document.keys() == {"testRunLink"}:
        raise UnreadableError("it holds only a link to a DeepEval run", _FULL_RUN)
    run = document.get("testRunData", document)
    if not isinstance(run, dict):
        return None
    lists = [run[key] for key in ("testCases", "conversationalTestCases") if isinstance(run.get(key), list)]
    cases = list(chain.from_iterable(lists))
    if not lists or not ("metricsScores" in run or any(map(_is_graded, cases))):
        return None
    return replace(
        _table(cases),
        facts=known_facts(
            {"tool": NAME, "dataset": run.get("datasetAlias"), "dataset_version": run.get("datasetVersion")},
            run.get("hyperparameters"),
        ),
        unfinished=shortfall(len(cases), (run.get("testPassed") or 0) + (run.get("testFailed") or 0)),
        notices={"may_be_stale": _MAY_BE_STALE} if "testRunData" in document else {},
    )


def _is_graded(case: object) -> bool:
    return isinstance(case, dict) and any(_metrics_of(case))


def _table(cases: Sequence[Record]) -> Table:
    metrics_by_case = [list(_metrics_of(case)) for case in cases]
    # A metric's name does not tell its direction: Bias, Toxicity, Hallucination and Misuse turned between versions.
    better = {
        name: direction_of((metric.outcome, metric.score, metric.threshold) for metric in metrics)
        for name, metrics in _by_name(chain.from_iterable(metrics_by_case)).items()
    }
    rows = [_row(case, metrics, better) for case, metrics in zip(cases, metrics_by_case, strict=True)]
    fields = _FIELDS if _have_names(cases) else without(_FIELDS, "id")
    grading = [tuple(metric.check for metric in metrics) for metrics in metrics_by_case]
    return replace(
        tool_table(rows, f"{NAME} test run", fields, _TOOL_COLUMNS, grading),
        directions={f"scores.{name}": end for name, end in better.items() if end},
    )


def _have_names(cases: Sequence[Record]) -> bool:
    names = [case.get("name") for case in cases]
    return len(set(names)) == len(names) and all(name and not _POSITION.fullmatch(name) for name in names)


def _by_name(metrics: Iterable[_Metric]) -> dict[str, list[_Metric]]:
    named = defaultdict(list)
    for metric in metrics:
        named[metric.check.name].append(metric)
    return named


def _row(case: Record, metrics: Sequence[_Metric], better: Mapping[str, Direction | None]) -> Record:
    outcomes: defaultdict[str, list[CheckResult]] = defaultdict(list)
    counted: list[CheckResult] = []
    for metric in metrics:
        if metric.outcome is not None:
            outcomes[metric.check.name].append(metric.outcome)
            if metric.check.counted:
                counted.append(metric.outcome)
    # DeepEval counts a metric's error as a failure, and a case on which no metric counts as a pass.
    is_scored = counted and ERROR not in counted
    return {
        **_conversation(case),
        **{key: case[key] for key in _KEPT if key in case},
        "metadata": case.get("metadata") or case.get("additionalMetadata") or {},
        "success": one_check([as_outcome(case.get("success")), *counted]) if is_scored else ERROR,
        "checks": {name: one_check(namesakes) for name, namesakes in outcomes.items()},
        "scores": {name: _worst_score(namesakes, better[name]) for name, namesakes in _by_name(metrics).items()},
        "reason": "\n".join(f"{metric.check.name}: {metric.reason}" for metric in metrics if metric.reason),
    }


def _worst_score(metrics: Sequence[_Metric], better: Direction | None) -> float | None:
    """One metric may grade several spans of a case."""
    scores = {metric.score for metric in metrics if metric.score is not None and has_value(metric.score)}
    if not scores or (len(scores) > 1 and better is None) or any(metric.outcome == ERROR for metric in metrics):
        return None
    return max(scores) if better == "lower" else min(scores)


def _conversation(case: Record) -> Record:
    """A simulated user words each run differently, so the scenario, where there is one, is the question."""
    turns = case.get("turns") or case.get("testCases") or ()
    if not turns:
        return {}

    def said_by(role: str, old_key: str) -> str:
        said = (turn.get("content") if turn.get("role") == role else turn.get(old_key) for turn in turns)
        return "\n".join(filter(None, said))

    return {
        "input": case.get("scenario") or said_by("user", "input"),
        "actualOutput": said_by("assistant", "actualOutput"),
        "expectedOutput": case.get("expectedOutcome"),
    }


def _metrics_of(case: Record) -> Iterator[_Metric]:
    trace = case.get("trace") or {}
    # A classifier is a check only where a label was expected of it.
    labels = [entry for entry in case.get("classifications") or () if "success" in entry or entry.get("error")]
    # Before 1.0 the key was `metricsMetadata`.
    on_case = [*(case.get("metricsData") or case.get("metricsMetadata") or ()), *labels]
    yield from map(_metric, on_case)
    # The trace's metrics are mostly listed on the case too.
    yield from (_metric(entry) for entry in trace.get("metricsData") or () if entry not in on_case)
    yield from _span_metrics(trace)
    if expectations := case.get("expectationsData"):
        yield from _expectations(expectations)


def _span_metrics(trace: Record) -> Iterator[_Metric]:
    for span in (span for key, spans in trace.items() if key.endswith("Spans") for span in spans or ()):
        yield from (_metric(entry, span.get("name")) for entry in span.get("metricsData") or ())


def _metric(entry: Record, span: str | None = None) -> _Metric:
    name, success, threshold = entry.get("name") or entry["metric"], entry.get("success"), entry.get("threshold")
    outcome: CheckResult | None = ERROR if entry.get("error") else as_outcome(success)
    if success is None and threshold is None and not entry.get("error"):
        outcome = None
    settings = {
        THRESHOLD: threshold,
        FLAKY: entry.get("flaky"),
        JUDGE: entry.get("evaluationModel"),
        "strict mode": entry.get("strictMode"),
        "expected label": entry.get("expectedLabel"),
        "criteria": _criteria(entry.get("verboseLogs") or "") if "GEval" in name else None,
        "span": span,
    }
    check = _check(name, settings, counted=outcome is not None and not entry.get("flaky"))
    return _Metric(
        check=check,
        outcome=outcome,
        score=entry.get("score"),
        threshold=threshold,
        reason=entry.get("error") or entry.get("reason"),
    )


def _criteria(logs: str) -> list[str]:
    """G-Eval's definition is only in its logs. Given criteria, the judge writes the steps anew on each run."""
    parts = re.split(r"^(Criteria|Evaluation Steps|Rubric|Score|Reason):", logs, flags=re.MULTILINE)
    sections = {title: text.strip() for title, text in zip(parts[1::2], parts[2::2], strict=True)}
    given = {title: text for title, text in sections.items() if text != "None"}
    return list(filter(None, [given.get("Criteria") or given.get("Evaluation Steps"), given.get("Rubric")]))


def _expectations(entry: Record) -> Iterator[_Metric]:
    """Each condition is a part of one check, so that a dropped condition is noticed and an added one is allowed."""
    judge = {JUDGE: entry.get("evaluationModel")}
    verdicts = entry.get("verdicts") or ()
    outcomes = [_STATUSES.get(verdict.get("status"), ERROR) for verdict in verdicts]
    for verdict, outcome in zip(verdicts, outcomes, strict=True):
        condition = {"condition": [verdict.get("kind"), verdict.get("condition")]}
        yield _Metric(
            _check(_EXPECTATIONS, judge | condition), outcome, entry.get("score"), reason=verdict.get("reason")
        )
    overall = ERROR if entry.get("error") or ERROR in outcomes else as_outcome(entry.get("success"))
    yield _Metric(_check(_EXPECTATIONS, judge), overall, entry.get("score"), reason=entry.get("error"))


def _check(name: str, settings: Record, counted: bool = True) -> Check:
    return Check(name, settings_of(settings), (f"checks.{name}",), (f"scores.{name}",), counted)
