"""A tool's verdict is all of its checks together, so a candidate that skips one is graded more leniently."""

from collections.abc import Iterator

import numpy as np

from gate import cells
from gate.display import listing, shorten
from gate.flags import YES
from gate.identity import Index
from gate.names import words
from gate.problems import Problem
from gate.readers.tools.results import ALL_CHECKS
from gate.run import Run


def dropped_checks(index: Index, base: Run, candidate: Run) -> Iterator[Problem]:
    if candidate.ok is None or not (_checks(base) and _checks(candidate)):
        return
    # The leak rule has its own account of which questions were checked.
    leak = words("".join(base.columns.names_of("leak")))
    dropped, questions = [], np.zeros(len(index.ids), bool)
    for name in _checks(base):
        if words(name) != leak:
            unchecked = index.having(candidate, ~_assigned(candidate, name) & (candidate.ok == YES))
            if (lenient := unchecked & index.having(base, _assigned(base, name))).any():
                dropped.append(shorten(name.removeprefix("checks."), 40))
                questions |= lenient
    message = f"passed without a check that the baseline ran ({listing(dropped)})"
    remedy = "Run the same checks on both, or name the one that decides ok under [columns]."
    yield from index.report(questions, "dropped_check", candidate.name, message, remedy)


def _checks(run: Run) -> list[str]:
    """Those behind `ok`; none if the policy reads `ok` from elsewhere."""
    ok, by_tool = run.columns.one("ok"), run.table.fields.get("ok")
    if ok is None or ok.spec.column not in (ALL_CHECKS, by_tool and by_tool.column):
        return []
    return [name for name in run.table.data.column_names if name.startswith("checks.")]


def _assigned(run: Run, check: str) -> cells.Mask:
    if check not in run.table.data.column_names:
        return np.zeros(len(run), bool)
    return cells.mask(run.table.data[check].is_valid())
