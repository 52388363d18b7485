"""What a rule finds, as data. `words.py` puts it into words."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from fractions import Fraction
from typing import Literal

from gate.base.measures import Measure

Status = Literal["pass", "block", "off", "not_measured"]

MAX_EVIDENCE = 20


class Scope(Enum):
    OVERALL = auto()
    GROUP_AVERAGE = auto()
    EACH_GROUP = auto()
    CRITICAL_QUESTIONS = auto()
    ALL_QUESTIONS = auto()


@dataclass(frozen=True)
class Number:
    exact: Fraction
    plain: float
    """As float arithmetic would have had it."""


@dataclass(frozen=True)
class Figure:
    """What a rule holds against its limit: a measure's mean or percentile, over some of the questions."""

    measure: Measure
    base: Number | None
    """None where the baseline has no such figure, which a ceiling does not need."""
    candidate: Number
    scope: Scope = Scope.OVERALL
    group: str = ""
    percentile: Fraction | None = None
    as_written: tuple[float, float] | None = None
    """The baseline's and the candidate's floats, where both files use one unit and a script would not convert."""

    @property
    def exact(self) -> tuple[Fraction, Fraction]:
        assert self.base is not None
        return self.base.exact, self.candidate.exact


@dataclass(frozen=True, kw_only=True)
class Comparison:
    """A value against its bound, exactly and as plain float arithmetic would have had them."""

    measure: Measure
    value: Fraction
    must_be: Literal["at least", "at most"]
    bound: Fraction
    plain: tuple[float, float]

    @property
    def margin(self) -> Fraction:
        """The room left; zero still passes."""
        return self.value - self.bound if self.must_be == "at least" else self.bound - self.value

    @property
    def room(self) -> Fraction:
        """The margin as a share: of all questions for a rate, and otherwise of the limit."""
        return self.margin if self.measure.unit == "rate" or not self.bound else self.margin / abs(self.bound)

    @property
    def status(self) -> Status:
        return "block" if self.margin < 0 else "pass"

    @property
    def plain_status(self) -> Status:
        value, bound = self.plain
        return "block" if (value < bound if self.must_be == "at least" else value > bound) else "pass"


@dataclass(frozen=True)
class Worsening:
    """The candidate may be worse than the baseline by an amount."""

    figure: Figure
    comparison: Comparison
    other_groups_past: int = 0


@dataclass(frozen=True)
class Bound:
    """A floor or a ceiling for the candidate, whatever the baseline did."""

    figure: Figure
    comparison: Comparison


@dataclass(frozen=True)
class Ratio:
    """The candidate may be `allowed` times the baseline."""

    figure: Figure
    comparison: Comparison
    allowed: Fraction


@dataclass(frozen=True)
class ChanceTest:
    measure: Measure
    change: Fraction
    """Of the first of `groups`, or else overall."""
    groups: Sequence[str]
    """Those that got worse beyond chance, unless all questions together did."""
    smallest_p: float | None
    """None where nothing got worse."""
    alpha: Fraction


@dataclass(frozen=True)
class PassMarkOnly:
    change: Fraction
    mark: Fraction


@dataclass(frozen=True)
class Questions:
    """The first ids of some questions, and how many there are."""

    ids: Sequence[str] = ()
    total: int = 0


@dataclass(frozen=True)
class Leaked:
    questions: Questions


@dataclass(frozen=True)
class NoLeak:
    checked: int
    total: int


@dataclass(frozen=True)
class Critical:
    how: Literal["newly_fail", "pass_less", "score_worse", "fail"]
    questions: Questions
    marked: int


@dataclass(frozen=True)
class NewCritical:
    """Critical questions that the baseline lacks and the candidate fails, beside any that regressed."""

    questions: Questions
    regressed: Critical | None


@dataclass(frozen=True)
class RegressionCount:
    total: int
    allowed: int


@dataclass(frozen=True)
class TooFast:
    figure: Figure


class Cause(Enum):
    """Why a rule gives no result."""

    OFF = auto()
    INCOMPARABLE = auto()
    NO_RESULTS = auto()
    NO_GROUPS = auto()
    NO_CRITICAL_COLUMN = auto()
    NO_LEAK_RESULTS = auto()
    LEAK_UNKNOWN = auto()
    LEAK_SKIPPED = auto()
    LEAK_NOT_UNDERSTOOD = auto()
    LEAK_NOT_UNDERSTOOD_IN_OTHER_ROWS = auto()
    LEAK_COLUMN_UNSETTLED = auto()
    LEAK_COLUMN_MISSING = auto()
    NO_LATENCIES = auto()
    NO_LATENCY_UNIT = auto()
    LATENCY_GAPS = auto()
    PERCENTILE_ON_A_GAP = auto()
    NO_SCORES = auto()
    SCORE_GAPS = auto()


@dataclass(frozen=True)
class NoResult:
    cause: Cause
    questions: Questions = Questions()
    gaps: int = 0
    side: str = "candidate"


Finding = (
    Worsening
    | Bound
    | Ratio
    | ChanceTest
    | PassMarkOnly
    | Leaked
    | NoLeak
    | Critical
    | NewCritical
    | RegressionCount
    | TooFast
    | NoResult
)


@dataclass(frozen=True)
class Outcome:
    status: Status
    finding: Finding
    evidence: tuple[str, ...] = ()
    """The first ids or groups behind a block."""
    comparison: Comparison | None = None
    parts: Mapping[str, Comparison] = field(default_factory=dict)
    """For a rule with several limits, each one's comparison, by its setting."""
    absent: bool = False
    """The runs don't measure this at all, as opposed to having gaps."""

    @property
    def cause(self) -> Cause | None:
        return self.finding.cause if isinstance(self.finding, NoResult) else None


def not_measured(finding: NoResult | Cause, *, absent: bool = False) -> Outcome:
    return Outcome("not_measured", NoResult(finding) if isinstance(finding, Cause) else finding, absent=absent)
