"""Scores that do not apply to every question."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from gate.base.measures import Measure
from gate.pairing.identity import Index
from gate.runs import cells
from gate.runs.cells import Codes, Mask
from gate.runs.columns import Column
from gate.runs.leaks import errored_rows
from gate.runs.reading_plan import ReadingPlan
from gate.runs.run import Run, results_of


def blank_in_both(questions: Mapping[Run, Codes], columns: Mapping[Run, Column | None]) -> Mask:
    """The questions whose every cell is empty. A word such as "(Failed)", or a failed call, is a gap all the same."""
    size = max(int(own.max()) for own in questions.values()) + 1
    found = np.ones(size, bool)
    for run, column in columns.items():
        blank = cells.blank(column.values) & ~errored_rows(run.table) if column else np.zeros(len(run), bool)
        blanks, filled = (np.bincount(questions[run][rows], minlength=size) for rows in (blank, ~blank))
        found &= (blanks > 0) & (filled == 0)
    return found


def lack_the_score(index: Index, runs: tuple[Run, Run], measure: Measure) -> Mask:
    return blank_in_both(index.questions, {run: run.columns.one(measure.key) for run in runs})


def with_optional_scores(index: Index, runs: tuple[Run, Run], plan: ReadingPlan) -> dict[Run, Run]:
    """Each run, with the questions that are blank in both exempt from each optional score."""
    exempt = {measure: lack_the_score(index, runs, measure) for measure in plan.optional}
    found = {}
    for run in runs if exempt else ():
        rows = {measure: questions[index.questions[run]] for measure, questions in exempt.items()}
        scores = {measure: replace(own, exempt=rows.get(measure)) for measure, own in run.scores.items()}
        ok = results_of(run.table, run.columns, scores, plan)
        found[run] = replace(run, scores=scores, ok=ok, ok_as_judged=ok)
    return found
