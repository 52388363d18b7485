"""How often each rule would block a candidate that is no different, if the runs are all of the same system."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np

from gate.base.measures import Values
from gate.judge.verdict import rules_on
from gate.measure.uncertainty import wilson
from gate.pairing.matching import ONLY_GROUP
from gate.pairing.table import Paired, Side
from gate.policy.model import Policy
from gate.rules.definition import RuleResult
from gate.rules.outcomes import Comparison
from gate.runs.cells import Mask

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
        """It covers only the luck of the draws, and says nothing of how another two runs would differ."""
        return wilson(self.times, self.draws)


@dataclass(frozen=True, eq=False)
class Calibration:
    pairs: Sequence[Paired]
    policy: Policy
    results: dict[str, list[RuleResult]]
    """For each rule that is on and applies, its result in every draw. The leak rule is left out."""
    any_rule: Frequency

    def blocks(self, rule: str) -> Frequency | None:
        """None where the rule was never measured."""
        statuses = [result.status for result in self.results[rule]]
        return None if set(statuses) == {"not_measured"} else Frequency(statuses.count("block"), len(statuses))

    def comparisons(self, rule: str, setting: str = "") -> list[Comparison]:
        """Each draw's comparison with the limit of this setting, or else with the rule's nearest limit."""
        by_draw = (result.parts.get(setting, result.comparison) for result in self.results.get(rule, ()))
        return list(filter(None, by_draw))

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
    # Without groups, a rule on groups can block a draw, but gives no figure for one that passes. Declaring a single
    # group blocks the same draws, and gives a figure for all of them.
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


class Swapper:
    """Makes pairs of runs that differ by chance alone, by swapping the two sides of some questions."""

    def __init__(self, paired: Paired) -> None:
        self.paired = paired
        # In the order of their questions, one run's trials line up with the other's.
        base, candidate = (np.argsort(side.question, kind="stable") for side in paired.sides)
        self._question = paired.base.question[base]
        self._values = {
            measure: _in_one_unit(values.take(base), paired.candidate.values[measure].take(candidate))
            for measure, values in paired.base.values.items()
            if measure in paired.candidate.values
        }

    def draws(self, count: int, seed: tuple[int, int]) -> Iterator[Paired]:
        random, questions = np.random.default_rng(seed), len(self.paired)
        # Coins go to the questions in the order of their ids, so that row order cannot change the estimate.
        rank = np.argsort(self.paired.id_order(np.arange(questions)))
        for _ in range(count):
            yield self.swapped(random.integers(0, 2, questions, dtype=bool)[rank])

    def swapped(self, questions: Mask) -> Paired:
        """A question's trials move together, with all their values and gaps. Leaks are never noise, so none moves."""
        moved = questions[self._question]
        base, candidate = {}, {}
        for measure, (before, after) in self._values.items():
            numbers, gaps = _traded(before.numbers, after.numbers, moved), _traded(before.gaps, after.gaps, moved)
            base[measure], candidate[measure] = (replace(before, numbers=numbers[n], gaps=gaps[n]) for n in (0, 1))
        return replace(
            self.paired,
            base=Side(role="base", question=self._question, values=base),
            candidate=Side(role="candidate", question=self._question, values=candidate),
        )


def _traded(first: np.ndarray, second: np.ndarray, moved: Mask) -> tuple[np.ndarray, np.ndarray]:
    """As np.where(moved, second, first) and its mirror, which branch and are several times slower on coin tosses."""
    bits = f"u{first.itemsize}"
    differing_bits = (first.view(bits) ^ second.view(bits)) * moved
    return (first.view(bits) ^ differing_bits).view(first.dtype), (second.view(bits) ^ differing_bits).view(first.dtype)


def _in_one_unit(base: Values, candidate: Values) -> tuple[Values, Values]:
    finer = min(base, candidate, key=lambda values: values.scale).unit
    return base.in_unit(finer), candidate.in_unit(finer)
