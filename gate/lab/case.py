"""A lab case: two small synthetic runs and a policy, which the gate judges like any other files."""

import io
import zipfile
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from string import ascii_uppercase

import numpy as np
import pyarrow as pa
from numpy.typing import ArrayLike

from gate.base.measures import LATENCY, OK, Values
from gate.judge.decision import Decision
from gate.judge.engine import decide
from gate.judge.three_ways import ThreeWays, three_ways
from gate.measure.figures import Figures
from gate.pairing.table import Paired, Side
from gate.policy.file import parse_policy, to_toml
from gate.policy.model import Policy
from gate.readers.inputs import load_bytes
from gate.rules import RULES
from gate.rules.definition import Comparison, Outcome

GROUP_NAMES = ascii_uppercase
"""The gate adds groups up in the order of their names, so these keep the order that was typed."""


@dataclass(frozen=True, eq=False)
class Case:
    title: str
    paired: Paired
    policy: Policy
    rule: str
    """The rule that the case is about. All the others pass."""

    @cached_property
    def files(self) -> dict[str, bytes]:
        policy = replace(self.policy, name=f"Synthetic: {self.title}", reason="Made up in the Exactness lab.")
        return {
            "baseline.csv": self._sheet(self.paired.base, "baseline"),
            "candidate.csv": self._sheet(self.paired.candidate, "candidate"),
            "policy.toml": to_toml(policy).encode(),
        }

    @cached_property
    def decision(self) -> Decision:
        """From the very bytes that download, so that `gate check` cannot say otherwise."""
        base, candidate = (
            load_bytes(f"synthetic-{name}", self.files[name]) for name in ("baseline.csv", "candidate.csv")
        )
        return decide(base, candidate, parse_policy(self.files["policy.toml"]))

    @property
    def figures(self) -> Figures:
        assert self.decision.figures is not None, self.decision.problems
        return self.decision.figures

    @cached_property
    def ways(self) -> ThreeWays:
        return next(
            way
            for way in three_ways(self.figures, self.decision.policy, self.decision.rules)
            if way.decimal.name == self.rule
        )

    def zipped(self) -> bytes:
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, content in self.files.items():
                archive.writestr(f"synthetic-lab-case/{name}", content)
        return buffer.getvalue()

    def _sheet(self, side: Side, role: str) -> bytes:
        latencies = side.values[LATENCY]
        rows = zip(
            self.paired.ids.to_pylist(), self.paired.group.tolist(), side.ok, latencies.numbers.tolist(), strict=True
        )
        # The model column also keeps two equal runs from being refused as one file given twice.
        lines = (
            f"{name},{GROUP_NAMES[group]},false,{'true' if ok else 'false'},false,{written(latency)},synthetic {role}"
            for name, group, ok, latency in rows
        )
        return "\n".join([f"id,group,critical,ok,leak,latency_{latencies.unit},model", *lines, ""]).encode()


def written(value: float) -> str:
    """The shortest decimal that is stored as this float."""
    return repr(value).removesuffix(".0")


def side_of(ok: ArrayLike, latencies: ArrayLike, unit: str = "ms") -> Side:
    passed = np.asarray(ok, bool)
    return Side(
        role="base",
        question=np.arange(len(passed), dtype=np.int32),
        values={OK: Values.of(passed), LATENCY: Values.of(np.asarray(latencies, np.float64), unit)},
    )


def paired_of(sizes: Sequence[int], base: Side, candidate: Side) -> Paired:
    """The questions are numbered from 1, and fill one group after another."""
    group = np.repeat(np.arange(len(sizes), dtype=np.int32), sizes)
    ids = pa.arange(1, len(group) + 1).cast(pa.string())
    return Paired(
        ids=ids,
        group=group,
        group_names=list(GROUP_NAMES[: len(sizes)]),
        has_groups=True,
        critical=None,
        base=base,
        candidate=replace(candidate, role="candidate"),
    )


def quick_comparison(rule: str, paired: Paired, policy: Policy) -> Comparison:
    """One of the gate's rules without the files, for sweeps and searches."""
    return comparison_of(RULES[rule].judge(Figures(paired, policy.counting), policy.rules[rule]))


def comparison_of(outcome: Outcome) -> Comparison:
    """A lab case has no gaps, so its rule is always measured."""
    assert outcome.comparison is not None, outcome.clause
    return outcome.comparison
