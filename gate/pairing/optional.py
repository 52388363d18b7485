# SHIM
# ruff: noqa
from gate.pairing.leaving_out import blank_in_both, with_optional_scores

__all__ = ["blank_in_both", "with_optional_scores"]
