"""The Groups page's tables and sentences."""

from collections.abc import Sequence

from gate.base.display import abridge, abridge_all, count, interval, moved, percent, points, subject_of
from gate.explore.heat import Heat
from gate.explore.slicing import Row
from gate.measure.figures import Figures
from gate.measure.uncertainty import wilson
from gate.present import sortable
from gate.present.sortable import SortableTable
from gate.present.uncertainty_words import AGAINST_CHANCE, reading


def rows_table(rows: Sequence[Row], title: str, names: Sequence[str]) -> SortableTable:
    """The rows are all of one measure."""
    measure, parts = rows[0].measure, [row.part for row in rows]
    low, high = sortable.likely_range(measure, [(row.change.low, row.change.high) for row in rows])
    table: SortableTable = {
        title: abridge_all(names),
        "Questions": sortable.whole([part.questions for part in parts]),
        "Baseline": sortable.means(measure, [part.base for part in parts]),
        "Candidate": sortable.means(measure, [part.candidate for part in parts]),
        "Change": sortable.changes(measure, [part.change for part in parts]),
        "Is it noise?": [reading(measure, row.part.change, row.change) for row in rows],
        "Likely from": low,
        "Likely to": high,
    }
    if measure.counts_passes:
        table["Newly failing"] = sortable.whole([part.regressions for part in parts])
        table["Newly passing"] = sortable.whole([part.fixes for part in parts])
    return table


def where_it_fell(heat: Heat) -> str:
    if (cell := heat.worst) is None:
        return "No measure is known to have got worse in any group."
    measure, part, standing = cell.row.measure, cell.row.part, cell.row.change.standing
    place = f"{abridge(part.name)} ({count(part.questions, 'question')})"
    what = f"{subject_of(measure)} {moved(measure, part.base, part.candidate)}, which {AGAINST_CHANCE[standing]}"
    if standing != "clear":
        return f"No group clearly got worse. The nearest is {place}: {what}."
    return f"The clearest {'loss' if measure.better else 'change'} is in {place}: {what}."


def how_far_it_carries(figures: Figures) -> list[str]:
    found, overall = figures.uncertainty, figures.overall
    before, after = (
        "{} to {}".format(*map(percent, wilson(float(passed), overall.questions)))
        for passed in (overall.base_total, overall.candidate_total)
    )
    lines = [
        f"The baseline likely passes {before} of such questions, and the candidate {after}.",
        f"The overall pass rate changed by {points(overall.change)}: "
        f"likely {interval(found.overall.low, found.overall.high)}.",
    ]
    if len(figures.groups) > 1:
        change = points(figures.candidate.macro - figures.base.macro)
        lines.append(f"The group average changed by {change}: likely {interval(*found.macro)}.")
    return lines
