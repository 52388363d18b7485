"""Scores and costs in words, as pages and reports give them."""

from collections.abc import Iterable, Sequence

from gate.base.display import abridge, abridge_all, amounts, change_of, p_value, shorten, span
from gate.base.measures import Measure, Settled
from gate.judge.decision import Decision
from gate.measure.figures import Figures
from gate.measure.means import Slice
from gate.measure.summaries import Summary
from gate.present import sortable, uncertainty_words
from gate.present.sortable import Numbers, SortableTable
from gate.present.tables import TextTable

_RULE_WORDS = {"block": "✕ blocks", "pass": "✓ passes", "not_measured": "? not measured"}
_UNJUDGED: dict[Settled, str] = {"a test": "by a test", "ignore": "ignored"}


def reading(summary: Summary) -> str:
    """Whether its change could be noise."""
    return uncertainty_words.reading(summary.measure, summary.change, summary.estimate)


def change(summary: Summary) -> str:
    """A cost's also as a multiple."""
    text = change_of(summary.measure, summary.change)
    return f"{text} ({multiple:.3g}x)" if (multiple := _multiple(summary)) else text


def _multiple(summary: Summary) -> float | None:
    """Of a cost that has at least doubled."""
    is_far = summary.measure.is_price and summary.base > 0 and summary.candidate >= 2 * summary.base
    return float(f"{float(summary.candidate / summary.base):.3g}") if is_far else None


def measures_table(summaries: Iterable[Summary], *, in_full: bool = False) -> TextTable:
    rows = list(summaries)
    means = [amounts(row.measure, row.base, row.candidate) for row in rows]
    table = {
        "Measure": abridge_all([row.measure.name for row in rows], 60),
        "Baseline": [before for before, _ in means],
        "Candidate": [after for _, after in means],
        "Change": list(map(change, rows)),
        "Is it noise?": list(map(reading, rows)),
        "Judged": ["yes" if row.judged else _UNJUDGED.get(row.measure.settled_by, "no") for row in rows],
    }
    if not in_full:
        return table
    return table | {
        "Likely range": [f"{span(row.measure, row.low, row.high)} ({p_value(row.p)})" for row in rows],
        "Questions": [f"{row.questions:,}" for row in rows],
    }


def review_table(decision: Decision) -> tuple[list[Summary], SortableTable]:
    """Those that block come first. A change that could be chance still says which way it went."""
    statuses = {rule.rule.measure: rule.status for rule in decision.rules}
    rows = sorted(decision.measures.values(), key=lambda row: statuses.get(row.measure) != "block")
    texts = measures_table(rows)
    units = [" (%)" if row.measure.unit == "rate" else "" for row in rows]
    table: SortableTable = {
        "Measure": [name + unit for name, unit in zip(texts["Measure"], units, strict=True)],
        "Baseline": sortable.unlike(texts["Baseline"]),
        "Candidate": sortable.unlike(texts["Candidate"]),
        "Change": sortable.unlike([change_of(row.measure, row.change) for row in rows], "+"),
    }
    if any(multiples := list(map(_multiple, rows))):
        table["Ratio"] = Numbers(multiples, "%gx")
    table["Is it noise?"] = [
        f"{uncertainty_words.direction(row.measure, row.change)}, could be chance"
        if row.change and row.estimate.standing == "chance"
        else reading(row)
        for row in rows
    ]
    return rows, table | {"Rule": [_rule(row.measure, statuses.get(row.measure), decision) for row in rows]}


def _rule(measure: Measure, status: str | None, decision: Decision) -> str:
    if any(change.measure == measure for own in decision.open_changes for change in own.changes):
        return "? stops a pass"
    return _RULE_WORDS[status] if status else _UNJUDGED.get(measure.settled_by, "not judged")


def worse_in_groups(figures: Figures) -> list[tuple[Measure, Slice]]:
    """Each judged measure's groups that got worse, by the share of their baseline that they lost."""
    found = [
        (measure, group)
        for measure in figures.paired.measures
        if measure.table
        for group in figures.means(measure).groups
        if measure.worsening(group.change) > 0
    ]
    return sorted(found, key=lambda item: -abs(item[1].change) / max(abs(item[1].base), abs(item[1].candidate)))


def worse_table(found: Sequence[tuple[Measure, Slice]]) -> TextTable:
    means = [amounts(measure, group.base, group.candidate) for measure, group in found]
    return {
        "Measure": [shorten(measure.name, 60) for measure, _ in found],
        "Group": [abridge(group.name, 80) for _, group in found],
        "Questions": [f"{group.questions:,}" for _, group in found],
        "Baseline": [before for before, _ in means],
        "Candidate": [after for _, after in means],
        "Change": [change_of(measure, group.change) for measure, group in found],
    }
