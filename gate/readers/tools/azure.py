"""Azure AI Evaluation's results: flat rows of inputs.<column> and outputs.<evaluator>.<key>."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import chain, zip_longest

from gate.base.limits import MAX_NESTING
from gate.base.measures import Direction
from gate.readers.grading import (
    ALL_CHECKS,
    ERROR,
    JUDGE,
    THRESHOLD,
    Check,
    CheckResult,
    Grading,
    all_checks,
    direction_of,
    one_check,
    settings_of,
)
from gate.readers.records import Record, has_value
from gate.readers.table import Table
from gate.readers.tools.adapting import tool_table, users_column

NAME = "Azure AI Evaluation"

_Turn = tuple[CheckResult, object, object]
"""The outcome, score and threshold of one turn of a conversation. A single answer is one turn."""

_EVALUATOR_KEY = re.compile(r"outputs\.([^.]+)\.(.+)")
_PER_TURN = "evaluation_per_turn"
_VERDICT_KEY = re.compile(r"(?:(.+)_)?(?:result|passed)")
_STANDARD_ENDING = (
    r"(?:score|result|passed|label|reason|status|threshold|model|finish_reason|sample_(?:input|output)"
    r"|(?:total|prompt|completion)_tokens|(?:properties|details)(?:\..+)?)"
)
_MEANINGS: dict[str, CheckResult] = {"pass": True, "true": True, "fail": False, "false": False}
_NAN_SCORE = "A NaN or missing score is no verdict, though Azure writes it as a failure."


class _OutputKey:
    """One key of one evaluator.

    For a conversation, its column holds only the last turn's value or the mean, and `per_turn` holds them all.
    """

    def __init__(self, evaluator: str, name: str) -> None:
        self.evaluator, self.name = evaluator, name
        self.column = f"outputs.{evaluator}.{name}"
        self.per_turn = f"outputs.{evaluator}.{_PER_TURN}.{name}"

    def values(self, row: Record) -> list[object]:
        """One for each turn."""
        if isinstance(turns := row.get(self.per_turn), list):
            return turns
        return [row[self.column]] if self.column in row else []


class _EvaluatorVerdict:
    """A `*_result` or `*_passed` key. An evaluator that combines several metrics has one for each."""

    def __init__(self, evaluator: str, name: str, metric: str, columns: set[str]) -> None:
        def present(*names: str) -> list[_OutputKey]:
            keys = (_OutputKey(evaluator, name) for name in names)
            return [key for key in keys if key.column in columns or key.per_turn in columns]

        prefix = f"{metric}_" if metric else ""
        self.evaluator, self.metric, self.key = evaluator, metric, _OutputKey(evaluator, name)
        self._scores = present(f"{prefix}score", metric, f"gpt_{metric}")
        self._threshold = _OutputKey(evaluator, f"{prefix}threshold")
        self._judges = present(f"{prefix}model", f"{prefix}properties.model")
        self.score_columns = tuple(key.column for key in self._scores)
        # Sharing one check among the rows saves a sixth of the time on 20,000 of them.
        self._check = lru_cache(maxsize=64)(self._new_check)

    @property
    def standard_columns(self) -> str:
        metric = re.escape(self.metric)
        names = rf"(?:gpt_)?{metric}|{metric}_{_STANDARD_ENDING}" if metric else _STANDARD_ENDING
        return rf"outputs\.{re.escape(self.evaluator)}\.(?:{_PER_TURN}\.)?(?:{names})"

    def turns(self, row: Record) -> list[_Turn]:
        """Azure writes a NaN score as a failure, though nothing was graded."""
        scores = self._scores[0].values(row) if self._scores else []
        return [
            (ERROR if scores and not has_value(score) else _meaning(result), score, threshold)
            for result, score, threshold in zip_longest(self.key.values(row), scores, self._threshold.values(row))
        ]

    def check(self, row: Record, outcome: CheckResult) -> Check:
        judges = (judge for key in self._judges for judge in key.values(row))
        return self._check(outcome != ERROR, _first(self._threshold.values(row)), _first(judges))

    def last_turn_labels(self, row: Record) -> list[str]:
        """Columns that give the last turn's label, such as "Very low", where other turns have another."""
        labels = (key for key in self._scores if key.per_turn in row and isinstance(row.get(key.column), str))
        return [key.column for key in labels if len(set(map(str, key.values(row)))) > 1]

    def _new_check(self, is_scored: bool, threshold: object, judge: object) -> Check:
        # An evaluator that raised wrote no settings.
        settings = settings_of({THRESHOLD: threshold, JUDGE: judge, "metric": self.metric}) if is_scored else None
        return Check(self.evaluator, settings, (f"checks.{self.evaluator}", self.key.column), self.score_columns)


def owns(row: Record) -> bool:
    return any(key.startswith("inputs.") for key in row) and any(map(_EVALUATOR_KEY.fullmatch, row))


def read_document(document: Record) -> Table | None:
    rows = document.get("rows")
    if isinstance(rows, list) and ("studio_url" in document or (rows and isinstance(rows[0], dict) and owns(rows[0]))):
        return read_rows(rows, "JSON")
    return None


def read_rows(results: Iterable[Record], container: str) -> Table:
    rows = [dict(_flat(row)) for row in results]
    columns = list(dict.fromkeys(chain.from_iterable(rows)))
    keys = [_OutputKey(*match.groups()) for match in map(_EVALUATOR_KEY.fullmatch, columns) if match]
    verdicts = _find_verdicts(keys, rows, set(columns))
    turns = {verdict: list(map(verdict.turns, rows)) for verdict in verdicts}
    grading = [
        _add_checks(row, {verdict: turns[verdict][position] for verdict in verdicts})
        for position, row in enumerate(rows)
    ]
    _add_reasons(rows, keys)
    fields = {
        # An evaluator that only gives scores needs a pass mark from the policy.
        "ok": ALL_CHECKS if {key.evaluator for key in keys} == {verdict.evaluator for verdict in verdicts} else None,
        # A target's own answer, under outputs, comes before one that was among the inputs.
        "answer": users_column(sorted(columns, reverse=True), "answer"),
        "reason": "reason",
    }
    tool_columns = "|".join([ALL_CHECKS, "reason", "line_number", *(verdict.standard_columns for verdict in verdicts)])
    return replace(
        tool_table(rows, f"{NAME} {container}", fields, tool_columns, grading),
        facts={"tool": NAME},
        directions=_directions(turns),
        why_unscored=_NAN_SCORE if any(row[ALL_CHECKS] == ERROR for row in rows) else None,
    )


def _flat(row: Record, prefix: str = "") -> Iterator[tuple[str, object]]:
    """Versions differ in whether an evaluator's nested keys are dotted already."""
    for key, value in row.items():
        if isinstance(value, dict) and (prefix + key).startswith("outputs.") and prefix.count(".") < MAX_NESTING:
            yield from _flat(value, f"{prefix}{key}.")
        else:
            # An evaluator that raised leaves NaN in each of its columns, whatever their type.
            yield prefix + key, value if has_value(value) else None


def _find_verdicts(keys: Iterable[_OutputKey], rows: Sequence[Record], columns: set[str]) -> list[_EvaluatorVerdict]:
    names = dict.fromkeys((key.evaluator, key.name.removeprefix(f"{_PER_TURN}.")) for key in keys)
    return [
        _EvaluatorVerdict(evaluator, name, match[1] or "", columns)
        for evaluator, name in names
        if (match := _VERDICT_KEY.fullmatch(name)) and _holds_verdicts(_OutputKey(evaluator, name), rows)
    ]


def _holds_verdicts(key: _OutputKey, rows: Sequence[Record]) -> bool:
    """A custom evaluator's `search_result`, say, does not. An empty key counts as verdicts that all broke."""
    results = [result for row in rows for result in key.values(row) if has_value(result)]
    return not results or any(_meaning(result) != ERROR for result in results)


def _add_checks(row: Record, turns: Mapping[_EvaluatorVerdict, list[_Turn]]) -> Grading:
    outcomes = {verdict: one_check([turn[0] for turn in turns[verdict]] or [ERROR]) for verdict in turns}
    row["checks"] = {}
    for verdict, outcome in outcomes.items():
        row["checks"][verdict.evaluator] = one_check([outcome, row["checks"].get(verdict.evaluator, True)])
        # A policy may name the evaluator's own column, which must not mislead either.
        row[verdict.key.column] = _as_written(outcome, row.get(verdict.key.column))
        row |= dict.fromkeys(verdict.last_turn_labels(row))
    row[ALL_CHECKS] = all_checks(row["checks"].values())
    return tuple(verdict.check(row, outcome) for verdict, outcome in outcomes.items())


def _as_written(outcome: CheckResult, cell: object) -> str | bool | None:
    if outcome == ERROR:
        return None
    if isinstance(cell, str) and cell.lower() in ("pass", "fail"):
        return "pass" if outcome else "fail"
    return outcome


def _add_reasons(rows: Sequence[Record], keys: Iterable[_OutputKey]) -> None:
    reasons = [key for key in keys if key.name.endswith("reason") and not key.name.endswith("finish_reason")]
    for row in rows:
        row["reason"] = "\n".join(f"{key.evaluator}: {row[key.column]}" for key in reasons if row.get(key.column))


def _directions(turns: Mapping[_EvaluatorVerdict, list[list[_Turn]]]) -> dict[str, Direction]:
    return {
        column: better
        for verdict, turns_by_row in turns.items()
        if (better := direction_of(chain.from_iterable(turns_by_row)))
        for column in verdict.score_columns
    }


def _meaning(result: object) -> CheckResult:
    return _MEANINGS.get(str(result).lower(), ERROR)


def _first(values: Iterable[object]) -> object:
    for value in values:
        if has_value(value) and value != "":
            return str(value) if isinstance(value, list | dict) else value
    return None
