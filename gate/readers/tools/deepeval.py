"""DeepEval's test runs."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from gate.base.column_spec import ColumnSpec
from gate.base.measures import Direction
from gate.base.problems import UnreadableError
from gate.readers.table import Table
from gate.readers.tools.deepeval_metrics import Metric, direction, metrics_of, worst_score
from gate.readers.tools.facts import known_facts
from gate.readers.tools.results import ERROR, CheckResult, Record, as_outcome, one_check, shortfall, tool_table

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
_OWN_COLUMNS = "|".join((*_KEPT, "success", "reason"))
_FULL_RUN = "Give .deepeval/.latest_run_full.json, or the file in the results folder."
_MAY_BE_STALE = f"DeepEval's .latest_test_run.json can be left from an earlier run. {_FULL_RUN}"


def read_document(document: Record) -> Table | None:
    if document.keys() == {"testRunLink"}:
        raise UnreadableError("it holds only a link to a DeepEval run", _FULL_RUN)
    run = document.get("testRunData", document)
    if not isinstance(run, dict):
        return None
    found = [run[key] for key in ("testCases", "conversationalTestCases") if isinstance(run.get(key), list)]
    cases = [case for listed in found for case in listed]
    if not found or not ("metricsScores" in run or any(map(_is_graded, cases))):
        return None
    metrics = [list(metrics_of(case)) for case in cases]
    better = {name: direction(found) for name, found in _by_name(metric for own in metrics for metric in own).items()}
    rows = [_row(case, own, better) for case, own in zip(cases, metrics, strict=True)]
    names = [row.get("name") for row in rows]
    named = len(set(names)) == len(names) and all(name and not _POSITION.fullmatch(name) for name in names)
    fields: dict[str, str | ColumnSpec | None] = {
        "ok": "success",
        "id": "name" if named else None,
        "latency": ColumnSpec("completionTime", unit="s"),
        "question": "input",
        "expected": "expectedOutput",
        "answer": "actualOutput",
        "reason": "reason",
        "evidence": "retrievalContext",
    }
    facts = known_facts(
        {"tool": NAME, "dataset": run.get("datasetAlias"), "dataset_version": run.get("datasetVersion")},
        run.get("hyperparameters"),
    )
    declared = (run.get("testPassed") or 0) + (run.get("testFailed") or 0)
    return tool_table(
        rows,
        f"{NAME} test run",
        fields,
        own_columns=_OWN_COLUMNS,
        facts=facts,
        unfinished=shortfall(len(rows), declared),
        grading=[tuple(metric.check for metric in own) for own in metrics],
        directions={f"scores.{name}": end for name, end in better.items() if end},
        notices={"may_be_stale": _MAY_BE_STALE} if "testRunData" in document else {},
    )


def _is_graded(case: object) -> bool:
    return isinstance(case, dict) and any(metrics_of(case))


def _by_name(metrics: Iterable[Metric]) -> dict[str, list[Metric]]:
    named = defaultdict(list)
    for metric in metrics:
        named[metric.check.name].append(metric)
    return named


def _row(case: Record, metrics: Sequence[Metric], better: Mapping[str, Direction | None]) -> Record:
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
        "checks": {name: one_check(found) for name, found in outcomes.items()},
        "scores": {name: worst_score(found, better[name]) for name, found in _by_name(metrics).items()},
        "reason": "\n".join(f"{metric.check.name}: {metric.reason}" for metric in metrics if metric.reason),
    }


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
