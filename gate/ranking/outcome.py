# SHIM
# ruff: noqa
from gate.ranking.candidates import RankedRun as Outcome, RankedRun, MeasureChange, ranked_run

__all__ = ["Outcome", "RankedRun", "MeasureChange", "ranked_run"]
