"""Tables that pages and reports share, as columns of text."""

from collections.abc import Sequence

from gate.base.display import interval, p_value, percents, points, score
from gate.explore.slicing import Row
from gate.measure.figures import Figures
from gate.present.uncertainty_words import reading

TextTable = dict[str, list[str]]

ROLE_TITLES = {"base": "Baseline", "candidate": "Candidate", "questions": "Question set"}


def slice_table(rows: Sequence[Row], names: Sequence[str]) -> TextTable:
    rates = [percents(row.part.base, row.part.candidate) for row in rows]
    return {
        "Group": list(names),
        "Baseline": [
            f"{score(row.part.base_total)}/{row.part.questions:,} · {before}"
            for row, (before, _) in zip(rows, rates, strict=True)
        ],
        "Candidate": [
            f"{score(row.part.candidate_total)}/{row.part.questions:,} · {after}"
            for row, (_, after) in zip(rows, rates, strict=True)
        ],
        "Change": [points(row.part.change) for row in rows],
        "Is it noise?": [
            f"{reading(row.measure, row.part.change, row.change)} ({p_value(row.change.p_holm)})" for row in rows
        ],
        "Likely range": [interval(row.change.low, row.change.high) for row in rows],
        "Newly failing": [f"{row.part.regressions:,}" for row in rows],
        "Newly passing": [f"{row.part.fixes:,}" for row in rows],
    }


def rate_totals(figures: Figures) -> list[tuple[str, ...]]:
    """Rows of a name, both runs' rates and the change."""
    if not figures.paired.has_pass_rates:
        return []
    base, candidate = figures.base, figures.candidate
    pairs = {"Overall pass rate": (base.micro, candidate.micro), "Group average": (base.macro, candidate.macro)}
    return [(name, *percents(before, after), points(after - before)) for name, (before, after) in pairs.items()]
