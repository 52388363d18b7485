"""How often each rule would block a candidate that is no different, if the runs are all of the same system."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

from gate.calibration.swaps import Swapper
from gate.judge.verdict import rules_on
from gate.measure.uncertainty import wilson
from gate.pairing.question_fields import ONLY_GROUP
from gate.pairing.table import Paired
from gate.policy.model import Policy
from gate.rules.definition import Comparison, RuleResult

SEED = 0
FEWEST_DRAWS, MOST_DRAWS = 40, 1000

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
    pairs: Sequence[Paired]
    policy: Policy
    results: dict[str, list[RuleResult]]
    """For each rule that is on and applies, but for leaks, its result in every draw."""
    any_rule: Frequency

    def blocks(self, rule: str) -> Frequency | None:
        """None where the rule was never measured."""
        statuses = [result.status for result in self.results[rule]]
        return None if set(statuses) == {"not_measured"} else Frequency(statuses.count("block"), len(statuses))

    def comparisons(self, rule: str, setting: str = "") -> list[Comparison]:
        """Against one setting of a rule that has several limits, or else against its nearest."""
        found = (result.parts.get(setting, result.comparison) for result in self.results.get(rule, ()))
        return list(filter(None, found))

    def as_bad_as(self, observed: RuleResult) -> Frequency | None:
        """How often chance left no more room than the real runs did."""
        drawn = self.comparisons(observed.name)
        if observed.comparison is None or not drawn:
            return None
        return Frequency(sum(compared.room <= observed.comparison.room for compared in drawn), len(drawn))


def draws_for(paired: Paired, policy: Policy) -> int:
    per_measure = len(paired.base) + _WORK_PER_GROUP * len(paired.group_names) + _WORK_PER_DRAW
    work = per_measure * (1 + len(policy.scores))
    return min(max(_WORK // work // FEWEST_DRAWS * FEWEST_DRAWS, FEWEST_DRAWS), MOST_DRAWS)


def calibrate(pairs: Sequence[Paired], policy: Policy, seed: int = SEED) -> Calibration:
    """The pairs of runs share the draws equally."""
    # Runs with no groups are blocked just as often as one group is, and as one group a passing draw is measured too.
    grouped = replace(policy, groups=policy.groups or (ONLY_GROUP,))
    results: dict[str, list[RuleResult]] = {}
    blocked = []
    for place, paired in enumerate(pairs):
        draws = max(draws_for(paired, policy) // len(pairs), 1)
        for swapped in Swapper(paired.for_estimates()).draws(draws, (seed, place)):
            rules = rules_on(swapped, grouped)
            blocked.append(any(rule.status == "block" for rule in rules))
            for rule in rules:
                if rule.name in policy.rules and rule.name != "leak":
                    results.setdefault(rule.name, []).append(rule)
    return Calibration(pairs, policy, results, Frequency(sum(blocked), len(blocked)))
