# SHIM
# ruff: noqa
from gate.explore.results import Regressions, regressions

__all__ = ["Regressions", "regressions"]
