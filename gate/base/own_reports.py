# SHIM
# ruff: noqa
from gate.base.report_signatures import is_report

__all__ = ["is_report"]
