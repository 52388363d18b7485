"""Facts about a whole run: the frozen conditions that must agree, and the others, which show what changed."""

from collections.abc import Iterator, Mapping

import pyarrow as pa

from gate import cells, names
from gate.display import shorten
from gate.problems import MAX_EXAMPLES, Problem
from gate.readers.tools.facts import without_locations
from gate.run import Run

Facts = Mapping[str, tuple[str, ...]]
"""Each fact with the first few values that it takes in the run."""

_BLANK = "(blank)"


def read_facts(run: Run) -> Facts:
    facts: dict[str, tuple[str, ...]] = {
        names.fact_name(name) or name: (value,) for name, value in run.table.facts.items()
    }
    used = run.columns.in_use
    for own, column in zip(run.table.data.column_names, run.table.data.columns, strict=True):
        name = names.fact_name(own)
        if name is None or (own in used and not is_frozen(name)):
            continue
        values = tuple(map(without_locations, _values(column))) if run.table.fields else _values(column)
        # Any other column that varies by row, such as a rendered prompt, is no fact about the run.
        if values != (_BLANK,) and (is_frozen(name) or len(values) == 1):
            facts[name] = tuple(dict.fromkeys((*facts.get(name, ()), *values)))
    return dict(sorted(facts.items()))


def is_frozen(name: str) -> bool:
    return name.partition(".")[0] in names.FROZEN_CONDITIONS


def mixed_conditions(file: str, facts: Facts) -> Iterator[Problem]:
    mixed = [
        f"{name} ({' / '.join(shorten(value, 40) for value in values)})"
        for name, values in facts.items()
        if is_frozen(name) and len(values) > 1
    ]
    if mixed:
        message = "a frozen condition takes more than one value within the run"
        remedy = "Run every question under the same conditions, and record them on every row."
        yield Problem("mixed_condition", file, message, remedy, len(mixed), tuple(mixed[:MAX_EXAMPLES]))


def differing_conditions(base: Facts, candidate: Facts) -> Iterator[Problem]:
    differing = [
        f"{name} ({shorten(before, 40)} in the baseline, {shorten(after, 40)} in the candidate)"
        for name, (before, after) in changes(base, candidate).items()
        if is_frozen(name)
    ]
    if differing:
        message = "the runs were made under different frozen conditions"
        remedy = "Rerun the baseline under the candidate's conditions, and record them in both files."
        yield Problem("differing_condition", "", message, remedy, len(differing), tuple(differing[:MAX_EXAMPLES]))


def changes(base: Facts, candidate: Facts) -> dict[str, tuple[str, str]]:
    return {
        name: (_shown(base, name), _shown(candidate, name))
        for name in sorted({*base, *candidate})
        if base.get(name) != candidate.get(name)
    }


def _shown(facts: Facts, name: str) -> str:
    return " / ".join(facts.get(name, ("not recorded",)))


def _values(column: pa.ChunkedArray) -> tuple[str, ...]:
    values = cells.distinct(column)[1].unique()[:3].to_pylist()
    return tuple(sorted(value or _BLANK for value in values))
