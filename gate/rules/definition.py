"""What a rule is, and what it reports."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from fractions import Fraction
from typing import Any, Literal

from gate.base.measures import Measure
from gate.measure.figures import Figures
from gate.rules.settings import Setting

Status = Literal["pass", "block", "off", "not_measured"]
Settings = Mapping[str, Any]

MAX_EVIDENCE = 20


class Scope(Enum):
    OVERALL = auto()
    GROUP_AVERAGE = auto()
    EACH_GROUP = auto()
    CRITICAL_QUESTIONS = auto()
    ALL_QUESTIONS = auto()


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


@dataclass(frozen=True, kw_only=True)
class Outcome:
    status: Status
    observed: str
    limit: str = ""
    clause: str
    """What happened, in words that can be joined into a sentence."""
    evidence: tuple[str, ...] = ()
    """The first ids or groups behind a block."""
    comparison: Comparison | None = None
    parts: Mapping[str, Comparison] = field(default_factory=dict)
    """For a rule with several limits, each one's comparison, by its setting."""
    absent: bool = False
    """The runs don't measure this at all, as opposed to having gaps."""
    lacks: str | None = None
    """The field that is absent, where it is not the one that the rule needs most."""
    stands_when_off: bool = False


def not_measured(clause: str, *, absent: bool = False) -> Outcome:
    return Outcome(status="not_measured", observed="not measured", clause=clause, absent=absent)


@dataclass(frozen=True, kw_only=True)
class Rule:
    """A kind of limit, on a measure and a scope."""

    name: str
    title: str
    limit: Callable[["Rule", Figures, Settings], Outcome]
    measure: Measure
    scope: Scope
    describe: Callable[[Settings], str]
    """The rule in plain words, following "Block if"."""
    settings: Mapping[str, Setting] = field(default_factory=dict)
    on_by_default: bool = False

    @property
    def key(self) -> tuple[str, str]:
        """Its table in the policy file."""
        return (self.measure.table, self.measure.name) if self.measure.table else ("rules", self.name)

    @property
    def needs(self) -> str:
        """The field that it cannot do without."""
        by_scope = {Scope.GROUP_AVERAGE: "group", Scope.EACH_GROUP: "group", Scope.CRITICAL_QUESTIONS: "critical"}
        return by_scope.get(self.scope, self.measure.key)

    @property
    def judges_quality(self) -> bool:
        return self.needs in ("ok", "group") or self.measure.table == "scores"

    @property
    def defaults(self) -> dict[str, object]:
        return {name: setting.default for name, setting in self.settings.items()}

    def judge(self, figures: Figures, settings: Settings) -> "RuleResult":
        return self.with_outcome(self.limit(self, figures, settings))

    def with_outcome(self, outcome: Outcome) -> "RuleResult":
        return RuleResult(**vars(outcome), rule=self)


@dataclass(frozen=True, kw_only=True)
class RuleResult(Outcome):
    rule: Rule = field(repr=False)

    @property
    def name(self) -> str:
        return self.rule.name

    @property
    def needs(self) -> str:
        return self.lacks or self.rule.needs

    @property
    def title(self) -> str:
        return self.rule.title
