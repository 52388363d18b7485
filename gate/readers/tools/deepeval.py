"""DeepEval's test runs."""

import re
from collections import defaultdict

from gate.column_spec import ColumnSpec
from gate.readers.table import Table
from gate.readers.tools.facts import known_facts
from gate.readers.tools.results import ERROR, Outcome, Record, as_outcome, one_check, shortfall, tool_table

NAME = "DeepEval"

# Unnamed cases are numbered by DeepEval, or by pytest's parametrize.
_POSITION = re.compile(r"(?:conversational_)?test_case_\d+|.*\[(?:test_case|golden)\d+\]")
_KEPT = ("name", "input", "actualOutput", "expectedOutput", "context", "retrievalContext", "completionTime", "tags")


def read_document(document: Record) -> Table | None:
    run = document.get("testRunData", document)
    if not isinstance(run, dict):
        return None
    found = [run[key] for key in ("testCases", "conversationalTestCases") if isinstance(run.get(key), list)]
    cases = [case for listed in found for case in listed]
    if not found or not ("metricsScores" in run or any(isinstance(case, dict) and _metrics(case) for case in cases)):
        return None
    rows = [_row(case) for case in cases]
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
    judges = {metric.get("evaluationModel") for case in cases for metric in _metrics(case)}
    facts = known_facts(
        {"tool": NAME, "dataset": run.get("datasetAlias"), "dataset_version": run.get("datasetVersion")},
        {"judge_version": ", ".join(sorted(filter(None, judges)))},
        run.get("hyperparameters"),
    )
    declared = (run.get("testPassed") or 0) + (run.get("testFailed") or 0)
    return tool_table(rows, f"{NAME} test run", fields, facts, shortfall(len(rows), declared))


def _metrics(case: Record) -> list[Record]:
    """Before 1.0 they were `metricsMetadata`. A classifier is a check where a label was expected of it."""
    labels = [found for found in case.get("classifications") or () if "success" in found or found.get("error")]
    return [*(case.get("metricsData") or case.get("metricsMetadata") or ()), *labels]


def _row(case: Record) -> Record:
    outcomes: defaultdict[str, list[Outcome]] = defaultdict(list)
    scores, reasons = {}, []
    for metric in _metrics(case):
        name = metric.get("name") or metric["metric"]
        outcomes[name].append(ERROR if metric.get("error") else as_outcome(metric.get("success")))
        scores[name] = metric.get("score")
        if reason := metric.get("error") or metric.get("reason"):
            reasons.append(f"{name}: {reason}")
    errored = any(metric.get("error") for metric in _metrics(case))
    return {
        **_conversation(case),
        **{key: case[key] for key in _KEPT if key in case},
        "metadata": case.get("metadata") or case.get("additionalMetadata") or {},
        # DeepEval counts a metric's error as a failure, and a case whose metrics were all skipped as a pass.
        "success": ERROR if errored or not outcomes else as_outcome(case.get("success")),
        "checks": {name: one_check(found) for name, found in outcomes.items()},
        "scores": scores,
        "reason": "\n".join(reasons),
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
