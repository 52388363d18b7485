"""Two latencies and a ratio: is the candidate over the limit?"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

from gate.base.numbers import number_text, read_float
from gate.lab import fields
from gate.lab.case import Case, paired_of, side_of, written
from gate.lab.fields import RATIO, Typed
from gate.lab.working import Working, workings
from gate.pairing.table import Paired
from gate.policy.model import Policy

MICROSECOND = Fraction(1, 1000)
RULE = "latency_regression"
BASE, CANDIDATE = "Baseline, ms", "Candidate, ms"


def timed(base: Sequence[float], candidate: Sequence[float], unit: str = "ms") -> Paired:
    """Runs in which every answer passes, so that only latency can block."""
    return paired_of([len(base)], *(side_of([True] * len(run), run, unit) for run in (base, candidate)))


@dataclass(frozen=True)
class LatencyPair:
    base: Fraction
    candidate: Fraction
    ratio: Fraction

    @classmethod
    def read(cls, typed: Typed) -> "LatencyPair":
        base, candidate = (fields.one(typed, label, fields.latency) for label in (BASE, CANDIDATE))
        return cls(base, candidate, fields.one(typed, RATIO, fields.ratio))

    @cached_property
    def case(self) -> Case:
        return self._case(float(self.base), float(self.candidate), "ms")

    @cached_property
    def workings(self) -> list[Working]:
        return list(workings(self.case.ways).values())

    @property
    def cut_short(self) -> list[tuple[str, str]]:
        """The latencies with more digits than a float keeps: as typed, and as the gate reads them."""
        return [(number_text(ms), written(float(ms))) for ms in (self.base, self.candidate) if not survives(ms)]

    @property
    def microseconds(self) -> tuple[int, int]:
        return round(self.base / MICROSECOND), round(self.candidate / MICROSECOND)

    @property
    def is_whole_microseconds(self) -> bool:
        return all(ms % MICROSECOND == 0 for ms in (self.base, self.candidate))

    @cached_property
    def microsecond_case(self) -> Case:
        return self._case(*self.microseconds, "us")

    def floats_around_limit(self, each_side: int) -> list[float]:
        found = [float(self.ratio * read_float(float(self.base), "decimal"))]
        for _ in range(each_side):
            found = [math.nextafter(found[0], 0), *found, math.nextafter(found[-1], math.inf)]
        return found

    def next_float(self, direction: int) -> str:
        """This and the two below give the candidate's new text."""
        return written(math.nextafter(float(self.candidate), direction * math.inf))

    def next_microsecond(self, direction: int) -> str:
        return number_text(self.candidate + direction * MICROSECOND)

    def on_the_limit(self) -> str:
        return number_text(self.ratio * self.base)

    def _case(self, base: float, candidate: float, unit: str) -> Case:
        title = f"{written(base)} to {written(candidate)} {unit}"
        return Case(title, timed([base], [candidate], unit), Policy().with_rule(RULE, max_ratio=self.ratio), RULE)


def survives(ms: Fraction) -> bool:
    """Whether a run file can carry this latency to the gate unchanged."""
    return read_float(float(ms), "decimal") == ms
