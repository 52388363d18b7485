"""How often each rule would block a candidate that is no different, if both runs are of the same system."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction

from gate.base.display import listing, p_value, shorten
from gate.base.names import TIME_FACTS
from gate.calibration.swaps import Swapper
from gate.judge.decision import Decision
from gate.judge.engine import judge
from gate.measure.figures import Figures
from gate.measure.uncertainty import wilson
from gate.pairing.table import Paired
from gate.policy.model import Policy
from gate.rules.definition import Comparison, RuleResult

SEED = 0
FEWEST_DRAWS, MOST_DRAWS = 40, 1000
RARE = Fraction(1, 100)
"""A result that chance gives less often than this speaks against the runs being of one system."""

# Work is counted in trials and not timed, so that the same runs give the same estimate on any machine.
_WORK, _WORK_PER_GROUP, _WORK_PER_DRAW = 40_000_000, 500, 10_000


@dataclass(frozen=True)
class Frequency:
    times: int
    draws: int

    @property
    def rate(self) -> Fraction:
        return Fraction(self.times, self.draws)

    @property
    def interval(self) -> tuple[float, float]:
        """For the number of draws only: it says nothing of how another two runs would differ."""
        return wilson(self.times, self.draws)


@dataclass(frozen=True, eq=False)
class Calibration:
    policy: Policy
    results: dict[str, list[RuleResult]]
    """For each rule that is on, but for leaks, its result in every draw."""
    any_rule: Frequency

    def blocks(self, rule: str) -> Frequency | None:
        """None where the rule was never measured."""
        statuses = [result.status for result in self.results[rule]]
        return None if set(statuses) == {"not_measured"} else Frequency(statuses.count("block"), len(statuses))

    def comparisons(self, rule: str) -> list[Comparison]:
        return [result.comparison for result in self.results.get(rule, ()) if result.comparison]

    def as_bad_as(self, observed: RuleResult) -> Frequency | None:
        """How often chance left no more room than the real runs did."""
        drawn = self.comparisons(observed.name)
        if observed.comparison is None or not drawn:
            return None
        return Frequency(sum(compared.room <= observed.comparison.room for compared in drawn), len(drawn))


def draws_for(paired: Paired) -> int:
    work = len(paired.base.question) + _WORK_PER_GROUP * len(paired.group_names) + _WORK_PER_DRAW
    return min(max(_WORK // work // FEWEST_DRAWS * FEWEST_DRAWS, FEWEST_DRAWS), MOST_DRAWS)


def calibrate(paired: Paired, policy: Policy, seed: int = SEED) -> Calibration:
    results: dict[str, list[RuleResult]] = {name: [] for name in policy.rules if name != "leak"}
    draws, blocked = draws_for(paired), 0
    for swapped in Swapper(paired).draws(draws, seed):
        decision = judge(swapped, policy)
        blocked += decision.verdict == "block"
        for rule in decision.rules:
            if rule.name in results:
                results[rule.name].append(rule)
    return Calibration(policy, results, Frequency(blocked, draws))


def doubts(decision: Decision, figures: Figures, calibration: Calibration) -> Iterator[str]:
    """Signs that the runs are of two systems, in which case a real change would be taken for noise."""
    if changed := [shorten(name, 40) for name in decision.changes if name not in TIME_FACTS]:
        yield f"the files record a different {listing(changed)}"
    found = figures.uncertainty
    if (p := min(found.overall.p, *(group.p_holm for group in found.groups.values()))) < RARE:
        yield f"their pass rates differ by more than chance explains ({p_value(p, RARE)})"
    for rule in decision.rules:
        if (as_bad := calibration.as_bad_as(rule)) and as_bad.rate < RARE:
            yield f"under “{rule.title}” they do worse than almost every draw"
