# SHIM
# ruff: noqa
from gate.present.changes import Contribution, contributions, explain_gap, _gained_or_lost

__all__ = ["Contribution", "contributions", "explain_gap", "_gained_or_lost"]
