# SHIM
# ruff: noqa
from gate.measure.p_values import chance_of_at_least, sign_flip

__all__ = ["chance_of_at_least", "sign_flip"]
