"""One Azure evaluator's keys in a row: its verdict over all turns, its settings, and which keys are standard."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import zip_longest

from gate.readers.grading import JUDGE, THRESHOLD, Check, settings_of
from gate.readers.tools.results import ERROR, CheckResult, Record, has_value

Turn = tuple[CheckResult, object, object]
"""Its outcome, score and threshold. A single answer is one turn."""

_PER_TURN = "evaluation_per_turn"
_VERDICT_KEY = re.compile(r"(?:(.+)_)?(?:result|passed)")
_STANDARD_ENDING = (
    r"(?:score|result|passed|label|reason|status|threshold|model|finish_reason|sample_(?:input|output)"
    r"|(?:total|prompt|completion)_tokens|(?:properties|details)(?:\..+)?)"
)
_MEANINGS: dict[str, CheckResult] = {"pass": True, "true": True, "fail": False, "false": False}


class OutputKey:
    """For a conversation, a key's own column holds only the last turn's value, or the mean of the turns'."""

    def __init__(self, evaluator: str, name: str) -> None:
        self.column = f"outputs.{evaluator}.{name}"
        self.per_turn = f"outputs.{evaluator}.{_PER_TURN}.{name}"

    def values(self, row: Record) -> list[object]:
        """One for each turn."""
        if isinstance(turns := row.get(self.per_turn), list):
            return turns
        return [row[self.column]] if self.column in row else []


class EvaluatorVerdict:
    """A `*_result` or `*_passed` key. An evaluator that combines several metrics has one for each."""

    def __init__(self, evaluator: str, name: str, metric: str, columns: set[str]) -> None:
        def present(*names: str) -> list[OutputKey]:
            keys = (OutputKey(evaluator, name) for name in names)
            return [key for key in keys if key.column in columns or key.per_turn in columns]

        prefix = f"{metric}_" if metric else ""
        self.evaluator, self.metric, self.key = evaluator, metric, OutputKey(evaluator, name)
        self._scores = present(f"{prefix}score", metric, f"gpt_{metric}")
        self._threshold = OutputKey(evaluator, f"{prefix}threshold")
        self._judges = present(f"{prefix}model", f"{prefix}properties.model")
        self.score_columns = tuple(key.column for key in self._scores)
        self._check = lru_cache(maxsize=64)(self._new_check)

    @property
    def standard_columns(self) -> str:
        metric = re.escape(self.metric)
        names = rf"(?:gpt_)?{metric}|{metric}_{_STANDARD_ENDING}" if metric else _STANDARD_ENDING
        return rf"outputs\.{re.escape(self.evaluator)}\.(?:{_PER_TURN}\.)?(?:{names})"

    def turns(self, row: Record) -> list[Turn]:
        """A NaN score is written as a failure, and is none."""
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


def find_verdicts(keys: Iterable[tuple[str, str]], rows: Sequence[Record], columns: set[str]) -> list[EvaluatorVerdict]:
    """From each evaluator's name and key."""
    names = dict.fromkeys((evaluator, name.removeprefix(f"{_PER_TURN}.")) for evaluator, name in keys)
    return [
        EvaluatorVerdict(evaluator, name, match[1] or "", columns)
        for evaluator, name in names
        if (match := _VERDICT_KEY.fullmatch(name)) and _holds_verdicts(OutputKey(evaluator, name), rows)
    ]


def _holds_verdicts(key: OutputKey, rows: Sequence[Record]) -> bool:
    """Not a custom evaluator's `search_result`, say. A key with nothing in it holds verdicts that all broke."""
    results = [result for row in rows for result in key.values(row) if has_value(result)]
    return not results or any(_meaning(result) != ERROR for result in results)


def _meaning(result: object) -> CheckResult:
    return _MEANINGS.get(str(result).lower(), ERROR)


def _first(values: Iterable[object]) -> object:
    for value in values:
        if has_value(value) and value != "":
            return str(value) if isinstance(value, list | dict) else value
    return None
