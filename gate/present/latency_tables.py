"""The Latency page's tables."""

from collections.abc import Sequence
from fractions import Fraction

from gate.base.display import abridge, abridge_all, amounts, percentile_name, ratios
from gate.base.measures import Measure
from gate.base.numbers import number_text
from gate.explore.latency import SHOWN_PERCENTILES, Distribution
from gate.measure.figures import P95
from gate.pairing.table import Counts
from gate.present import sortable
from gate.present.sortable import SortableTable
from gate.present.tables import TextTable

_Pair = tuple[Fraction | None, Fraction | None]


def first_sentence(base: Distribution, candidate: Distribution, limit: Fraction | None) -> str:
    gated = base.figures.gated_percentile
    before, after = (run.at(run.rank(gated)) for run in (base, candidate))
    name = percentile_name(gated)
    if not before or not after:
        return f"Too many latencies are missing to compare the {name}."
    before_text, after_text, limit_text = amounts(base.figures.latency, before, after, limit or before)
    moved = f"went from {before_text} to {after_text}" if before != after else f"stayed at {after_text}"
    speed = "slower" if after > before else "faster" if after < before else "as fast as the baseline"
    against = f", {'over' if after > limit else 'within'} the limit of {limit_text}" if limit else ""
    meaning = f"the time within which {number_text(gated)}% of answers came"
    return f"The candidate is {speed} on its slow answers: the {name}, {meaning}, {moved}{against}."


def percentiles(base: Distribution, candidate: Distribution, limit: Fraction | None) -> TextTable:
    gated = base.figures.gated_percentile
    table: TextTable = {"": [], "Baseline": [], "Candidate": [], "Ratio": []}
    for percentile in sorted({*SHOWN_PERCENTILES, gated}):
        name = "maximum" if percentile == 100 else percentile_name(percentile)
        before, after = (run.at(run.rank(percentile)) for run in (base, candidate))
        cells = [*(amounts(base.figures.latency, ms)[0] if ms else "a gap" for ms in (before, after)), ""]
        if before and after:
            bounds = [limit] if limit and percentile == gated else []
            cells = [
                *amounts(base.figures.latency, before, after),
                ratios(after / before, *(ms / before for ms in bounds))[0],
            ]
        for column, cell in zip(
            table.values(), [f"{name} (gated)" if percentile == gated else name, *cells], strict=True
        ):
            column.append(cell)
    return table


def setter(run: Distribution, percentile: Fraction) -> str:
    rank = run.rank(percentile)
    question = run.question_at(rank)
    source = "a gap" if question is None else f"the time of {abridge(run.figures.paired.ids[question].as_py(), 60)}"
    return f"{source}, number {rank:,} of {len(run.values):,} from the fastest."


def by_group(base: Distribution, candidate: Distribution) -> tuple[list[str], SortableTable]:
    """The groups' names, the most slowed first, and the p95 of the latencies that each has."""
    names = base.figures.paired.group_names
    pairs = list(zip(base.by_group(P95), candidate.by_group(P95), strict=True))
    order = sorted(range(len(names)), key=lambda code: -(_ratio(pairs[code]) or 0))
    table: SortableTable = {
        "Group": abridge_all([names[code] for code in order], 26),
        "Answers": sortable.whole(base.answers_by_group[order].tolist()),
        **_compared(base.figures.latency, [pairs[code] for code in order]),
    }
    if (missing := base.gaps_by_group + candidate.gaps_by_group).any():
        table["Missing"] = sortable.whole(missing[order].tolist())
    return [names[code] for code in order], table


def slowdowns(base: Distribution, candidate: Distribution, questions: Counts) -> SortableTable:
    before, after = ([Fraction(ms) for ms in run.per_question[questions].tolist()] for run in (base, candidate))
    ids = abridge_all(base.figures.paired.ids.take(questions).to_pylist(), 30)
    return {"Question": ids, **_compared(base.figures.latency, list(zip(before, after, strict=True)))}


def _ratio(pair: _Pair) -> Fraction | None:
    before, after = pair
    return after / before if before and after else None


def _compared(measure: Measure, pairs: Sequence[_Pair]) -> SortableTable:
    return {
        "Baseline": sortable.means(measure, [before for before, _ in pairs]),
        "Candidate": sortable.means(measure, [after for _, after in pairs]),
        "Ratio": sortable.told_apart(list(map(_ratio, pairs)), 2, "x"),
    }
