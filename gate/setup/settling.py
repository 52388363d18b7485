"""The clear changes that a setup leaves open, and the way out that its user takes for each."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, get_args

from gate.base.display import shorten, subject_of
from gate.base.measures import Direction
from gate.judge.open_changes import Lines, OpenChange


@dataclass(frozen=True)
class WayOut:
    choice: str
    """As it is offered."""
    outcome: str
    """Once it is taken."""
    lines: Lines


def ways_out(change: OpenChange) -> list[WayOut]:
    """To judge it comes first."""
    measure, subject = change.measure, subject_of(change.measure)
    if measure.counts_passes:
        return [
            WayOut("Block a clear fall", "a clear fall in the pass rate blocks", change.judging()),
            WayOut("Allow a fall this large", "the pass rate may fall about as far as it did", change.accepting),
        ]
    judging = [WayOut("Judge it", f"{subject} is judged", change.judging())]
    if measure.better is None:
        judging = [
            WayOut(f"Judge it: {end} is better", f"{subject} is judged, and {end} is better", change.judging(end))
            for end in get_args(Direction)
        ]
    # A value that may not be named can only be judged in the policy file.
    can_judge = measure.spec is not None and measure.spec.is_settled
    ignoring = WayOut("Ignore it", f"a change in “{shorten(measure.heading, 40)}” is ignored", change.accepting)
    return [*(judging if can_judge else ()), ignoring]


def merged(document: Mapping[str, Any], lines: Lines) -> dict[str, Any]:
    """A policy with these lines added. What it says already stands."""
    found = dict(document)
    for key, added in lines.items():
        if isinstance(added, Mapping):
            found[key] = merged(found.get(key) or {}, added)
        elif key == "ignore":
            found[key] = list(dict.fromkeys([*found.get(key, ()), *added]))
        else:
            found.setdefault(key, added)
    return found
