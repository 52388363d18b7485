"""Tables that pages and reports share, as columns of text."""

from collections.abc import Sequence

from gate import toml_text
from gate.decision import Decision
from gate.display import interval, percents, points, score
from gate.explore.slicing import Row
from gate.metrics import Figures
from gate.names import FIELDS
from gate.present.uncertainty_words import reading
from gate.run import Run

Columns = dict[str, list[str]]

_ROLES = {"base": "Baseline", "candidate": "Candidate", "questions": "Question set"}


def slice_table(rows: Sequence[Row], names: Sequence[str], title: str = "Group") -> Columns:
    rates = [percents(row.part.base, row.part.candidate) for row in rows]
    return {
        title: list(names),
        "Baseline": [
            f"{score(row.part.base_passed)}/{row.part.questions:,} · {before}"
            for row, (before, _) in zip(rows, rates, strict=True)
        ],
        "Candidate": [
            f"{score(row.part.candidate_passed)}/{row.part.questions:,} · {after}"
            for row, (_, after) in zip(rows, rates, strict=True)
        ],
        "Change": [points(row.part.change) for row in rows],
        "Is it noise?": [reading(row.part.change, row.change) for row in rows],
        "Likely range": [interval(row.change.low, row.change.high) for row in rows],
        "Regressed": [f"{row.part.regressions:,}" for row in rows],
        "Fixed": [f"{row.part.fixes:,}" for row in rows],
    }


def inputs_table(decision: Decision) -> Columns:
    sources = decision.inputs.values()
    return {
        "Role": [_ROLES[role] for role in decision.inputs],
        "File": [source.name for source in sources],
        "Read as": ["not read" if source.run is None else source.run.table.format for source in sources],
        "Rows": ["" if source.run is None else f"{len(source.run):,}" for source in sources],
        "SHA-256": [source.sha256 or "" for source in sources],
    }


def fields_table(decision: Decision) -> Columns:
    runs = {_ROLES[role]: source.run for role, source in decision.inputs.items() if source.run is not None}
    return {"Field": list(FIELDS)} | {role: [_origin(run, field) for field in FIELDS] for role, run in runs.items()}


def _origin(run: Run, field: str) -> str:
    if field not in run.columns.found:
        return "ambiguous" if field in run.columns.rivals else "–"
    spec = run.columns.found[field].spec
    if spec.column is None:
        return "the row number"
    if spec.test:
        return f"{spec.column} {spec.test.replace('_', ' ')} {', '.join(map(toml_text.value, spec.operands))}"
    unit = run.latency.unit or "an unknown unit" if field == "latency" and run.latency else None
    return f"{spec.column}, in {unit}" if unit else spec.column


def rate_totals(figures: Figures) -> list[tuple[str, ...]]:
    """Rows of a name, both runs' rates and the change."""
    base, candidate = figures.base, figures.candidate
    pairs = {"Overall pass rate": (base.micro, candidate.micro), "Group average": (base.macro, candidate.macro)}
    return [(name, *percents(before, after), points(after - before)) for name, (before, after) in pairs.items()]
