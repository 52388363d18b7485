# SHIM
# ruff: noqa
from gate.calibration.proposal import for_releases, what_is_left_to_say

__all__ = ["for_releases", "what_is_left_to_say"]
