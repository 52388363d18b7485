# SHIM
# ruff: noqa
from gate.ranking.sequence import (
    _NO_RUN,
    Opening,
    may_be_a_run,
    opening_runs,
    opening_policy,
    opening_reviews,
    _after,
    _by_names,
    _candidate,
    _named,
    _last,
    _only,
    _with_hash,
)

__all__ = [
    "_NO_RUN",
    "Opening",
    "may_be_a_run",
    "opening_runs",
    "opening_policy",
    "opening_reviews",
    "_after",
    "_by_names",
    "_candidate",
    "_named",
    "_last",
    "_only",
    "_with_hash",
]
