# SHIM
# ruff: noqa
from gate.calibration.proposal import FALSE_BLOCKS, noise_aware

__all__ = ["FALSE_BLOCKS", "noise_aware"]
