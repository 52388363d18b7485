# SHIM
# ruff: noqa
from gate.ranking.ranking import rank, _load_as, _by_name

__all__ = ["rank", "_load_as", "_by_name"]
