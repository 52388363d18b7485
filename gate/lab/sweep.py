"""How often each arithmetic blocks a candidate that is exactly on the latency limit, and so should pass."""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction

from gate.judge.three_ways import ARITHMETICS
from gate.lab.case import quick_comparison
from gate.lab.latency_limit import RULE, survives, timed
from gate.policy.model import Policy

STEP = Fraction(1, 10)
BASELINES = 10_000
_REPORT_EVERY = 500


@dataclass(frozen=True)
class Sweep:
    ratio: Fraction
    pairs: int
    """Fewer than the baselines where a limit, such as 4/3 of 0.1, cannot be written in a run file."""
    blocked: dict[str, list[Fraction]]
    """For each arithmetic, the baselines whose pair it blocks."""


def sweep(ratio: Fraction, baselines: int = BASELINES, report: Callable[[float], object] = float) -> Sweep:
    """`report` hears the share that is done."""
    policies = [Policy().with_rule(RULE, max_ratio=ratio, read_as=reading) for reading in ("decimal", "binary")]
    blocked: dict[str, list[Fraction]] = {name: [] for name in ARITHMETICS}
    pairs = 0
    for number in range(1, baselines + 1):
        if number % _REPORT_EVERY == 0:
            report(number / baselines)
        base = number * STEP
        if not survives(limit := ratio * base):
            continue
        pairs += 1
        paired = timed([float(base)], [float(limit)])
        decimal, binary = (quick_comparison(RULE, paired, policy) for policy in policies)
        for name, status in (("decimal", decimal.status), ("binary", binary.status), ("float", decimal.plain_status)):
            if status == "block":
                blocked[name].append(base)
    return Sweep(ratio, pairs, blocked)
