# SHIM
# ruff: noqa
from gate.base.measures import NOTICEABLE, SHARES, Scale, scale_of

__all__ = ["NOTICEABLE", "SHARES", "Scale", "scale_of"]
