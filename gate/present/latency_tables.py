"""The Latency page's tables, as columns of text."""

from collections.abc import Sequence
from fractions import Fraction

from gate.base.display import abridge, abridge_all, duration, percentile_name, ratios
from gate.explore.latency import SHOWN_PERCENTILES, Distribution
from gate.measure.figures import Figures
from gate.pairing.table import Counts
from gate.present.tables import TextTable


def _compared(pairs: Sequence[tuple[Fraction | None, Fraction | None]]) -> TextTable:
    return {
        "Baseline": [duration(before) if before else "a gap" for before, _ in pairs],
        "Candidate": [duration(after) if after else "a gap" for _, after in pairs],
        "Ratio": [ratios(after / before)[0] if before and after else "" for before, after in pairs],
    }


def percentiles(base: Distribution, candidate: Distribution, gated: Fraction) -> TextTable:
    shown = sorted({*SHOWN_PERCENTILES, gated})
    names = ["maximum" if p == 100 else percentile_name(p) for p in shown]
    names[shown.index(gated)] += " (gated)"
    return {"": names, **_compared([(base.at(base.rank(p)), candidate.at(candidate.rank(p))) for p in shown])}


def setter(run: Distribution, percentile: Fraction) -> str:
    rank = run.rank(percentile)
    question = run.question_at(rank)
    source = "which is a gap" if question is None else f"set by {abridge(run.figures.paired.ids[question].as_py(), 60)}"
    return f"rank {rank:,} of {len(run.values):,}, {source}."


def by_group(figures: Figures) -> TextTable:
    """The most slowed first."""
    rows = [
        (group, before.ms(), after.ms())
        for group, (before, after) in zip(figures.groups, figures.group_p95, strict=True)
        if before and after
    ]
    rows.sort(key=lambda row: row[1] / row[2])
    return {
        "Group": [group.name for group, *_ in rows],
        "Questions": [f"{group.questions:,}" for group, *_ in rows],
        **_compared([(before, after) for _, before, after in rows]),
    }


def slowdowns(base: Distribution, candidate: Distribution, questions: Counts) -> TextTable:
    before, after = ([Fraction(ms) for ms in run.per_question[questions].tolist()] for run in (base, candidate))
    ids = abridge_all(base.figures.paired.ids.take(questions).to_pylist(), 30)
    return {"Question": ids, **_compared(list(zip(before, after, strict=True)))}
