# SHIM
# ruff: noqa
from gate.calibration.proposal import RERUN, obstacles, doubts

__all__ = ["RERUN", "obstacles", "doubts"]
