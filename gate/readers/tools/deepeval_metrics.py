"""Everything that graded a DeepEval test case: metrics on it, on its trace and on spans, and its expectations."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from gate.base.measures import Direction
from gate.readers.grading import FLAKY, JUDGE, THRESHOLD, Check, direction_of, settings_of
from gate.readers.tools.results import ERROR, CheckResult, Record, as_outcome, has_value

EXPECTATIONS = "Expectations"

_STATUSES: dict[object, CheckResult] = {"pass": True, "fail": False}


@dataclass(frozen=True, slots=True)
class Metric:
    check: Check
    outcome: CheckResult | None
    """None for a metric with no threshold, which only gives a score."""
    score: float | None = None
    threshold: float | None = None
    reason: str | None = None


def metrics_of(case: Record) -> Iterator[Metric]:
    trace = case.get("trace") or {}
    # Before 1.0 they were `metricsMetadata`. A classifier is a check where a label was expected of it.
    labels = [found for found in case.get("classifications") or () if "success" in found or found.get("error")]
    own = [*(case.get("metricsData") or case.get("metricsMetadata") or ()), *labels]
    # The trace's metrics are mostly listed on the case too.
    yield from map(_metric, [*own, *(found for found in trace.get("metricsData") or () if found not in own)])
    for span in (span for key, spans in trace.items() if key.endswith("Spans") for span in spans or ()):
        yield from (_metric(found, span.get("name")) for found in span.get("metricsData") or ())
    if case.get("expectationsData"):
        yield from _expectations(case["expectationsData"])


def direction(metrics: Sequence[Metric]) -> Direction | None:
    """No name tells: Bias, Toxicity, Hallucination and Misuse turned round between versions."""
    return direction_of((metric.outcome, metric.score, metric.threshold) for metric in metrics)


def worst_score(metrics: Sequence[Metric], better: Direction | None) -> float | None:
    """One metric may grade several spans of a case."""
    scores = {metric.score for metric in metrics if metric.score is not None and has_value(metric.score)}
    if not scores or (len(scores) > 1 and better is None) or any(metric.outcome == ERROR for metric in metrics):
        return None
    return max(scores) if better == "lower" else min(scores)


def _metric(found: Record, span: str | None = None) -> Metric:
    name, success, threshold = found.get("name") or found["metric"], found.get("success"), found.get("threshold")
    outcome: CheckResult | None = ERROR if found.get("error") else as_outcome(success)
    if success is None and threshold is None and not found.get("error"):
        outcome = None
    settings = {
        THRESHOLD: threshold,
        FLAKY: found.get("flaky"),
        JUDGE: found.get("evaluationModel"),
        "strict mode": found.get("strictMode"),
        "expected label": found.get("expectedLabel"),
        "criteria": _criteria(found.get("verboseLogs") or "") if "GEval" in name else None,
        "span": span,
    }
    check = _check(name, settings, counted=outcome is not None and not found.get("flaky"))
    return Metric(
        check=check,
        outcome=outcome,
        score=found.get("score"),
        threshold=threshold,
        reason=found.get("error") or found.get("reason"),
    )


def _criteria(logs: str) -> list[str]:
    """G-Eval's definition is only in its logs. Given criteria, the judge writes the steps anew on each run."""
    parts = re.split(r"^(Criteria|Evaluation Steps|Rubric|Score|Reason):", logs, flags=re.MULTILINE)
    sections = {title: text.strip() for title, text in zip(parts[1::2], parts[2::2], strict=True)}
    given = {title: text for title, text in sections.items() if text != "None"}
    return list(filter(None, [given.get("Criteria") or given.get("Evaluation Steps"), given.get("Rubric")]))


def _expectations(found: Record) -> Iterator[Metric]:
    """Each condition is a part of one check, so that a dropped condition is noticed and an added one is allowed."""
    judge = {JUDGE: found.get("evaluationModel")}
    verdicts = found.get("verdicts") or ()
    outcomes = [_STATUSES.get(verdict.get("status"), ERROR) for verdict in verdicts]
    for verdict, outcome in zip(verdicts, outcomes, strict=True):
        condition = {"condition": [verdict.get("kind"), verdict.get("condition")]}
        yield Metric(_check(EXPECTATIONS, judge | condition), outcome, found.get("score"), reason=verdict.get("reason"))
    overall = ERROR if found.get("error") or ERROR in outcomes else as_outcome(found.get("success"))
    yield Metric(_check(EXPECTATIONS, judge), overall, found.get("score"), reason=found.get("error"))


def _check(name: str, settings: Record, counted: bool = True) -> Check:
    return Check(name, settings_of(settings), (f"checks.{name}",), (f"scores.{name}",), counted)
