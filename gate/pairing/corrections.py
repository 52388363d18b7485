# SHIM
# ruff: noqa
from gate.pairing.reviews import (
    AppliedReviews as Cells,
    correctable,
    _corrected as corrected,
    has_a_pass_mark,
    scale_for,
    _unproven_leak as unproven_leak,
)

__all__ = ["Cells", "correctable", "corrected", "has_a_pass_mark", "scale_for", "unproven_leak"]
