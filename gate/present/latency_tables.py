"""Both runs' latencies, in words and tables."""

from collections.abc import Sequence
from fractions import Fraction

from gate.base.display import abridge, abridge_all, amounts, moved, percentile_name, ratios
from gate.base.measures import Measure
from gate.base.numbers import number_text
from gate.explore.latency import SHOWN_PERCENTILES, Distribution
from gate.measure.figures import P95
from gate.pairing.table import Counts
from gate.present import tables
from gate.present.tables import Numbers, SortableTable, TextTable

_Pair = tuple[Fraction | None, Fraction | None]


def first_sentence(base: Distribution, candidate: Distribution, limit: Fraction | None) -> str:
    gated = base.figures.gated_percentile
    before, after = (run.at(run.rank(gated)) for run in (base, candidate))
    name = percentile_name(gated)
    if not before or not after:
        return f"Too many latencies are missing to compare the {name}."
    measure, limits = base.figures.latency, [limit] if limit else []
    speed = "slower" if after > before else "faster" if after < before else "as fast as the baseline"
    meaning = f"the time within which {number_text(gated)}% of answers came"
    what = (
        f"The candidate is {speed} on its slow answers: the {name}, {meaning}, {moved(measure, before, after, *limits)}"
    )
    if not limit:
        return f"{what}."
    return f"{what}, {'over' if after > limit else 'within'} the limit of {amounts(measure, before, after, limit)[2]}."


def percentiles(base: Distribution, candidate: Distribution, limit: Fraction | None) -> TextTable:
    gated, measure, rows = base.figures.gated_percentile, base.figures.latency, []
    for percentile in sorted({*SHOWN_PERCENTILES, gated}):
        name = "maximum" if percentile == 100 else percentile_name(percentile)
        before, after = (run.at(run.rank(percentile)) for run in (base, candidate))
        if before and after:
            allowed = [limit / before] if limit and percentile == gated else []
            cells = [*amounts(measure, before, after), ratios(after / before, *allowed)[0]]
        else:
            cells = [*(amounts(measure, ms)[0] if ms else "a gap" for ms in (before, after)), ""]
        rows.append([f"{name} (gated)" if percentile == gated else name, *cells])
    return tables.from_rows(("", "Baseline", "Candidate", "Ratio"), rows)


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
        "Answers": Numbers(base.answers_by_group[order].tolist()),
        **_compared(base.figures.latency, [pairs[code] for code in order]),
    }
    if (missing := base.gaps_by_group + candidate.gaps_by_group).any():
        table["Missing"] = Numbers(missing[order].tolist())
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
        "Baseline": tables.means(measure, [before for before, _ in pairs]),
        "Candidate": tables.means(measure, [after for _, after in pairs]),
        "Ratio": tables.ratios(list(map(_ratio, pairs))),
    }
