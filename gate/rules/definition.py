"""What a rule is, and what it reports."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, Literal

from gate.metrics import Figures
from gate.settings import Setting

Status = Literal["pass", "block", "off", "not_measured"]
Settings = Mapping[str, Any]

MAX_EVIDENCE = 20


@dataclass(frozen=True)
class Comparison:
    """A value against its bound, exactly and as plain float arithmetic would have had them."""

    value: Fraction
    bound: Fraction
    plain: tuple[float, float]
    unit: Literal["rate", "ms"]
    """A rate blocks below its bound, and a latency above."""

    @property
    def margin(self) -> Fraction:
        """The room left; zero still passes."""
        return self.value - self.bound if self.unit == "rate" else self.bound - self.value

    @property
    def room(self) -> Fraction:
        """The margin as a share: of all questions for a rate, and of the limit for a latency."""
        return self.margin / self.bound if self.unit == "ms" else self.margin

    @property
    def status(self) -> Status:
        return "block" if self.margin < 0 else "pass"

    @property
    def plain_status(self) -> Status:
        value, bound = self.plain
        return "block" if (value < bound if self.unit == "rate" else value > bound) else "pass"


@dataclass(frozen=True)
class Outcome:
    status: Status
    observed: str
    limit: str
    clause: str
    """What happened, in words that can be joined into a sentence."""
    evidence: tuple[str, ...] = ()
    """The first ids or groups behind a block."""
    comparison: Comparison | None = None
    absent: bool = False
    """The runs don't measure this at all, as opposed to having gaps."""
    stands_when_off: bool = False


def not_measured(clause: str, *, absent: bool = False) -> Outcome:
    return Outcome("not_measured", "not measured", "", clause, absent=absent)


@dataclass(frozen=True)
class Rule:
    name: str
    title: str
    judge: Callable[[Figures, Settings], Outcome]
    describe: Callable[[Settings], str]
    """The rule in plain words, following "Block if"."""
    needs: str
    """The field that it cannot do without."""
    settings: Mapping[str, Setting] = field(default_factory=dict)
    on_by_default: bool = False

    @property
    def judges_quality(self) -> bool:
        return self.needs in ("ok", "group")

    @property
    def defaults(self) -> dict[str, object]:
        return {name: setting.default for name, setting in self.settings.items()}


@dataclass(frozen=True)
class RuleResult(Outcome):
    name: str = ""
    title: str = ""


def result_of(rule: Rule, outcome: Outcome) -> RuleResult:
    return RuleResult(**vars(outcome), name=rule.name, title=rule.title)
