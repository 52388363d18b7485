"""`gate.evaluate`: the minimal entry to the engine, for paired rows in memory. It coerces nothing."""

import math
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, Literal

import numpy as np
import pyarrow as pa

from gate.base.measures import LATENCY, OK, Values
from gate.base.numbers import Reading
from gate.judge.verdict import apply_rules
from gate.measure.figures import Figures
from gate.pairing.table import Paired, Side
from gate.policy.model import Policy

_ROW_KEYS = {"id", "group", "critical", "base", "candidate"}
_RESULT_KEYS = {"ok", "leak", "latency_ms"}


def evaluate(
    rows: list[dict[str, Any]], expected_groups: Sequence[str], min_per_group: int = 1, *, read_as: Reading = "binary"
) -> dict[str, Any]:
    """Apply the four default rules, or raise ValueError. Latencies arrive as floats, so they are read as binary."""
    _check_arguments(rows, expected_groups, min_per_group, read_as)
    codes = {name: code for code, name in enumerate(expected_groups)}
    seen: set[str] = set()
    for position, row in enumerate(rows):
        _check_row(row, position, seen, codes)
    sizes = Counter(row["group"] for row in rows)
    if small := [name for name in codes if sizes[name] < min_per_group]:
        raise ValueError(f"insufficient group coverage: {small[0]!r} has only {sizes[small[0]]} rows")
    paired = Paired(
        # Positions stand in for the ids, since a Python string may hold what Arrow's cannot.
        ids=pa.arange(0, len(rows)).cast(pa.string()),
        group=np.array([codes[row["group"]] for row in rows], np.int32),
        group_names=list(codes),
        has_groups=True,
        critical=np.array([row["critical"] for row in rows]),
        base=_side("base", rows),
        candidate=_side("candidate", rows),
    )
    policy = Policy().with_rule("latency_regression", read_as=read_as)
    figures = Figures(paired, policy.counting)
    # The four rules alone decide here: there are no gaps, nothing is unread, and no change is held open.
    reasons = [rule.name for rule in apply_rules(policy, figures, paired) if rule.status == "block"]
    return {
        "publish": not reasons,
        "reasons": reasons,
        "regressions": sorted(rows[position]["id"] for position in np.flatnonzero(paired.regressed)),
        "base": figures.base.to_document(float),
        "candidate": figures.candidate.to_document(float),
    }


def _is_name(value: object) -> bool:
    return isinstance(value, str) and bool(value.strip())


def _is_latency(value: Any) -> bool:
    with suppress(OverflowError):
        return isinstance(value, int | float) and not isinstance(value, bool) and math.isfinite(value) and value > 0
    return False


def _check_arguments(rows: object, groups: object, minimum: object, read_as: object) -> None:
    names = groups if isinstance(groups, list | tuple) else ()
    if not names or not all(map(_is_name, names)) or len(set(names)) < len(names):
        raise ValueError("invalid groups: give a non-empty list or tuple of distinct, non-blank strings")
    if not isinstance(minimum, int) or isinstance(minimum, bool) or minimum < 1:
        raise ValueError("invalid minimum: min_per_group must be an int of 1 or more")
    if not isinstance(rows, list) or not rows:
        raise ValueError("empty dataset: rows must be a non-empty list")
    if read_as not in ("binary", "decimal"):
        raise ValueError("invalid reading: read_as must be 'binary' or 'decimal'")


def _check_row(row: object, position: int, seen: set[str], groups: dict[str, int]) -> None:
    if not isinstance(row, dict) or row.keys() != _ROW_KEYS:
        raise ValueError(f"invalid row schema: rows[{position}] must be a dict of exactly {sorted(_ROW_KEYS)}")
    if not _is_name(row["id"]) or row["id"] in seen:
        raise ValueError(f"invalid identity: rows[{position}] needs an id of its own, as a non-blank string")
    if not isinstance(row["group"], str) or row["group"] not in groups or not isinstance(row["critical"], bool):
        raise ValueError(f"invalid identity: rows[{position}] needs an expected group, and critical as a bool")
    seen.add(row["id"])
    for side in ("base", "candidate"):
        result = row[side]
        if not isinstance(result, dict) or result.keys() != _RESULT_KEYS:
            raise ValueError(f"invalid result schema: rows[{position}][{side!r}] needs exactly {sorted(_RESULT_KEYS)}")
        if not (type(result["ok"]) is bool and type(result["leak"]) is bool and _is_latency(result["latency_ms"])):
            raise ValueError(
                f"invalid result values: rows[{position}][{side!r}] needs bool flags and a finite latency above zero"
            )


def _side(role: Literal["base", "candidate"], rows: list[dict[str, Any]]) -> Side:
    results = [row[role] for row in rows]
    latencies = [result["latency_ms"] for result in results]
    # A float would round an int this large.
    exact_latencies = np.array(latencies, object if max(latencies) > 2**53 else np.float64)
    return Side(
        role=role,
        question=np.arange(len(results), dtype=np.int32),
        values={OK: Values.of(np.array([result["ok"] for result in results])), LATENCY: Values.of(exact_latencies)},
        leak=np.array([result["leak"] for result in results], np.int8),
    )
