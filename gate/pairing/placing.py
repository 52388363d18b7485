# SHIM
# ruff: noqa
from gate.pairing.reviews import Placed, place

__all__ = ["Placed", "place"]
