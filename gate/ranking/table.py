"""A ranking as a table that a reader can sort."""

from collections.abc import Sequence

from gate.base.display import abridge, abridge_all
from gate.base.measures import Measure
from gate.present import sortable
from gate.present.banner import SIGNS
from gate.present.sortable import Numbers, SortableTable
from gate.ranking import words
from gate.ranking.outcome import Outcome, Result
from gate.ranking.ranking import Ranking

_MOST_MEASURES = 16


def runs_table(ranking: Ranking, quality: Measure | None) -> SortableTable:
    runs, by = ranking.candidates, ranking.by
    table: SortableTable = {
        "Run": abridge_all([own.name for own in runs], 44),
        "Verdict": [f"{SIGNS[own.verdict]} {own.verdict.upper()}" for own in runs],
    }
    if by:
        table |= _level(runs, by) | _change(runs, by)
        table["Against the top run"] = [words.against_best(ranking, own) for own in runs]
        table["Regressed"] = Numbers([own.regressions for own in runs])
        table["Fixed"] = Numbers([own.fixes for own in runs])
    worst = [own.worst_group if own else None for own in _results(runs, quality)] if quality else []
    if any(worst):
        table["Worst group"] = [abridge(name or "", 24) for name in worst]
    for price in ranking.prices:
        table |= _level(runs, price)
    for measure in [own for own in ranking.measures if own != by][:_MOST_MEASURES]:
        table |= _change(runs, measure, words.title(measure))
    return table


def _results(runs: Sequence[Outcome], measure: Measure) -> list[Result | None]:
    return [own.measures.get(measure.name) for own in runs]


def _level(runs: Sequence[Outcome], measure: Measure) -> SortableTable:
    # A bare name could be that of another column, such as Verdict.
    label = f"Mean {measure.name}" if words.title(measure) == measure.name else words.title(measure)
    return {label: sortable.means(measure, [own.candidate if own else None for own in _results(runs, measure)])}


def _change(runs: Sequence[Outcome], measure: Measure, prefix: str = "") -> SortableTable:
    results = _results(runs, measure)
    columns = {"change": sortable.changes(measure, [own.change if own else None for own in results])}
    if any(intervals := [own.interval if own else None for own in results]):
        columns["likely from"], columns["likely to"] = sortable.likely_range(measure, intervals)
    return {f"{prefix}: {name}" if prefix else name.capitalize(): own for name, own in columns.items()}
