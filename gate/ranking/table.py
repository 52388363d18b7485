# SHIM
# ruff: noqa
from gate.ranking.words import _MOST_MEASURES, runs_table, _results, _level, _change

__all__ = ["_MOST_MEASURES", "runs_table", "_results", "_level", "_change"]
