# SHIM
# ruff: noqa
from gate.pairing.matching import ONLY_GROUP

__all__ = ["ONLY_GROUP"]
