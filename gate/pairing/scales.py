# SHIM
# ruff: noqa
from gate.pairing.conditions import (
    _IF_MEANT,
    _LEAST_ROWS,
    _LEAST_GRADES,
    scale_problems,
    _unreal_cost,
    _error_code,
    _outgrown_top,
)

__all__ = [
    "_IF_MEANT",
    "_LEAST_ROWS",
    "_LEAST_GRADES",
    "scale_problems",
    "_unreal_cost",
    "_error_code",
    "_outgrown_top",
]
