# SHIM
# ruff: noqa
from gate.present.charts import _Bar, mean_bars, _bars, _mark

__all__ = ["_Bar", "mean_bars", "_bars", "_mark"]
