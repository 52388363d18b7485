"""The measures that the gate works out itself: those of retrieval, and whether a question passed every trial.

They then stand among the others, so no rule, page or report needs to know where they came from. A column of the same
name in either file comes first.
"""

from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np

from gate.base import names
from gate.base.column_spec import BLANK_CELL, ColumnSpec
from gate.base.display import BLANK_NAME
from gate.base.limits import MAX_DENOMINATOR
from gate.base.measures import Measure, Values
from gate.base.worked_out import EVERY_TRIAL, AtK, at_k
from gate.pairing.identity import Index
from gate.pairing.leaving_out import blank_in_both
from gate.pairing.table import Paired
from gate.runs.cells import Mask
from gate.runs.columns import Column, ReadingPlan, errored_rows
from gate.runs.id_lists import IdLists
from gate.runs.retrieval import Relevant, Retrieval, agreed_relevant
from gate.runs.run import Run

_ALWAYS_SHOWN = ("hit", "recall", "mrr")

_Runs = tuple[Run, Run]
_Measured = tuple[Measure, list[Values]]
"""A measure, with its values in the baseline and in the candidate."""


def with_worked_out_scores(index: Index, runs: _Runs, plan: ReadingPlan) -> dict[Run, Run]:
    """Each run with its copy, which knows what it retrieved, and has the values of the judged retrieval measures."""
    by_run = dict(zip(runs, runs, strict=True))
    if any(run.columns.one(field) for run in index.questions for field in names.RETRIEVAL_FIELDS):
        # Reading and looking up the ids is most of the work, and Arrow can do it for both runs at once.
        with ThreadPoolExecutor() as pool:
            relevant = _relevant(index, list(filter(None, pool.map(_retrieved_lists, runs))))
            by_run = dict(zip(runs, pool.map(lambda run: _with_retrieval(run, index, relevant), runs), strict=True))
    for measure in (measure for measure in plan.scores if _is_left_to_the_gate(measure, runs)):
        by_run = _with_worked_out(measure, by_run, index, plan)
    return {run: copy if copy is run else copy.rescored(plan) for run, copy in by_run.items()}


def with_worked_out_measures(paired: Paired, plan: ReadingPlan) -> Paired:
    """With every_trial, and with the retrieval measures that are shown whether or not the policy names them."""
    base, candidate = paired.base.run, paired.candidate.run
    assert base and candidate
    taken = {names.words(name) for run in (base, candidate) for name in run.table.data.column_names}
    taken |= {names.words(measure.name) for measure in plan.scores}
    for measure, by_side in (*_every_trial(paired, base, plan), *_unjudged_retrieval(paired, base, candidate)):
        if measure.is_judged or names.words(measure.name) not in taken:
            settled = replace(measure, settled_by="ignore" if names.is_among(measure.heading, plan.ignore) else None)
            for side, values in zip(paired.sides, by_side, strict=True):
                paired = paired.with_side(replace(side, values={**side.values, settled: values}))
    return paired


def id_column(run: Run, field: str) -> Column | None:
    """One that only its name speaks for must also hold ids, in most of its filled cells, unless a rule needs it."""
    column = run.columns.one(field)
    is_needed = any(at_k(measure.name) and measure.key not in run.columns.found for measure in run.scores)
    if column is None or field in run.columns.mapped or is_needed:
        return column
    lists = column.id_lists(field)
    return column if lists.invalid.sum() <= (~lists.gaps).sum() else None


def _retrieved_lists(run: Run) -> IdLists | None:
    return column.id_lists("retrieved") if (column := id_column(run, "retrieved")) else None


def files_with_relevant(index: Index) -> dict[Run, Column]:
    return {run: column for run in index.questions if (column := id_column(run, "relevant"))}


def _relevant(index: Index, retrieved: Sequence[IdLists]) -> Relevant | None:
    """None unless some run retrieved ids, and some file says which are relevant."""
    columns = files_with_relevant(index) if retrieved else {}
    files = [(columns[run].id_lists("relevant").keeping_whole(retrieved), index.questions[run]) for run in columns]
    return agreed_relevant(files, len(index.ids)) if files else None


def _with_retrieval(run: Run, index: Index, relevant: Relevant | None) -> Run:
    """Columns that were found by name count only where both are there. Otherwise they are columns like any other."""
    unnamed = (field for field in names.RETRIEVAL_FIELDS if field in run.columns.found.keys() - run.columns.mapped)
    if unused := [field for field in unnamed if relevant is None or not id_column(run, field)]:
        run = replace(run, columns=run.columns.without(unused))
    if (lists := _retrieved_lists(run)) is None:
        return run
    return replace(run, retrieval=Retrieval.of(lists, index.questions[run], errored_rows(run.table), relevant))


def _can_be_judged(run: Run) -> bool:
    """One list for both runs would compare equal, and pass unmeasured."""
    is_shared = not run.table.shared.isdisjoint(run.columns.names_of("retrieved"))
    return bool(run.retrieval and run.retrieval.relevant) and not is_shared


def _is_left_to_the_gate(measure: Measure, runs: _Runs) -> bool:
    is_plainly_named = measure.table == "scores" and measure.spec == ColumnSpec(measure.name)
    return is_plainly_named and measure.better == "higher" and all(measure.key in run.columns.absent for run in runs)


def _with_worked_out(measure: Measure, copies: Mapping[Run, Run], index: Index, plan: ReadingPlan) -> dict[Run, Run]:
    """A measure that cannot be worked out stays as it is: a score whose column is missing."""
    at = at_k(measure.name)
    skipped = _skipped(index, list(copies)) if measure in plan.optional else np.zeros(len(index.ids), bool)
    has_results = all(copy.ok is not None for copy in copies.values())
    retrievals = {run: copy.retrieval for run, copy in copies.items() if copy.retrieval and _can_be_judged(copy)}
    changed = dict(copies)
    for run, copy in copies.items():
        scores = dict(copy.scores)
        if at and len(retrievals) == len(copies):
            scores[measure] = retrievals[run].values(at, skipped[index.questions[run]])
        elif measure.name == EVERY_TRIAL and plan.scores[measure] is None and has_results:
            # A review may still change the results, so this one is worked out once the runs are paired.
            del scores[measure]
        else:
            break
        changed[run] = replace(copy, scores=scores, columns=copy.columns.without([measure.key]))
    return changed


def _skipped(index: Index, runs: Sequence[Run]) -> Mask:
    """The questions for which neither run searched."""
    blank = blank_in_both(index.questions, {run: run.columns.one("retrieved") for run in runs})
    return np.pad(blank, (0, len(index.ids) - len(blank)))


def _every_trial(paired: Paired, base: Run, plan: ReadingPlan) -> Iterator[_Measured]:
    judged = next((measure for measure in plan.scores if measure not in base.scores), None)
    if paired.has_pass_rates and (judged or paired.trials.max() > 1):
        unjudged = Measure(name=EVERY_TRIAL, better="higher", unit="rate", spec=ColumnSpec(EVERY_TRIAL))
        yield judged or unjudged, [side.every_trial() for side in paired.sides]


def _unjudged_retrieval(paired: Paired, base: Run, candidate: Run) -> Iterator[_Measured]:
    if not (base.retrieval and candidate.retrieval and base.retrieval.relevant):
        return
    sides = list(zip(paired.sides, (base.retrieval, candidate.retrieval), strict=True))
    # At the baseline's length, so that a longer list is no gain.
    k = min(max(base.retrieval.retrieved.longest, 1), MAX_DENOMINATOR)
    # MRR sees only the first relevant id, and recall no order, so the others could sink unseen.
    has_several = base.retrieval.relevant.counts.max(initial=0) > 1
    for at in (AtK(kind, k) for kind in (*_ALWAYS_SHOWN, *["ndcg"] * int(has_several))):
        measure = Measure(name=str(at), better="higher", unit="plain", spec=ColumnSpec(str(at)))
        yield measure, [side.of_trials(run.values(at)).without(paired.secret[side.question]) for side, run in sides]
    # A mean over the lists that are left would hide that the candidate has fewer.
    if candidate.retrieval.gaps.sum() > base.retrieval.gaps.sum():
        (name,) = candidate.columns.names_of("retrieved")
        spec = ColumnSpec(name, "equals", (BLANK_CELL,))
        blank = Measure(name=f"{name}: {BLANK_NAME}", kind="label", better="lower", unit="rate", spec=spec)
        yield blank, [side.of_trials(Values.of(run.gaps)) for side, run in sides]
